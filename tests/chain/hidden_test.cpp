#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

TEST_CASE("a chain with a hidden child is what the program counts, or says that it is less") {
  const Workspace workspace;
  for (const auto& [file, count] :
       {std::pair("hidden_children.cpp", 5U), {"more_hidden_children.cpp", 31U}, {"implicit_children.cpp", 5U}})
    for (const std::string& compiler : {kClang, std::string("g++")}) {
      workspace.write(file, testdata(file));
      // GCC 12 would copy the operand of this co_await.
      if (compiler == "g++")
        workspace.output(text("sed -i 's/co_await [*]task/Task\\& it = *task; co_await it/' {0}", file));
      const Report report = workspace.report(text("{0} --whole-program --compiler {1} -- -std=c++20", file, compiler));
      const auto lines = linesOf(buildAndRun(workspace, compiler, file).out, "");
      REQUIRE(lines.size() == count);
      for (const std::vector<std::string>& words : lines) {
        INFO(compiler, " ", words[0]);
        const Chain& chain = named(report, words[0]).chain;
        if (chain.bound == Bound::AtLeast && !words[0].starts_with("exact_") && !words[0].starts_with("through_")) {
          CHECK(chain.peakBytes <= std::stoull(words[1]));
        } else {
          CHECK(chain.bound == Bound::Complete);
          CHECK(chain.peakBytes == std::stoull(words[1]));
          CHECK(chain.allocations == std::stoull(words[2]));
        }
      }
    }
}

TEST_CASE("a task that is only referred to, or made in another unit's constructor, makes the bound a lower one") {
  const Report report = reportOf(R"(
      Tick limited(Task&);
      struct Server { Server(); Task loop; };
      Task lent(Task& task) { co_await limited(task); }
      Task built() { Server server; co_await Tick{}; })");
  CHECK(named(report, "lent").chain.bound == Bound::AtLeast);
  CHECK(named(report, "built").chain.bound == Bound::AtLeast);
}

TEST_CASE("whatever the compiler calls for a coroutine may start another") {
  const Report report =
      reportOf("#include <functional>\n#include <iostream>\n#include <optional>\n#include <variant>\n" +
               coroutineOf("leaf", 500) + R"(
      void wait(const void* = nullptr) { run(leaf()); }
      struct Moved { Moved(); Moved(Moved&&) { wait(); } };
      struct Copied { Copied(const Copied&) { wait(); } };
      struct Ends { ~Ends() { wait(); } };
      struct Made { static void* operator new(std::size_t n) { wait(); return ::operator new(n); } };
      extern thread_local int elsewhere;
      void (*hook)();
      std::function<void()> callback;
      void undefined();
      void drive(Task);
      Task moves(Moved) { co_return; }
      Task ends(Ends) { co_return; }
      Task catches() { try { use(nullptr); } catch (Copied) {} co_return; }
      Task throws() { try { throw leaf(); } catch (Task& task) { run(task); } co_return; }
      Task allocates() { use(new Made); co_return; }
      Task cleans() { [[gnu::cleanup(wait)]] int guard = 0; co_return; }
      Task initialises() { use(&elsewhere); co_return; }
      Task hooks() { hook(); co_return; }
      Task invokes() { std::invoke(hook); co_return; }
      Task calls_back() { callback(); co_return; }
      Task leaves() { undefined(); co_return; }
      Task gives() { drive(leaf()); co_return; }
      [[gnu::weak]] void replaceable() {}
      struct Filled { int number = (wait(), 1); };
      Task links() { replaceable(); co_return; }
      Task fills() { Filled all[3] = {{1}}; use(all); co_return; }
      Task yields() { Task kept = ({ Task made = leaf(); std::move(made); }); co_await leaf(); }
      Task steals() { Task kept = leaf(); { Task other = leaf(); std::swap(kept.handle, other.handle); } co_await leaf(); }
      struct Maker { struct promise_type {
        std::optional<Task> made;
        Maker get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_value(Task task) { made.emplace(std::move(task)); }
        void unhandled_exception() {} }; };
      Maker hands_back() { co_return leaf(); }
      Task quiet(std::variant<int, long> v) { std::visit([](auto n) { std::cout << n + std::stoi("1") << std::endl; }, v); co_return; })");
  for (const Coroutine& coroutine : report.coroutines) {
    const bool isPlain = bareName(coroutine.name) == "leaf" || bareName(coroutine.name) == "quiet";
    CHECK_MESSAGE(coroutine.chain.bound == (isPlain ? Bound::Complete : Bound::AtLeast), coroutine.name);
  }
}

TEST_CASE(
    "a plain function is followed through units that know no coroutine, and to the end of a task that it is given") {
  const Workspace workspace;
  workspace.write("lib/plain.hpp", "void first(); void second(); void third(); void idle(); void lost();");
  workspace.write("all.hpp", "#include <plain.hpp>\n" + kPrelude + "Task leaf(); void drive(Task); void spawn(Task);");
  workspace.write("a.cpp", "#include \"all.hpp\"\n" + coroutineOf("leaf", 500) + R"(
      void third() { run(leaf()); }
      Task relayed() { first(); co_return; }
      Task driven() { drive(leaf()); co_return; }
      Task unknown() { lost(); co_return; }
      Task spawns() { idle(); spawn(leaf()); co_return; })");
  workspace.write("b.cpp", "#include <plain.hpp>\nvoid first() { second(); }\nvoid idle() {}");
  workspace.write("c.cpp", "#include <plain.hpp>\nvoid second() { third(); }");
  workspace.write("d.cpp",
                  "#include \"all.hpp\"\nvoid drive(Task task) { run(task); }\n"
                  "Task* kept; void spawn(Task task) { kept = new Task(std::move(task)); }");
  std::vector<std::pair<std::string, std::string>> commands;
  for (const char* file : {"a.cpp", "b.cpp", "c.cpp", "d.cpp"})
    commands.emplace_back(file, text("{0} -std=c++20 -isystem lib -c {1}", kClang, file));
  workspace.database(commands);
  const Report report = workspace.report("");
  for (const char* name : {"relayed", "driven", "unknown"})
    CHECK_MESSAGE(named(report, name).chain.bound == Bound::AtLeast, name);
  CHECK(named(report, "relayed").chain.unknown.at(0).code() == Code::StartsCoroutine);
  CHECK(named(report, "spawns").chain.bound == Bound::Complete);
  workspace.write("far/e.cpp", "int unrelated;");
  commands.emplace_back("far/e.cpp", kClang + " -std=c++20 -c far/e.cpp");
  workspace.database(commands);
  workspace.write("far/.corosize.yaml", "calls: {lost: []}");
  CHECK(named(workspace.report(""), "unknown").chain.bound == Bound::Complete);
}

TEST_CASE("a task that an awaiter refers to may still be running afterwards") {
  const Report report = reportOf(coroutineOf("leaf", 500) + R"(
      struct Step : std::suspend_never { Task& task; void await_resume() { task.handle.resume(); } };
      Task middle() { co_await leaf(); }
      Task f() { Task first = middle(); co_await Step{{}, first}; co_await leaf(); })",
                                 "-O0");
  CHECK(named(report, "f").chain.peakBytes ==
        named(report, "f").size + named(report, "middle").size + 2 * named(report, "leaf").size);
}

TEST_CASE("a task that yields keeps its children after its await") {
  const Report report = reportOf(coroutineOf("leaf", 500) + R"(
      struct Stream : Tick { struct promise_type : Task::promise_type { Stream get_return_object(); std::suspend_always final_suspend() noexcept; Tick yield_value(int); }; ~Stream(); };
      Stream numbers() { Task held = leaf(); co_yield 1; }
      Task f() { Stream stream = numbers(); co_await stream; co_await leaf(); })",
                                 "-O0");
  CHECK(named(report, "f").chain.peakBytes ==
        named(report, "f").size + named(report, "numbers").size + 2 * named(report, "leaf").size);
}

TEST_CASE("a task that a coroutine puts into its caller's variable lasts as long as that") {
  const Report report = reportOf("#include <optional>\n" + coroutineOf("leaf", 500) + R"(
      Task store(std::optional<Task>& into, Task task) { into.emplace(std::move(task)); co_return; }
      Task f() { std::optional<Task> kept; co_await store(kept, leaf()); co_await leaf(); })",
                                 "-O0");
  CHECK(named(report, "f").chain.peakBytes >= named(report, "f").size + 2 * named(report, "leaf").size);
}

TEST_CASE("a task is followed through a function that returns a reference to it") {
  const Report report = reportOf(coroutineOf("leaf", 500) + R"(
      Task&& pass(Task&& task) { return std::move(task); }
      Task f() { Task kept = pass(leaf()); co_await leaf(); })",
                                 "-O0");
  CHECK(named(report, "f").chain.peakBytes == named(report, "f").size + 2 * named(report, "leaf").size);
}

TEST_CASE("a function of a source that is built twice counts as the heavier of its bodies") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "Task pick();\nTask top() { co_await pick(); }");
  workspace.write("b.cpp",
                  kPrelude + coroutineOf("small", 10) + coroutineOf("big", 900) + "Task pick() { return PICK(); }");
  const std::string command = kClang + " -std=c++20 -c ";
  for (const auto& picks : {std::pair("small", "big"), {"big", "small"}}) {
    workspace.database({{"a.cpp", command + "a.cpp"},
                        {"b.cpp", command + "b.cpp -DPICK=" + picks.first},
                        {"b.cpp", command + "b.cpp -DPICK=" + picks.second}});
    const Report report = workspace.report("");
    CHECK(named(report, "top").chain.peakBytes == named(report, "top").size + named(report, "big").size);
  }
}

TEST_CASE("a function of another unit that queues a task and then calls on may run it, whatever the names are") {
  const Workspace workspace;
  workspace.write("a.cpp",
                  kPrelude + coroutineOf("leaf", 500) + "void give(Task); Task f() { give(leaf()); co_return; }");
  workspace.write("b.cpp", kPrelude +
                               "Task* kept; void pump() { kept->handle.resume(); }\n"
                               "void give(Task task) { kept = new Task(std::move(task)); pump(); }");
  workspace.database({{"a.cpp", kClang + " -std=c++20 -c a.cpp"}, {"b.cpp", kClang + " -std=c++20 -c b.cpp"}});
  CHECK(named(workspace.report(""), "f").chain.bound == Bound::AtLeast);
}

TEST_CASE("a copy of an array starts a task for each element") {
  const Report report = reportOf(coroutineOf("leaf", 500) + R"(
      struct Worker { Task task; Worker(const Worker&) : task(leaf()) {} };
      extern Worker workers[3];
      Task f() { auto [a, b, c] = workers; co_await Tick{}; })",
                                 "-O0");
  CHECK(named(report, "f").chain.peakBytes == named(report, "f").size + 3 * named(report, "leaf").size);
}

TEST_CASE("a task that is taken away is a root, also by way of a plain function") {
  const Report report = reportOf("#include <vector>\n" + coroutineOf("leaf", 500) + R"(
      std::vector<std::coroutine_handle<>> queue;
      std::coroutine_handle<> release(Task& task) { return std::exchange(task.handle, {}); }
      void spawn(Task task) { queue.push_back(release(task)); }
      void post() { spawn(leaf()); }
      Task f() { spawn(leaf()); post(); co_await Tick{}; })");
  CHECK(named(report, "f").chain.bound == Bound::Complete);
  CHECK(named(report, "f").chain.peakBytes == named(report, "f").size);
}

TEST_CASE("a plain function that starts a coroutine is found in other units") {
  const Workspace workspace;
  workspace.write("all.hpp", kPrelude +
                                 "Task leaf(); void wait(); void relay(); void idle(); struct Flush { ~Flush(); };\n"
                                 "struct Step { virtual void take() = 0; virtual void skip() = 0; };");
  workspace.write("a.cpp", "#include \"all.hpp\"\n" + coroutineOf("leaf", 500) + R"(
      Task direct() { wait(); co_return; }
      Task relayed() { relay(); co_return; }
      Task destroys() { Flush flush; co_return; }
      Task dispatches(Step& step) { step.take(); co_return; }
      Task innocent(Step& step) { idle(); step.skip(); co_return; })");
  workspace.write("d.cpp", R"(#include "all.hpp"
      namespace { struct Long : Step { void take() override { run(leaf()); } void skip() override { idle(); } }; }
      Step* make() { return new Long; })");
  workspace.write("b.cpp", "#include \"all.hpp\"\nvoid wait() { run(leaf()); }\nFlush::~Flush() { wait(); }");
  workspace.write("c.cpp", "#include \"all.hpp\"\nvoid relay() { wait(); }\nvoid idle() { use(nullptr); }");
  const std::string command = kClang + " -std=c++20 -c ";
  workspace.database({{"a.cpp", command + "a.cpp"},
                      {"b.cpp", command + "b.cpp"},
                      {"c.cpp", command + "c.cpp"},
                      {"d.cpp", command + "d.cpp"}});
  const Report report = workspace.report("");
  CHECK(named(report, "direct").chain.bound == Bound::Complete);
  CHECK(named(report, "direct").chain.peakBytes == named(report, "direct").size + named(report, "leaf").size);
  for (const char* name : {"relayed", "destroys", "dispatches"})
    CHECK_MESSAGE(named(report, name).chain.bound == Bound::AtLeast, name);
  CHECK(named(report, "innocent").chain.bound == Bound::Complete);
  CHECK(has(workspace.output("corosize explain relayed --no-fixes --full"), "relay()"));
  workspace.output("for i in 1 2; do corosize report --format json --shard $i/2 -o $i.json; done");
  const std::string whole = workspace.output("corosize report --format json | tee whole.json");
  CHECK(workspace.output("corosize report --format json --from 2.json 1.json") == whole);
  CHECK(workspace.output("corosize report --format json --from whole.json") == whole);
}

TEST_CASE("each unit's chain goes through its own copy of a header's static functions") {
  const Workspace workspace;
  workspace.write("steps.hpp", kPrelude + R"(#include <cstdio>
      static Task leaf() { char b[SIZE]; use(b); co_await Tick{}; use(b); }
      static Task plain() { return leaf(); }
      static Task step() { co_await plain(); }
      Task ENTRY() { co_await step(); })");
  const std::string program =
      "#include \"steps.hpp\"\nvoid use(const void*) {}\nint main() { run(ENTRY()); std::printf(\"%zu\", tally.peak); "
      "}";
  const std::map<std::string, std::string> units{{"a", "-DSIZE=100"}, {"b", "-DSIZE=4000"}, {"c", "-DSIZE=100"}};
  std::vector<std::pair<std::string, std::string>> commands;
  for (const auto& [name, flag] : units) {
    workspace.write(name + ".cpp", program);
    commands.emplace_back(name + ".cpp", text("{0} -std=c++20 -DENTRY={1} {2} -c {1}.cpp", kClang, name, flag));
  }
  workspace.database(commands);
  const Report report = workspace.report("");
  for (const auto& [name, flag] : units)
    CHECK(std::to_string(named(report, name).chain.peakBytes) ==
          buildAndRun(workspace, kClang, text("-DENTRY={0} {1} {0}.cpp", name, flag)).out);
  CHECK_MESSAGE(report.coroutines.size() == 3 + 2 + 2, "a and c share their step() and leaf()");
  workspace.output("for i in 1 2; do corosize report --format json --shard $i/2 -o $i.json; done");
  CHECK(workspace.output("corosize report --format json --from 2.json 1.json") ==
        workspace.output("corosize report --format json"));
}

}  // namespace
}  // namespace corosize::test
