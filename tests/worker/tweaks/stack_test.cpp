// Moved bytes are off the stack before another coroutine runs on it.
#include "harness/fixing.h"
#include "support/error.h"
#include "worker/frontend/limits.h"

namespace corosize::test {
namespace {

const std::string kUnlock = "inline void unlock() { if (parked) std::exchange(parked, {}).resume(); }\n";
const std::string kOutOfLine = "[&]() __attribute__((noinline)) { char b[900];";

/// `inside` lies among the uses of a buffer, and `outside` after them.
std::string around(const std::string& inside, const std::string& outside) {
  return text("Task f(int n) {{ char b[900]; fill(b, 0, n); {0} emit(peek(b)); {1} co_await Tick{{}; }", inside,
              outside);
}

TEST_CASE("braces are for a coroutine that is shown to run no other") {
  checkEach({{around("", "emit(n);"), "{ { char b[900];"},
             {kUnlock + around("", "unlock();"), kOutOfLine},
             {"void elsewhere();\n" + around("", "elsewhere();"), kOutOfLine},
             {"void (*hook)();\n" + around("", "hook();"), kOutOfLine},
             {kUnlock + "struct Lock { ~Lock() { unlock(); } };\n" + around("", "Lock lock;"), kOutOfLine},
             {"struct Now : Tick { void await_suspend(std::coroutine_handle<> h) { h.resume(); } };\n" +
                  around("", "co_await Now{};"),
              kOutOfLine},
             {kUnlock + "Task f(int n) { char b[900]; co_await Tick{}; fill(b, 0, n); emit(peek(b)); unlock(); }",
              "emit(peek(b)); }(); unlock();"}});
}

TEST_CASE("code that may run a coroutine does not take a large object to the stack") {
  const std::string eager =
      "struct Eager { struct promise_type { Eager get_return_object() { return {}; } void return_void() {} "
      "std::suspend_never initial_suspend() { return {}; } std::suspend_never final_suspend() noexcept { return {}; } "
      "void unhandled_exception() {} }; };\nEager start() { co_return; }\n";
  checkEach({{kUnlock + around("unlock();", ""), "`unlock` on line 3 may run another coroutine", kStays},
             {"void (*hook)();\n" + around("hook();", ""), "may run another coroutine", kStays},
             {"struct Sink { virtual void put(); }* sink;\n" + around("sink->put();", ""), "may run another", kStays},
             {eager + around("start();", ""), "`start`", kStays},
             {"void elsewhere();\n" + around("elsewhere();", ""), "a function with no body here", kStays},
             {"[[gnu::leaf]] void elsewhere();\n" + around("elsewhere();", ""), "{ { char b[900];"},
             {"Task lazy() { co_return; }\n" + around("new Task(lazy());", ""), "{ { char b[900];"},
             {kUnlock + "inline void send() { char b[900]; fill(b, 0, 1); unlock(); emit(peek(b)); }\n"
                        "Task f(int n) { while (n--) { send(); co_await Tick{}; } }",
              "may run another coroutine", kStays}});
}

TEST_CASE("nor does a split, by taking an object out of the loop that kept it in the frame") {
  const auto looping = [](const std::string& call) {
    return kUnlock + "Task f(int n) { while (n--) { co_await Tick{}; if (n & 1) { { char s[900]; fill(s, 0, n); " +
           call + " emit(peek(s)); } char b[300]; fill(b, 0, n); co_await Tick{}; emit(peek(b)); } } }";
  };
  CHECK(fix(looping("unlock();"), kSplit).code.find("-> Task { { char s[900];") == std::string::npos);
  CHECK(has(fix(looping(""), kSplit).code, "-> Task {"));
}

/// `link0` leads through `count` functions, the last of which does `last` with its pointer.
std::string chainOf(std::size_t count, const char* space, const char* last) {
  std::string source = text("namespace {0} {{ inline void link{1}(const char* p) {{ {2} }\n", space, count - 1, last);
  for (std::size_t at = count - 1; at > 0; --at)
    source += text("inline void link{0}(const char* p) {{ link{1}(p); }\n", at - 1, at);
  return source + "}\n";
}

TEST_CASE("reaching a limit of the proof is a doubt") {
  const auto passing = [](std::size_t count, const char* space, const char* argument) {
    return chainOf(count, space, "emit(*p);") + around(text("{0}::link0({1});", space, argument), "");
  };
  const auto isFixed = [](const std::string& source) { return !fix(source, "", "-O0").code.empty(); };
  CHECK(isFixed(passing(kMaxOwnCalls, "own", "b")));
  CHECK_FALSE(isFixed(passing(kMaxOwnCalls + 1, "own", "b")));
  CHECK(isFixed(passing(kMaxCalls, "std", "b")));
  CHECK_FALSE(isFixed(passing(kMaxCalls + 1, "std", "b")));
  CHECK(isFixed(passing(kMaxFunctions - 10, "own", "blank")));
  CHECK_FALSE(isFixed(passing(kMaxFunctions + 1, "own", "blank")));

  // How many functions unhandled_exception() may go through to take the exception.
  const auto storing = [](std::size_t helpers) {
    std::string task = testdata("task.hpp");
    const std::string old = "std::terminate();";
    task.replace(task.find(old), old.size(), "own::link0(nullptr);");
    const Workspace workspace;
    workspace.write(".corosize.yaml", testdata("listed.yaml"));
    workspace.write("a.cpp",
                    "#include <exception>\nstd::exception_ptr error; void use(char*);\n" +
                        chainOf(helpers, "own", "error = std::current_exception();") + task +
                        "Task f(int n) { co_await Tick{}; if (n) { char b[2000]; use(b); co_await Tick{}; use(b); } }");
    return workspace.output("corosize fix a.cpp --split -- -std=c++20 -O2");
  };
  CHECK(has(storing(kMaxHelpers), "with 1 new frame"));
  CHECK(has(storing(kMaxHelpers + 1), "not seen to pass an exception on"));
}

}  // namespace
}  // namespace corosize::test
