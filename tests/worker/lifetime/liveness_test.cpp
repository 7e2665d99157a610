#include <llvm/ADT/STLExtras.h>

#include "harness/workspace.h"

namespace corosize::test {
namespace {

/// One mark for each co_await or co_yield of `f`: '#' if the object is needed, '.' if only alive, '-' if neither.
std::string marks(const std::string& source, const std::string& name) {
  std::string result;
  for (const State& state :
       frameOf("int get(); struct Int : Tick { int await_resume() { return 1; } };\n" + source).states) {
    if (state.kind == StateKind::Initial || state.kind == StateKind::Final) continue;
    const auto found = llvm::find_if(state.live, [&](const LiveObject& object) { return object.name == name; });
    result += found == state.live.end() ? '-' : found->needed ? '#' : '.';
  }
  return result;
}

TEST_CASE("states are initial, each suspension in source order, and final") {
  const Coroutine f = frameOf("Task f() {\n  co_await Tick{};\n  for (;; co_await Tick{})\n    co_await Tick{};\n}");
  REQUIRE(f.states.size() == 5);
  CHECK(f.states[0].kind == StateKind::Initial);
  CHECK(std::pair(f.states[1].line, f.states[1].column) == std::pair(2U, 3U));
  CHECK(std::pair(f.states[2].line, f.states[3].line) == std::pair(3U, 4U));
  CHECK(f.states[4].kind == StateKind::Final);
}

TEST_CASE("a number points to nothing, and formatting only reads its values") {
  CHECK(marks("Task f(int n) { char b[9]; char* p; void* any = &n; any = &p; *static_cast<char**>(any) = b; "
              "co_await Tick{}; use(&n); }",
              "b") == ".");
  const Workspace workspace;
  workspace.write("system/format",
                  "namespace std { struct view { const char* text; };"
                  "template <class... A> char* format_to(char*, view, A&&...); }");
  workspace.write("a.cpp", R"(#include "task.hpp"
      #include <format>
      void put(char);
      Task f(std::view name) { char b[90]; std::format_to(b, {"{}"}, name); co_await Tick{}; put(*name.text); })");
  CHECK(causeOf(named(workspace.report("a.cpp -- -std=c++20 -isystem system"), "f"), "b") == "in-scope");
}

TEST_CASE("a variable that hands out one element is explained by its own uses") {
  CHECK(causeOf(frameOf("Task f(int n) { Tick t[9]; use(t); co_await t[n]; use(t); }"), "t") == "used-after");
}

TEST_CASE("straight code") {
  CHECK(marks("Task f() { co_await Tick{}; { int x = get(); co_await Tick{}; use(&x); co_await Tick{}; } co_await "
              "Tick{}; }",
              "x") == "-#.-");
  CHECK(marks("Task f() { int x = get(); co_await Tick{}; x = 2; co_await Tick{}; use(&x); }", "x") == ".#");
  CHECK(marks("Task f(int x) { co_await Tick{}; use(&x); co_await Tick{}; }", "x") == "#.");
}

TEST_CASE("a variable with no value yet is not needed") {
  CHECK(marks("Task f() { char b[99]; co_await Tick{}; use(b); co_await Tick{}; use(b); }", "b") == ".#");
  CHECK(marks("Task f() { char b[99] = {}; co_await Tick{}; use(b); }", "b") == "#");
  CHECK(marks("Task f() { char b[99]; while (get()) { co_await Tick{}; use(b); } }", "b") == "#");
  CHECK(marks("Task f() { while (get()) { char b[99]; co_await Tick{}; use(b); } }", "b") == ".");
}

TEST_CASE("the use that is named is one after the suspension, not one in its operand") {
  const Coroutine f = frameOf("Tick wait(int); Task f() { int x[99] = {}; use(x);\nco_await wait(x[0]);\nuse(x); }");
  CHECK(word(occupantOf(f, "x").detail) == "used after a suspension, on line 3");
}

TEST_CASE("loops and jumps") {
  CHECK(marks("Task f() { int x = 0; while (get()) { use(&x); co_await Tick{}; } co_await Tick{}; }", "x") == "#.");
  CHECK(marks("Task f() { while (get()) { int x = 0; use(&x); co_await Tick{}; } }", "x") == ".");
  CHECK(marks("Task f() { int x = 0; again: use(&x); co_await Tick{}; if (get()) goto again; co_await Tick{}; }",
              "x") == "#.");
  CHECK(marks("Task f() { int x = 0; if (get()) { co_await Tick{}; co_return; } co_await Tick{}; use(&x); }", "x") ==
        ".#");
  CHECK(marks("Task f() { int x = 0; switch (get()) { case 0: co_await Tick{}; case 1: use(&x); break; default: "
              "co_await Tick{}; } }",
              "x") == "#.");
}

TEST_CASE("a handler's uses count throughout its try block") {
  CHECK(marks("Task f() { int x = 0; try { co_await Tick{}; get(); } catch (...) { use(&x); } co_await Tick{}; }",
              "x") == "#.");
}

TEST_CASE("conditional and short-circuit operators") {
  CHECK(marks("Task f() { int x = 0; get() ? (co_await Tick{}, use(&x)) : co_await Tick{}; }", "x") == "#.");
  CHECK(marks("Task f() { int x = get(); if (co_await Int{} && x && co_await Int{}) get(); }", "x") == "#.");
}

TEST_CASE("several awaits in one expression") {
  const char* source =
      "struct S { S(); }; void g(const S&, int, int); Task f() { g(S(), co_await Int{}, co_await Int{}); co_await "
      "Tick{}; }";
  CHECK(marks(source, "S()") == "##-");
}

TEST_CASE("pointers, references and lambdas keep what they refer to") {
  CHECK(marks("Task f() { char b[9]; char* p = b + 1; co_await Tick{}; use(p); co_await Tick{}; }", "b") == "#.");
  CHECK(marks("Task f() { char b[9]; auto g = [&] { return b[0]; }; co_await Tick{}; g(); co_await Tick{}; }", "b") ==
        "#.");
  const char* lent = "struct Read : Tick { char* into; }; Task f() { char b[99]; co_await Read{{}, b}; }";
  CHECK(marks(lent, "b") == "#");
  CHECK(causeOf(frameOf(lent), "b") == "borrowed");
}

TEST_CASE("the borrower that is named is the one that was seen to point there, or is called a guess") {
  const std::string source = R"(#include <string>
      #include <system_error>
      struct Big { char bytes[900]; };
      struct Cursor { Big* big; };
      struct Context { std::string* name; std::error_code* error; Cursor* cursor; };
      void step(Context& c, std::string& text) { c.cursor->big = c.cursor->big; *c.name = std::move(text); }
      Cursor find(Big&); void read(Cursor&, std::string&, std::error_code&);
      )";
  const auto detail = [&](const std::string& made) {
    return occupantOf(
               frameOf(source + "Task f(std::error_code& error) { std::string name, text; Big big; use(&big); " + made +
                       " Context c{&name, &error, &cursor}; step(c, text); read(cursor, name, error); "
                       "co_await Tick{}; read(cursor, name, error); read(cursor, text, error); }"),
               "big")
        .detail;
  };
  CHECK(word(detail("Cursor cursor{&big};")) == "`cursor` points to it, and is used after a suspension");
  CHECK(word(detail("Cursor cursor = find(big);")) == "`cursor` may keep a pointer to it");
}

TEST_CASE("a register that holds a parameter and then a guard is needed for the guard") {
  for (const char* source :
       {"Task f(std::mutex& m) { std::lock_guard g(m); co_await Tick{}; }",
        "struct S { int n; std::mutex m; }; Task f(S& s) { std::lock_guard g(s.m); co_await Tick{}; }"}) {
    const Coroutine f = frameOf(std::string("#include <mutex>\n") + source);
    CHECK(occupantOf(f, "g").needed == std::vector{1U});
    CHECK(llvm::any_of(f.slots, [](const Slot& slot) { return slot.occupants[0].name == "g"; }));
  }
}

TEST_CASE("a destructor keeps its object") {
  CHECK(marks("struct S { ~S(); }; Task f() { S s; co_await Tick{}; }", "s") == "#");
}

TEST_CASE("range-for, structured bindings and extended temporaries") {
  CHECK(marks("Task f() { int a[4] = {}; for (int i : a) co_await Tick{}; co_await Tick{}; }", "a") == "#.");
  CHECK(
      marks("struct P { int a, b; }; P p(); Task f() { auto [a, b] = p(); co_await Tick{}; use(&b); co_await Tick{}; }",
            "[a, b]") == "#.");
  const Coroutine f =
      frameOf("struct B { char b[99]; }; B b(); Task f() { const B& r = b(); co_await Tick{}; use(&r); }");
  CHECK(occupantOf(f, "r").size == 99);
  CHECK(occupantOf(f, "r").needed.size() == 1);
}

TEST_CASE("await_transform, operator co_await and co_yield") {
  const Coroutine f = frameOf(R"(
      struct Op { char state[200]; bool await_ready(); void await_suspend(std::coroutine_handle<>); void await_resume(); };
      struct Source { Op operator co_await(); };
      struct Value { char bytes[300]; };
      struct Gen { struct promise_type {
        Gen get_return_object(); Tick initial_suspend(); std::suspend_always final_suspend() noexcept;
        void unhandled_exception(); Source await_transform(int); Tick yield_value(const Value&); }; };
      Gen f() { co_await 1; co_yield Value{}; })");
  CHECK(f.states[2].kind == StateKind::Yield);
  const auto needs = [&](unsigned state, Bytes size) {
    return llvm::any_of(f.states[state].live,
                        [&](const LiveObject& object) { return object.size == size && object.needed; });
  };
  CHECK(needs(1, 200));
  CHECK(needs(2, 300));
  CHECK_FALSE(needs(2, 200));
}

}  // namespace
}  // namespace corosize::test
