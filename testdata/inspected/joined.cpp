// Children that find their parent only through a counter on the heap.
#include <memory>
#include <vector>

#include "task.hpp"
#include "wait.hpp"

struct Latch {
  int left = 0;
  std::coroutine_handle<> waiter;
};

struct All {
  std::vector<Task> children;
  std::shared_ptr<Latch> latch;
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> parent) {
    latch->waiter = parent;
    for (Task& child : children) child.handle.resume();
  }
  void await_resume() {}
};

Task part(std::shared_ptr<Latch> latch) {
  co_await Tick{};
  if (--latch->left == 0) latch->waiter.resume();
}

Task request() {
  All all{{}, std::make_shared<Latch>(Latch{3})};
  for (int i = 0; i < 3; ++i) all.children.push_back(part(all.latch));
  co_await all;
}

int main() {
  std::vector<Task> requests;
  for (int i = 0; i < 20; ++i) requests.emplace_back(request()).handle.resume();
  wait_for_inspection();
}
