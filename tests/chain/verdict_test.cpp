#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const Call& onlyCallOf(const Report& report, const std::string& name) {
  const auto plain = llvm::find_if(report.forwarders, [&](const Forwarder& f) { return bareName(f.name) == name; });
  const Calls& calls = plain == report.forwarders.end() ? named(report, name).calls : plain->calls;
  REQUIRE(calls.sites.size() == 1);
  return calls.sites.front();
}

TEST_CASE("a call is elided just when the program allocates nothing for it, and otherwise names its obstacle") {
  constexpr Code kElided = Code::Unclassified;
  // Without the attribute, and with it.
  const std::map<std::string, std::pair<Code, Code>> obstacles{
      {"plain_loop", {kElided, kElided}},
      {"plain_far", {Code::NotInlined, Code::NotInlined}},
      {"plain_escape", {Code::DestructionUnseen, Code::DestructionUnseen}},
      {"in_loop", {kElided, kElided}},
      {"not_inlined", {Code::NotInlined, Code::NotInlined}},
      {"escapes", {Code::DestructionUnseen, Code::DestructionUnseen}},
      {"at_once", {Code::TaskNotElidable, kElided}},
      {"bracketed", {Code::TaskNotElidable, Code::NotAwaitedAtOnce}},
      {"kept_apart", {Code::TaskNotElidable, Code::NotInlined}},
      {"stored", {Code::NotAwaitedAtOnce, Code::NotAwaitedAtOnce}},
      {"wrapped", {Code::ThroughPlainFunction, Code::ThroughPlainFunction}},
      {"cold", {Code::TaskNotElidable, Code::ColdCall}},
      {"dispatched", {Code::VirtualCall, Code::VirtualCall}},
      {"recursive", {Code::TaskNotElidable, Code::RecursiveCall}}};
  const Workspace workspace;
  workspace.write("a.cpp", testdata("verdicts.cpp"));
  for (const auto& build :
       {std::pair(kClang, "-O2"), {kClang, "-O2 -DELIDABLE"}, {kClang, "-O0 -DELIDABLE"}, {"g++", "-O2"}}) {
    const std::string flags = build.second;
    const Report report = workspace.report(text("a.cpp --compiler {0} -- -std=c++20 {1}", build.first, flags));
    const auto lines = linesOf(buildAndRun(workspace, build.first, "a.cpp " + flags).out, "");
    REQUIRE(lines.size() == obstacles.size());
    for (const std::vector<std::string>& words : lines) {
      const Call& call = onlyCallOf(report, words[0]);
      INFO(build.first, " ", flags, " ", words[0], ": ", word(call.reason));
      CHECK(words[1] == (call.kind == CallKind::Elided ? "0" : "1"));
      const auto [without, with] = obstacles.at(words[0]);
      if (build.first != kClang)
        CHECK(call.reason.code() == Code::GccElidesNothing);
      else if (flags.starts_with("-O0"))
        CHECK(call.reason.code() == Code::NotOptimised);
      else
        CHECK(call.reason.code() == (flags.ends_with("ELIDABLE") ? with : without));
    }
  }
  const std::string explained = workspace.output("corosize explain count --no-fixes a.cpp" + kFlags);
  CHECK(hasInOrder(explained, "plain_loop()", "elided onto the stack"));
}

TEST_CASE("the attribute for an argument is suggested only where the child ends with the await, and then it elides") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include "task.hpp"
      void keep(Task);
      Task child() { co_await Tick{}; }
      Task wrap(ATTRIBUTE Task&& task) { co_await task; }
      Task store(Task&& task) { keep(std::move(task)); co_return; }
      Task wraps() { co_await wrap(child()); }
      Task stores() { co_await store(child()); })");
  const auto callIn = [&](const std::string& caller, const std::string& attribute) {
    const Report report = workspace.report(text("a.cpp -- -std=c++20 -O2 -DELIDABLE '-DATTRIBUTE={0}'", attribute));
    return *llvm::find_if(named(report, caller).calls.sites,
                          [](const Call& call) { return call.callee == "_Z5childv"; });
  };
  CHECK(callIn("wraps", "").reason.code() == Code::ArgumentNotElidable);
  CHECK(callIn("stores", "").reason.code() == Code::NotAwaitedAtOnce);
  CHECK(callIn("wraps", "[[clang::coro_await_elidable_argument]]").kind == CallKind::Elided);
}

TEST_CASE("a loop has a note just when its awaits deepen the stack of the running program") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <cstdio>
      #include "task.hpp"
      char *lowest, *highest;
      [[gnu::noinline]] void probe() {
        char* here = static_cast<char*>(__builtin_frame_address(0));
        if (!lowest || here < lowest) lowest = here;
        if (here > highest) highest = here;
      }
      volatile int passes = 2000;
      Task quick() { probe(); co_return; }
      Task slow() { probe(); co_await Tick{}; }
      Task above_slow() { co_await slow(); }
      Task spins() { for (int i = 0; i < passes; ++i) co_await quick(); }
      Task above() { co_await spins(); }
      Task waits() { for (int i = 0; i < passes; ++i) co_await above_slow(); }
      Task yields() { for (int i = 0; i < passes; ++i) { co_await quick(); co_await Tick{}; } }
      Task mixed() { for (int i = 0; i < passes; ++i) { co_await quick(); co_await slow(); } }
      Task seldom() { for (int i = 0; i < passes; ++i) { co_await quick(); if (i < 0) co_await Tick{}; } }
      Task few() { for (int i = 0; i < 3; ++i) co_await quick(); }
      Task down() { for (int i = 3; i > 0; --i) do co_await quick(); while (false); }
      Task ranged() { int all[3]{}; for (int one : all) co_await quick(); }
      Task nested() { for (int i = 0; i < 50; ++i) for (int j = 0; j < 50; ++j) co_await quick(); }
      Task negative() { for (int i = -2000; i < 3; ++i) co_await quick(); }
      Task reset() { int n = passes; for (int i = 0; i < 3; ++i) { co_await quick(); if (--n > 0) i = 0; } }
      #define TRY(f) lowest = highest = nullptr, run(f()), std::printf(#f " %d\n", highest - lowest > 16000)
      int main() { TRY(spins), TRY(above), TRY(waits), TRY(yields), TRY(mixed), TRY(seldom), TRY(few);
                   TRY(down), TRY(ranged), TRY(nested), TRY(negative), TRY(reset); })");
  for (const auto& build : {std::pair<std::string, std::string>("g++", "-O0"),
                            {"g++", "-O1"},
                            {"g++", "-O2"},
                            {"g++", "-O2 -fsanitize=address"},
                            {kClang, "-O0"}}) {
    const Report report = workspace.report(text("a.cpp --compiler {0} -- -std=c++20 {1}", build.first, build.second));
    const auto lines = linesOf(buildAndRun(workspace, build.first, "a.cpp " + build.second).out, "");
    REQUIRE(lines.size() == 12);
    for (const std::vector<std::string>& words : lines) {
      INFO(build.first, " ", build.second, " ", words[0]);
      CHECK(std::to_string(named(report, words[0]).chain.notes.size()) == words[1]);
    }
  }
  CHECK(has(workspace.output("corosize report a.cpp --compiler g++ -- -std=c++20"), "a.cpp:13 can overflow"));
}

}  // namespace
}  // namespace corosize::test
