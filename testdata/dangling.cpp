// `app NAME` runs one case. AddressSanitizer must stop each bad_ one, and pass the others.
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "task.hpp"

volatile char sink;
[[gnu::noinline]] std::string load() { return std::string(40, 'x'); }

std::vector<Task> spawned;
void spawn(Task task) { spawned.push_back(std::move(task)); }

struct Eager {
  struct promise_type {
    Eager get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

Task greet(const std::string& name) { sink = name[0]; co_return; }
Task view(std::string_view name) { co_await Tick{}; sink = name[0]; }
Task bytes(std::span<const char> all) { sink = all[0]; co_return; }
Task pointer(const char* name) { sink = *name; co_return; }
Task owned(std::string name) { co_await Tick{}; sink = name[0]; }
Task ignores(const std::string&) { co_await Tick{}; }
Eager early(const std::string& name) { sink = name[0]; co_await Tick{}; }
Eager late(const std::string& name) { co_await Tick{}; sink = name[0]; }
struct Session {
  std::string name = load();
  Task serve() { sink = name[0]; co_return; }
};
template <class F>
Task keeping(F function) { co_await function(); }

Task bad_later() { Task task = greet(load()); co_await task; }
Task bad_view() { Task task = view(load()); co_await task; }
Task bad_pointer() { Task task = pointer(load().c_str()); co_await task; }
Task bad_span() { const std::vector<char> all(9); return bytes(all); }
Task bad_returned() { const std::string name = load(); return greet(name); }
Task bad_spawned() { const std::string name = load(); spawn(greet(name)); co_return; }
Task bad_this() { Task task = Session().serve(); co_await task; }
Task bad_local_this() { Session session; return session.serve(); }
Task bad_eager() { late(load()); co_return; }
Task bad_inner() {
  std::vector<Task> tasks;
  { const std::string name = load(); tasks.push_back(greet(name)); }
  co_await tasks[0];
}
Task bad_closure() { return [name = load()]() -> Task { sink = name[0]; co_return; }(); }
Task bad_named_closure() { auto body = [name = load()]() -> Task { sink = name[0]; co_return; }; spawn(body()); co_return; }
Task bad_eager_closure() { [name = load()]() -> Eager { co_await Tick{}; sink = name[0]; }(); co_return; }

Task at_once() { co_await greet(load()); co_await view(load()); co_await Session().serve(); }
Task same_scope() { const std::string name = load(); Task task = greet(name); co_await task; }
Task by_value() { spawn(owned(load())); spawn(ignores(load())); co_return; }
Task before_suspending() { early(load()); co_return; }
Task blocking() { run(greet(load())); co_return; }
Task literal() { return view("text"); }
Task closure_awaited() { co_await [name = load()]() -> Task { sink = name[0]; co_return; }(); }
Task closure_kept() { return keeping([name = load()]() -> Task { sink = name[0]; co_return; }); }
Task closure_empty() { return [](std::string name) -> Task { sink = name[0]; co_return; }(load()); }
Task closure_early() { [name = load()]() -> Eager { sink = name[0]; co_await Tick{}; }(); co_return; }

#define CASE(name) {#name, name}
const std::pair<const char*, Task (*)()> cases[] = {
    CASE(bad_later), CASE(bad_view), CASE(bad_pointer), CASE(bad_span), CASE(bad_returned), CASE(bad_spawned),
    CASE(bad_this), CASE(bad_local_this), CASE(bad_eager), CASE(bad_inner), CASE(bad_closure), CASE(bad_named_closure),
    CASE(bad_eager_closure), CASE(at_once), CASE(same_scope), CASE(by_value), CASE(before_suspending), CASE(blocking),
    CASE(literal), CASE(closure_awaited), CASE(closure_kept), CASE(closure_empty), CASE(closure_early)};

int main(int count, char** words) {
  for (const auto& [name, start] : cases) {
    if (count == 1) std::puts(name);
    if (count == 1 || std::strcmp(name, words[1]) != 0) continue;
    run(start());
    for (const Task& task : spawned) run(task);
  }
}
