#include <llvm/ADT/StringExtras.h>

#include <random>

#include "harness/generator.h"
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

// In these, % is a bit of the choice, $ a function that makes a task, # what picks an object, and @ a task.
constexpr std::array kTasks{
    "$()",
    "$()",
    "std::invoke($)",
    "std::invoke(&$)",
    "call($)",
    "call([] { return $(); })",
    "retry($)",
    "retry([] { return @; })",
    "pass(@)",
    "logged(@)",
    "both(@, @)",
    "#().handle()",
    "#().handle()",
    "std::invoke(&Box<$>::open, Box<$>())",
};
constexpr std::array kStatements{
    "co_await @;",
    "co_await @;",
    "co_await by_value(@);",
    "co_await by_reference(@);",
    "co_await by_unique(@);",
    "co_await by_shared(@);",
    "if (bit(%)) co_await @; else co_await @;",
    "{ Task a = @; Task b = @; co_await b; co_await a; }",
    "{ auto p = std::make_shared<Task>(@); Task& task = *p; co_await task; }",
    "{ auto p = std::make_unique<Task>(@); Task& task = *p; co_await task; }",
    "{ auto start = &$; co_await start(); }",
    "{ std::vector<Task> all; all.push_back(@); all.push_back(@); co_await each(std::move(all)); }",
    "{ Holder<$> holders[2]; for (auto& [task] : holders) { Task& it = task; co_await it; } }",
    "{ Holder<$> holder; co_await holder.finish(); }",
    "{ Task task = @; auto later = [&]() -> Task { Task& it = task; co_await it; }; co_await later(); }",
    "wait_for($);",
    "run(@);",
    "[] { run(@); }();",
};
constexpr const char* kHelpers = R"(#include "adaptors.hpp"
template <Task (*start)()> struct Box { Task open() { return start(); } };
template <Task (*start)()> struct Holder { Task task = start(); Task finish() { Task& it = task; co_await it; } };
)";

/// Writes a few coroutines, of which each calls only earlier ones. The last is `e<seed>`.
class Family {
 public:
  explicit Family(unsigned seed) : seed_(seed), random_(seed) {}

  std::string write() {
    std::string code = text("namespace n{0} {{\n", seed_);
    for (unsigned leaf = 0; leaf < 2; ++leaf) code += function(text("Task leaf{0}", leaf), 0);
    // The class is open to other units, or closed by its namespace.
    const bool isInternal = below(2) == 0;
    code += isInternal ? "namespace {\n" : "";
    code += "struct Base { virtual Task handle() = 0; };\n";
    code += "struct A : Base { Task handle() override " + body(1) + "};\n";
    code += "struct B : A { Task handle() override { return " + expand("@", 0) + "; } };\n";
    code += text("A a; B b; [[gnu::noinline]] Base& pick() {{ return bit({0}) ? a : b; }\n", below(4));
    code += isInternal ? "}\n" : "";
    hasClass_ = true;
    code += below(2) == 0 ? function("Task middle", 1 + below(2)) : "";
    code += "Task plain() { return " + expand("@", 0) + "; }\n";
    functions_.emplace_back("plain");
    return code + function(text("Task e{0}", seed_), 1 + below(3)) + "}\n";
  }

 private:
  unsigned below(std::size_t count) { return random_() % count; }

  std::string function(const std::string& head, unsigned statements) {
    std::string code = (below(3) == 0 ? "[[gnu::noinline]] " : "") + head + "() " + body(statements);
    functions_.push_back(head.substr(head.find(' ') + 1));
    return code;
  }

  std::string body(unsigned statements) {
    std::string code = text("{{ char bytes[{0}]; use(bytes); ", 1 + below(900));
    while (statements-- != 0) code += expand(kStatements[below(kStatements.size())], 0) + " ";
    return code + "co_await Tick{}; use(bytes); }\n";
  }

  std::string expand(llvm::StringRef pattern, unsigned depth) {
    const std::string function = functions_[below(functions_.size())];
    if (pattern.contains('#') && !hasClass_) return function + "()";
    std::string code;
    for (const char c : pattern) {
      switch (c) {
        case '%': code += std::to_string(below(4)); break;
        case '$': code += function; break;
        case '#': code += "pick"; break;
        case '@': code += expand(kTasks[depth == 2 ? 0 : below(kTasks.size())], depth + 1); break;
        default: code += c;
      }
    }
    return code;
  }

  unsigned seed_;
  std::mt19937 random_;
  std::vector<std::string> functions_;
  bool hasClass_ = false;
};

TEST_CASE("generated chains with virtual calls, adaptors and combinators are complete, and never too low") {
  constexpr unsigned kBatch = 10;
  const std::array<std::pair<std::string, std::string>, 4> builds{
      {{kClang, "-O2"}, {"g++", "-O1"}, {kClang, "-O2 -DELIDABLE"}, {kClang, "-O0"}}};
  const Workspace workspace;
  workspace.write("adaptors.hpp", testdata("adaptors.hpp"));
  const unsigned count = llvm::alignTo(seedCount(3 * kBatch), kBatch);
  unsigned equalPeaks = 0;
  unsigned equalCounts = 0;
  for (unsigned first = 0; first < count; first += kBatch) {
    std::string code = kHelpers;
    std::string main;
    for (unsigned seed = first; seed < first + kBatch; ++seed) {
      code += Family(seed).write();
      main += text("measure(\"n{0}::e{0}\", n{0}::e{0});\n", seed);
    }
    workspace.write("a.cpp", text("{0}int main() {{\n{1}}\n", code, main));
    const auto& [compiler, flags] = builds[first / kBatch % builds.size()];
    const Report report =
        workspace.report(text("a.cpp --whole-program --compiler {0} -- -std=c++20 {1}", compiler, flags));
    const auto lines = linesOf(buildAndRun(workspace, compiler, "a.cpp " + flags).out, "");
    REQUIRE(lines.size() == kBatch);
    for (const auto [offset, words] : llvm::enumerate(lines)) {
      const std::string family = Family(first + offset).write();
      const std::string build = text("{0} {1}", compiler, flags);
      INFO(build, "\n", family);
      const Chain& chain = named(report, words[0]).chain;
      CHECK_MESSAGE(chain.bound == Bound::Complete, wordAll(chain.unknown, "; "));
      CHECK(chain.peakBytes >= std::stoull(words[1]));
      CHECK(chain.allocations >= std::stoull(words[2]));
      equalPeaks += chain.peakBytes == std::stoull(words[1]);
      equalCounts += chain.allocations == std::stoull(words[2]);
    }
  }
  MESSAGE("of ", count, " chains, ", equalPeaks, " have the measured peak and ", equalCounts, " the measured count");
  CHECK_MESSAGE(equalPeaks * 3 > count, "a bound that is always far too high would pass the other checks");
}

}  // namespace
}  // namespace corosize::test
