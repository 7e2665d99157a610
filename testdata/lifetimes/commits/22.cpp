// ScyllaDB PR 15098: a notifier coroutine takes a shared pointer by const reference, and a plain lambda passes it a temporary and returns the future.
#include "../eager.hpp"
#include <string>

struct Layout { std::string name; };
using LayoutPtr = std::shared_ptr<const Layout>;

// Yields a pointer to this shard's own copy.
struct PortableLayout {
  std::string name;
  LayoutPtr local() const { return std::make_shared<Layout>(Layout{name}); }
};

struct Notifier {
  std::size_t seen = 0;
  Future broadcast(std::function<void()> tell) {
    co_await Later{};
    tell();
  }
#ifdef FIXED
  Future dropped(LayoutPtr layout) {
#else
  Future dropped(const LayoutPtr& layout) {
#endif
    const auto& name = layout->name;
    co_await broadcast([&] { seen += name.size(); });
  }
};

Future on_each_shard(Notifier& notifier, std::function<Future(Notifier&)> step) { co_await step(notifier); }

Future drop(Notifier& notifier, PortableLayout layout) {
  co_await on_each_shard(notifier, [&](Notifier& local) { return local.dropped(layout.local()); });
}

int main() {
  Notifier notifier;
  drop(notifier, {"orders"});
  drain();
  return notifier.seen != 6;
}
