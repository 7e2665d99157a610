// The stack against what the compiler's -fstack-usage lists.
#include <llvm/ADT/StringExtras.h>

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

/// The largest figure that the compiler lists for any function of a.cpp.
Bytes largestListed(const Workspace& workspace, const std::string& compiler) {
  return std::stoull(
      workspace.output(compiler + " -std=c++20 -O2 -fstack-usage -c a.cpp && cut -f2 a.su | sort -n | tail -1"));
}

TEST_CASE("braces move a buffer from the frame to the stack") {
  const Workspace workspace("a prøject");
  workspace.write("a.cpp", testdata("stack.cpp"));
  CHECK_FALSE(named(workspace.report("a.cpp" + kFlags), "on_stack").stack.has_value());
  for (const std::string& compiler : {kClang, kOtherClang}) {
    const Report report = workspace.report(text("a.cpp --stack --compiler {0}{1}", compiler, kFlags));
    CHECK(named(report, "on_stack").stack.value_or(0) == largestListed(workspace, compiler));
    CHECK(named(report, "in_frame").stack.value_or(1024) < 1024);
  }
  CHECK(has(workspace.output("corosize report a.cpp --stack" + kFlags), "allocs   stack  coroutine"));
}

TEST_CASE("a fix that moves a buffer to the stack says how much, as the compiler lists it afterwards") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "Task f() {\n  char b[8000];\n  for (int i = 0; i < 8000; ++i) b[i] = 1;\n  keep(b);\n  "
                               "co_await Tick{};\n}\n");
  workspace.output("sed -i '2a [[gnu::noinline]] inline void keep(char* b) { *(volatile char*)b = b[7]; }' a.cpp");
  const Bytes before = largestListed(workspace, kClang);
  const Fix offered = named(workspace.report("a.cpp --fixes" + kFlags), "f").fixes.at(0);
  const std::string explained = workspace.output("corosize explain f a.cpp" + kFlags);
  const std::string fixed = workspace.output("corosize fix a.cpp" + kFlags);
  const Bytes after = largestListed(workspace, kClang);
  CHECK(after >= 7800);
  CHECK(offered.stack.before == before);
  CHECK(offered.stack.after == after);
  for (const std::string& output : {explained, fixed}) CHECK(has(output, text("stack {0} B -> {1} B", before, after)));
}

TEST_CASE("under GCC, each instantiation has the figure of its own resumption") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "template <int N> inline void work() { char b[N]; use(b); }\n"
                               "template <int N> Task f() { co_await Tick{}; work<N>(); }\n"
                               "auto small = f<16>, large = f<200>;\n");
  const Report report = workspace.report("a.cpp --stack --compiler g++" + kFlags);
  std::map<std::string, std::optional<Bytes>> stacks;
  for (const Coroutine& coroutine : report.coroutines) stacks[coroutine.name] = coroutine.stack;
  CHECK(stacks.at("f<200>()").value_or(0) == largestListed(workspace, "g++"));
  CHECK(stacks.at("f<16>()").value_or(200) < 200);
  CHECK(has(workspace.run("corosize report a.cpp --stack --compiler g++ --no-run-compiler" + kFlags).err,
            "only its own compiler"));
}

TEST_CASE("large-stack starts with its budget, and heeds baselines and saved reports") {
  const Workspace workspace;
  const auto write = [&](unsigned bytes) {
    workspace.write("a.cpp", kPrelude + text("Task f() {{ {{ char b[{0}]; use(b); } co_await Tick{{}; }", bytes));
  };
  write(50'000);
  CHECK(flagged(workspace, "a.cpp" + kFlags).empty());
  CHECK(flagged(workspace, "a.cpp --max-stack 64k" + kFlags).empty());
  CHECK(findingsOf(workspace, "a.cpp --max-stack 32k" + kFlags).at(0).rule == "large-stack");

  workspace.write(".corosize.yaml", "max-stack: 32k\n");
  workspace.output("corosize report a.cpp --format json -o without.json" + kFlags);
  workspace.output("corosize report a.cpp --format json -o with.json --stack" + kFlags);
  CHECK(has(workspace.run("corosize check --from without.json").err, "no figures for the stack"));
  CHECK(flagged(workspace, "--from with.json") == "f");

  workspace.output("corosize check a.cpp --baseline base.json --update-baseline" + kFlags);
  CHECK(flagged(workspace, "a.cpp --baseline base.json" + kFlags).empty());
  write(60'000);
  CHECK(flagged(workspace, "a.cpp --baseline base.json" + kFlags) == "f");
}

}  // namespace
}  // namespace corosize::test
