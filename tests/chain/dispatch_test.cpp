#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kLeaves = coroutineOf("small", 100) + coroutineOf("large", 900);

Bytes under(const Report& report, const std::string& name) {
  return named(report, name).chain.peakBytes - named(report, name).size;
}

bool isComplete(const Report& report, const std::string& name) {
  return named(report, name).chain.bound == Bound::Complete;
}

TEST_CASE("overriders are found in every unit, and close a call only in a whole program") {
  const Workspace workspace;
  workspace.write("all.hpp",
                  kPrelude + "struct Handler { virtual Task handle() = 0; }; Handler& hidden(); Task large();");
  workspace.write("a.cpp", "#include \"all.hpp\"\n" + kLeaves + R"(
      struct Near : Handler { Task handle() override { return small(); } };
      Task serve(Handler& handler) { co_await handler.handle(); })");
  // It has no coroutine of its own.
  workspace.write("b.cpp", R"(#include <cstdio>
      #include "all.hpp"
      namespace { struct Far : Handler { Task handle() override { return large(); } } far; }
      Task serve(Handler&);
      void use(const void*) {}
      int main() { run(serve(far)); std::printf("%zu", tally.peak); })");
  workspace.database({{"a.cpp", kClang + " -std=c++20 -c a.cpp"}, {"b.cpp", kClang + " -std=c++20 -c b.cpp"}});
  const Report open = workspace.report("");
  CHECK(std::to_string(named(open, "serve").chain.peakBytes) == buildAndRun(workspace, kClang, "a.cpp b.cpp").out);
  CHECK(named(open, "serve").calls.sites.at(0).candidates.size() == 2);
  CHECK(named(open, "serve").chain.unknown.at(0).code() == Code::MoreOverriders);
  CHECK(isComplete(workspace.report("--whole-program"), "serve"));
  CHECK_FALSE(isComplete(workspace.report("--whole-program a.cpp"), "serve"));
  CHECK(hasInOrder(workspace.output("corosize explain serve --no-fixes --full"), "large() via", "small() via"));

  workspace.write(".corosize.yaml", "whole-program: true\n");
  const std::string whole = workspace.output("corosize report --format json | tee whole.json");
  CHECK(isComplete(must(parseReport(whole)), "serve"));
  workspace.output("for i in 1 2; do corosize report --format json --shard $i/2 -o $i.json; done");
  CHECK(workspace.output("corosize report --format json --from 2.json 1.json") == whole);
  CHECK(workspace.output("corosize report --format json --from whole.json") == whole);
}

TEST_CASE("a class that is final or internal closes a call, and an overrider without a body opens it") {
  const std::string classes = kLeaves + R"(
      struct Base { virtual Task handle() { return small(); } };
      struct Last final : Base { Task handle() override { return large(); } };
      struct Absent : Base { Task handle() override; };
      namespace { struct Own { virtual Task handle() = 0; }; struct Mine : Own { Task handle() override { return large(); } }; }
      Task last(Last& it) { co_await it.handle(); }
      Task own(void* it) { co_await static_cast<Own*>(it)->handle(); }
      Task any(Base& it) { co_await it.handle(); }
      void* mine() { return new Mine; })";
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + classes);
  for (const Report& report :
       {workspace.report("a.cpp" + kFlags), workspace.report("a.cpp --whole-program" + kFlags)}) {
    for (const std::string name : {"last", "own", "any"}) {
      INFO(name);
      CHECK(under(report, name) == named(report, "large").size);
      CHECK(isComplete(report, name) == (name != "any"));
    }
    CHECK(has(wordAll(named(report, "any").chain.unknown, ";"), "Absent::handle"));
  }
}

TEST_CASE("the configuration names the callees that the source cannot show") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + kLeaves + R"(Task plugin();
      #include <functional>
      Task route(std::function<Task()>& handler) { co_await handler(); }
      Task twice(Task (**table)()) { co_await table[0]();
                                     co_await table[1](); }
      Task loads() { co_await plugin(); })");
  const auto reportWith = [&](const std::string& calls) {
    workspace.write(".corosize.yaml", "calls:\n" + calls);
    return workspace.report("a.cpp" + kFlags);
  };
  const Report report = reportWith("  route: [small, large]\n  a.cpp:8: small\n  plugin: []\n");
  CHECK(isComplete(report, "route"));
  CHECK(under(report, "route") == named(report, "large").size);
  CHECK(under(report, "twice") == named(report, "small").size);
  CHECK_FALSE(isComplete(report, "twice"));
  CHECK(isComplete(report, "loads"));

  CHECK_FALSE(isComplete(reportWith("  route: [small, lrage]\n  rotue: small\n"), "route"));
  const std::string warnings = workspace.run("corosize report a.cpp" + kFlags).err;
  CHECK(hasInOrder(warnings, "'lrage' matches no", "'rotue' matches no"));

  workspace.write(".corosize.yaml", "calls:\n  route:\n");
  const Ran reported = workspace.run("corosize report a.cpp" + kFlags);
  CHECK(reported.status == 0);
  CHECK(has(reported.err, ".corosize.yaml:2:3: no callee"));
  CHECK(workspace.run("corosize check a.cpp" + kFlags).status == 2);
}

TEST_CASE("a pointer is followed only while nothing can change it") {
  const Report report = reportOf(kLeaves + R"(
      using Start = Task (*)();
      void change(Start& start) { start = large; }
      Task call(Start start) { co_await start(); }
      Task changed(Start start) { change(start); co_await start(); }
      Task a() { co_await call(small); }
      Task b() { co_await call([] { return large(); }); }
      Task c() { co_await changed(small); }
      Task d(bool big) { Start start = small; if (big) start = large; co_await start(); })",
                                 "-O0");
  CHECK(under(report, "a") == named(report, "call").size + named(report, "small").size);
  CHECK(under(report, "b") == named(report, "call").size + named(report, "large").size);
  for (const std::string name : {"a", "b"}) CHECK_MESSAGE(isComplete(report, name), name);
  for (const std::string name : {"call", "c", "d"}) CHECK_MESSAGE(!isComplete(report, name), name);
}

TEST_CASE("a plain function that starts no coroutine is a leaf, and a continuation is a child") {
  const Workspace workspace;
  workspace.write("far.hpp", "Task far();");
  workspace.write(".corosize.yaml", "library: {continuations: [then]}");
  workspace.write("a.cpp", kPrelude + kLeaves + R"(#include "far.hpp"
      struct Node { virtual Task get() = 0; virtual ~Node() = default; };
      template <class F> struct Later : Node { F f; Later(F f) : f(f) {} Task get() override { return f(); } };
      [[gnu::leaf]] void post(Node*);
      Task ready() { return Task({}); }
      template <class F> Task then(Task, F f) { post(new Later<F>(f)); return ready(); }
      template <class F> Task for_each(int, F f) { post(new Later<F>(f)); return ready(); }
      Task again(int n) { return n == 0 ? ready() : again(n - 1); }
      Task leaf() { co_await ready(); Task kept = again(3); co_await kept; }
      Task continued() { co_await then(ready(), [] { return large(); }); }
      Task repeated() { co_await for_each(3, [] { return large(); }); }
      Task one() { co_await far(); }
      Task two() { co_await one(); })");
  const Report report = workspace.report("a.cpp" + kFlags);
  CHECK(isComplete(report, "leaf"));
  CHECK(under(report, "leaf") == 0);
  CHECK(isComplete(report, "continued"));
  CHECK(under(report, "continued") == named(report, "large").size);
  CHECK(named(report, "repeated").chain.unknown.at(0).code() == Code::Continuation);
  CHECK(has(workspace.output("corosize report a.cpp" + kFlags), "far.hpp (2 chains)"));
}

TEST_CASE("only a parameter is counted by the caller") {
  const Report report = reportOf(kLeaves + R"(
      #include <deque>
      struct Server { Task job; Task finish() { co_await job; } };
      extern Server global;
      std::deque<Task>& queue();
      void pop(Task&);
      struct Empty : Task { Empty() : Task({}) {} };
      Task given(Task& task) { co_await task; }
      Task field(Server& server) { co_await server.job; }
      Task queued(int) { Task task = std::move(queue().front()); co_await task; }
      Task popped() { Empty task; pop(task); co_await task; }
      Task owner() { Server server{small()}; co_await server.finish(); }
      Task stranger() { co_await global.finish(); }
      Task pair(Task a, Task& b) { co_await a; co_await b; }
      Task mixes() { co_await pair(small(), global.job); }
      Task lends() { Task task = small(); co_await given(task); })");
  const auto codeOf = [&](const std::string& name) { return named(report, name).calls.sites.at(0).reason.code(); };
  CHECK(codeOf("given") == Code::PassedIn);
  CHECK(codeOf("Server::finish") == Code::TaskIsMember);
  CHECK(codeOf("field") == Code::TaskIsMember);
  CHECK(codeOf("queued") == Code::MadeElsewhere);
  CHECK(codeOf("popped") == Code::MadeElsewhere);
  for (const std::string name : {"owner", "lends"}) CHECK_MESSAGE(isComplete(report, name), name);
  for (const std::string name : {"stranger", "mixes"}) CHECK_MESSAGE(!isComplete(report, name), name);
}

TEST_CASE("a launch is a root unless something waits for it") {
  const Report report = reportOf(kLeaves + R"(
      #include <memory>
      [[gnu::leaf]] void enqueue(Task);
      struct Job { Task task; void start() { enqueue(std::move(task)); } };
      #include <latch>
      struct Latch { void wait() { std::latch(1).wait(); } };
      void elsewhere();
      void unsure(Task task) { enqueue(std::move(task)); elsewhere(); }
      struct Spawning : Tick { void await_suspend(std::coroutine_handle<>) { enqueue(large()); } };
      void sync_wait(Task task) { enqueue(std::move(task)); Latch().wait(); }
      void post() { Job{large()}.start(); }
      void post_and_wait() { Job{large()}.start(); Latch().wait(); }
      struct Flush { ~Flush() { run(large()); } };
      std::shared_ptr<Flush> flush() { return std::make_shared<Flush>(); }
      Task launches() { post(); co_return; }
      Task blocks() { sync_wait(large()); co_return; }
      Task doubts() { unsure(large()); co_return; }
      Task latches() { post_and_wait(); co_return; }
      Task awaits() { co_await Spawning{}; }
      Task flushes() { flush(); co_return; }
      Task unrelated() { auto number = std::make_shared<int>(); co_return; })");
  for (const std::string name : {"launches", "unrelated"}) {
    CHECK_MESSAGE(isComplete(report, name), name);
    CHECK(under(report, name) == 0);
  }
  CHECK(under(report, "blocks") == named(report, "large").size);
  for (const std::string name : {"doubts", "latches", "awaits", "flushes"})
    CHECK_MESSAGE(!isComplete(report, name), name);
}

}  // namespace
}  // namespace corosize::test
