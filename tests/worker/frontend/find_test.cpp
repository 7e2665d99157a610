#include <llvm/ADT/STLExtras.h>

#include <set>

#include "harness/workspace.h"

namespace corosize::test {
namespace {

TEST_CASE("lambdas that nothing calls keep their own frames beside one that is called") {
  const Report report = reportOf(R"(auto small = [](int) -> Task { char b[100]; use(b); co_await Tick{}; use(b); };
      auto large = [](int) -> Task { char b[900]; use(b); co_await Tick{}; use(b); };
      auto called = [](int) -> Task { char b[500]; use(b); co_await Tick{}; use(b); };
      Task f() { return called(1); })");
  std::map<unsigned, Bytes> buffers;
  for (const Coroutine& coroutine : report.coroutines)
    buffers[coroutine.location.line] = occupantOf(coroutine, "b").size;
  CHECK(buffers == std::map<unsigned, Bytes>{{1, 100}, {2, 900}, {3, 500}});
}

TEST_CASE("every kind of coroutine is found and has a frame") {
  const Report report = reportOf(R"(
      #define MAKE(name) Task name() { co_return; }
      MAKE(made)
      inline Task unused() { co_return; }
      static Task hidden() { co_return; }
      namespace n { struct S { Task member() const { co_return; } friend Task pal(S) { co_return; } }; }
      template <int N> Task sized() { char b[N]; use(b); co_await Tick{}; use(b); }
      template <class T> struct Box { Task open() { co_return; } Task shut() { co_return; } };
      template <class T> Task never(T) { co_return; }
      void caller() {
        sized<100>(); sized<900>(); Box<int>().open();
        auto plain = [](int) -> Task { co_return; };
        [](auto) -> Task { co_return; }('c');
      })");
  std::set<std::string> names;
  for (const Coroutine& coroutine : report.coroutines) {
    names.insert(coroutine.name);
    CHECK(coroutine.basis == Basis::Lowered);
  }
  CHECK(names == std::set<std::string>{"made()", "unused()", "hidden()", "n::S::member() const", "n::pal(S)",
                                       "sized<100>()", "sized<900>()", "Box<int>::open()", "caller::(lambda)(int)",
                                       "caller::(lambda)<char>(char)"});
  CHECK(report.coroutines[0].size - report.coroutines[1].size == 800);
  CHECK(named(report, "made").location.line == 3);
  REQUIRE(report.skipped.size() == 2);
  CHECK(has(report.skipped[0].name, "shut"));
  CHECK(has(report.skipped[1].name, "never"));
  CHECK(has(word(report.skipped[1].reason), "never instantiated"));
}

TEST_CASE("a system header's coroutines count in chains, and are listed only with --all") {
  const Workspace workspace;
  workspace.write("system/lib.hpp", "#include \"../task.hpp\"\ninline Task inner() { co_await Tick{}; }\n");
  workspace.write("a.cpp", "#include <lib.hpp>\nTask f() { co_await inner(); }\n");
  const Report report = workspace.report("a.cpp -- -std=c++20 -isystem system");
  CHECK_FALSE(named(report, "inner").listed);
  CHECK(named(report, "f").chain.peakBytes == named(report, "f").size + named(report, "inner").size);
  CHECK(named(workspace.report("a.cpp --all -- -std=c++20 -isystem system"), "inner").listed);
  CHECK(named(workspace.report("a.cpp --header-filter 'lib\\.hpp' -- -std=c++20 -isystem system"), "inner").listed);
}

}  // namespace
}  // namespace corosize::test
