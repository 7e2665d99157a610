// Safe fixes of random coroutines, against the programs' own behaviour.
#include <llvm/ADT/StringExtras.h>

#include "harness/generator.h"
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

constexpr unsigned kPerProgram = 20;

struct Build {
  std::string compiler;
  std::string flags;

  std::string options() const { return text("--compiler {0} -- -std=c++20 {1}", compiler, flags); }
};

TEST_CASE("safe fixes change no output, raise no sanitizer report, and give the promised size") {
  const Workspace workspace;
  const Build builds[] = {{kClang, "-O2"}, {"g++", "-O1"}, {kClang, "-O2"}, {kClang, "-O0"}};
  std::size_t shrunk = 0;
  for (unsigned first = 0; first < seedCount(2 * kPerProgram); first += kPerProgram) {
    const Build& build = builds[first / kPerProgram % std::size(builds)];
    const std::string& compiler = build.compiler;
    const std::string& level = build.flags;
    INFO("seeds from ", first, " with ", compiler, " ", level);
    generateProgram(workspace, first, kPerProgram);
    const Ran before = buildAndRun(workspace, compiler, "a.cpp " + level);
    const std::string command = "corosize fix a.cpp --max-frame 0 " + build.options();
    const std::string summary = workspace.output(command);
    const Ran after = buildAndRun(workspace, compiler, "a.cpp " + level);
    const Ran sanitized =
        buildAndRun(workspace, kClang, "a.cpp -fsanitize=address,undefined -fno-sanitize-recover=all");
    CHECK((after.out == before.out));
    CHECK((sanitized.out == before.out));

    // "a.cpp:3: f7(int): 1056 B -> 40 B", or "...: stays 40 B". "; stack 8 B -> 1032 B" may follow.
    const auto promises = linesOf(summary, "a.cpp:");
    REQUIRE(promises.size() == sizesIn(after.err).size());
    for (const std::vector<std::string>& words : promises) {
      const std::string name = words[1].substr(0, words[1].find('('));
      CHECK_MESSAGE(sizesIn(after.err).at(name) == std::stoull(words[words[2] == "stays" ? 3 : 5]), name);
      shrunk += words[2] != "stays";
    }
    const std::string fixed = workspace.read("a.cpp");
    workspace.output(command);
    CHECK((workspace.read("a.cpp") == fixed));
  }
  MESSAGE(shrunk, " coroutines shrank");
  CHECK(shrunk >= kPerProgram / 2);
}

TEST_CASE("under AddressSanitizer, fixed idioms print the same, also in a build that fix has not seen") {
  const Workspace workspace;
  const unsigned count = seedCount(78);
  const unsigned perProgram = std::clamp(count / 2, 1U, 250U);
  // Without optimisation the source's proof stands alone, which is the harder test of it.
  constexpr const char* kPlain = "-- -std=c++20 -O0";
  const char* builds[] = {kPlain, "--compiler g++ -- -std=c++20 -O0", "-- -std=c++20 -O2", kPlain, kPlain};
  std::size_t shrunk = 0;
  for (unsigned first = 0; first < count; first += perProgram) {
    const unsigned round = first / perProgram;
    const std::string program = round % 4 == 3 ? "a.cpp" : "a.cpp -DOTHER_BUILD";
    INFO("seeds from ", first);
    generateProgram(workspace, first, perProgram, Shape::Short);
    const std::string expected = buildAndRun(workspace, kClang, program).out;
    shrunk +=
        llvm::StringRef(workspace.output(text("corosize fix a.cpp --max-frame 0 --no-cache {0}", builds[round % 5])))
            .count(" B -> ");
    CHECK((buildAndRun(workspace, kClang, program + " -fsanitize=address").out == expected));
  }
  MESSAGE(shrunk, " frames shrank");
  CHECK(shrunk >= count / 3);
}

TEST_CASE("split coroutines give the same results, exceptions and order of destructors, also when cancelled") {
  const Workspace workspace;
  const unsigned count = seedCount(36);
  const unsigned perProgram = std::clamp(count / 3, 1U, 50U);
  const Build builds[] = {{kClang, "-O2"}, {"g++", "-O2"}, {kClang, "-O2 -DELIDABLE"}, {kClang, "-O0"}};
  std::size_t split = 0;
  for (unsigned first = 0; first < count; first += perProgram) {
    const Build& build = builds[first / perProgram % std::size(builds)];
    INFO("seeds from ", first, " with ", build.compiler, " ", build.flags);
    generateProgram(workspace, first, perProgram, Shape::Eventful);
    const std::string expected = buildAndRun(workspace, kClang, "a.cpp").out;
    CHECK(has(expected, "threw"));
    CHECK(has(expected, "cancelled"));
    const std::string command = text("corosize fix a.cpp --split --max-frame 0 {0}", build.options());
    const std::size_t made = llvm::StringRef(workspace.output(command)).count(": new, ");
    CHECK(made > 0);
    split += made;
    CHECK((buildAndRun(workspace, build.compiler, "a.cpp " + build.flags).out == expected));
    CHECK((buildAndRun(workspace, kClang, "a.cpp -fsanitize=address").out == expected));
    const std::string fixed = workspace.read("a.cpp");
    workspace.output(command);
    CHECK((workspace.read("a.cpp") == fixed));
  }
  MESSAGE(split, " new coroutines");
  CHECK(split >= count / 4);
}

}  // namespace
}  // namespace corosize::test
