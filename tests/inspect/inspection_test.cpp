// Programs with known numbers of frames, read while they run and from their cores.
#include <llvm/Support/LEB128.h>

#include "inspected.h"

namespace corosize::test {
namespace {

using Counts = std::map<unsigned, std::uint64_t>;

/// By line; 0 stands for the unknown.
Counts parkedIn(const Json& result, const std::string& name) {
  Counts counts;
  const Json frame = frameOf(result, name);
  for (const Json& state : frame["states"]) counts[state.value("line", 0)] += state["count"].get<unsigned>();
  return counts;
}

std::uint64_t stacksOf(const Json& result, const std::vector<std::string>& names) {
  Json symbols = Json::array();
  for (const std::string& name : names) symbols.push_back(frameOf(result, name)["symbol"]);
  std::uint64_t count = 0;
  for (const Json& stack : result["stacks"]) count += stack["symbols"] == symbols ? stack["count"].get<unsigned>() : 0;
  return count;
}

void checkPlain(const Inspected& program, const Json& result) {
  INFO(result.dump());
  const std::vector<std::string> said = linesOf(program.read("said"), "").at(0);
  CHECK(frameOf(result, "session")["size"] == std::stoull(said.at(0)));
  CHECK(result["bytes"] == std::stoull(said.at(1)));
  CHECK(parkedIn(result, "session") ==
        Counts{{19, 50}, {program.lineOf("first"), 300}, {program.lineOf("second"), 200}});
  CHECK(parkedIn(result, "leaf") == Counts{{program.lineOf("leaf"), 300}});
  CHECK(stacksOf(result, {"session", "leaf"}) == 300);
  CHECK(stacksOf(result, {"session"}) == 250);
  CHECK(result["upper_bound"] == false);
}

TEST_CASE("counts, lines and stacks are exact, with each compiler and allocator") {
  const Inspected program("plain.cpp");
  for (const std::string& compiler :
       {kClang + " -O0", std::string("g++ -O2"), std::string("g++ -O0 -fno-pie -no-pie")}) {
    INFO(compiler);
    program.output(compiler + " -std=c++20 -g -pthread a.cpp -o app");
    program.start();
    checkPlain(program, program.inspectBothWays());
    for (const auto& allocator : {std::pair("jemalloc", "MALLOC_CONF=junk:free LD_PRELOAD=libjemalloc.so.2"),
                                  {"tcmalloc", "LD_PRELOAD=libtcmalloc_minimal.so.4"},
                                  {"mimalloc", "LD_PRELOAD=libmimalloc.so.2"}}) {
      program.start(allocator.second);
      const Json result = program.inspect();
      CHECK(result["allocator"] == allocator.first);
      checkPlain(program, result);
    }
  }
}

TEST_CASE("glibc's heaps are walked in a static program, on huge pages, and beside another allocator's symbol") {
  const Inspected program("plain.cpp");
  program.write("b.cpp", "extern \"C\" void* mi_malloc(unsigned long) { return nullptr; }");
  program.output(kClang + " -std=c++20 -g -pthread -static a.cpp b.cpp -o app");
  program.start();
  const Json result = program.inspectBothWays();
  checkPlain(program, result);
  CHECK(result["allocator"] == "glibc");
  // Here one heap follows another, and the free end of the first can pass for a block.
  program.start("GLIBC_TUNABLES=glibc.malloc.hugetlb=2");
  const Json session = frameOf(program.inspect(), "session");
  CHECK(session["count"].get<int>() - session.value("uncertain", 0) == 550);
}

TEST_CASE("frames are found in a thread's full heaps and in its thread-local pool") {
  const Inspected program("threads.cpp");
  program.output(kClang + " -std=c++20 -g -pthread a.cpp -o app");
  program.start();
  const Json result = program.inspect();
  CHECK(frameOf(result, "large")["count"] == 8000);
  CHECK_FALSE(frameOf(result, "large").contains("uncertain"));
  CHECK(frameOf(result, "pooled")["count"] == 100);
  CHECK(result["unread_bytes"] == 0);
  program.start("LD_PRELOAD=libtcmalloc_minimal.so.4");
  CHECK_MESSAGE(frameOf(program.inspect(), "large").contains("uncertain"), "only a small block is wiped");
}

TEST_CASE("a line is the one at which the program stopped, or unknown; with the report it is always known") {
  const Inspected program("lines.cpp");
  for (const std::string& compiler :
       {kClang + " -O0", kClang + " -O2 -gsplit-dwarf", std::string("g++ -O0"), std::string("g++ -O2")}) {
    INFO(compiler);
    const std::string command = compiler + " -std=c++20 -g -c a.cpp";
    program.database({{"a.cpp", command}});
    program.output(text("{0} && {1} a.o -o app", command, compiler));
    program.start();
    Counts truth;
    for (const std::vector<std::string>& words : linesOf(program.read("said"), "")) ++truth[std::stoul(words.at(0))];
    REQUIRE(truth.size() == 7);
    const Counts alone = parkedIn(program.inspect(), "every");
    for (const auto& state : alone) CHECK((state.first == 0 || truth[state.first] == state.second));
    if (compiler.ends_with("-O0")) CHECK(alone == truth);
    CHECK(parkedIn(program.inspect("--pid $(cat pid) -p . --no-fixes"), "every") == truth);
  }
}

TEST_CASE("a count that may hold freed frames says so, and names the setting") {
  const Inspected program("plain.cpp");
  program.output(kClang + " -std=c++20 -g -pthread a.cpp -o app");
  program.start("LD_PRELOAD=libjemalloc.so.2");
  const Json result = program.inspect();
  CHECK(result["upper_bound"] == true);
  CHECK(frameOf(result, "session")["count"] >= 550);
  CHECK(has(program.run("corosize inspect --pid $(cat pid)").err, "MALLOC_CONF=junk:free"));
}

TEST_CASE("the report gives the lines that the optimiser dropped and what a fix frees, and ranks by live bytes") {
  const Inspected program("plain.cpp");
  for (const std::string& compiler : {kClang + " -DELIDABLE", kClang, std::string("g++")}) {
    INFO(compiler);
    const std::string command = compiler + " -std=c++20 -O2 -pthread a.cpp -o app";
    program.database({{"a.cpp", command + " -g"}});
    program.output(command + " -g");
    program.start();
    const Json result = program.inspect("--pid $(cat pid) --stop -p .");
    checkPlain(program, result);
    CHECK(frameOf(result, "leaf")["count"] == (compiler.ends_with("ELIDABLE") ? 0 : 300));
    CHECK(frameOf(result, "session")["fixes_free"] >= 550 * 1900);

    program.write("live.json", result.dump());
    CHECK(has(program.output("corosize validate --measured live.json"), "frames match"));
    CHECK(named(program.report("--measured live.json"), "session").live == 550U);
    CHECK(has(program.output("corosize report --measured live.json"), frameOf(result, "session")["bytes"].dump()));
    if (compiler != "g++") continue;
    // Now only the report knows sizes and lines.
    program.output(command);
    program.start();
    CHECK(frameOf(program.inspect(), "session")["size"] == 0);
    checkPlain(program, program.inspect("--pid $(cat pid) -p . --no-fixes"));
    CHECK(has(program.output("corosize explain session --no-fixes"), text("4 on :{0}", program.lineOf("first"))));
  }
}

TEST_CASE("Asio's frames are counted, and not those that it keeps for reuse") {
  const Inspected program("asio.cpp");
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    program.output(compiler + " -std=c++20 -g -pthread a.cpp -o app");
    program.start();
    const Json result = program.inspectBothWays();
    CHECK(parkedIn(result, "serve") == Counts{{program.lineOf("serve"), 400}});
    CHECK(parkedIn(result, "receive") == Counts{{program.lineOf("receive"), 400}});
    REQUIRE(result["stacks"].size() == 1);
    CHECK(stacksOf(result, {"boost::asio::detail::co_spawn_entry_point", "serve", "receive",
                            "boost::asio::async_result::initiate"}) == 400);
  }
}

TEST_CASE("our runtime's stacks go through when_all, and bear their labels as text") {
  const Inspected program("runtime.cpp");
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    program.output(text("{0} -std=c++20 -g -pthread -I'{1}/runtime/include' a.cpp '{2}' -o app", compiler,
                        COROSIZE_SOURCE_DIR, COROSIZE_RUNTIME_LIBRARY));
    program.start();
    const Json result = program.inspectBothWays();
    INFO(result["frames"].dump());
    CHECK(parkedIn(result, "request") == Counts{{program.lineOf("request"), 50}});
    CHECK(parkedIn(result, "nap") == Counts{{program.lineOf("nap"), 100}});
    REQUIRE_MESSAGE(result["stacks"].size() == 2, result.dump());
    CHECK(stacksOf(result, {"request", "nap"}) == 100);
    CHECK(result["stacks"][0]["labels"]["tenant"] == "a;\n<b>");
    CHECK(result["stacks"][0]["count"] == 60);
    CHECK(program.output("corosize inspect --pid $(cat pid) --format folded | cut -d'(' -f1 | uniq") ==
          "tenant=a,?<b>;request\ntenant=other;request\n");
    // A sample's two values, each after the tag of its field.
    std::string values = "\x10\x3c\x10";
    llvm::raw_string_ostream stream(values);
    llvm::encodeULEB128(result["stacks"][0]["bytes"], stream);
    CHECK(has(program.output("corosize inspect --pid $(cat pid) --format pprof"), values));
  }
}

TEST_CASE("frames of a shared library, of static namesakes and of folded functions are told apart or said not to be") {
  const Inspected program("plain.cpp");
  const std::string prelude = "#include \"task.hpp\"\n#include \"wait.hpp\"\n";
  program.write("b.cpp", prelude + "static " + coroutineOf("own", 100) + "Task (*volatile b)() = own;");
  program.write("c.cpp", prelude + "static " + coroutineOf("own", 900) + "Task (*volatile c)() = own;");
  program.write("a.cpp", prelude + coroutineOf("one", 40) + coroutineOf("two", 40) + R"(
      extern Task (*volatile b)(), (*volatile c)();
      Task (*volatile twins[])() = {one, two};
      int main() { Task all[] = {b(), b(), c(), twins[0](), twins[1]()}; use(all); wait_for_inspection(); })");
  program.output(
      text("{0} -std=c++20 -g -O2 -fPIC -shared b.cpp c.cpp -ffunction-sections -fuse-ld=lld -Wl,--icf=all -o libb.so "
           "&& {0} -std=c++20 -g -O2 a.cpp "
           "-ffunction-sections -fuse-ld=lld -Wl,--icf=all ./libb.so -o app",
           kClang));
  program.start();
  const Json frames = program.inspectBothWays()["frames"];
  REQUIRE(frames.size() == 3);
  CHECK(std::tuple(frames[0]["file"], frames[0]["count"], frames[0]["size"] > 900) == std::tuple("c.cpp", 1, true));
  CHECK(std::tuple(frames[1]["file"], frames[1]["count"], frames[1]["size"] < 200) == std::tuple("b.cpp", 2, true));
  CHECK(std::tuple(frames[2]["ambiguous"].size(), frames[2]["count"]) == std::tuple(1U, 2));
  program.output("mv libb.so full");
  CHECK(program.inspect("--core core --binary app full")["frames"] == frames);
  CHECK(program.run("corosize inspect --core core --binary app a.cpp").status == 2);
}

TEST_CASE("a queue of waiters is no stack, and frames are found behind a header and after the first thread has ended") {
  const Inspected program("plain.cpp");
  program.write("a.cpp", R"(#include <thread>
      #include "task.hpp"
      #include "wait.hpp"
      struct Waiter { struct promise_type {
        void* next = std::exchange(last, std::coroutine_handle<promise_type>::from_promise(*this).address());
        static inline void* last;
        static void* operator new(std::size_t n) { return static_cast<char*>(std::malloc(n + 8)) + 8; }
        Waiter get_return_object() { return {}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {} }; };
      Waiter reader() { char b[104]; use(b); co_await Tick{}; use(b); }
      Waiter writer() { char b[200]; use(b); co_await Tick{}; use(b); }
      int main() { for (int i = 0; i < 3; ++i) reader(), writer();
        std::thread([] { usleep(100000); wait_for_inspection(); }).detach(); pthread_exit(nullptr); })");
  program.output(kClang + " -std=c++20 -g -pthread a.cpp -o app");
  program.start();
  const Json result = program.inspect("--pid $(cat pid) --stop");
  CHECK(stacksOf(result, {"reader"}) == 3);
  CHECK(stacksOf(result, {"writer"}) == 3);
}

TEST_CASE("the process neither grows nor stays stopped, and what cannot be read gets its cause") {
  const Inspected program("plain.cpp");
  program.output(
      "g++ -std=c++20 -g -pthread a.cpp -o app && g++ -std=c++20 -g -O1 -pthread a.cpp -o other && strip app -o "
      "stripped");
  program.start();
  const std::string status = "grep -E '^(RssAnon|VmPTE|TracerPid)' /proc/$(cat pid)/status";
  const std::string before = program.output(status);
  const Json live = program.inspect("--pid $(cat pid) --stop");
  program.run("for t in 2 4 6 8; do timeout -s KILL 0.0$t corosize inspect --pid $(cat pid) --stop; done");
  CHECK(program.output(status) == before);
  program.output("grep '^State:.[SR]' /proc/$(cat pid)/status");

  program.inspectBothWays();
  program.output("head -c 300000 core >short");
  for (const auto& refusal : {std::pair("--core short --binary app", "cut short"),
                              {"--core core --binary other", "other: it is not the build that was running"},
                              {"--core core --binary stripped", "stripped: it is stripped"},
                              {"--core app", "not a core file"},
                              {"--core absent", "No such file"},
                              {"--pid 2147483647", "there is no process"},
                              {"", "--pid or --core"}}) {
    const Ran ran = program.run(text("corosize inspect {0}", refusal.first));
    CHECK(ran.status == 2);
    CHECK(has(ran.err, refusal.second));
  }
  program.output("mv app moved");
  CHECK(program.inspect("--core core --binary moved")["bytes"] == live["bytes"]);
  program.output("rm moved");
  CHECK(program.inspect()["bytes"] == live["bytes"]);
}

}  // namespace
}  // namespace corosize::test
