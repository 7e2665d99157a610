#include "render/findings.h"

#include <nlohmann/json.hpp>

#include "harness/checking.h"
#include "render/diagnostics.h"
#include "render/format.h"

using namespace corosize;
using namespace corosize::test;

namespace {

/// A finding whose fix wraps "work();" in braces, after a character of two bytes.
Report withFix(const Workspace& workspace, Safety safety) {
  workspace.write("a.cpp", "first\r\n/*\u00e9*/ work();\r\n");
  const Edit edit{{"a.cpp", 2, 8}, {"a.cpp", 2, 15}, 14, 7, "work();", "{ work(); }"};
  const Fix fix{"add braces", safety, {}, 4128, 32, {edit}};
  return {.findings = {{.rule = "large-frame", .location = {"a.cpp", 2, 8}, .message = "big", .fixes = {fix}}}};
}

TEST_CASE("a finding never says that there is no fix, and then gives one") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "Task f() {\n char idle[2000]; use(idle);\n char kept[3000]; use(kept);\n"
                               " co_await Tick{};\n use(kept);\n}\n");
  const std::string said = workspace.run("corosize check a.cpp" + kFlags).out;
  CHECK(has(said, "note: fix: "));
  CHECK(said.find("no fix") == std::string::npos);
}

}  // namespace

TEST_CASE("a fix is shown as changed lines with its saving") {
  const Workspace workspace;
  Sources sources(workspace.directory());
  const std::string output = printDiagnostics(withFix(workspace, Safety::Safe).findings, sources, {});
  CHECK(has(output, "    2 | /*\u00e9*/ work();\n      |       ^\n"));
  CHECK(
      has(output,
          "fix: add braces: 4128 B -> 32 B (verified)\n    2 - /*\u00e9*/ work();\n      + /*\u00e9*/ { work(); }\n"));
}

TEST_CASE("SARIF has only safe fixes, in characters if the source is at hand and else in bytes") {
  const Workspace workspace;
  const auto resultOf = [](const Report& report, const std::string& root) {
    Sources sources(root);
    return Json::parse(formatNamed("sarif").findings(report, {sources}))["runs"][0]["results"][0];
  };
  const Json::json_pointer region("/fixes/0/artifactChanges/0/replacements/0/deletedRegion");
  const Report report = withFix(workspace, Safety::Safe);
  CHECK(resultOf(report, workspace.directory())[region].dump() ==
        R"({"startLine":2,"startColumn":7,"endLine":2,"endColumn":14})");
  CHECK(resultOf(report, workspace / "nowhere")[region].dump() == R"({"byteOffset":14,"byteLength":7})");
  CHECK_FALSE(resultOf(withFix(workspace, Safety::Unsafe), workspace.directory()).contains("fixes"));
}

TEST_CASE("SARIF doubles the braces of a message, and leaves those of code alone") {
  const Workspace workspace;
  Report report = withFix(workspace, Safety::Safe);
  report.findings[0].message = "`Big{0}` is big";
  Sources sources(workspace.directory());
  const Json result = Json::parse(formatNamed("sarif").findings(report, {sources}))["runs"][0]["results"][0];
  CHECK(has(result["message"]["text"], "`Big{{0}}` is big"));
  CHECK(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] == "{ work(); }");
}

TEST_CASE("SARIF has no fix whose text JSON cannot carry") {
  const Workspace workspace;
  Report report = withFix(workspace, Safety::Safe);
  report.findings[0].fixes[0].edits[0].replacement = "{ work(\"\xE9\"); }";
  Sources sources(workspace.directory());
  CHECK_FALSE(Json::parse(formatNamed("sarif").findings(report, {sources}))["runs"][0]["results"][0].contains("fixes"));
}

TEST_CASE("CI formats escape paths, and their fingerprints outlast moved lines and growth") {
  const Workspace workspace;
  const auto check = [&](const char* format) {
    return workspace.run(text("corosize check --no-fixes --root . --format {0} 'a b,c%.cpp'{1}", format, kFlags)).out;
  };
  const std::string twins = text("void g() {{ run([]() -> Task {0}()); run([]() -> Task {0}()); }\n", holding(2000));
  workspace.write("a b,c%.cpp", kPrelude + coroutineOf("f", 2000) + twins);
  const std::string github = check("github");
  CHECK(
      github.starts_with("::warning file=a b%2Cc%25.cpp,line=3,col=6,title=corosize-large-frame::the frame of `f()`"));
  CHECK(llvm::count(github, '\n') == 3);

  const Json result = Json::parse(check("sarif"))["runs"][0]["results"][0];
  CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b%2Cc%25.cpp");
  const Json before = Json::parse(check("gitlab"));
  REQUIRE(before.size() == 3);
  CHECK(before[0]["location"].dump() == R"({"path":"a b,c%.cpp","lines":{"begin":3}})");
  CHECK(before[0]["fingerprint"] == result["partialFingerprints"]["corosizeFinding/v1"]);
  CHECK_FALSE(result["partialFingerprints"].contains("primaryLocationLineHash"));
  CHECK(before[1]["fingerprint"] != before[2]["fingerprint"]);

  workspace.write("a b,c%.cpp", kPrelude + "\n\n" + coroutineOf("f", 3000) + twins);
  const Json after = Json::parse(check("gitlab"));
  for (const int index : {0, 1, 2}) CHECK(after[index]["fingerprint"] == before[index]["fingerprint"]);
}

TEST_CASE("every format renders from merged reports with no sources, and marks approximate figures") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("first", 2000));
  workspace.write("b.cpp", kPrelude + coroutineOf("second", 3000));
  workspace.output("corosize report --format json -o a.json a.cpp" + kFlags);
  workspace.output("corosize report --format json -o b.json --compiler g++ --no-run-compiler b.cpp" + kFlags);
  workspace.output("rm a.cpp b.cpp");
  for (const char* format : {"text", "json", "sarif", "github", "gitlab"}) {
    const Ran ran = workspace.run(text("corosize check --from a.json b.json --format {0}", format));
    CHECK(ran.status == 1);
    CHECK(has(ran.out, "`first()` is "));
    CHECK(hasInOrder(ran.out, "`second()` is ", "B (approximate, "));
  }
  CHECK(has(workspace.output("corosize report --from a.json b.json --format html"), "\"name\":\"second()\""));
  CHECK(has(workspace.output("corosize diff a.json b.json"), "~ marks"));
}

TEST_CASE("source text cannot end the HTML report's data") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "Task f() { use(\"</script><!--<img>\"); co_return; }");
  const std::string page = workspace.output("corosize report --format html a.cpp" + kFlags);
  CHECK(has(page, "\\u003c/script>\\u003c!--\\u003cimg>"));
  CHECK(llvm::StringRef(page).count("</script>") == 2);
}
