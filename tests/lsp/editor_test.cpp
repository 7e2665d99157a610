// The language server under a real editor.
#include "harness/checking.h"
#include "harness/program.h"
#include "lsp/text.h"

namespace corosize::test {
namespace {

/// The diagnostics of the buffer in which Neovim's `commands` end, once it has any.
std::string diagnosticsAfter(const Workspace& workspace, const std::string& commands) {
  return workspace.output(
      text("XDG_STATE_HOME=state XDG_DATA_HOME=state '{0}' --clean -n -l '{1}/tests/lsp/diagnostics.lua' '{2}'",
           COROSIZE_NEOVIM, COROSIZE_SOURCE_DIR, commands));
}

TEST_CASE("Neovim shows the size, then the growth of unsaved text, applies the fix, and sees the finding go") {
  const auto sourceWith = [](unsigned bytes) {
    return "#include <cstdio>\n#include \"task.hpp\"\n" + text(
                                                              "/* größe 😀 */ Task serve() {{\n  char buffer[{0}];\n  "
                                                              "puts(fgets(buffer, 9, stdin));\n  /* é😀 */ co_await "
                                                              "Tick{{};\n}\n",
                                                              bytes);
  };
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    const Workspace workspace("an éditor");
    workspace.database({{"a.cpp", compiler + " -std=c++20 -O2 -c a.cpp"}});
    workspace.write("a.cpp", sourceWith(4096));
    const Bytes large = named(workspace.report(""), "serve").size;
    workspace.write("a.cpp", sourceWith(64));
    workspace.output("sed -i 's/$/\\r/' a.cpp");
    const std::string saved = workspace.read("a.cpp");
    const Bytes small = named(workspace.report(""), "serve").size;
    workspace.output("corosize check --baseline corosize-baseline.json --track all --update-baseline");

    const std::string home = "XDG_STATE_HOME=state XDG_DATA_HOME=state";
    CHECK(workspace.output(text("{0} '{1}' --clean -n -l '{2}/tests/lsp/editor.lua' {3} {4}", home, COROSIZE_NEOVIM,
                                COROSIZE_SOURCE_DIR, small, large)) ==
          "hint\ndiagnostic\nold\naction\nclear\npromise\nincluder\nanother build\nconfiguration\n");
    CHECK(workspace.read("a.cpp") == saved);
    workspace.output("mv fixed.cpp a.cpp && rm .corosize.yaml");
    CHECK(named(workspace.report(""), "serve").size < small);
    CHECK(llvm::count(workspace.read("a.cpp"), '\r') == llvm::count(workspace.read("a.cpp"), '\n'));
  }
}

TEST_CASE("a position follows the lines that are added or removed before it") {
  const Text before("a\nb\nc\nd\n");
  CHECK(before.follow({2, 1}, Text("a\nx\ny\nb\nc\nd\n")) == Position(4, 1));
  CHECK(before.follow({0, 1}, Text("a\nx\ny\nb\nc\nd\n")) == Position(0, 1));
  CHECK(before.follow({3, 0}, Text("a\nd\n")) == Position(1, 0));
  CHECK(before.follow({1, 1}, Text("x\ny\na\nb\nc\nbroken\n")) == Position(3, 1));
  CHECK(before.follow({3, 0}, Text("")) == Position(0, 0));
}

TEST_CASE("explain shows the layout before it tries a fix") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "Task f() { char b[4096]; use(b); co_await Tick{}; }");
  const std::string shown =
      workspace.output("TERM=xterm script -qec 'corosize explain f a.cpp -- -std=c++20 -O2' /dev/null");
  CHECK(hasInOrder(shown, "needs", "left to try: 0 of"));
  CHECK(hasInOrder(shown, "left to try: 0 of", "fix:"));
}

TEST_CASE("an importer is measured with the unsaved text of its module") {
  const Workspace workspace;
  const std::string command = kClang + " -std=c++20 -O2 -c ";
  workspace.database({{"m.cppm", command + "m.cppm"}, {"a.cpp", command + "a.cpp"}});
  workspace.write("a.cpp", kPrelude + "import m;\nTask f() { char b[kSize]; use(b); co_await Tick{}; use(b); }\n");
  workspace.write("m.cppm", "export module m;\nexport constexpr int kSize = 3000;\n");
  const Bytes large = named(workspace.report(""), "f").size;
  workspace.write("m.cppm", "export module m;\nexport constexpr int kSize = 2000;\n");
  CHECK(has(diagnosticsAfter(workspace, "edit m.cppm | set filetype=cpp | %s/2000/3000/ | split a.cpp"),
            text("is {0} B", large)));
}

TEST_CASE("an unsaved system header gives a marked size, and a callee in another unit is no growth") {
  const Workspace workspace;
  workspace.database({{"a.cpp", "g++ -std=c++20 -isystem lib -c a.cpp"}, {"b.cpp", "g++ -std=c++20 -c b.cpp"}});
  workspace.write("lib/size.hpp", "#define SIZE 100\n");
  workspace.write("a.cpp", kPrelude +
                               "#include <size.hpp>\nTask child();\nTask parent() { co_await child(); }\n"
                               "Task f() { char b[SIZE]; use(b); co_await Tick{}; use(b); }\n");
  workspace.write("b.cpp", kPrelude + coroutineOf("child", 100));
  workspace.output("corosize check --root . --baseline corosize-baseline.json --track all --update-baseline");
  const std::string said = diagnosticsAfter(workspace, "edit lib/size.hpp | %s/100/5000/ | split a.cpp");
  CHECK(has(said, "5000 B"));
  CHECK(has(said, "approximate"));
  CHECK(said.find("parent") == std::string::npos);
}

}  // namespace
}  // namespace corosize::test
