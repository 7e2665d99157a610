// The rewritten code is compared with the original, and programs that a careless fix would break still work.
#include <filesystem>

#include "driver/jobs.h"
#include "fix/compare.h"
#include "harness/fixing.h"
#include "harness/program.h"
#include "project/compiler.h"
#include "support/error.h"

namespace corosize::test {
namespace {

TEST_CASE("each program of testdata/rewrites still exits with 0 after fix --split") {
  for (const std::string& compiler : {kClang, std::string("g++")})
    for (const auto& entry : std::filesystem::directory_iterator(COROSIZE_SOURCE_DIR "/testdata/rewrites")) {
      const std::string name = entry.path().filename();
      // What Asio's case shows does not depend on the compiler, and it is slow to parse.
      if (!name.ends_with(".cpp") || (name == "split_asio.cpp" && compiler != kClang)) continue;
      INFO(name, " with ", compiler);
      const Workspace workspace;
      const std::string source = testdata("rewrites/" + name);
      workspace.write("mini.hpp", testdata("rewrites/mini.hpp"));
      workspace.write("a.cpp", source);
      workspace.output(text("corosize fix a.cpp --split --compiler {0} -- -std=c++20 -O2", compiler));
      const bool changed = workspace.read("a.cpp") != source;
      if (changed) buildAndRun(workspace, compiler, "a.cpp -O2");
      if (name.starts_with("stack_") || name == "return_line.cpp" || name == "return_overload.cpp") CHECK(changed);
    }
}

TEST_CASE("a loop is not split where a task starts its child by a call") {
  for (const bool byCall : {false, true}) {
    const Workspace workspace;
    std::string task = testdata("task.hpp");
    if (byCall) task.replace(task.find("return handle;"), 14, "handle.resume(); return std::noop_coroutine();");
    workspace.write("task.hpp", task);
    workspace.write(".corosize.yaml", "library: {tasks: [Task], awaitables: [Tick]}");
    workspace.write("a.cpp", R"(#include "task.hpp"
        int sum;
        Task f(int n) {
          co_await Tick{};
          while (n-- > 0) {
            co_await Tick{};
            if (n % 2) {
              volatile char b[2048];
              b[n] = 1;
              co_await Tick{};
              sum += b[n];
            }
          }
        })");
    const Ran ran = workspace.run("corosize fix a.cpp --split -- -std=c++20 -O2");
    CHECK(has(ran.out + ran.err, byCall ? "starts a child by a call" : "Shrank 1 frame"));
  }
}

TEST_CASE("a fix does not write what GCC 12 miscompiles, drop an attribute, or run a promise's effects again") {
  const auto said = [](const std::string& source, const std::string& options, const char* onReturn = "") {
    const Workspace workspace;
    std::string task = testdata("task.hpp");
    workspace.write("task.hpp", task.insert(task.find("void return_void() {") + 20, onReturn));
    workspace.write(".corosize.yaml", "library: {tasks: [Task], awaitables: [Tick]}");
    workspace.write("a.cpp", R"(#include "task.hpp"
        int sum;
        struct Ready : Tick { bool await_resume() { return true; } };
        int fill(volatile char* b) { return b[0] = 1; }
        )" + source);
    const Ran ran = workspace.run(text("corosize fix a.cpp {0} -- -std=c++20 -O2", options));
    return ran.out + ran.err;
  };
  CHECK(has(said("Task f() { char b[2000]; sum = fill(b); if (co_await Ready{}) ++sum; }", "--compiler g++"),
            "miscompiles"));
  CHECK(has(said("[[gnu::section(\".fast\")]] Task f() { for (;;) { char b[2000]; sum += fill(b); co_await Tick{}; } }",
                 "--compiler g++"),
            "attribute `section`"));
  const std::string phases =
      "Task f() { co_await Tick{}; { volatile char b[2000]; b[sum] = 1; co_await Tick{}; sum = b[1]; } }";
  CHECK(has(said(phases, "--split"), "Shrank 1 frame"));
  CHECK(has(said(phases, "--split", "++tally.first;"), "`return_void` does more"));
}

TEST_CASE("a destructor keeps its place against a result's conversion and against the next initialiser") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <cstdio>
      #include <optional>
      #include "task.hpp"
      struct Lock { ~Lock() { std::puts("unlock"); } int read(const char* b) { return b[0]; } };
      struct Code { Code(int) { std::puts("converted"); } };
      template <class Taken> struct Job { struct promise_type {
        std::optional<Code> result;
        Job get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_value(Taken value) { result.emplace(value); }
        void unhandled_exception() {} }; };
      Job<Code> outside(int n) { { char b[2000]; Lock lock; if (std::snprintf(b, 9, "%d", n) == 1) co_return 404; } co_await Tick{}; co_return 0; }
      Job<int> inside(int n) { { char b[2000]; Lock lock; if (std::snprintf(b, 9, "%d", n) == 1) co_return 404; } co_await Tick{}; co_return 0; }
      Task both() { char b[2000] = "x"; int x = Lock().read(b), y = std::puts(b); co_await Tick{}; std::printf("%d", x + y); }
      int main() { outside(1); inside(1); run(both()); })");
  const std::string before = buildAndRun(workspace, "g++", "a.cpp -O2").out;
  workspace.output("corosize fix a.cpp --compiler g++ -- -std=c++20 -O2");
  CHECK(buildAndRun(workspace, "g++", "a.cpp -O2").out == before);
}

TEST_CASE("a struct whose padding the code can see is not copied out of a lambda") {
  checkEach(
      {{"struct Header { char type; long length; };\n"
        "Task f(int n) { char b[900]; fill(b, 0, n); Header h; std::memcpy(&h, b, sizeof h); co_await Tick{}; "
        "opaque(&h); }",
        "no edit can pass `", kStays}});
}

TEST_CASE("under GCC, arguments keep their order") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <cstdio>
      #include "task.hpp"
      struct Page { char bytes[2048]; int number; };
      int counter;
      Page load() { return {{}, ++counter}; }
      int numberOf(const Page& page) { return page.number; }
      int next() { return ++counter; }
      Task put(int page, int id) { std::printf("%d %d", page, id); co_return; }
      Task f() { co_await put(numberOf(load()), next()); }
      int main() { run(f()); })");
  const std::string before = buildAndRun(workspace, "g++", "a.cpp -O2").out;
  workspace.output("corosize fix a.cpp --compiler g++ -- -std=c++20 -O2");
  CHECK(buildAndRun(workspace, "g++", "a.cpp -O2").out == before);
}

/// What the comparison says of each pair of an original and a rewrite. Both are the body of a member coroutine.
std::string changesIn(const std::vector<std::pair<std::string, std::string>>& rewrites) {
  const auto fingerprintsOf = [&](bool rewritten) {
    std::string source = R"(#include <optional>
      #include <source_location>
      #include "task.hpp"
      struct Io { struct promise_type { Io get_return_object(); Tick initial_suspend(); void unhandled_exception();
        std::suspend_always final_suspend() noexcept; void return_value(int); void return_value(long); }; };
      struct Where : Tick { Where(std::source_location = std::source_location::current()); };
      struct Asks : Tick { void await_resume(std::source_location = std::source_location::current()); };
      struct Ring { Ring* next = this; }; struct Pair { int a, b; };
      struct Text { Text(); Text(const Text&); Text(Text&&); };
      void use(const void*); void take(Text); int outer; constexpr int twice(int v) { return 2 * v; }
      void post(auto) { use(__PRETTY_FUNCTION__); }
    )";
    for (const auto [index, each] : llvm::enumerate(rewrites))
      source += text("struct C{0} {{ char buf[16]; Io f(int n); };\nIo C{0}::f(int n) {{ {1} co_return 0; }\n", index,
                     rewritten ? each.second : each.first);
    const Workspace workspace;
    workspace.write("a.cpp", source);
    const Unit unit{.directory = workspace.directory(),
                    .file = workspace / "a.cpp",
                    .spelling = "a.cpp",
                    .name = "a.cpp",
                    .flags = {"-std=c++20"},
                    .compiler = ourCompiler()};
    return must(runJobs(Job{unit, Purpose::Trial}, workspace.directory(), {})).front().report;
  };
  const Report before = fingerprintsOf(false);
  const Report after = fingerprintsOf(true);
  std::string changes;
  for (std::size_t index = 0; index < rewrites.size(); ++index) {
    const std::string name = text("C{0}::f", index);
    const auto change = changeOfMeaning(&named(before, name), &named(after, name), {});
    changes += (change ? spell(change->reason.code()).str() : "same") + " ";
  }
  return changes;
}

TEST_CASE("the comparison sees each kind of change") {
  CHECK(
      changesIn(
          {{"if (n) co_return n;", "std::optional<long> r; if (n) r.emplace(n); if (r) co_return *r;"},
           {"{ char buf[900]; if (n) co_return sizeof buf + 0L > 1; }",
            "{ char buf[900]; } if (n) co_return sizeof buf + 0L > 1;"},
           {"{ int outer = 1; { int outer = 2; use(&outer); } }", "{ int outer = 1; { int outer = 2; } use(&outer); }"},
           {"use(\"a+b\");", "use(\"a + b\");"},
           {"if (n) co_await Where();\nelse co_await Where();", "if (n) co_await Where(); else co_await Where();\n"},
           {"outer = __LINE__;\nouter = __LINE__;", "outer = __LINE__; outer = __LINE__;\n"},
           {"co_await Asks(); use(__func__);", "co_await Asks(); [&] { use(__func__); }();"},
           {"Ring r = Ring{}; use(&r);", "Ring r = [&] { return Ring{}; }(); use(&r);"},
           {"Text t; take(static_cast<Text&&>(t));", "Text t; take(t);"},
           {"struct L {} l; use(&l);", "[&] { struct L {} l; use(&l); }();"},
           {"post([] {});", "[&] { post([] {}); }();"},
           {"while (n--) outer = twice(n);", "const int w = twice(n); while (n--) outer = w;"},
           {"try { outer = twice(n); } catch (int) {}", "const int w = twice(n); try { outer = w; } catch (int) {}"},
           {"int v = 1; const int w = twice(v);", "const int w = [&] { int v = 1; return twice(v); }();"},
           {"Text t; use(&t);", "auto t = [&] { Text t; return t; }(); use(&t);"}}) ==
      "call-changes name-changes name-changes constant-changes lines-merge lines-merge names-the-lambda "
      "object-relocates call-changes names-the-lambda names-the-lambda call-changes call-changes call-changes "
      "call-changes ");
}

TEST_CASE("the comparison accepts what only moves") {
  CHECK(changesIn({{"int v = n + 1; outer = __LINE__;", "\n\nint v; { v = n + 1; }\nouter = __LINE__;"},
                   {"Pair p = Pair{n, 2}; use(&p);", "Pair p = [&] { return Pair{n, 2}; }(); use(&p);"},
                   {"auto g = [&] { return n; }; for (char c : buf) outer += g() + c;",
                    "[&] { auto g = [&] { return n; }; for (char c : buf) outer += g() + c; }();"},
                   {"struct L { void run() {} }; std::optional<L> l(L{}); l->run();",
                    "struct L { void run() {} }; [&] { std::optional<L> l(L{}); l->run(); }();"},
                   {"const int v = n; use(&v);",
                    "const auto v = [&] { const int v_result = n; return v_result; }(); use(&v);"}}) ==
        "same same same same same ");
}

TEST_CASE("a co_return that leaves a lambda is made again as it was written") {
  const auto returning = [](const std::string& exits) {
    return "Job<long> f(int n) { char b[900]; fill(b, 0, n); " + exits +
           " emit(peek(b)); co_await Tick{}; co_return 0; }";
  };
  checkEach({{returning("if (b[1]) co_return 7; if (b[2]) co_return 7;"),
              "if (should_return) co_return 7; if (should_return_2) co_return 7;"},
             {returning("int error = peek(b); if (error) co_return -error;"), "{ int error; if ([&]"},
             {returning("if (n) co_return sizeof b;"), "cannot hand out the value", kStays},
             {returning("try { if (b[1]) co_return scratch(n); } catch (int) {}"), "cannot hand out", kStays},
             // The destructor would run before the value is read.
             {"int count; struct Counted { char b[900]; ~Counted() { ++count; } };\n"
              "Job<int> f(int n) { co_await Tick{}; if (n) { Counted c; if (n > 1) co_return count; } co_return 0; }",
              "stays", kStays}},
            "--compiler g++", "-include job.hpp");
}

TEST_CASE("a macro that pastes or prints its line does not stop a fix") {
  checkEach(
      {{"#define TEXT2(x) #x\n#define TEXT(x) TEXT2(x)\n#define JOIN2(a, b) a##b\n#define JOIN(a, b) JOIN2(a, b)\n"
        "#define NOTE() int JOIN(at, __LINE__) = __LINE__; std::puts(\"at \" TEXT(__LINE__))\n"
        "Task f(int n) {\n  char b[900];\n  fill(b, 0, n);\n  co_await Tick{};\n  NOTE();\n}",
        "  }"}});
}

TEST_CASE("a construct that no proof knows is a doubt") {
  const std::string source =
      "typedef int Four __attribute__((ext_vector_type(4))); Four four;\n"
      "Task f(int n) { char b[2000]; fill(b, 0, four.x); co_await Tick{}; }";
  CHECK(whyItStays(named(offers(source), "f"), "b").find("unknown-construct") != std::string::npos);
}

TEST_CASE("under GCC, a temporary is not wrapped where that could reorder its neighbours") {
  checkEach({{"int count; int next() { return ++count; } At both(int a, int b) { return {{}, a, b}; }\n"
              "Task f() { co_await both(next(), digest(make(next()))); }",
              "in another order", kStays},
             {"int next(int n) { return n; } At both(int a, int b) { return {{}, a, b}; }\n"
              "Task f() { co_await both(1, digest(make(next(2)))); }",
              "[&]() __attribute__((noinline))"}},
            "--compiler g++");
}

}  // namespace
}  // namespace corosize::test
