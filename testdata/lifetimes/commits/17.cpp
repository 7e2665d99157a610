// Windows Terminal 99abb2a6b5: the caller locks a weak pointer only for the call, and the drop coroutine uses this after it resumes.
#include "../eager.hpp"
#include <vector>

struct Drop {
  int files;
  Future fetch() const { co_await Later{}; }
};
struct Button { std::function<void(Drop)> dropped; };
struct Page : std::enable_shared_from_this<Page> {
  std::vector<int> tabs;
  void open_tab(int n) { tabs.push_back(n); }
  void wire(Button& button) {
    button.dropped = [weak = weak_from_this()](Drop drop) {
      if (auto page = weak.lock()) page->on_drop(drop);
    };
  }
  Detached on_drop(Drop drop) {
#ifdef FIXED
    const auto weak = weak_from_this();
    co_await drop.fetch();
    const auto strong = weak.lock();
    if (!strong) co_return;
#else
    co_await drop.fetch();
#endif
    if (drop.files == 1) open_tab(drop.files);
  }
};
int main() {
  Button button;
  std::shared_ptr<Page> page(new Page);
  page->wire(button);
  button.dropped({1});
  page.reset();
  drain();
}
