#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

TEST_CASE("bad input names its cause and its remedy, and exits with 2") {
  const Workspace workspace;
  workspace.write("a.cpp", "#include \"task.hpp\"\nTask f() { co_return; }\n");
  workspace.write("broken.cpp", "#include \"task.hpp\"\nTask f() { co_await nothing; }\n");
  workspace.write("lost.cpp", "#include \"absent.hpp\"\n");
  workspace.write("cut/compile_commands.json", "[{\"directory\":");
  const std::array<const char*, 3> cases[] = {
      {"report", "found no compile_commands.json", "CMAKE_EXPORT_COMPILE_COMMANDS"},
      {"report -p nowhere", "nowhere", "-p"},
      {"report -p cut", "not a compilation database", "generate it again"},
      {"report absent.cpp -- -std=c++20", "absent.cpp does not exist", "check the path"},
      {"report broken.cpp -- -std=c++20", "broken.cpp:2:21", "correct the error"},
      {"report lost.cpp -- -std=c++20", "absent.hpp", "-I"},
      {"report a.cpp -- -std=c++17", "coroutines", "-std=c++20"},
      {"report a.cpp -- -std=c++99", "c++99", "correct"},
      {"report a.cpp -j0 -- -std=c++20", "'0'", "from 1"},
      {"report a.cpp --shard 3/2 -- -std=c++20", "3/2", "2/4"},
      {"report a.cpp --format xml -- -std=c++20", "xml", "json"},
      {"report a.cpp --header-filter '(' -- -std=c++20", "regular expression", "--header-filter"},
      {"fix a.cpp --max-frame lots -- -std=c++20", "'lots'", "4KiB"},
      {"report a.cpp -o absent/out -- -std=c++20", "absent/out", "No such file"},
      {"report a.cpp -- -std=c++20 >/dev/full", "standard output", "No space"},
      {"rapport", "rapport", "--help"}};
  for (const auto& row : cases) {
    INFO(row[0]);
    const Ran ran = workspace.run(std::string("corosize ") + row[0]);
    CHECK(ran.status == 2);
    CHECK(has(ran.err, row[1]));
    CHECK(has(ran.err, row[2]));
  }
}

TEST_CASE("a closed pipe is reported") {
  const Workspace workspace;
  workspace.write("a.cpp", "#include \"task.hpp\"\nTask f() { co_return; }\n");
  const Ran ran = workspace.run("exec 3> >(true); wait $!; corosize report a.cpp -- -std=c++20 >&3");
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "Broken pipe"));
}

TEST_CASE("finding no coroutine is said in words") {
  const Workspace workspace;
  workspace.write("a.cpp", "int x;\n");
  CHECK(has(workspace.output("corosize report a.cpp -- -std=c++20"), "No coroutine found"));
}

TEST_CASE("report --max-frame marks the frames that check would fail, and tries fixes only for those") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "Task big() { char b[900]; use(b); co_await Tick{}; }\n"
                               "Task small() { char b[300]; use(b); co_await Tick{}; }\n");
  CHECK(flagged(workspace, "a.cpp --max-frame 512" + kFlags) == "big");
  const std::string table = workspace.output("corosize report a.cpp --max-frame 512" + kFlags);
  CHECK(has(table, "! 9"));
  CHECK(has(table, "! over budget: 1 frame"));
  const Report report = workspace.report("a.cpp --fixes --max-frame 512" + kFlags);
  CHECK_FALSE(named(report, "big").fixes.empty());
  CHECK(named(report, "small").fixes.empty());
}

}  // namespace
}  // namespace corosize::test
