#include "check/baseline.h"

#include "harness/checking.h"

using namespace corosize;
using namespace corosize::test;

namespace {

const std::string kChecked = "--baseline base.json a.cpp" + kFlags;

void accept(const Workspace& workspace, const std::string& source) {
  workspace.write("a.cpp", kPrelude + source);
  workspace.output("corosize check --update-baseline " + kChecked);
}

std::string lambdaOf(const std::string& body) { return "  run([]() -> Task " + body + "());\n"; }

}  // namespace

TEST_CASE("a baseline accepts what it holds, wherever it moves, and fails on what is new") {
  const Workspace workspace;
  accept(workspace, coroutineOf("f", 2000) + coroutineOf("g", 3000) + coroutineOf("small", 10));
  const std::string written = workspace.read("base.json");
  CHECK(must(parseBaseline(written)).entries.size() == 2);

  accept(workspace, "\n\n" + coroutineOf("g", 3000) + coroutineOf("small", 20) + coroutineOf("f", 2000));
  CHECK(workspace.read("base.json") == written);

  workspace.write("a.cpp",
                  kPrelude + coroutineOf("g", 2500) + coroutineOf("small", 1500) + "Task f(int) " + holding(2000));
  CHECK(flagged(workspace, kChecked) == "small");
}

TEST_CASE("growth is reported at the object that grew or was added, beyond the tolerance") {
  const Workspace workspace;
  const auto source = [](unsigned size, const char* extra) {
    return text(
        "Task f() {{\n char big[4000];\n char buf[{0}];\n {1}\n use(big); use(buf); co_await Tick{{}; use(big); "
        "use(buf);\n}\n",
        size, extra);
  };
  accept(workspace, source(96, ""));
  workspace.write("a.cpp", kPrelude + source(160, ""));
  std::vector<Finding> findings = findingsOf(workspace, kChecked);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].location.line == 5);
  CHECK(has(findings[0].message, "`buf` grew from 96 B to 160 B"));
  CHECK(flagged(workspace, "--tolerance 64 " + kChecked).empty());
  CHECK(flagged(workspace, "--tolerance 1% " + kChecked) == "f");

  workspace.write("a.cpp", kPrelude + source(96, "char extra[512]; use(extra);"));
  findings = findingsOf(workspace, kChecked);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].location.line == 6);
  CHECK(has(findings[0].message, "`extra` (512 B) was added"));

  workspace.write("a.cpp", kPrelude + source(96, "char extra[512]; use(extra);  // NOLINT(corosize-large-frame)"));
  CHECK(flagged(workspace, kChecked).empty());
}

TEST_CASE("an entry for a lambda survives another being added above it") {
  const Workspace workspace;
  accept(workspace, "void f() {\n" + lambdaOf(holding(2000)) + "}\n");
  workspace.write("a.cpp", kPrelude + "void f() {\n" + lambdaOf(holding(8)) + lambdaOf(holding(2000)) + "}\n");
  CHECK(flagged(workspace, kChecked).empty());

  workspace.write("a.cpp",
                  kPrelude + "void f() {\n" + lambdaOf(holding(1900, "other")) + lambdaOf(holding(1500)) + "}\n");
  const std::vector<Finding> findings = findingsOf(workspace, kChecked);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].location.line == 4);
}

TEST_CASE("a baseline accepts hazards by number, and chains by size") {
  const Workspace workspace;
  workspace.write(".corosize.yaml", "max-chain: 1100\nmax-frame: none\n");
  const auto source = [](unsigned size, const char* more) {
    return coroutineOf("leaf", size) + "Task top() { char own[600]; use(own); co_await leaf(); use(own); }\n" +
           text("Task spin(bool b) {{ co_await Tick{{}; if (b) for (;;) use(nullptr); {0} }\n", more);
  };
  accept(workspace, source(600, ""));
  CHECK(flagged(workspace, kChecked).empty());
  workspace.write("a.cpp", kPrelude + source(700, "for (;;) use(nullptr);"));
  CHECK(flagged(workspace, kChecked) == "top spin");
}

TEST_CASE("stale entries are reported, and a run over some files leaves the others' entries alone") {
  const Workspace workspace;
  workspace.write("b.cpp", kPrelude + coroutineOf("elsewhere", 2000));
  workspace.output("corosize check --update-baseline --baseline base.json b.cpp" + kFlags);
  accept(workspace, coroutineOf("fixed", 2000) + coroutineOf("removed", 3000));
  CHECK(must(parseBaseline(workspace.read("base.json"))).entries.size() == 3);

  workspace.write("a.cpp", kPrelude + coroutineOf("fixed", 10));
  const Ran ran = workspace.run("corosize check " + kChecked);
  CHECK(ran.status == 0);
  CHECK(has(ran.err, "stale baseline entry: `fixed()` in a.cpp no longer has a finding of large-frame"));
  CHECK(has(ran.err, "stale baseline entry: `removed()` in a.cpp no longer exists"));
  CHECK(ran.err.find("elsewhere") == std::string::npos);

  accept(workspace, coroutineOf("fixed", 10));
  const std::vector<BaselineEntry> left = must(parseBaseline(workspace.read("base.json"))).entries;
  REQUIRE(left.size() == 1);
  CHECK(left[0].frame.name == "elsewhere()");
}

TEST_CASE("a baseline from another optimisation level or compiler is named as such") {
  const Workspace workspace;
  accept(workspace, coroutineOf("f", 2000));
  Ran ran = workspace.run("corosize check " + kChecked + " -O0");
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "-O2"));
  CHECK(has(ran.err, "-O0"));

  workspace.output(R"(sed -i 's/"clang 22[^"]*"/"clang 22.0.0"/' base.json)");
  ran = workspace.run("corosize check " + kChecked);
  CHECK(ran.status == 0);
  CHECK(has(ran.err, "the baseline was made with clang 22.0.0"));
}

TEST_CASE("a run that fails leaves the baseline as it was") {
  const Workspace workspace;
  accept(workspace, coroutineOf("f", 2000));
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 3000));
  workspace.write("broken.cpp", kPrelude + "Task g() { co_await nonsense; }");
  const Overlay before = workspace.snapshot();
  CHECK(workspace.run("corosize check --update-baseline broken.cpp " + kChecked).status == 2);
  CHECK(workspace.run("corosize check -o base.json " + kChecked).status == 2);
  // No file may grow, as on a full disk.
  CHECK(has(workspace.run("(ulimit -f 0; corosize check --no-cache --update-baseline " + kChecked + ") 2>&1 | cat").out,
            "corosize: error: cannot"));
  CHECK(workspace.snapshot() == before);
}
