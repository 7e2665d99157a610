#include "harness/checking.h"

using namespace corosize;
using namespace corosize::test;

TEST_CASE("large-frame names the largest occupant and the suspension that keeps it") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "Task f() {\n"
                               "\tchar line[4096]; use(line);\n"
                               "\tco_await Tick{};\n"
                               "}\n");
  const Bytes size = named(workspace.report("a.cpp" + kFlags), "f").size;
  const Ran ran = workspace.run("corosize check --no-fixes a.cpp" + kFlags);
  CHECK(ran.status == 1);
  CHECK(has(ran.out, text("a.cpp:3:6: warning: the frame of `f()` is {0} B", size)));
  CHECK(has(ran.out, "over the budget of 1024 B [corosize-large-frame]\n    3 | Task f() {\n      |      ^\n"));
  CHECK(has(ran.out, "a.cpp:4:7: note: `line` (char[4096]) takes 4096 B"));
  CHECK(has(ran.out, "      | \t     ^\n"));
  CHECK(has(ran.out, "a.cpp:5:2: note: `line` is kept across this suspension"));
  CHECK(flagged(workspace, text("--max-frame {0} a.cpp", size) + kFlags).empty());
  CHECK(flagged(workspace, text("--max-frame {0} a.cpp", size - 1) + kFlags) == "f");
}

TEST_CASE("over-aligned is reported unless the allocation is told the alignment") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <coroutine>
    #include <new>
    struct Plain { struct promise_type {
      Plain get_return_object(); std::suspend_always initial_suspend(); std::suspend_always final_suspend() noexcept;
      void return_void(); void unhandled_exception(); }; };
    void use(const void*);
    Plain f() { alignas(64) char line[64]; use(line); co_await std::suspend_always{}; use(line); })");
  const std::vector<Finding> findings = findingsOf(workspace, "a.cpp" + kFlags);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].rule == "over-aligned");
  CHECK(findings[0].notes[0].message == "`line` is aligned to 64 B");
  CHECK(flagged(workspace, "a.cpp" + kFlags + " -fcoro-aligned-allocation").empty());
}

TEST_CASE("over-aligned sees what GCC leaves out of a frame's type, and advises only what can help") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("plain", 100) +
                               "Task f() { alignas(64) char line[64]; use(line); co_await Tick{}; use(line); }");
  for (const auto& advice : {std::pair("g++", "GCC has no flag"), {COROSIZE_CLANG, "a std::align_val_t parameter"}}) {
    const std::vector<Finding> findings = findingsOf(workspace, text("a.cpp --compiler {0}{1}", advice.first, kFlags));
    REQUIRE(findings.size() == 1);
    CHECK(has(findings[0].message, "`f()` needs an alignment of 64 B"));
    CHECK(has(findings[0].notes.back().message, advice.second));
  }
}

TEST_CASE("large-chain follows the worst path, of which only one arm of a branch is part") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("small", 100) + coroutineOf("big", 900) +
                               "Task either(bool b) { if (b) co_await small(); else co_await big(); }\n"
                               "Task top(bool b) { char own[900]; use(own); co_await either(b); use(own); }\n");
  CHECK(flagged(workspace, "a.cpp" + kFlags).empty());
  const std::vector<Finding> findings = findingsOf(workspace, "--max-chain 1500 a.cpp" + kFlags);
  REQUIRE(findings.size() == 1);
  const Report report = workspace.report("a.cpp" + kFlags);
  CHECK(has(findings[0].message, text("`top(bool)` take {0} B", named(report, "top").chain.peakBytes)));
  REQUIRE(findings[0].notes.size() == 3);
  CHECK(findings[0].notes[2].message == text("`big()` adds a frame of {0} B", named(report, "big").size));
}

TEST_CASE("coroutines of system headers are checked only with --all") {
  const Workspace workspace;
  workspace.write("system/library.hpp", kPrelude + "inline " + coroutineOf("library", 2000));
  workspace.write("a.cpp", "#include <library.hpp>\nTask f() { co_await library(); }\n");
  CHECK(flagged(workspace, "a.cpp" + kFlags + " -isystem system").empty());
  CHECK(flagged(workspace, "--all a.cpp" + kFlags + " -isystem system") == "library");
}

TEST_CASE("budgets come from the nearest configuration, the command line and overrides, in that order") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("a", 1500) + coroutineOf("b", 3000) + coroutineOf("named", 5000));
  workspace.write("tests/t.cpp", kPrelude + coroutineOf("t", 5000));
  workspace.write("vendor/v.cpp", kPrelude + coroutineOf("v", 9000));
  workspace.write(".corosize.yaml", R"(
max-frame: 2k
exclude: [vendor]
overrides:
  - {paths: tests, max-frame: 8k}
  - {names: [named], rules: {large-frame: off}}
)");
  const std::string files = " a.cpp tests/t.cpp vendor/v.cpp" + kFlags;
  CHECK(flagged(workspace, files) == "b");
  CHECK(flagged(workspace, "--max-frame 1k" + files) == "a b");

  workspace.write("vendor/.corosize.yaml", "inherit: true\nmax-frame: 4k\n");
  CHECK(flagged(workspace, files) == "b");
  workspace.write("vendor/.corosize.yaml", "max-frame: 4k\n");
  CHECK(flagged(workspace, files) == "b v");
  workspace.write("other.yaml", "max-frame: none\n");
  CHECK(flagged(workspace, "--config other.yaml" + files).empty());

  workspace.write("tests/.corosize.yaml", "\nmax-fram: 1\n");
  const Ran ran = workspace.run("corosize check" + files);
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "tests/.corosize.yaml:2:1: unknown key 'max-fram'"));
}

TEST_CASE("comments and annotations silence a rule or set a budget, also in a saved report") {
  const std::string body = holding(2000);
  std::string source = kPrelude;
  for (const char* line : {
           "Task same_line() {0}  // NOLINT(corosize-large-frame)",
           "Task after_it() {0}",
           "// NOLINTNEXTLINE(misc-x, corosize-*): the reason\nTask next_line() {0}",
           "// NOLINTNEXTLINE\ntemplate <int>\nTask generic() {0}\ntemplate Task generic<1>();",
           "Task wrapped(int,\n             int)  // NOLINT\n{0}",
           "Task other_rule() {0}  // NOLINT(corosize-large-chain, misc-*)",
           "Task in_string(const char* = \"// NOLINT\") {0}",
           "// NOLINTBEGIN(corosize-large-frame)\nTask in_block() {0}\n// NOLINTEND(corosize-large-frame)",
           "// corosize::max_frame=4 KiB, for the parser.\n// More prose.\nTask roomy() {0}",
           "Task trailing() {0}  // corosize::max_frame=4096 because",
           "Task below_trailing() {0}",
           "[[clang::annotate(\"corosize::max_frame=4k\")]] Task annotated() {0}",
           "/* corosize::max_frame=8 */ Task tight() {{ co_await Tick{{}; }",
       })
    source += text(line, body) + "\n";
  const Workspace workspace("caf\u00e9 project");
  const std::string expected = "after_it other_rule in_string below_trailing tight";
  workspace.write("a.cpp", source);
  CHECK(flagged(workspace, "a.cpp" + kFlags) == expected);
  workspace.output("sed -i -e '1s/^/\\xEF\\xBB\\xBF/' -e 's/$/\\r/' a.cpp");
  workspace.output("corosize report --format json -o saved.json a.cpp" + kFlags + " && rm a.cpp");
  CHECK(flagged(workspace, "--from saved.json") == expected);
}

TEST_CASE("bad option values say what to write") {
  const Workspace workspace;
  for (const auto& [option, message] : {std::pair("--max-frame big", "4KiB"), std::pair("--tolerance x", "5%"),
                                        std::pair("--update-baseline", "--baseline")}) {
    const Ran ran = workspace.run(text("corosize check {0}", option));
    CHECK(ran.status == 2);
    CHECK(has(ran.err, message));
  }
}
