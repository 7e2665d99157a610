// many-allocations, against the allocations that a program counts.
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

/// `hot` starts on line 5, with one call on each line after that.
void writeHotPath(const Workspace& workspace, const std::string& calls) {
  workspace.write(
      "a.cpp",
      kPrelude + "Task read() { co_await Tick{}; }\nTask parse() { co_await read(); }\nTask hot() {\n" + calls + "}\n");
}

TEST_CASE("the budget is met exactly by what the program allocates, with and without elision") {
  const Workspace workspace;
  writeHotPath(workspace, "co_await read();\nco_await parse();\n");
  workspace.write("main.cpp", "#include <cstdio>\n" + kPrelude +
                                  "Task hot(); int main() { run(hot()); std::printf(\"%zu\", tally.allocations); }");
  CHECK(flagged(workspace, "a.cpp" + kFlags).empty());
  for (const std::string macro : {"", " -DELIDABLE"}) {
    const int counted = std::stoi(buildAndRun(workspace, kClang, "a.cpp main.cpp -O2" + macro).out);
    CHECK(flagged(workspace, text("a.cpp --max-allocations {0}{1}{2}", counted, kFlags, macro)).empty());
    CHECK(llvm::StringRef(flagged(workspace, text("a.cpp --max-allocations {0}{1}{2}", counted - 1, kFlags, macro)))
              .ends_with("hot"));
  }
  const std::vector<Finding> findings = findingsOf(workspace, "a.cpp --max-allocations 3" + kFlags);
  CHECK(findings.at(0).rule == "many-allocations");
  CHECK(findings.at(0).location.line == 7);
}

TEST_CASE("the cheaper arm of a branch is not blamed") {
  const Workspace workspace;
  writeHotPath(workspace, "if (parked) co_await read();\nelse co_await parse();\n");
  workspace.write(".corosize.yaml", "overrides:\n  - names: [hot]\n    max-allocations: 1\n");
  const std::vector<Finding> findings = findingsOf(workspace, "a.cpp" + kFlags);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].location.line == 7);
  CHECK(has(workspace.run("corosize check a.cpp --max-allocations 4k" + kFlags).err, "not a count"));
}

TEST_CASE("against a baseline, the finding is at the new call") {
  const Workspace workspace;
  const std::string options = "a.cpp --max-allocations 2 --baseline base.json";
  writeHotPath(workspace, "co_await parse();\nco_await parse();\n");
  workspace.output("corosize check --update-baseline " + options + kFlags);
  CHECK(flagged(workspace, options + kFlags).empty());
  workspace.output("corosize report a.cpp --format json -o old.json" + kFlags);
  writeHotPath(workspace, "co_await parse();\nco_await read();\nco_await parse();\n");
  const std::vector<Finding> findings = findingsOf(workspace, options + kFlags);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].location.line == 7);
  CHECK(hasInOrder(findings[0].message, "`read()` adds 1 allocation,", "the 5 of the baseline"));
  workspace.output("corosize report a.cpp --format json -o new.json" + kFlags);
  CHECK(has(workspace.output("corosize diff old.json new.json"), "`read()` on line 7 is a new allocated call"));
}

}  // namespace
}  // namespace corosize::test
