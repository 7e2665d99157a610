// A function is judged by the `library` table or by its body, and never by its name.
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kLent = kPrelude + R"(#include <vector>
    Task lent(const int& n) { co_await Tick{}; use(&n); }
    inline std::vector<Task> queue;
)";

TEST_CASE("the table says which functions with no body spawn a task, and which wait for it") {
  const std::string source = kLent + R"(
    bool launch(Task); void block_until(Task); int unlisted(Task); void spawn_nowait(Task); void run_detached(Task);
    void a() { int n; launch(lent(n)); }  // dangling-argument
    void b() { int n; block_until(lent(n)); }
    void c() { int n; unlisted(lent(n)); }
    void d() { int n; spawn_nowait(lent(n)); }  // dangling-argument
    void e() { int n; run_detached(lent(n)); }  // dangling-argument
    )";
  checkMarked(source, "--enable dangling-argument", "library: {spawns: [launch], waits: [block_until]}");
}

TEST_CASE("a body says whether a function spawns or waits, whatever it is called") {
  checkMarked(kLent + R"(#include <thread>
    #include <atomic>
    #include <functional>
    void wait(Task task) { queue.push_back(std::move(task)); }
    void spawn(Task task) { queue.push_back(std::move(task)); while (!queue[0].handle.done()) queue[0].handle.resume(); }
    void elsewhere();
    void post(Task task) { wait(std::move(task)); elsewhere(); }
    void run() {}
    void tidy(std::thread& other) { other.join(); }
    void again(Task task) { if (!task.handle.done()) task.handle.resume(), again(std::move(task)); }
    Task quick(const int& n) { use(&n); co_return; }
    void start(Task task) { task.handle.resume(); wait(std::move(task)); }
    void f(std::atomic<bool>& done) { int n; wait(lent(n)); while (!done) std::this_thread::yield(); }
    void g(std::function<void(Task)> unknown) { again(lent(1)); unknown(lent(2)); start(quick(3)); }
    void opaque(Task&& task) { asm volatile("" : : "r"(&task)); }
    void i() { opaque(lent(1)); }
    void h() { start(lent(1)); }  // dangling-argument
    void a() { int n; wait(lent(n)); }  // dangling-argument
    void b() { int n; spawn(lent(n)); }
    void c() { int n; post(lent(n)); }
    void d() { int n; wait(lent(n)); run(); }  // dangling-argument
    void e(std::thread& other) { int n; wait(lent(n)); tidy(other); }
    )",
              "--enable dangling-argument");
}

TEST_CASE("a body in another unit counts too") {
  const Workspace workspace;
  const std::string command = kClang + " -std=c++20 -c ";
  workspace.database({{"a.cpp", command + "a.cpp"}, {"b.cpp", command + "b.cpp"}});
  workspace.write("a.cpp", kLent +
                               "void keep(Task), finish(Task);\n"
                               "void kept() { keep(lent(1)); } void finished() { finish(lent(1)); }");
  workspace.write("b.cpp", kPrelude +
                               "#include <vector>\nstd::vector<Task> all;\n"
                               "void keep(Task task) { all.push_back(std::move(task)); }\n"
                               "void finish(Task task) { run(task); }");
  CHECK(flagged(workspace, "--enable dangling-argument") == "kept");
}

TEST_CASE("a mutex and its guards are known by their members") {
  checkMarked(kPrelude + R"(#include <mutex>
    struct Counted { void lock(); void unlock(); int contended_locks(); };
    struct Awaited { void lock(); void unlock(); Tick enter(); };
    struct Nothing { void lock() {} void unlock() {} };
    struct Held { Counted& m; Held(Counted& m) : m(m) { m.lock(); } ~Held() { m.unlock(); } };
    Task a(Counted& m) { std::lock_guard g(m); co_await Tick{}; }  // lock-across-await
    Task b(Awaited& m) { std::lock_guard g(m); co_await Tick{}; }
    Task c(Nothing& m) { std::lock_guard g(m); co_await Tick{}; }
    Task d(Counted& m) { Held g(m); co_await Tick{}; }  // lock-across-await
    struct Derived : Held { using Held::Held; };
    struct Paused { Counted& m; Paused(Counted& m) : m(m) { m.unlock(); } ~Paused() { m.lock(); } };
    Task g(Counted& m) { Derived g(m); co_await Tick{}; }  // lock-across-await
    Task h(Counted& m) { Held g(m); Paused p(m); co_await Tick{}; }
    struct Table { std::mutex m; int n; void leave() { m.unlock(); } void release_rows() { n = 0; }
      Task e() { m.lock(); leave(); co_await Tick{}; }
      Task f() { m.lock(); release_rows(); co_await Tick{}; } };  // lock-across-await
    )",
              "--enable lock-across-await");
}

TEST_CASE("a fix-it that moves a task to another thread is in doubt while a function may hold a lock") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <corosize/corosize.hpp>
      int count; void block() { ++count; } void enter();
      corosize::Task<> seen() { for (;;) { block(); } co_return; }
      corosize::Task<> unseen() { enter(); for (;;) { block(); } co_return; })");
  const auto findings = findingsOf(workspace, "a.cpp -- -std=c++20 -I" COROSIZE_SOURCE_DIR "/runtime/include");
  CHECK(findings.at(0).fixes.at(0).safety == Safety::Safe);
  CHECK(findings.at(1).fixes.at(0).doubts.at(0).code() == Code::MayHoldLock);
}

}  // namespace
}  // namespace corosize::test
