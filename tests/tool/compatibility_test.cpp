// What an earlier version wrote still opens, and what it ran still runs. testdata/compatibility/README.md lists those.
#include <llvm/Support/Regex.h>

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kRuntime = " -I'" COROSIZE_SOURCE_DIR "/runtime/include' '" COROSIZE_RUNTIME_LIBRARY "' -pthread";

struct Fixture {
  explicit Fixture(const std::string& commit = "2bf7c75") {
    workspace.output("mkdir .git && cp -r '" COROSIZE_SOURCE_DIR "'/{testdata/compatibility/" + commit +
                     "/*,runtime/include} .");
    workspace.database({{"server.cpp", kClang + " -std=c++20 -O2 -Iinclude -c server.cpp"}});
  }

  /// Every value of the stored file must be at the same place in `now`, which may have more.
  void checkKeeps(const std::string& file, const std::string& now) const {
    for (const Json& change : Json::diff(Json::parse(workspace.read(file)), Json::parse(now)))
      CHECK_MESSAGE((change["op"] == "add" && !change["path"].get<std::string>().ends_with("/-")), change.dump());
  }

  Workspace workspace;
};

struct Later : Fixture {
  Later() : Fixture("e0af336") {}
};

TEST_CASE_TEMPLATE("an old report loses nothing, and with its configuration gives the same findings", Stored, Fixture,
                   Later) {
  const Stored files;
  const Workspace& workspace = files.workspace;
  files.checkKeeps("report.json", printDocument(toJson(must(parseReport(workspace.read("report.json"))), word)));
  const auto summary = [](const std::string& report) {
    std::string lines;
    for (const Finding& finding : must(parseReport(report)).findings)
      lines += text("{0} {1} {2}\n", finding.rule, finding.symbol, finding.location.line);
    return lines;
  };
  const std::string check = "corosize check --from report.json --format json";
  const std::string stored = summary(workspace.read("report.json"));
  CHECK(summary(workspace.run(check + " --config config.yaml").out) == stored);
  CHECK(summary(workspace.run(check).out) != stored);
}

TEST_CASE_TEMPLATE("an old baseline accepts what it did, and loses nothing when it is updated", Stored, Fixture,
                   Later) {
  const Stored files;
  const Workspace& workspace = files.workspace;
  const std::string options = " --config config.yaml --baseline baseline.json";
  CHECK(workspace.run("corosize check --from report.json --config config.yaml").status == 1);
  const Ran ran = workspace.run("corosize check --from report.json" + options);
  CHECK(ran.status == 0);
  CHECK(ran.err == "");
  workspace.output("cp baseline.json old.json && corosize check --from report.json --update-baseline" + options);
  files.checkKeeps("old.json", workspace.read("baseline.json"));
}

TEST_CASE_TEMPLATE("an old measurement validates its report", Stored, Fixture, Later) {
  const Stored files;
  const Workspace& workspace = files.workspace;
  const Json measurement = Json::parse(workspace.read("measurement.json"));
  const std::string output = workspace.output("corosize validate --from report.json --measured measurement.json");
  CHECK(output.find("estimate") == std::string::npos);
  CHECK(
      has(workspace.output("corosize validate --from report.json --measured measurement.json --estimate"), "estimate"));
  CHECK(has(output, text("{0} of {0} frames match", measurement["coroutines"].size())));
  CHECK(has(output, measurement["peak_bytes"].dump() + " B of frames at the peak"));
}

TEST_CASE_FIXTURE(Later, "an old inspection and an old tuning open, and an old baseline gates the source") {
  CHECK(named(workspace.report("--from report.json --measured inspection.json"), "session").live == 550U);
  CHECK(has(workspace.output("corosize report --from report.json --tuning tuning.json --format html"),
            "[[clang::coro_await_elidable]] on Task"));
  workspace.database({{"plain.cpp", kClang + " -std=c++20 -O2 -c plain.cpp"}});
  const std::string check = "corosize check --built --no-fixes --config config.yaml --baseline baseline.json";
  CHECK(workspace.run(check).status == 0);
  CHECK(workspace.run("sed -i 's/bytes.200./bytes[400]/' plain.cpp; " + check).status == 1);
}

TEST_CASE_FIXTURE(Fixture, "old command lines end as they did") {
  const std::string commands = workspace.read("commands.txt");
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(commands).trim(), '\n')) {
    const auto [status, command] = line.split(' ');
    const Ran ran = workspace.run(command.str());
    CHECK_MESSAGE(std::to_string(ran.status) == status.str(), command.str(), "\n", ran.err);
  }
}

TEST_CASE_FIXTURE(Fixture, "old examples of the runtime build and run") {
  CHECK(buildAndRun(workspace, kClang, "squares.cpp" + kRuntime).out == "385\n");
  const std::string row = " +[1-9][0-9]* +[1-9][0-9]*\n";
  const std::string table = buildAndRun(workspace, kClang, "documents.cpp" + kRuntime).out;
  CHECK_MESSAGE(llvm::Regex(text("atlas.pdf{0}memo.txt{0}novel.epub{0}", row)).match(table), table);
}

}  // namespace
}  // namespace corosize::test
