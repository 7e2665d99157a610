#include <nlohmann/json.hpp>

#include "harness/checking.h"

using namespace corosize;
using namespace corosize::test;

namespace {

Report save(const Workspace& workspace, const std::string& name, const std::string& source,
            const std::string& flags = "") {
  workspace.write("a.cpp", kPrelude + source);
  workspace.output(text("corosize report --format json -o {0} a.cpp{1} {2}", name, kFlags, flags));
  return must(parseReport(workspace.read(name)));
}

}  // namespace

TEST_CASE("diff says what grew, shrank, appeared and vanished, down to the object") {
  const Workspace workspace;
  const std::string rest = coroutineOf("same", 64) + "Task caller() { co_await grows(); }\n";
  const Report before = save(workspace, "old.json",
                             coroutineOf("grows", 128) + coroutineOf("shrinks", 512) + coroutineOf("goes", 16) + rest);
  const Report after = save(workspace, "new.json",
                            coroutineOf("comes", 32) + coroutineOf("shrinks", 256) + coroutineOf("grows", 4096) + rest);

  const Json document = Json::parse(workspace.output("corosize diff old.json new.json --format json"));
  std::string kinds;
  for (const Json& change : document["changes"])
    kinds += change["kind"].get<std::string>() + " " + change["name"].get<std::string>() + "; ";
  CHECK(kinds == "grew grows(); appeared comes(); shrank shrinks(); vanished goes(); chain caller(); ");
  CHECK(document["unchanged"] == 1);
  const Json& grown = document["changes"][0];
  CHECK(grown["before"]["size"] == named(before, "grows").size);
  CHECK(grown["after"]["size"] == named(after, "grows").size);
  CHECK(grown["objects"].size() == 1);

  CHECK(has(workspace.output("corosize diff old.json new.json"), "`buf` on line 5: 128 B -> 4096 B"));
  CHECK(
      has(workspace.output("corosize diff old.json new.json --format markdown"), "| grew | `grows()`<br>`a.cpp:5` |"));
  CHECK(workspace.run("corosize diff old.json new.json --fail-on growth").status == 1);
  CHECK(has(workspace.output("corosize diff new.json new.json --fail-on growth"), "No change in 5 frames."));
}

TEST_CASE("diff pairs coroutines across optimisation levels, and names both") {
  const Workspace workspace;
  const std::string source = "Task f() { " + holding(512, "a") + holding(512, "b") + " }\n";
  save(workspace, "old.json", source, "-O0");
  save(workspace, "new.json", source);
  const std::string output = workspace.output("corosize diff old.json new.json");
  CHECK(has(output, "1 shrank, 0 unchanged"));
  CHECK(hasInOrder(output, "-O0", "-O2"));
}

TEST_CASE("names stay text in Markdown") {
  const Workspace workspace;
  save(workspace, "old.json", "");
  save(workspace, "new.json", "struct S {}; Task operator|(S, S) " + holding(8));
  workspace.output("sed -i 's/a\\.cpp/`@all<b>.cpp/' new.json");
  CHECK(has(workspace.output("corosize diff old.json new.json --format markdown"),
            "| `operator\\|(S, S)`<br>`` `@all<b>.cpp:3 `` |"));
}

TEST_CASE("diff does not pass off a failed unit as vanished coroutines") {
  const Workspace workspace;
  save(workspace, "old.json", coroutineOf("f", 8));
  workspace.write("a.cpp", kPrelude + "Task f() { co_await nonsense; }");
  REQUIRE(workspace.run("corosize report --format json -o new.json a.cpp" + kFlags).status == 2);
  const Ran ran = workspace.run("corosize diff old.json new.json");
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "new.json lacks a.cpp"));
}
