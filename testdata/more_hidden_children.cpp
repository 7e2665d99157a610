// More ways to reach a child indirectly. Each entry prints its measured peak bytes and allocations.
// A chain must equal them, or say "at-least". That of an `exact_` entry must equal them.
#include <array>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "task.hpp"

[[gnu::noinline]] void use(char* bytes) { asm volatile("" : : "r"(bytes) : "memory"); }

[[gnu::noinline]] Task child() {
  char buffer[512];
  use(buffer);
  co_await Tick{};
  use(buffer);
}

Task goto_loop() {
  std::vector<Task> tasks;
again:
  tasks.push_back(child());
  if (tasks.size() < 3) goto again;
  co_await Tick{};
}

int two = 2;
Task goto_other_arm() {
  std::vector<Task> tasks;
  if (two == 2) {
    tasks.push_back(child());
    goto also;
  } else {
  also:
    tasks.push_back(child());
  }
  co_await Tick{};
}

int finish(Task task) {
  task.handle.resume();
  return 1;
}
int finish_later(Task task) {
  Task mine = std::move(task);
  return finish(std::move(mine));
}
Task exact_by_value() {
  [[maybe_unused]] const int first = finish(child());
  finish_later(child());
  co_await Tick{};
}

Task exact_no_child() {
  const auto count = [] { return two; };
  std::vector<int> numbers(count());
  co_await Tick{};
}

void inner() { run(child()); }
void outer(int depth) { depth == 0 ? inner() : outer(depth - 1); }
Task transitive() {
  outer(two);
  co_await Tick{};
}

Task in_lambda() {
  [] { run(child()); }();
  co_await Tick{};
}

Task in_function() {
  const std::function<void()> work = [] { run(child()); };
  work();
  co_await Tick{};
}

Task by_pointer() {
  void (*volatile work)() = inner;
  work();
  co_await Tick{};
}

struct Flush {
  ~Flush() { run(child()); }
};
Task in_destructor() {
  const std::optional<Flush> flush(std::in_place);
  co_await Tick{};
}

struct Starting {
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> self) {
    const Task task = child();
    parked = self;
  }
  void await_resume() {}
};
Task in_awaiter() { co_await Starting{}; }

struct Step {
  virtual void take() {}
};
struct LongStep : Step {
  void take() override { run(child()); }
};
LongStep long_step;
Step* step = &long_step;
Task in_overrider() {
  step->take();
  co_await Tick{};
}

struct Worker {
  Task task = child();
};
Task filled_array() {
  const std::array<Worker, 3> workers{};
  co_await Tick{};
}
Task sized_vector() {
  const std::vector<Worker> workers(3);
  co_await Tick{};
}
Task emplaced() {
  std::vector<Worker> workers;
  workers.emplace_back();
  co_await Tick{};
}
Task by_reference() {
  std::optional<Task> slots[2];
  for (std::optional<Task>& slot : slots) slot.emplace(child());
  co_await Tick{};
}
Task generated() {
  std::vector<Task> tasks;
  std::generate_n(std::back_inserter(tasks), two, child);
  co_await Tick{};
}
std::optional<Task> pending;
Task in_global() {
  pending.emplace(child());
  co_await Tick{};
  pending.reset();
}
Task new_array() {
  const std::unique_ptr<Worker[]> workers(new Worker[two]);
  co_await Tick{};
}

Task bare_pointers() {
  Task* tasks[2];
  for (Task*& task : tasks) task = new Task(child());
  co_await Tick{};
  for (const Task* task : tasks) delete task;
}

std::shared_ptr<Task> shared() { return std::make_shared<Task>(child()); }
Task shared_elsewhere() {
  const auto task = shared();
  co_await Tick{};
}

class Group {
 public:
  void add(Task task) { held_.push_back(std::make_shared<Task>(std::move(task))); }
  void adopt(Task& task) { add(std::move(task)); }
  Tick clear() {
    held_.clear();
    return {};
  }

 private:
  std::vector<std::shared_ptr<void>> held_;
};
Task local_group() {
  Group group;
  group.add(child());
  co_await Tick{};
}
Task adopted() {
  Group group;
  for (int i = 0; i < two; ++i) {
    Task task = child();
    group.adopt(task);
  }
  co_await Tick{};
}
Task released() {
  std::vector<std::coroutine_handle<>> handles;
  for (int i = 0; i < two; ++i) {
    Task task = child();
    handles.push_back(std::exchange(task.handle, {}));
  }
  co_await Tick{};
  for (const std::coroutine_handle<> handle : handles) handle.destroy();
}
Task exact_only_asked() {
  std::vector<int> answers;
  Task task = child();
  answers.push_back(task.await_ready() + 1);
  co_await task;
}
Group everyone;
Task global_group() {
  everyone.add(child());
  co_await everyone.clear();
}

Task waits_on(Task&& task) { co_await task; }
Task exact_still_owned() {
  Task task = child();
  co_await waits_on(std::move(task));
  co_await child();
}
Task exact_swapped_out() {
  std::unique_ptr<Task> kept;
  {
    auto made = std::make_unique<Task>(child());
    std::swap(kept, made);
  }
  co_await child();
}
Task swapped_in_loop() {
  std::unique_ptr<Task> kept;
  for (int i = 0; i < two; ++i) {
    auto made = std::make_unique<Task>(child());
    made.swap(kept);
  }
  co_await Tick{};
}
Task in_static() {
  { static const Task task = child(); }
  co_await child();
}

Task parent() { const Task task = child(); co_return; }
struct Finisher {
  Task task;
  ~Finisher() { task.handle.resume(); }
};
Task exact_run_when_destroyed() {
  const Finisher finisher{parent()};
  co_await Tick{};
}

struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {
  ~Derived() override { run(child()); }
};
Base* doomed = new Derived;
Task deleted() {
  delete doomed;
  co_await Tick{};
}

#define MEASURE(entry) \
  tally = {};          \
  run(entry());        \
  std::printf(#entry " %zu %zu\n", tally.peak, tally.allocations)

int main() {
  MEASURE(goto_loop);
  MEASURE(goto_other_arm);
  MEASURE(exact_by_value);
  MEASURE(exact_no_child);
  MEASURE(transitive);
  MEASURE(in_lambda);
  MEASURE(in_function);
  MEASURE(by_pointer);
  MEASURE(in_destructor);
  MEASURE(in_awaiter);
  MEASURE(in_overrider);
  MEASURE(filled_array);
  MEASURE(sized_vector);
  MEASURE(emplaced);
  MEASURE(by_reference);
  MEASURE(generated);
  MEASURE(in_global);
  MEASURE(new_array);
  MEASURE(bare_pointers);
  MEASURE(shared_elsewhere);
  MEASURE(local_group);
  MEASURE(adopted);
  MEASURE(released);
  MEASURE(exact_only_asked);
  MEASURE(global_group);
  MEASURE(exact_still_owned);
  MEASURE(exact_swapped_out);
  MEASURE(swapped_in_loop);
  MEASURE(exact_run_when_destroyed);
  MEASURE(deleted);
  MEASURE(in_static);
}
