// Every command that reads a stored file refuses a damaged one, and then changes nothing.
#include "harness/checking.h"

using namespace corosize;
using namespace corosize::test;

TEST_CASE("a truncated, empty, foreign or newer file gets a clear error") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 2000));
  workspace.output("corosize report --format json -o report.json a.cpp" + kFlags);
  workspace.output("corosize check --from report.json --baseline baseline.json --update-baseline");
  workspace.write("measurement.json", R"({"schema_version": 1, "peak_bytes": 0, "unrecorded": 0, "coroutines": []})");
  workspace.write("out", "precious");

  for (const auto& [kind, command] :
       {std::pair("report", "report --from bad.json"), std::pair("report", "check --from report.json bad.json"),
        std::pair("report", "diff report.json bad.json"),
        std::pair("baseline", "check --from report.json --baseline bad.json"),
        std::pair("measurement", "validate --from report.json --measured bad.json")}) {
    const std::string good = workspace.read(text("{0}.json", kind));
    std::string newer = good;
    newer.replace(newer.find('1'), 1, "99");
    for (const auto& [contents, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "the {0} is empty"},
             {good.substr(0, good.size() / 2), "the {0} is cut short"},
             {newer, "the {0} has format version 99"},
             {"[1]", "not a corosize {0}"},
             {R"({"schema_version": 1, "coroutines": [7], "baseline": [7]})", "not a corosize {0}"},
             {std::string(100'000, '['), "the {0} nests deeper"}}) {
      workspace.write("bad.json", contents);
      const Overlay before = workspace.snapshot();
      const Ran ran = workspace.run(text("corosize {0} -o out", command));
      CHECK(ran.status == 2);
      CHECK(has(ran.err, "bad.json: " + text(message.c_str(), kind)));
      CHECK(workspace.snapshot() == before);
    }
  }
}

TEST_CASE("--update-baseline does not replace a file that it cannot read as a baseline") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 2000));
  workspace.write("newer.json", R"({"schema_version": 2})");
  const Overlay before = workspace.snapshot();
  for (const char* file : {"newer.json", "a.cpp"})
    CHECK(workspace.run(text("corosize check --update-baseline --baseline {0} a.cpp{1}", file, kFlags)).status == 2);
  CHECK(workspace.snapshot() == before);
}

TEST_CASE("an interrupted run leaves the baseline and the output as they were") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 2000));
  workspace.output("corosize check --baseline base.json --update-baseline -o out a.cpp" + kFlags);
  // Opening the pipe for writing returns once the analysis has opened it, and the analysis then waits on it.
  workspace.write("a.cpp", kPrelude + "#include \"pipe.h\"\n" + coroutineOf("f", 3000));
  const Overlay before = workspace.snapshot();
  for (const char* signal : {"TERM", "KILL"}) {
    const Ran ran = workspace.run(
        text("mkfifo pipe.h; corosize check --no-cache --baseline base.json --update-baseline -o out a.cpp{0} &\n"
             "exec 3>pipe.h; kill -{1} $!; wait $!; status=$?; rm pipe.h; exit $status",
             kFlags, signal));
    CHECK(ran.status > 1);
    CHECK(workspace.snapshot() == before);
  }
}

TEST_CASE("stored files read the same with a byte order mark and CRLF") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 2000));
  workspace.output("corosize report --format json -o report.json a.cpp" + kFlags);
  workspace.output("corosize check --from report.json --baseline base.json --update-baseline");
  workspace.output("sed -i -e '1s/^/\\xEF\\xBB\\xBF/' -e 's/$/\\r/' report.json base.json");
  CHECK(has(workspace.output("corosize check --from report.json --baseline base.json"),
            "the baseline accepts 1 known finding"));
}
