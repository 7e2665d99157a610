// Random coroutines against their own runs.
#include <llvm/ADT/STLExtras.h>

#include "harness/generator.h"
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

constexpr unsigned kPerProgram = 40;

/// "f7" or "f7<int>".
const Coroutine& called(const Report& report, const std::string& name) {
  const auto found = llvm::find_if(report.coroutines, [&](const Coroutine& c) { return c.name == name + "(int)"; });
  REQUIRE_MESSAGE(found != report.coroutines.end(), name);
  return *found;
}

bool isNeededOn(const Coroutine& coroutine, const std::string& name, unsigned line) {
  return llvm::any_of(coroutine.states, [&](const State& state) {
    return state.kind == StateKind::Await && state.line == line &&
           llvm::any_of(state.live, [&](const LiveObject& object) { return object.name == name && object.needed; });
  });
}

TEST_CASE("sizes equal the allocations, and whatever is read after a suspension is called needed") {
  const Workspace workspace;
  const std::pair<std::string, std::string> builds[] = {
      {kClang, "-O0"}, {kClang, "-O2"}, {kClang, "-Os"}, {"g++", "-O0"}};
  std::size_t reads = 0;
  for (unsigned first = 0; first < seedCount(kPerProgram); first += kPerProgram)
    for (const auto& build : builds) {
      INFO("seeds from ", first, " with ", build.first, " ", build.second);
      generateProgram(workspace, first, kPerProgram);
      const Report report =
          workspace.report(text("a.cpp --no-cache --compiler {0} -- -std=c++20 {1}", build.first, build.second));
      const Ran ran = buildAndRun(workspace, build.first, "a.cpp " + build.second);
      REQUIRE(sizesIn(ran.err).size() == report.coroutines.size());
      for (const auto& size : sizesIn(ran.err))
        CHECK_MESSAGE(called(report, size.first).size == size.second, size.first);

      std::vector<std::vector<std::string>> lines = linesOf(ran.err, "read ");
      llvm::sort(lines);
      lines.erase(llvm::unique(lines), lines.end());
      for (const auto& read : lines)
        CHECK_MESSAGE(isNeededOn(called(report, read[0]), read[1], std::stoul(read[2])), read[0], " ", read[1], " :",
                      read[2]);
      reads += lines.size();
    }
  MESSAGE(reads, " reads across a suspension");
  CHECK(reads > kPerProgram);
}

TEST_CASE("sizes from a built program equal its allocations") {
  const Workspace workspace;
  for (unsigned first = 0; first < seedCount(kPerProgram); first += kPerProgram)
    for (const auto& build : {std::pair<std::string, std::string>(kClang, "-O2"),
                              {kClang, "-O2 -flto -fuse-ld=lld"},
                              {kClang, "-O2 -flto=thin -fuse-ld=lld"},
                              {"g++", "-O0 -flto"}}) {
      INFO("seeds from ", first, " with ", build.first, " ", build.second);
      generateProgram(workspace, first, kPerProgram);
      const Ran ran = workspace.run(text("{0} -std=c++20 -w -g {1} a.cpp -o app && ./app", build.first, build.second));
      const Report report = workspace.report("--binary app");
      REQUIRE(sizesIn(ran.err).size() >= kPerProgram);
      for (const auto& size : sizesIn(ran.err)) {
        CHECK_MESSAGE(called(report, size.first).size == size.second, size.first);
        CHECK_FALSE(called(report, size.first).approximate);
      }
    }
}

}  // namespace
}  // namespace corosize::test
