// Redpanda PR 29909: an inner iterator is advanced after a yield, before the check that the outer table is unchanged.
#include "../eager.hpp"
#include <list>
#include <map>

struct Stale {};
struct Monitor {
  std::map<int, std::list<int>> topics{{1, {1, 2, 3}}, {2, {4}}};
  int revision = 0, offline = 0;
  void drop(int topic) { topics.erase(topic); ++revision; }
  void check(int seen) const { if (seen != revision) throw Stale{}; }
  Future survey() try {
    const int seen = revision;
    for (auto topic = topics.begin(); topic != topics.end(); ++topic) {
      const auto& parts = topic->second;
#ifdef FIXED
      auto part = parts.begin();
      const auto last = parts.end();
      while (check(seen), part != last) {
        offline += *part++ % 2;
        co_await Later{};
      }
#else
      for (const int& part : parts) {
        check(seen);
        offline += part % 2;
        co_await Later{};
      }
#endif
    }
  } catch (Stale) {}
};
int main() {
  Monitor monitor;
  monitor.survey();
  monitor.drop(1);
  drain();
}
