#include <llvm/ADT/STLExtras.h>

#include "harness/checking.h"
#include "harness/program.h"
#include "model/json.h"
#include "support/error.h"

namespace corosize::test {
namespace {

const std::string kFixable =
    "#include \"task.hpp\"\n#include <cstdio>\ninline Task f(int n) {\n  char b[2000];\n"
    "  std::snprintf(b, sizeof b, \"%d\", n);\n  std::puts(b);\n  co_await Tick{};\n}\n";
const std::string kFlags = " -- -std=c++20 -O2";

TEST_CASE("every shrink_ frame of testdata/fixes.cpp comes under 256 bytes, and the output stays") {
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    const Workspace workspace;
    workspace.write("a.cpp", testdata("fixes.cpp"));
    const std::string input = text("a.cpp --compiler {0}{1}", compiler, kFlags);
    const std::string expected = buildAndRun(workspace, compiler, "a.cpp -O2").out;
    workspace.output("corosize fix " + input);
    for (const Coroutine& coroutine : workspace.report(input).coroutines)
      CHECK_MESSAGE((coroutine.size < 256) == coroutine.name.starts_with("shrink_"), coroutine.name);
    CHECK(buildAndRun(workspace, compiler, "a.cpp -O2").out == expected);
    CHECK(buildAndRun(workspace, kClang, "a.cpp -fsanitize=address").out == expected);

    workspace.output("corosize fix --heap " + input);
    CHECK(workspace.report(input).coroutines.front().size < 256);
    CHECK(buildAndRun(workspace, kClang, "a.cpp -fsanitize=address").out == expected);
  }
}

TEST_CASE("--diff and --export-fixes give other tools the same change, and make none") {
  const Workspace workspace;
  std::string source = testdata("fixes.cpp");
  source.pop_back();
  workspace.write("my é.cpp", source);
  workspace.output("corosize fix 'my é.cpp' --heap --diff -o ../patch" + kFlags +
                   " && mkdir ../yaml && corosize fix 'my é.cpp' --heap --export-fixes ../yaml/a.yaml" + kFlags);
  CHECK(workspace.read("my é.cpp") == source);
  workspace.output("corosize fix 'my é.cpp' --heap" + kFlags);
  const std::string fixed = workspace.read("my é.cpp");
  REQUIRE(fixed != source);
  for (const std::string& apply :
       {std::string("git apply ../patch"), "\"$(dirname " + kClang + ")/clang-apply-replacements\" ../yaml"}) {
    workspace.write("my é.cpp", source);
    workspace.output(apply);
    CHECK(workspace.read("my é.cpp") == fixed);
  }
}

TEST_CASE("line ends, the byte order mark, other encodings and permissions are kept") {
  const auto saved = [](const std::string& code) {
    std::string bytes = "\xEF\xBB\xBF// caf\xE9\r\n";
    for (const char c : code) bytes += c == '\n' ? "\r\n" : std::string(1, c);
    return bytes;
  };
  const Workspace workspace;
  workspace.write("plain.cpp", kFixable);
  workspace.write("saved.cpp", saved(kFixable));
  workspace.output("chmod 750 saved.cpp && corosize fix plain.cpp saved.cpp" + kFlags);
  const std::string expected =
      "#include \"task.hpp\"\n#include <cstdio>\ninline Task f(int n) {\n  {\n    char b[2000];\n"
      "    std::snprintf(b, sizeof b, \"%d\", n);\n    std::puts(b);\n  }\n  co_await Tick{};\n}\n";
  CHECK(workspace.read("plain.cpp") == expected);
  CHECK(workspace.read("saved.cpp") == saved(expected));
  CHECK(workspace.output("stat -c %a saved.cpp") == "750\n");
}

TEST_CASE("the project's .clang-format shapes the new lines, and no others") {
  const Workspace workspace;
  workspace.write(".clang-format", "BasedOnStyle: LLVM\nSpaceBeforeParens: Always\n");
  workspace.write("a.cpp", kFixable + "int   untouched( ) { return 1; }\n");
  workspace.output("corosize fix a.cpp" + kFlags);
  CHECK(has(workspace.read("a.cpp"), "Task f(int n) {\n  {\n    char b[2000];"));
  CHECK(has(workspace.read("a.cpp"), "    std::puts (b);\n  }\n  co_await Tick{};\n}\nint   untouched( )"));
}

TEST_CASE("a shared header is fixed once and for every compiler, and a system header never") {
  const Workspace workspace;
  workspace.write("include/h.hpp", kFixable);
  for (const char* name : {"a.cpp", "b.cpp"}) workspace.write(name, "#include <h.hpp>\nTask g() { return f(1); }\n");
  workspace.database({{"a.cpp", kClang + " -std=c++20 -I. -isystem include -c a.cpp"}});
  workspace.output("corosize fix --all");
  CHECK(workspace.read("include/h.hpp") == kFixable);

  workspace.database({{"a.cpp", kClang + " -std=c++20 -O1 -I. -Iinclude -c a.cpp"},
                      {"b.cpp", "g++ -std=c++20 -I. -Iinclude -c b.cpp"}});
  workspace.output("corosize fix");
  const Report report = workspace.report("");
  REQUIRE(report.coroutines.size() == 2);
  CHECK(report.coroutines.front().size < 256);
}

TEST_CASE("a file that changes during the run is left as its author wrote it") {
  const Workspace workspace;
  workspace.write("a.cpp", kFixable);
  workspace.write(
      "g++", "#!/bin/sh\ncase \"$*\" in *-fdump-tree*/tree/*) echo '// edited' >> a.cpp;; esac\nexec g++ \"$@\"\n");
  const Ran ran = workspace.run("chmod +x g++ && corosize fix a.cpp --compiler ./g++" + kFlags);
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "a.cpp has changed"));
  CHECK(workspace.read("a.cpp").starts_with(kFixable + "// edited"));
}

TEST_CASE("many fixes share a few parses, and one that does not compile costs only itself") {
  const Workspace workspace;
  std::string source = "#include \"task.hpp\"\n#include <cstdio>\n";
  for (int index = 0; index < 16; ++index)
    source += text("Task f{0}() {{ char b[2000]; std::sprintf(b, \"1\"); co_await Tick{{}; }\n", index);
  const auto parses = [&] { return std::stoi(workspace.output("ls $COROSIZE_CACHE_DIR/llvmcache-* | wc -l")); };
  workspace.write("a.cpp", source);
  CHECK(has(workspace.output("corosize fix a.cpp --diff --compiler g++ 2>&1" + kFlags), "16 frames"));
  CHECK(parses() <= 4);  // Two of them are for the stack, before and after.

  // A lambda cannot capture a bit-field's binding by reference.
  workspace.write("a.cpp", source +
                               "struct P { int x : 3; };\nTask g(P p) { auto& [x] = p; char b[2000]; std::sprintf(b, "
                               "\"%d\", x); co_await Tick{}; }\n");
  const std::string said = workspace.output("corosize fix a.cpp --compiler g++" + kFlags);
  CHECK(has(said, "16 frames"));
  CHECK(has(said, "does not compile"));
}

TEST_CASE("JSON carries each fix with its edits, safety and measured size") {
  const Workspace workspace;
  workspace.write("a.cpp", kFixable);
  const Report report = workspace.report("a.cpp --fixes" + kFlags);
  const Fix& fix = named(report, "f").fixes.at(0);
  CHECK(fix.safety == Safety::Safe);
  CHECK(fix.sizeBefore == named(report, "f").size);
  REQUIRE(fix.edits.size() == 1);
  workspace.write("a.cpp",
                  std::string(kFixable).replace(fix.edits[0].offset, fix.edits[0].length, fix.edits[0].replacement) +
                      "int main(int n, char**) { run(f(n)); std::printf(\"size f %zu\\n\", tally.first); }\n");
  CHECK(sizesIn(buildAndRun(workspace, kClang, "a.cpp -O2").out).at("f") == fix.sizeAfter);
}

TEST_CASE("where no edit helps, there is advice") {
  const Workspace workspace;
  std::string branches;
  for (int index = 0; index < 40; ++index) branches += text("if (test({0})) use(b); ", index);
  workspace.write("a.cpp", R"(#include "task.hpp"
      #define INLINE_BYTES 3000
      void use(const void*); bool test(int);
      struct Op : Tick { char storage[INLINE_BYTES]; }; Op start();
      struct Big { char bytes[2000]; };
      Task member() { co_await start(); }
      Task parameter(Big big) { co_await Tick{}; use(&big); }
      Task lent(Big big) { co_await Tick{}; use(&big); }
      Task caller() { co_await parameter({}); Task later = lent({}); co_await later; }
      struct Source { struct promise_type : Task::promise_type { Source get_return_object(); std::suspend_never final_suspend() noexcept; }; };
      Source rare(bool now) { co_await Tick{}; if (now) { char b[2000]; use(b); co_await Tick{}; use(b); } }
      Task search() { { char b[2000]; )" +
                               branches + "} co_await Tick{}; }\n");
  const Report report = workspace.report("a.cpp --fixes" + kFlags);
  CHECK(has(word(named(report, "member").advice.at(0).reason), "INLINE_BYTES"));
  CHECK(has(word(named(report, "parameter").advice.at(0).reason), "by reference"));
  CHECK(named(report, "lent").advice.empty());
  CHECK(has(word(named(report, "rare").advice.at(0).reason), "only the branch"));
  const Report lifted = workspace.report("a.cpp" + kFlags + " -mllvm -dom-tree-reachability-max-bbs-to-explore=100000");
  CHECK(has(word(named(report, "search").advice.at(0).reason), text("-> {0} B", named(lifted, "search").size)));
}

TEST_CASE("a frame that another Clang does not emit holds up no other fix") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "inline " + coroutineOf("unused", 2000) +
                               "Task f() { char b[2000] = {}; __builtin_printf(\"%s\", b); co_await Tick{}; }\n");
  const std::string options = "a.cpp --compiler " + kOtherClang + kFlags;
  workspace.output("corosize fix " + options);
  CHECK(named(workspace.report(options), "f").size < 100);
}

}  // namespace
}  // namespace corosize::test
