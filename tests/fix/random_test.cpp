// Safe fixes of random coroutines, against the programs' own behaviour.
#include <llvm/ADT/StringExtras.h>

#include "model/error.h"
#include "support/generator.h"
#include "support/program.h"

namespace corosize::test {
namespace {

constexpr unsigned kPerProgram = 20;

TEST_CASE("safe fixes change no output, raise no sanitizer report, and give the promised size") {
  const Workspace workspace;
  workspace.write("generated.hpp", testdata("generated.hpp"));
  const std::pair<std::string, std::string> builds[] = {
      {kClang, "-O2"}, {"g++", "-O1"}, {kClang, "-O2"}, {kClang, "-O0"}};
  std::size_t shrunk = 0;
  for (unsigned first = 0; first < seedCount(2 * kPerProgram); first += kPerProgram) {
    const std::string& compiler = builds[first / kPerProgram % std::size(builds)].first;
    const std::string& level = builds[first / kPerProgram % std::size(builds)].second;
    INFO("seeds from ", first, " with ", compiler, " ", level);
    workspace.write("a.cpp", generateProgram(first, kPerProgram));
    const Ran before = buildAndRun(workspace, compiler, "a.cpp " + level);
    const std::string command =
        text("corosize fix a.cpp --max-frame 0 --compiler {0} -- -std=c++20 {1}", compiler, level);
    const std::string summary = workspace.output(command);
    const Ran after = buildAndRun(workspace, compiler, "a.cpp " + level);
    const Ran sanitized =
        buildAndRun(workspace, kClang, "a.cpp -fsanitize=address,undefined -fno-sanitize-recover=all");
    CHECK((after.out == before.out));
    CHECK((sanitized.out == before.out));

    // "a.cpp:3: f7(int): 1056 B -> 40 B", or "...: stays 40 B"
    const auto promises = linesOf(summary, "a.cpp:");
    REQUIRE(promises.size() == kPerProgram);
    for (const std::vector<std::string>& words : promises) {
      const std::string name = words[1].substr(0, words[1].find('('));
      CHECK_MESSAGE(sizesIn(after.err).at(name) == std::stoull(words[words.size() - 2]), name);
      shrunk += words[2] != "stays";
    }
    const std::string fixed = workspace.read("a.cpp");
    workspace.output(command);
    CHECK((workspace.read("a.cpp") == fixed));
  }
  MESSAGE(shrunk, " coroutines shrank");
  CHECK(shrunk >= kPerProgram / 2);
}

}  // namespace
}  // namespace corosize::test
