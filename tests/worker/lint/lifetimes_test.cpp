// The lifetime rules, against what AddressSanitizer says of the same programs.
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kRules = "--enable dangling-argument,dangling-capture,dangling-this,invalidated-across-await ";

class Sanitized : public Workspace {
 public:
  explicit Sanitized(const std::string& name) : source(testdata("lifetimes/" + name)) {
    write("a.cpp", source);
    write("eager.hpp", testdata("lifetimes/eager.hpp"));
    output(kClang + " -std=c++20 -w -fsanitize=address a.cpp -o app");
  }

  bool isStopped(const std::string& arguments) const {
    const Ran ran = run("ASAN_OPTIONS=detect_leaks=0:symbolize=0:detect_stack_use_after_return=1 ./app " + arguments);
    return ran.status != 0 && has(ran.err, "AddressSanitizer");
  }

  void checkMarks() const {
    Lines found;
    for (const Finding& finding : findingsOf(*this, kRules + "a.cpp -- -std=c++20"))
      found.insert(text("{0} {1}", finding.location.line, finding.rule));
    CHECK(llvm::join(found, ", ") == llvm::join(markedIn(source), ", "));
  }

  const std::string source;
};

TEST_CASE("each kind of bug is found and stops the program, and its twin does neither") {
  const Sanitized program("kinds.cpp");
  program.checkMarks();
  for (int number = 0; number < 6; ++number) {
    CHECK(program.isStopped(std::to_string(number)));
    CHECK_FALSE(program.isStopped(text("{0} good", number)));
  }
}

TEST_CASE("loans, closures, owners and containers are followed, and guards are known") {
  const Sanitized program("idioms.cpp");
  program.checkMarks();
  std::size_t stopped = 0;
  for (const auto& words : linesOf(program.output("./app"), "")) {
    INFO(words.at(0));
    CHECK(program.isStopped(words[0]) == words[0].starts_with("bad_"));
    stopped += words[0].starts_with("bad_") ? 1 : 0;
  }
  CHECK(stopped == markedIn(program.source).size());
}

TEST_CASE("a finding shows the loan, the suspension and the code that changes the container") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + R"(#include <vector>
      std::vector<int> all;
      void add() { all.push_back(1); }
      Task bump() {
        int& first = all.front();
        co_await Tick{};
        ++first; })");
  const std::string said = workspace.run("corosize check " + kRules + "a.cpp" + kFlags).out;
  CHECK(hasInOrder(said, "a.cpp:9:11: warning: `first`", "a.cpp:7:22: note"));
  CHECK(hasInOrder(said, "a.cpp:8:9: note", "a.cpp:5:20: note"));
}

TEST_CASE("a loan and a task that is let go are followed across units, and the table names guards") {
  const Workspace workspace;
  workspace.write("a.hpp", kPrelude + R"(#include <memory>
      void spawn(Task); void enter(); Task lent(const int&); Task forward(const int&);
      struct Peer : std::enable_shared_from_this<Peer> { int n; Task run(); Task entered(); Task awaited(); };)");
  workspace.write("a.cpp", R"(#include "a.hpp"
      Task lent(const int& n) { co_await Tick{}; use(&n); }
      Task Peer::run() { co_await Tick{}; ++n; }
      Task Peer::entered() { enter(); co_await Tick{}; ++n; }
      Task Peer::awaited() { co_await Tick{}; ++n; })");
  workspace.write("b.cpp", "#include \"a.hpp\"\nTask forward(const int& n) { return lent(n); }");
  workspace.write("c.cpp", R"(#include "a.hpp"
      void lends() { spawn(forward(1)); }
      void starts(std::shared_ptr<Peer> peer) { spawn(peer->run()); spawn(peer->entered()); }
      Task waits(std::shared_ptr<Peer> peer) { co_await peer->awaited(); })");
  const std::string command = kClang + " -std=c++20 -c ";
  workspace.database({{"a.cpp", command + "a.cpp"}, {"b.cpp", command + "b.cpp"}, {"c.cpp", command + "c.cpp"}});
  CHECK(flagged(workspace, kRules) == "Peer::run Peer::entered lends");
  workspace.write(".corosize.yaml", "library: {guards: [enter]}");
  CHECK(flagged(workspace, kRules) == "Peer::run lends");
}

}  // namespace
}  // namespace corosize::test
