// Code that moves out of a coroutine: stretches, splits and merged awaits.
#include <llvm/ADT/STLExtras.h>

#include "harness/fixing.h"
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

/// Waits once for itself, and then has `rest`.
std::string waiting(const std::string& rest, const std::string& type = "Task") {
  return type + " f(int n) { co_await Tick{}; " + rest + " }";
}

const std::string kHold = "char b[900]; fill(b, 0, n); co_await Tick{}; emit(peek(b));";
const std::string kBranch = "if (n) { " + kHold + " }";
const std::string kCall = "[&]() __attribute__((noinline)) {";
const std::string kJobs = "-include job.hpp";

TEST_CASE("each case comes within 16 bytes of its rewritten twin") {
  std::string main =
      "#include <cstdio>\n#include \"task.hpp\"\n"
      "struct Parser { Parser(); ~Parser(); bool feed(int); };\n"
      "Parser::Parser() {} Parser::~Parser() {} bool Parser::feed(int) { return false; }\n"
      "bool upgraded(int) { return false; }\nint main() {\n";
  const std::string cases[] = {"branch", "builder", "tail"};
  for (const std::string& name : cases)
    for (const std::string& function : {name + "_before", name + "_after"})
      main += text("Task {0}(int); tally = {{}; {0}(1); std::printf(\"size {0} %zu\\n\", tally.first);\n", function);
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    const Workspace workspace;
    workspace.write("main.cpp", main + "}\n");
    workspace.write("a.cpp", testdata("outline.cpp"));
    workspace.write(".corosize.yaml", testdata("listed.yaml"));
    const auto twins = sizesIn(buildAndRun(workspace, compiler, "a.cpp main.cpp -O2").out);
    workspace.output(text("corosize fix a.cpp --split --max-frame 0 --compiler {0} -- -std=c++20 -O2", compiler));
    const auto fixed = sizesIn(buildAndRun(workspace, compiler, "a.cpp main.cpp -O2").out);
    for (const std::string& name : cases)
      CHECK_MESSAGE(fixed.at(name + "_before") <= twins.at(name + "_after") + 16, compiler, " ", name);
  }
}

TEST_CASE("a split is asked for, says what it costs, and is not elided back in") {
  checkEach({{waiting(kBranch), "--split", kStays}});
  const Fixed split = fix(waiting(kBranch), kSplit, "-DELIDABLE");
  CHECK(has(split.code, "co_await [&]() __attribute__((noinline)) -> Task {"));
  for (const char* words : {"one more allocation", "peak does not fall", "smaller while it waits on line 1", "new, 9"})
    CHECK(has(split.said, words));
}

TEST_CASE("a coroutine that only moves with the code around it is not called new") {
  const std::string inner = "opaque(new auto([]() -> Task { co_await Tick{}; }));";
  CHECK(has(fix(waiting("if (n) { " + inner + kHold + " }"), kSplit).said, "with 1 new frame;"));
}

TEST_CASE("jumps and results are carried out of a split") {
  checkEach(
      {{"Task f(int n) { while (n--) { co_await Tick{}; if (n & 1) { " + kHold +
            " if (b[0]) break; if (b[1]) continue; if (b[2]) co_return; } emit(n); } }",
        ") continue;"},
       {waiting("if (n) { " + kHold + " co_return peek(b); } co_return 0;", "Job<int>"), "co_return co_await [&]"},
       {waiting("if (n) { " + kHold + " } co_return 0;", "Job<int>"), "-> Job<void>"},
       {waiting("if (n) { " + kHold + " co_return Letter(n); } co_return Letter(0);", "Job<Letter>"),
        "}(); co_return Letter(n);"},
       {"Job<void> f(int n) try { co_await Tick{}; " + kBranch + " } catch (int) { emit(n); }",
        "if (n) { co_await [&]"},
       {waiting("try { " + kHold + " fail(n); } catch (int) { emit(1); }", "Job<void>"), "try { co_await [&]"}},
      kSplit, kJobs);
}

TEST_CASE("a split that only renames the frame, or whose task type is not like a call, is refused") {
  const auto withPromise = [](const std::string& members, const std::string& first = "") {
    return "struct Own : Task { struct promise_type { Own get_return_object(); std::suspend_always initial_suspend(); "
           "void return_void(); void unhandled_exception(); " +
           members + " }; };\n" + waiting(first + kBranch, "Own");
  };
  checkEach({{"Task f(int n) { " + kBranch + " }", "would hold the same bytes", kStays},
             {withPromise("std::suspend_always final_suspend() noexcept; Tick yield_value(int);", "co_yield 1;"),
              "generator", kStays},
             {withPromise("std::suspend_never final_suspend() noexcept;"), "detached", kStays},
             // No exception leaves a Task, so the handler must move too.
             {waiting("try { " + kHold + " fail(n); } catch (int) { emit(1); }"), "-> Task { try {"}},
            kSplit);
}

TEST_CASE("a split is in doubt unless the task type is seen to keep every exception") {
  const std::string job =
      llvm::StringRef(testdata("job.hpp")).split("template <class T>\nstruct TASK").second.split("\n};\n").first.str();
  const std::string store = "error = std::current_exception();";
  const auto storing = [&](const std::string& replacement) {
    std::string type = "template <class T> struct TASK" + job + "\n};\n";
    return type.replace(type.find(store), store.size(), replacement) + waiting(kBranch, "Job<void>");
  };
  checkEach({{storing(store), "`library` entries", kStays},
             {storing("try { throw; } catch (int) {} catch (...) { " + store + " }"), "not seen to pass", kStays},
             {storing("emit(1);"), "not seen to pass", kStays},
             {storing("throw;"), "not seen to pass", kStays}},
            kSplit, kJobs);
}

TEST_CASE("a result is converted while what it points to is alive, and a jump can be undone") {
  const std::string buffer = "char b[900]; fill(b, 0, n); ";
  checkEach({{waiting(buffer + "co_return b + 1;", "Job<std::string>"), "cannot hand out the value", kStays},
             {"struct Reply { Reply(std::string_view); };\n" +
                  waiting(buffer + "co_return std::string_view(b, 3);", "Job<Reply>"),
              "cannot hand out the value", kStays},
             {waiting("Noisy guard(n); co_return peek(guard.bytes) + n;", "Job<int>"), "{ Noisy guard(n); return peek"},
             {"struct Commit { char b[900]; ~Commit() noexcept(false); };\n"
              "Job<void> f(int n) { while (n--) { co_await Tick{}; try { Commit c; co_await Tick{}; if (n) continue; } "
              "catch (int) {} emit(n); } }",
              "try { bool should_continue"},
             {"Job<int> f(int n) { co_return co_await deliver(make(n)); }", "return deliver(make(n));"}},
            kSplit + " --compiler g++", kJobs);
}

TEST_CASE("a long block becomes a named function") {
  std::string lines;
  for (int index = 0; index < 25; ++index) lines += text("    emit({0});\n", index);
  const std::string source = "Task f(int n) {\n  co_await Tick{};\n  if (n) {\n    char b[900];\n    fill(b, 0, n);\n" +
                             lines + "    co_await Tick{};\n    emit(peek(b));\n  }\n}\n";
  CHECK(hasInOrder(fix(source, kSplit).code, "static Task f_part3(int& n) {", "co_await f_part3(n);"));
}

TEST_CASE("small objects leave together, and equal awaits get advice") {
  std::string small;
  for (int index = 0; index < 6; ++index) small += text("char s{0}[40]; opaque(s{0}); ", index);
  checkEach({{waiting("if (n) { " + small + "}"), "{ char s0[40];"}}, "--compiler g++");
  const Report report = offers(
      "struct Big : Tick { char b[900]; }; Big send(int);\n"
      "Task f(int n) { if (n) { emit(1); co_await send(n); } else { emit(2); co_await send(n); } }",
      "--compiler g++");
  CHECK(named(report, "f").advice.at(0).reason.code() == Code::MergeAwaits);
}

TEST_CASE("neighbours share one lambda, and a split takes the branch and not all that is around it") {
  checkEach({{"void name(std::string);\nTask f(int n) { name(\"a\"); name(\"b\"); emit(n); name(\"c\"); name(\"d\"); "
              "name(\"e\"); co_await Tick{}; }",
              "name(\"b\"); emit(n); name(\"c\");"},
             {waiting("if (n > 1) { char c[80]; fill(c, 0, n); co_await Tick{}; co_await Tick{}; co_await Tick{}; "
                      "emit(peek(c)); " +
                      kBranch + " }"),
              "-> Task { char b[900];"}},
            kSplit);
}

TEST_CASE("an argument that the task still refers to stays") {
  checkEach({{"Job<void> f(int n) { co_await inspect(make(n)); }", "`inspect(make(n))` may keep a pointer", kStays},
             {"Job<void> f(int n) { co_await deliver(make(n)); }", "return deliver(make(n));"}},
            "", kJobs);
}

TEST_CASE("the arguments of a variable's initialiser leave, even for a callee that is not seen") {
  const auto keeping = [](const std::string& declaration) {
    return "struct Link { explicit Link(Letter); Link(Link&&) = delete; ~Link(); }; Link open(Letter);\n"
           "struct Small { Small(Letter); void* self; };\n"
           "Task f(int n) { " +
           declaration + " co_await Tick{}; opaque(&link); }";
  };
  checkEach({{keeping("const Link link(Letter{n});"), "const Link link = " + kCall + " return Link(Letter{n}); }();"},
             {keeping("Link link{Letter(n)};"), "Link link = " + kCall + " return Link{Letter(n)}; }();"},
             {keeping("auto link = open(Letter(n));"), kCall + " return open(Letter(n)); }();"},
             // It would come back in a register, and not be where its constructor saw it.
             {keeping("Small link(Letter{n});"), "cannot stand alone", kStays}});
}

TEST_CASE("--only takes a name or a place, whatever the budget") {
  const std::string source =
      "Task f(int n) { char b[900]; fill(b, 0, n); co_await Tick{}; }\n"
      "Task g(int n) { char b[100]; fill(b, 0, n); co_await Tick{}; }\n";
  for (const std::string only : {"g", "a.cpp:2"}) {
    const Fixed result = fix(source, "--only " + only);
    CHECK(has(result.code, source.substr(0, source.find('\n'))));
    CHECK(has(result.said, "Shrank 1 frame"));
  }
}

TEST_CASE("the heap costs an allocation for each iteration") {
  CHECK(has(fix("Task f(int n) { while (n--) { " + kHold + " } }", "--heap").said, "iteration"));
}

TEST_CASE("a slot says why it is not shared") {
  const Report report = reportOf(
      "struct Big : Tick { char b[64]; }; Big send(int);\n"
      "Task f() { co_await send(1); co_await send(2); }",
      "-O0");
  CHECK(llvm::any_of(named(report, "f").slots,
                     [](const Slot& slot) { return slot.unshared.code() == Code::NotSharedUnoptimised; }));
}

}  // namespace
}  // namespace corosize::test
