// Redpanda PR 11956: a loop over the segment set suspends while nothing stops the set from changing.
#include "../eager.hpp"
#include <vector>

struct Segment {
  int stamp;
  Future stat() { co_await Later{}; }
};
struct Log {
  std::vector<std::shared_ptr<Segment>> segments;
  void roll(int stamp) { segments.push_back(std::make_shared<Segment>(stamp)); }
  Future clamp_stamps(int now) {
#ifdef FIXED
    std::vector<std::shared_ptr<Segment>> suspect;
    for (const auto& s : segments)
      if (s->stamp > now) suspect.push_back(s);
    for (const auto& s : suspect) {
      co_await s->stat();
      s->stamp = now;
    }
#else
    for (const auto& s : segments) {
      if (s->stamp <= now) continue;
      co_await s->stat();
      s->stamp = now;
    }
#endif
  }
};
int main() {
  Log log;
  log.roll(90);
  log.roll(5);
  log.clamp_stamps(10);
  log.roll(11);
  drain();
}
