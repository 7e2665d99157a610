// yalantinglibs 1d5d54a4: a background member coroutine keeps its shared block alive but also writes a flag in the metric object, which can be destroyed during a yield.
#include "../eager.hpp"

struct Shared {
  bool stop = false;
  std::deque<double> pending;
  double sum = 0;
#ifdef FIXED
  bool running = false;
#endif
};

class Metric {
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
#ifndef FIXED
  bool running_ = false;
#endif
  Detached pump(std::shared_ptr<Shared> shared) {
    while (!shared->stop) {
      for (; !shared->pending.empty(); shared->pending.pop_front()) shared->sum += shared->pending.front();
      co_await Later{};
      if (!shared->pending.empty()) continue;
#ifdef FIXED
      shared->running = false;
#else
      running_ = false;
#endif
      break;
    }
  }

 public:
  ~Metric() { shared_->stop = true; }
  void record(double value) {
    shared_->pending.push_back(value);
#ifdef FIXED
    if (!std::exchange(shared_->running, true)) pump(shared_);
#else
    if (!std::exchange(running_, true)) pump(shared_);
#endif
  }
};

int main() {
  auto metric = std::make_unique<Metric>();
  metric->record(1.5);
  metric.reset();
  drain();
}
