// The header's constants against a program that includes it.
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

TEST_CASE("the constants compile, and equal what is allocated") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("leaf", 700) +
                               "Task leaf(int) { co_await Tick{}; }\n"
                               "namespace net { Task café() { co_await leaf(); } }\n"
                               "struct Job { Task operator()() { co_await []() -> Task { co_return; }(); } }; auto "
                               "used = &Job::operator();\n");
  workspace.output("corosize report a.cpp --format header -o frames.h" + kFlags);
  workspace.write("main.cpp", kPrelude + R"(#include <cstdio>
      #include "frames.h"
      namespace frames = corosize::frames;
      void use(const void*) {}
      Task leaf(); namespace net { Task café(); }
      int main() {
        run(leaf());
        std::printf("%d", tally.first == frames::leaf_frame_size && tally.first == frames::frame_size);
        tally = {};
        run(net::café());
        std::printf("%d%d", tally.peak == frames::net_café_chain_peak, tally.allocations == frames::net_café_chain_allocations);
      })");
  CHECK(buildAndRun(workspace, kClang, "a.cpp main.cpp -O2 -Wreserved-identifier -Werror").out == "111");
}

TEST_CASE("what is not exact is named, and the old header stays") {
  const Workspace workspace;
  workspace.write("frames.h", "old");
  const auto refusal = [&](const std::string& source, const std::string& options = "") {
    workspace.write("a.cpp", kPrelude + source);
    const Ran ran = workspace.run("corosize report a.cpp --format header -o frames.h " + options + kFlags);
    CHECK(ran.status == 2);
    CHECK(workspace.read("frames.h") == "old");
    return ran.err;
  };
  CHECK(hasInOrder(refusal("Task unseen(); Task f() { co_await unseen(); }"), "a.cpp:3: f(): its chain is incomplete",
                   "unseen"));
  CHECK(has(refusal("Task f(int n) { if (n) co_await f(n - 1); }"), "recursive"));
  CHECK(has(refusal(coroutineOf("f", 100), "--compiler g++ --no-run-compiler"), "approximate"));
  CHECK(has(refusal("Task f() { broken }"), "does not compile"));
}

}  // namespace
}  // namespace corosize::test
