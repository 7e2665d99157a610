// Windows Terminal 6775300f42: an event handler takes the sender by forwarding reference and reads it after the event has returned.
#include "../eager.hpp"
#include <vector>

struct Widget { int focused = 0; };
using Handle = std::shared_ptr<Widget>;
struct Event {
  std::vector<std::function<void(const Handle&, int)>> handlers;
  template <class F> void add(F f) { handlers.push_back(std::move(f)); }
  void raise(const Handle& from) { for (auto& h : handlers) h(from, 0); }
};
struct View {
  Handle widget = std::make_shared<Widget>();
  Event hovered;
  Handle handle() { return widget; }
  void move_pointer() { hovered.raise(handle()); }
};
struct Sheet : std::enable_shared_from_this<Sheet> {
  bool active = true;
  void attach(View& view) {
#ifdef FIXED
    view.hovered.add([weak = weak_from_this()](auto from, auto) -> Detached {
#else
    view.hovered.add([weak = weak_from_this()](auto&& from, auto&&) -> Detached {
#endif
      co_await Later{};
      if (auto sheet = weak.lock(); sheet && sheet->active) from->focused++;
    });
  }
};
int main() {
  View view;
  auto sheet = std::make_shared<Sheet>();
  sheet->attach(view);
  view.move_pointer();
  drain();
}
