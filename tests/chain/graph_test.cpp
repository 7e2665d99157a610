#include "chain/graph.h"

#include <llvm/ADT/STLExtras.h>

#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

/// Lines are "NAME(...) SIZE PEAK ALLOCATIONS".
void checkAgainstRun(const Report& report, const std::string& output, std::size_t count) {
  const auto lines = linesOf(output, "");
  REQUIRE(lines.size() == count);
  for (const std::vector<std::string>& words : lines) {
    INFO(words[0]);
    const Coroutine& coroutine = named(report, words[0].substr(0, words[0].find('(')));
    CHECK(coroutine.size == std::stoull(words[1]));
    if (words[0] == "recursive(3)") {
      CHECK(coroutine.chain.bound == Bound::Recursive);
      CHECK(coroutine.chain.peakBytes + 3 * coroutine.chain.bytesPerLevel == std::stoull(words[2]));
    } else {
      CHECK(coroutine.chain.bound == Bound::Complete);
      CHECK(coroutine.chain.peakBytes == std::stoull(words[2]));
      CHECK(coroutine.chain.allocations == std::stoull(words[3]));
    }
  }
}

TEST_CASE("peaks and allocations are what the running program counts") {
  const Workspace workspace;
  workspace.write("chain.cpp", testdata("chain.cpp"));
  for (const auto& build :
       {std::pair(kClang, "-O2"), {kClang, "-O2 -DELIDABLE"}, {kClang, "-O0 -DELIDABLE"}, {"g++", "-O2"}}) {
    INFO(build.first, " ", build.second);
    checkAgainstRun(workspace.report(text("chain.cpp --compiler {0} -- -std=c++20 {1}", build.first, build.second)),
                    buildAndRun(workspace, build.first, text("chain.cpp {0}", build.second)).out, 6);
  }
}

TEST_CASE("a frame that the optimiser elides unasked is counted once, and is needed while its generator exists") {
  const Workspace workspace;
  workspace.write("a.cpp", testdata("generators.cpp"));
  for (const std::string level : {"-O0", "-O1", "-O2"}) {
    INFO(level);
    checkAgainstRun(workspace.report("a.cpp -- -std=c++20 " + level),
                    buildAndRun(workspace, kClang, "a.cpp " + level).out, 4);
  }
  const Report report = workspace.report("a.cpp -- -std=c++20 -O2");
  for (const std::string name : {"across", "before", "through"}) {
    INFO(name);
    const Occupant& child = occupantOf(named(report, name), "big(int)");
    CHECK(child.cause == Cause::ChildFrame);
    CHECK(child.needed.empty() == (name == "before"));
  }
  CHECK(has(workspace.output("corosize explain through a.cpp -- -std=c++20 -O2"), "elided into its parent's"));
}

TEST_CASE("chains cross units, and shards merge into the same report") {
  const Workspace workspace;
  for (const std::string name : {"units.hpp", "storage.cpp", "routes.cpp", "server.cpp"})
    workspace.write(name, testdata("units/" + name));
  for (const std::string flags : {"-O2", "-O2 -DELIDABLE"}) {
    const std::string command = text("{0} -std=c++20 -I. {1} -c ", kClang, flags);
    workspace.database({{"storage.cpp", command + "storage.cpp"},
                        {"routes.cpp", command + "routes.cpp"},
                        {"server.cpp", command + "server.cpp"}});
    checkAgainstRun(workspace.report(""),
                    buildAndRun(workspace, kClang, "-I. storage.cpp routes.cpp server.cpp " + flags).out, 5);
  }
  const std::string whole = workspace.output("corosize report --format json -j1 --no-cache");
  CHECK(workspace.output("corosize report --format json -j3 --no-cache") == whole);
  workspace.output("for i in 1 2 3; do corosize report --format json --shard $i/3 -o $i.json; done");
  CHECK(workspace.output("corosize report --format json --from 3.json 1.json 2.json") == whole);
}

constexpr const char* kLeaf = "Task leaf() { char b[500]; use(b); co_await Tick{}; use(b); }\n";

TEST_CASE("an unknown callee or count makes the bound a lower one, and is named") {
  const Report report = reportOf(std::string("#include <vector>\n") + kLeaf + R"(
      Task elsewhere();
      struct Handler { virtual Task handle(); };
      Task missing() { co_await elsewhere(); }
      Task above() { co_await missing(); }
      Task dispatch(Handler& handler) { co_await handler.handle(); }
      Task pointer(Task (*start)()) { co_await start(); }
      Task many(int n) { std::vector<Task> all; while (n--) all.push_back(leaf()); for (Task& t : all) co_await t; })");
  for (const auto& row : {std::pair("missing", "elsewhere"),
                          {"above", "elsewhere"},
                          {"dispatch", "virtual"},
                          {"pointer", "pointer"},
                          {"many", "loop"}}) {
    CHECK(named(report, row.first).chain.bound == Bound::AtLeast);
    CHECK(has(word(named(report, row.first).chain.unknown.at(0)), row.second));
  }
}

TEST_CASE("a container that other code can fill makes the bound a lower one") {
  const Report report = reportOf(std::string("#include <vector>\n") + kLeaf + R"(
      void add(std::vector<Task>&);
      [[gnu::leaf]] void count(const std::vector<Task>&);
      Task helper() { std::vector<Task> all; all.push_back(leaf()); add(all); for (Task& t : all) co_await t; }
      Task lambda() { std::vector<Task> all; [&] { all.push_back(leaf()); }(); co_await Tick{}; }
      Task reader() { std::vector<Task> all; all.push_back(leaf()); count(all); for (Task& t : all) co_await t; })");
  CHECK(has(word(named(report, "helper").chain.unknown.at(0)), "may put tasks into `all`"));
  CHECK(named(report, "lambda").chain.bound == Bound::AtLeast);
  CHECK(named(report, "reader").chain.bound == Bound::Complete);
}

TEST_CASE("tasks are followed into structured bindings and through constant pointers") {
  const Report report = reportOf(std::string("#include <tuple>\n") + kLeaf + R"(
      Task bound() { auto [a, b] = std::tuple{leaf(), leaf()}; co_await a; co_await b; }
      Task constant() { constexpr auto start = &leaf; co_await start(); })",
                                 "-O0");
  for (const auto& [name, leaves] : {std::pair("bound", 2U), {"constant", 1U}}) {
    const Coroutine& coroutine = named(report, name);
    CHECK(coroutine.chain.bound == Bound::Complete);
    CHECK(coroutine.chain.peakBytes == coroutine.size + leaves * named(report, "leaf").size);
  }
}

TEST_CASE("a spawned task is a new root") {
  const Report report =
      reportOf(std::string(kLeaf) + "[[gnu::leaf]] void spawn(Task); Task f() { spawn(leaf()); co_await Tick{}; }");
  CHECK(named(report, "f").calls.sites.at(0).kind == CallKind::Detached);
  CHECK(named(report, "f").chain.peakBytes == named(report, "f").size);
  CHECK(named(report, "f").chain.bound == Bound::Complete);
}

TEST_CASE("arms of a branch exclude each other") {
  const Report report = reportOf(
      std::string(kLeaf) + "Task f(bool c) { if (c) co_await leaf(); else { co_await leaf(); co_await leaf(); } }");
  CHECK(named(report, "f").chain.allocations == 3);
}

TEST_CASE("mutual recursion has its cycle and its bytes per level") {
  const Report report =
      reportOf("Task b(); Task a() { co_await b(); } Task b() { co_await a(); } Task f() { co_await a(); }", "-O0");
  CHECK(named(report, "f").chain.bound == Bound::Recursive);
  CHECK(named(report, "f").chain.cycle.size() == 2);
  CHECK(named(report, "f").chain.bytesPerLevel == named(report, "a").size + named(report, "b").size);
}

TEST_CASE("a call that is not elided says why") {
  const auto reason = [](const std::string& body, const std::string& flags) {
    return word(frameOf(kLeaf + ("Task far(); Task f() { " + body + " }"), flags).calls.sites.at(0).reason);
  };
  CHECK(has(reason("co_await leaf();", "-O2"), "coro_await_elidable"));
  CHECK(has(reason("co_await leaf();", "-O0 -DELIDABLE"), "-O0"));
  CHECK(has(reason("co_await far();", "-O2 -DELIDABLE"), "another unit"));
  CHECK(has(reason("Task t = leaf(); co_await t;", "-O2 -DELIDABLE"), "not awaited at once"));
}

TEST_CASE("shared children and long cycles are each weighed once") {
  // 2^100000 paths: anything but a linear walk would never end, and a recursive one would overflow the stack.
  constexpr unsigned kCount = 100000;
  for (const bool cyclic : {false, true}) {
    Report report;
    for (unsigned index = 0; index < kCount; ++index) {
      Coroutine& coroutine =
          report.coroutines.emplace_back(Coroutine{{.symbol = std::to_string(index)}, {.size = 8}, {}, {}, {"a"}});
      if (index + 1 == kCount && !cyclic) break;
      const Call call{.callee = std::to_string((index + 1) % kCount)};
      coroutine.calls = {.sites = {call, call}, .moments = {{.running = {0}}, {.running = {1}}}};
    }
    computeChains(report);
    CHECK((cyclic ? report.coroutines[7].chain.bytesPerLevel : report.coroutines[0].chain.peakBytes) == 8 * kCount);
  }
}

}  // namespace
}  // namespace corosize::test
