// One tree has one verdict, whatever the cache, the time stamps, the objects and --built.
#include <random>

#include "harness/checking.h"
#include "harness/generator.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kCheck = "corosize check --no-fixes --baseline b.json ";

/// Units of coroutines that await each other, directly or through a plain function of a unit that has none.
class Tree {
 public:
  static constexpr unsigned kUnits = 3;

  explicit Tree(unsigned seed) : random_(seed) {
    for (unsigned id = 0; id < 6; ++id) functions_.push_back({text("f{0}", id), id % kUnits, 64 + 32 * pick(8)});
    functions_[3].callee = 1;
  }

  /// Returns what it has done.
  std::string commit() {
    const unsigned index = pick(functions_.size());
    Function& function = functions_[index];
    switch (pick(9)) {
      case 0: function.bytes += 64; return "grow";
      case 1: function.bytes = std::max(32U, function.bytes - 32); return "shrink";
      case 2: function.callee = index == 0 ? std::nullopt : std::optional(pick(index)); return "call";
      case 3: function.isRelayed = !function.isRelayed; return "relay";
      case 4: function.unit = pick(kUnits); return "move";
      case 5: function.name += "x"; return "rename";
      case 6: extra_[pick(kUnits)] = 32 * pick(3); return "flag";
      case 7: shared_ = 64 + 32 * pick(3); return "header";
      default: ++blankLines_[pick(kUnits)]; return "lines";
    }
  }

  /// Every file gets the same old time stamp.
  void write(const Workspace& workspace, const std::string& compiler) const {
    workspace.write("all.hpp", kPrelude + "#include <cstdio>\ninline " + coroutineOf("shared", shared_));
    std::vector<std::string> sources(kUnits + 1, "#include \"all.hpp\"\n");
    sources[kUnits] = "#include \"task.hpp\"\n";
    std::string main = "#include \"all.hpp\"\nvoid use(const void*) {}\nint main() {\n";
    for (const auto [index, function] : llvm::enumerate(functions_)) {
      std::string call = index == 0 ? "shared" : "";
      if (function.callee) call = functions_[*function.callee].name;
      if (function.callee && function.isRelayed) {
        sources[kUnits] += text("Task {0}(); Task relay{1}() {{ return {0}(); }\n", call, index);
        call = text("relay{0}", index);
      }
      sources[function.unit] +=
          std::string(blankLines_[function.unit], '\n') + (function.callee ? text("Task {0}();\n", call) : "") +
          text("Task {0}() {{ char own{1}[{2} + EXTRA]; use(own{1}); co_await {3}; use(own{1}); }\n", function.name,
               index, function.bytes, call.empty() ? "Tick{}" : call + "()");
      main += text(
          "Task {0}(); tally = {{}; run({0}()); std::printf(\"%zu %zu %zu\\n\", tally.first, tally.peak, "
          "tally.allocations);\n",
          function.name);
    }
    workspace.write("main.cpp", main + "tally = {}; run(shared()); std::printf(\"%zu\\n\", tally.first); }");
    std::vector<std::pair<std::string, std::string>> commands;
    std::string build = "set -e\n";
    for (const auto [unit, source] : llvm::enumerate(sources)) {
      const std::string file = text("u{0}.cpp", unit);
      workspace.write(file, source);
      commands.emplace_back(file,
                            text("{0} -std=c++20 -g -DEXTRA={1} -c {2} -o u{3}.o", compiler, extra_[unit], file, unit));
      build += commands.back().second + "\n";
    }
    workspace.database(commands);
    workspace.write("build.sh", build + compiler + " -std=c++20 main.cpp u?.o -o app && ./app");
    workspace.output("touch -d 2020-01-01 *.?pp");
  }

  unsigned pick(std::size_t count) { return random_() % count; }

 private:
  struct Function {
    std::string name;
    unsigned unit = 0;
    unsigned bytes = 0;
    std::optional<unsigned> callee;
    bool isRelayed = false;
  };

  std::mt19937 random_;
  std::vector<Function> functions_;
  std::array<unsigned, kUnits + 1> extra_{}, blankLines_{};
  unsigned shared_ = 96;
};

/// The frame, the peak and the allocations of each coroutine, as the program counts them.
std::vector<Bytes> figuresOf(const Workspace& workspace) {
  std::vector<Bytes> figures;
  for (const std::vector<std::string>& words : linesOf(workspace.output("sh build.sh"), ""))
    for (const std::string& word : words) figures.push_back(std::stoull(word));
  return figures;
}

TEST_CASE("over random commits, --built, a cold run and a warm run agree, and fail exactly when something grew") {
  for (unsigned seed = 0; seed < seedCount(2); ++seed) {
    const std::string compiler = seed % 2 == 0 ? kClang : "g++";
    const Workspace workspace;
    const Workspace truth;  // Built elsewhere, so that the objects of `workspace` are stale or missing.
    Tree tree(seed);
    const auto write = [&] {
      tree.write(workspace, compiler);
      tree.write(truth, compiler);
      return figuresOf(truth);
    };
    std::vector<Bytes> accepted = write();
    workspace.output(kCheck + "--track all --update-baseline");
    std::string history;
    for (unsigned step = 0; step < 8; ++step) {
      history += " " + tree.commit();
      if (tree.pick(2) == 0) history += "+" + tree.commit();
      INFO("seed ", seed, ":", history);
      const std::vector<Bytes> now = write();
      workspace.output(text("cp '{0}'/u{1}.o .", truth.directory(), tree.pick(2) == 0 ? "?" : "0"));
      const bool grew =
          llvm::any_of(llvm::zip_equal(accepted, now), [](auto pair) { return std::get<1>(pair) > std::get<0>(pair); });
      const Ran cold = workspace.run(kCheck + "--format github --no-cache");
      CHECK(cold.status == (grew ? 1 : 0));
      for (const char* options : {"--built --no-cache", "--built", "", "--built"})
        CHECK_MESSAGE(workspace.run(kCheck + "--format github " + options).out == cold.out, std::string(options));
      if (!grew && tree.pick(3) != 0) continue;
      workspace.output(kCheck + (tree.pick(2) == 0 ? "--update-baseline" : "--update-baseline --built"));
      accepted = now;
      history += " (accepted)";
    }
  }
}

/// `a` awaits `b`, and `c` stands alone. Each compile by GCC is logged.
struct Logged : Workspace {
  Logged() {
    write("g++", "#!/bin/sh\necho \"$@\" >>log; exec g++ \"$@\"");
    output("chmod +x g++");
    write("a.cpp", kPrelude + "Task b();\nTask a() { co_await b(); }\n");
    write("b.cpp", kPrelude + coroutineOf("b", 100));
    write("size.hpp", "#define SIZE 100\n");
    write("c.cpp", kPrelude +
                       "#ifdef __clang__\n#define SIZE 1\n#else\n#include \"size.hpp\"\n#endif\n"
                       "Task c() { char b[SIZE]; use(b); co_await Tick{}; use(b); }");
    database({{"a.cpp", "./g++ -std=c++20 -c a.cpp"},
              {"b.cpp", "./g++ -std=c++20 -c b.cpp"},
              {"c.cpp", "./g++ -std=c++20 -c c.cpp"}});
    output(kCheck + "--track all --update-baseline --no-cache");
  }

  /// The exit status, and the units that were compiled.
  std::string check() const {
    return output("rm log; " + kCheck +
                  "--built --no-cache >/dev/null; echo $? $(grep -o '[abc][.]cpp' log | sort -u)");
  }
};

TEST_CASE_FIXTURE(Logged, "--built parses what has changed, and its callers only if its report has") {
  CHECK(check() == "0\n");
  CHECK(output(kCheck + "--built") == "No findings; 3 units are unchanged since the baseline.\n");
  write("b.cpp", kPrelude + "\n// Lower down.\n" + coroutineOf("b", 100));
  CHECK(check() == "0 b.cpp\n");
  write("b.cpp", kPrelude + coroutineOf("b", 200));
  CHECK(check() == "1 a.cpp b.cpp\n");
}

TEST_CASE_FIXTURE(Logged, "--built sees a file that only the compiler reads, a new budget, and an edited baseline") {
  write("size.hpp", "#define SIZE 200\n");
  CHECK(check() == "1 c.cpp\n");
  write("size.hpp", "#define SIZE 100\n");
  write(".corosize.yaml", "overrides: [{names: [a], max-chain: 100}]");
  CHECK(check().starts_with("1"));
  output("rm .corosize.yaml");
  CHECK(check() == "0\n");
  output(R"(sed -i '/"name":"c(/s/"size":[0-9]*/"size":8/' b.json)");
  CHECK(check() == "1 c.cpp\n");
}

TEST_CASE_FIXTURE(Logged, "the records of units hold in another checkout, and change only on request") {
  const Workspace other("elsewhere");
  other.output(
      text("cp '{0}'/* . && sed -i 's|{0}|{1}|g' compile_commands.json && rm log", directory(), other.directory()));
  CHECK(other.output(kCheck + "--built --no-cache >/dev/null; grep -c '[abc][.]cpp' log || true") == "0\n");

  const std::string before = read("b.json");
  write("b.cpp", kPrelude + "\n" + coroutineOf("b", 100));
  CHECK(output(kCheck + "--update-baseline >/dev/null; cat b.json") == before);
  output(kCheck + "--update-baseline --built");
  CHECK(check() == "0\n");
}

}  // namespace
}  // namespace corosize::test
