// The rules for what must not cross a suspension.
#include <set>

#include "harness/checking.h"
#include "harness/program.h"
#include "model/edits.h"

namespace corosize::test {
namespace {

const std::string kFour = "--enable lock-across-await,thread-local-across-await,dangling-capture,dangling-argument ";

TEST_CASE("the case file gives just its marked findings") { checkMarked(testdata("hazards.cpp"), kFour); }

TEST_CASE("a task is said to dangle just when AddressSanitizer stops it") {
  const Workspace workspace;
  workspace.write("a.cpp", testdata("dangling.cpp"));
  std::vector<std::string> stopped;
  for (const auto& words :
       linesOf(workspace.output(kClang + " -std=c++20 -w -fsanitize=address a.cpp -o app && ./app"), "")) {
    const Ran ran = workspace.run("ASAN_OPTIONS=detect_leaks=0:symbolize=0 ./app " + words.at(0));
    if (ran.status != 0 && has(ran.err, "AddressSanitizer")) stopped.push_back(words[0]);
    CHECK((ran.status != 0) == words[0].starts_with("bad_"));
  }
  CHECK(stopped.size() == 13);
  for (const std::string& compiler : {kClang, std::string("g++")})
    CHECK(flagged(workspace, text("{0}a.cpp --compiler {1}{2}", kFour, compiler, kFlags)) == llvm::join(stopped, " "));
}

TEST_CASE("a lock is reported if some way leads from it to a suspension") {
  checkMarked(kPrelude + R"(#include <condition_variable>
    #include <mutex>
    #include <optional>
    #include <shared_mutex>
    std::mutex m; std::shared_mutex shared; pthread_mutex_t raw; std::condition_variable changed;
    struct [[clang::scoped_lockable]] Scoped { Scoped(); ~Scoped(); };
    struct Async { Tick lock_async(); void unlock(); };
    namespace trace { struct Span { ~Span(); }; }
    struct Other { ~Other(); };
    Tick cached(); Tick wait_for(std::unique_lock<std::mutex>&);
    Task scoped() { std::scoped_lock a(m, shared); co_await Tick{}; }  // lock-across-await
    Task reader() { std::shared_lock a(shared); for (;;) co_await Tick{}; }  // lock-across-await
    Task annotated() { Scoped a; co_await Tick{}; }  // lock-across-await
    Task bare() { m.lock(); co_await Tick{}; m.unlock(); }  // lock-across-await
    Task posix() { pthread_mutex_lock(&raw); co_await Tick{}; pthread_mutex_unlock(&raw); }  // lock-across-await
    Task again() { std::unique_lock a(m, std::defer_lock); co_await Tick{};
      a.lock(); co_await Tick{}; }  // lock-across-await
    Task waits() { std::unique_lock a(m); changed.wait(a); co_await Tick{}; }  // lock-across-await
    Task second() { std::lock_guard a(m); co_await cached(); co_await Tick{}; }  // lock-across-await
    Task traced() { trace::Span span; Other other; co_await Tick{}; }  // lock-across-await
    Task inner() { for (;;) { { std::lock_guard a(m); trace::Span span; } co_await Tick{}; } }
    Task before() { for (;;) { co_await Tick{}; std::lock_guard a(m); } }
    Task paired() { m.lock(); m.unlock(); pthread_mutex_lock(&raw); pthread_mutex_unlock(&raw); co_await Tick{}; }
    Task adopted() { m.lock(); { std::lock_guard a(m, std::adopt_lock); } co_await Tick{}; }
    Task leaves(bool b) { std::unique_lock a(m); if (b) co_return; a.unlock(); co_await Tick{}; }
    Task ready() { std::lock_guard a(m); co_await std::suspend_never{}; co_await cached(); }
    Task handed() { std::unique_lock a(m); co_await wait_for(a); }
    Task asynchronous(Async& x) { co_await x.lock_async(); std::lock_guard a(x, std::adopt_lock); co_await Tick{}; }
    Task asked() { std::unique_lock a(m); if (a.owns_lock()) a.unlock(); co_await Tick{}; }
    Task captured() { std::unique_lock a(m); const auto done = [&] { a.unlock(); }; done(); co_await Tick{}; }
    struct Table { std::mutex mu; void unlock_all();
      Task spelled() { mu.lock(); this->mu.unlock(); co_await Tick{}; }
      Task helped() { mu.lock(); unlock_all(); co_await Tick{}; } };
    Task ended() { std::optional<trace::Span> span(std::in_place); span.reset(); co_await Tick{}; }
    Task silenced() { std::lock_guard a(m); co_await Tick{}; }  // NOLINT(corosize-lock-across-await) as meant
    )",
              "", "rules: {lock-across-await: on}\nnot-across-await: [trace::Span]\nnever-suspends: [cached]\n");
}

TEST_CASE("the address of a thread-local is reported if it is used after a suspension") {
  checkMarked(kPrelude + R"(#include <cerrno>
    #include <string>
    #include <vector>
    struct State { int depth; std::string name; std::vector<int> all; };
    thread_local State state; thread_local State* current;
    State& mine() { thread_local State one; return one; }
    Task member() { int* p = &state.depth; co_await Tick{}; use(p); }  // thread-local-across-await
    Task error() { int& e = errno; co_await Tick{}; e = 0; }  // thread-local-across-await
    Task viewed() { std::string_view v = state.name; co_await Tick{}; use(v.data()); }  // thread-local-across-await
    Task accessor() { State& s = mine(); for (;;) { ++s.depth; co_await Tick{}; } }  // thread-local-across-await
    Task ranged() { for (int i : state.all) co_await Tick{}; }  // thread-local-across-await
    Task assigned() { State* p = nullptr;
      p = &state; co_await Tick{}; use(p); }  // thread-local-across-await
    Task copied() { int e = errno; State* p = current; co_await Tick{}; use(&e); use(p); }
    Task done() { int* p = &state.depth; use(p); co_await Tick{}; }
    Task renewed() { State* p = &state; co_await Tick{}; p = &state; use(p); }
    Task each() { for (;;) { State& s = state; use(&s); co_await Tick{}; } }
    )",
              kFour);
}

TEST_CASE("a closure that is taken by value does not dangle") {
  checkMarked(kPrelude + R"(void spawn(Task);
    void copies(int n) { spawn([n](this auto) -> Task { co_await Tick{}; use(&n); }()); }
    void refers(int n) { spawn([n](this auto&&) -> Task { co_await Tick{}; use(&n); }()); }  // dangling-capture
    struct Context { void run(); } context;
    Task lent(int& n) { use(&n); co_return; }
    void waits() { int n; spawn(lent(n)); context.run(); }
    struct blocking_wait_fn { void operator()(Task) const; } blockingWait;
    void blocks() { int n; blockingWait(lent(n)); }
    Task serves() { int n; for (;;) { co_await Tick{}; spawn(lent(n)); } }
    Task accepts() { for (;;) { co_await Tick{}; int n; spawn(lent(n)); } }  // dangling-argument
    )",
              kFour, "library: {waits: [blocking_wait_fn]}", "23");
}

TEST_CASE("a coroutine is needless only if a plain function would mean the same") {
  const std::string source = kPrelude + R"(#include <memory>
    #include <string>
    Task inner(int n, const int& r, std::string s = {}) { co_await Tick{}; use(&r); }
    Task two(int n, std::string s) { co_await Tick{}; }
    Task one(const int& r) { co_await Tick{}; use(&r); }
    int next(); Task plain() { next(); return two(1, ""); }
    Task passes(const int& r) { co_await one(r); }  // needless-coroutine
    Task moves(std::string s) { co_return co_await two(3, std::move(s)); }  // needless-coroutine
    Task lends(int n) { co_await one(n); }
    Task temporary() { co_await one(1); }
    Task keeps(std::shared_ptr<int> owner, const int& r) { co_await one(r); }
    Task sooner(std::string s) { co_await two(next(), std::move(s)); }
    Task reads(const int& r, std::string s) { co_await two(r, std::move(s)); }
    Task eager() { co_await plain(); }
    Task guarded(const int& r) try { co_await one(r); } catch (...) {}
    Task varies(const int& r) {
    #ifdef TRACE
      co_await Tick{};
    #endif
      co_await one(r); }
    template <class T> Task pass(const T& r) { co_await Tick{}; use(&r); }
    template <class T> Task always(const T& r) { co_await pass(r); }  // needless-coroutine
    template <class T> Task sometimes(const T& r) { co_await one(r); }
    void both(int n, long l) { always(n); always(l); sometimes(n); sometimes(l); }
    Task local(const int& r) { std::string s; co_await one(r); }
    )";
  checkMarked(source, "--enable needless-coroutine");
  const Workspace workspace;
  workspace.write("a.cpp", source);
  const Finding finding = findingsOf(workspace, "--enable all a.cpp" + kFlags).at(1);
  CHECK(has(finding.message, text("a frame of {0} B", named(workspace.report("a.cpp" + kFlags), "moves").size)));
  CHECK(finding.fixes.at(0).safety == Safety::Unsafe);
  CHECK(has(applyEdits(source, finding.fixes[0].edits), "{ return two(3, std::move(s)); }"));
}

TEST_CASE("a plain caller in another unit is found, and baselines, comments and saved reports serve it") {
  const Workspace workspace;
  workspace.write("system/task.hpp", testdata("task.hpp") + "inline Task library() { co_return; }\n");
  const std::string prelude = "#include <task.hpp>\nvoid use(const void*); void spawn(Task); Task lent(const int&);\n";
  const std::string command = kClang + " -std=c++20 -isystem system -c ";
  workspace.database({{"a.cpp", command + "a.cpp"}, {"b.cpp", command + "b.cpp"}});
  workspace.write("a.cpp", prelude + "Task lent(const int& n) {\n use(&n); co_return; }");
  workspace.write("b.cpp",
                  prelude + "void first() { spawn(lent(1)); }\nvoid second() { spawn(lent(2)); }  // NOLINT\n");
  CHECK(flagged(workspace, "").empty());
  const Ran ran = workspace.run("corosize check --enable all");
  CHECK(hasInOrder(ran.out, "b.cpp:3:27: warning: the temporary `1`", "a.cpp:4:7: note: `n` is used here"));
  workspace.run("corosize check --enable all --format json -o saved.json");
  CHECK(flagged(workspace, "--from saved.json --enable dangling-argument") == "first");
  workspace.output("corosize check --enable all --baseline b.json --track all --update-baseline");
  CHECK(workspace.run("corosize check --baseline b.json").err.empty());
  workspace.write("b.cpp", workspace.read("b.cpp") + "void third() { spawn(lent(3)); }");
  CHECK(flagged(workspace, "--baseline b.json") == "third");
  workspace.write(".corosize.yaml", "rules: {dangling-argument: on}");
  CHECK(flagged(workspace, "") == "first third");
}

TEST_CASE("the runtime's rules see plain functions, and fix spends budget when it is asked to") {
  const Workspace workspace;
  const std::string arguments = " a.cpp -- -std=c++20 -I" COROSIZE_SOURCE_DIR "/runtime/include";
  workspace.write("a.cpp", R"(#include <corosize/corosize.hpp>
      void work();
      corosize::Task<> spins() { for (;;) { work(); } co_return; }
      void opens() { auto ends = corosize::unbounded_channel<int>(); }
      void lifts() { corosize::spawn(corosize::unconstrained(spins())); })");
  CHECK(flagged(workspace, arguments) == "spins opens lifts");
  CHECK(has(workspace.output("corosize fix --consume-budget" + arguments), "a.cpp:3: await consume_budget()"));
  CHECK(flagged(workspace, arguments) == "opens lifts");
}

}  // namespace
}  // namespace corosize::test
