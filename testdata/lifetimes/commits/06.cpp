// Windows Terminal 8521aae889: a host object is torn down while one of its event handlers waits for the UI thread.
#include "../eager.hpp"

struct Window {
  int mode = 0;
  std::function<void()> ready;
};
struct Host : std::enable_shared_from_this<Host> {
  std::unique_ptr<Window> window = std::make_unique<Window>();
  bool maximized = false;
  void init() { window->ready = [this] { on_ready(); }; }
  Detached on_ready() {
    const int mode = maximized ? 2 : 1;
#ifdef FIXED
    auto weak = weak_from_this();
#endif
    co_await Later{};
#ifdef FIXED
    const auto strong = weak.lock();
    if (!strong) co_return;
#endif
    window->mode = mode;
  }
};
struct UiThread {
  std::shared_ptr<Host> host;
  void create() { host = std::make_shared<Host>(); host->init(); }
  void retire() { host = nullptr; drain(); }
};
int main() {
  UiThread thread;
  thread.create();
  thread.host->window->ready();
  thread.retire();
}
