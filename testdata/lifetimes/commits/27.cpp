// WinUI (microsoft-ui-xaml) PR 8363: a web view control can be released while its member coroutine awaits the browser engine, and the rest of the coroutine then touches it.
#include "../eager.hpp"

Future launch_engine() { co_await Later{}; }

class BrowserView : public std::enable_shared_from_this<BrowserView> {
  bool starting_ = false;
  bool ready_ = false;

  Future create_engine() {
#ifdef FIXED
    const auto strong = shared_from_this();
#endif
    starting_ = true;
    co_await launch_engine();
    starting_ = false;
    ready_ = true;
  }

 public:
  void on_loaded() {
    if (!starting_ && !ready_) create_engine();
  }
};

struct Page {
  std::shared_ptr<BrowserView> content = std::make_shared<BrowserView>();
  void show() { content->on_loaded(); }
  void leave() { content = nullptr; }
};

int main() {
  Page page;
  page.show();
  page.leave();
  drain();
}
