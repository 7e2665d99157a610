// Windows Terminal 91fd7d0101: a handler reads a captured weak pointer after the event source that owns the closure has gone.
#include "../eager.hpp"
#include <vector>

struct View {
  std::vector<std::function<void(int)>> on_rename;
  void rename() { for (auto& h : on_rename) h(0); }
};
struct Sheet : std::enable_shared_from_this<Sheet> {
  std::unique_ptr<View> view = std::make_unique<View>();
  int repaints = 0;
  void attach() {
    auto weak = weak_from_this();
    view->on_rename.push_back([weak](auto&&) -> Detached {
#ifdef FIXED
      const auto mine = weak;
      co_await Later{};
      if (auto sheet = mine.lock()) sheet->repaints++;
#else
      co_await Later{};
      if (auto sheet = weak.lock()) sheet->repaints++;
#endif
    });
  }
  void close() { view.reset(); }
};
int main() {
  auto sheet = std::make_shared<Sheet>();
  sheet->attach();
  sheet->view->rename();
  sheet->close();
  drain();
}
