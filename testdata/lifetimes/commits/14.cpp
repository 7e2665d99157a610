// ScyllaDB PR 28201 (commit 65cba0c3e7): a non-owning lambda wrapper is stored in a task that runs after the wrapped temporary has died.
#include "../eager.hpp"

template <class F> struct Borrowed {
  F* target;
  explicit Borrowed(F&& f) : target(&f) {}
  Future operator()() const { return (*target)(); }
};
struct Job {
  std::function<Future()> action;
  Future run() { co_await Later{}; co_await action(); }
};
std::shared_ptr<Job> make_job(std::function<Future()> action) {
  return std::make_shared<Job>(std::move(action));
}
struct Service {
  int streamed = 0;
  Future copy_ranges() { co_await Later{}; }
  Future on_command(int node) {
#ifdef FIXED
    auto job = make_job([this, node]() -> Future {
      co_await copy_ranges();
      streamed += node;
    });
#else
    auto job = make_job(Borrowed([this, node]() -> Future {
      co_await copy_ranges();
      streamed += node;
    }));
#endif
    co_await job->run();
  }
};
int main() {
  Service service;
  service.on_command(4);
  drain();
}
