// Windows Terminal a528141fe6: a pane is closed while its settings refresh is between two suspensions.
#include "../eager.hpp"
#include <vector>

struct Dispatcher { Later enter() const { return {}; } };
struct Settings { Future collect() { co_await Later{}; } };
struct Panel : std::enable_shared_from_this<Panel> {
  std::shared_ptr<Dispatcher> ui = std::make_shared<Dispatcher>();
  std::shared_ptr<Settings> settings;
  std::vector<int> items;
  Detached refresh(const std::shared_ptr<Settings>& next) {
    settings = next;
#ifdef FIXED
    const auto dispatcher = ui;
    const auto weak = weak_from_this();
    co_await settings->collect();
    co_await dispatcher->enter();
    const auto strong = weak.lock();
    if (!strong) co_return;
#else
    co_await settings->collect();
    co_await ui->enter();
#endif
    items.assign(3, 1);
  }
};
struct Page {
  std::vector<std::shared_ptr<Panel>> panels{std::make_shared<Panel>()};
  void reload(const std::shared_ptr<Settings>& s) { for (auto& p : panels) p->refresh(s); }
  void close_last() { panels.pop_back(); }
};
int main() {
  auto settings = std::make_shared<Settings>();
  Page page;
  page.reload(settings);
  page.close_last();
  drain();
}
