// What `corosize fix` says of the frames that it leaves.
#include "harness/checking.h"

namespace corosize::test {
namespace {

TEST_CASE("a frame that was asked for by name, and stays, gets a reason even within its budget") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 100));
  CHECK(has(workspace.output("corosize fix a.cpp --only f" + kFlags), "are needed at one suspension"));
}

TEST_CASE("a reason says that its lines are those of the changed text") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + R"(#include <cstdio>
Task f() {
  char line[3000];
  std::fgets(line, sizeof line, stdin);
  std::puts(line);
  char kept[2000];
  use(kept); co_await Tick{}; use(kept);
})");
  CHECK(has(workspace.output("corosize fix a.cpp" + kFlags), "in the edited text, "));
}

TEST_CASE("--heap is not advised for an edit that another instantiation lacks") {
  const Workspace workspace;
  const auto said = [&](unsigned other) {
    workspace.write("a.cpp", kPrelude + "template <int N> Task f() { char b[N]; use(b); co_await Tick{}; use(b); }\n" +
                                 text("template Task f<1600>();\ntemplate Task f<{0}>();\n", other));
    return workspace.output("corosize fix a.cpp" + kFlags);
  };
  CHECK(has(said(1700), "with --heap"));
  CHECK(said(16).find("with --heap") == std::string::npos);
}

TEST_CASE("a frame that a split makes counts if it is over its budget") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "Task f(bool rare) {\nco_await Tick{};\nif (rare) " + holding(3000) +
                               "\nco_await Tick{};\n}\n");
  CHECK(has(workspace.output("corosize fix a.cpp --split --unsafe" + kFlags),
            "1 new frame; still over budget: `f::(lambda)()`"));
}

}  // namespace
}  // namespace corosize::test
