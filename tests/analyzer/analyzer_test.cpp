#include "analyzer/analyzer.h"

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kWasteful = kPrelude + "Task f() { char buf[2000]; use(buf); co_await Tick{}; }\n";

struct Fixture {
  Fixture() {
    workspace.write("a.cpp", kWasteful);
    workspace.database({{"a.cpp", kClang + " -std=c++20 -O2 -c a.cpp"}});
    request.project.buildDirectory = request.project.root = workspace.directory();
    request.run.cacheDirectory = workspace / "cache";
    request.run.progress = [this](Purpose purpose, std::size_t done, std::size_t) {
      parses += purpose == Purpose::Explanation && done != 0;
    };
    request.word = word;
  }

  Workspace workspace;
  Request request;
  unsigned parses = 0;
};

TEST_CASE_FIXTURE(Fixture, "unsaved text is analysed and fixed in place of the file") {
  Analyzer analyzer = must(Analyzer::load(request));
  const Bytes saved = named(analyzer.report, "f").size;
  analyzer.project.unsaved[realPath(workspace / "task.hpp")] = testdata("task.hpp") + "#define MORE 1000\n";
  analyzer.project.unsaved[realPath(workspace / "a.cpp")] =
      kPrelude + "\nTask f() { char buf[2000 + MORE]; use(buf); co_await Tick{}; }\n";
  REQUIRE_FALSE(llvm::errorToBool(analyzer.analyze()));
  CHECK(named(analyzer.report, "f").size == saved + 1000);
  REQUIRE_FALSE(llvm::errorToBool(analyzer.addFixes([](const Coroutine&) { return true; })));
  CHECK(named(analyzer.report, "f").fixes.at(0).edits.at(0).begin.line == 4);
  CHECK(workspace.read("a.cpp") == kWasteful);
}

TEST_CASE_FIXTURE(Fixture, "a run that is cancelled says so") {
  request.run.limits.isCancelled = [] { return true; };
  CHECK(has(errorOf(Analyzer::load(request)), "cancelled"));
}

TEST_CASE_FIXTURE(Fixture, "a rule that the configuration turns on costs no second parse") {
  workspace.write(".corosize.yaml", "rules: {dangling-argument: on}");
  request.noCache = true;
  Analyzer analyzer = must(Analyzer::open(request));
  must(analyzer.check({.triesFixes = false}));
  CHECK(analyzer.report.findings.size() == 1);
  CHECK(parses == 1);
}

TEST_CASE_FIXTURE(Fixture, "no result depends on whether the cache has proposals") {
  const std::string report = "corosize report --format json";
  const std::string plain = workspace.output(report);
  CHECK(workspace.output(report + " --fixes") == workspace.output(report + " --fixes --no-cache"));
  workspace.output(report + " --fixes --cache-dir proposed");
  CHECK(workspace.output(report + " --cache-dir proposed") == plain);
}

}  // namespace
}  // namespace corosize::test
