// Each hazard stops the fix, and the user is told why.
#include "harness/fixing.h"

namespace corosize::test {
namespace {

const std::string kGcc = "--compiler g++";

bool refuses(const std::string& source, const std::string& why, const std::string& options = "") {
  const Fixed result = fix(source, options);
  CHECK(result.code == "");  // NOLINT(readability-container-size-empty): a failure should print the code.
  return has(result.said, why);
}

std::string codesFor(const std::string& source, const std::string& object) {
  return whyItStays(named(offers(source), "f"), object);
}

/// `body` follows a filled buffer b.
std::string after(const std::string& body) { return "Task f(int n) { char b[900]; fill(b, 0, n); " + body + " }"; }

TEST_CASE("a pointer, a reference, a view, a lambda and a container") {
  checkEach(
      {{after("const char* p = b + 1; co_await Tick{}; emit(*p);"), "`p` points to it", kStays},
       {after("auto p = same(b); co_await Tick{}; emit(*p);"), "`p` points to it", kStays},
       {after("char& r = b[1]; co_await Tick{}; emit(r);"), "points to it", kStays},
       {after("auto v = std::string_view(b).substr(1); co_await Tick{}; emit(v[0]);"), "`v` points to it", kStays},
       {after("auto g = [&] { return b[0]; }; co_await Tick{}; emit(g());"), "`g` points to it", kStays},
       {after("std::vector<char*> l; l.push_back(b); co_await Tick{}; emit(*l[0]);"), "`l`", kStays}});
}

TEST_CASE("an iterator into owned memory, a destructor that reads, and a default member initialiser") {
  checkEach({{"struct S { std::vector<int> v{1}; char pad[900]; };\n"
              "Task f() { S s; fill(s.pad, 0, 1); auto i = s.v.begin(); co_await Tick{}; emit(*i); }",
              "`i` points to it", kStays},
             {"struct W { const char* p; ~W() { emit(*p); } };\nTask f() { W w; char b[900]; fill(b, 0, 1); w.p = b; "
              "co_await Tick{}; }",
              "`w`", kStays},
             {"struct S { char b[900]; char* p = b; };\nTask f() { S s{}; char* q = s.p; fill(q, 0, 1); co_await "
              "Tick{}; emit(*q); }",
              "`q` points to it", kStays}});
}

TEST_CASE("a default argument is not the coroutine's to edit") {
  CHECK(has(
      fix("At at(int v = digest(make(1)));\nTask f() { co_await at(); }").code,
      "At at(int v = digest(make(1)));\nTask f() { co_await [&]() __attribute__((noinline)) { return at(); }(); }"));
}

TEST_CASE("a function that keeps its argument, even with --unsafe") {
  CHECK(refuses(after("keep(0, b); co_await Tick{};"), "kept by `keep`", "--unsafe"));
  CHECK(refuses("Task f(const char*& out) { char b[900]; fill(b, 0, 1); out = b; co_await Tick{}; }", "stored outside",
                "--unsafe"));
}

TEST_CASE("a function that may keep its argument needs --unsafe") {
  CHECK(refuses(after("opaque(b); co_await Tick{};"), "passed to `opaque` on line 1, which may keep it"));
  const Fixed forced = fix(after("opaque(b); co_await Tick{};"), "--unsafe");
  CHECK(has(forced.code, "opaque(b); }(); co_await"));
  CHECK(has(forced.said, "check this"));
}

TEST_CASE("destructors with effects: a span, a lock and a file") {
  CHECK(refuses("Task f() { Noisy span(1); co_await Tick{}; }", "destructor of `span`"));
  CHECK(refuses("#include <mutex>\nstd::mutex m;\n" + after("std::lock_guard lock(m); emit(peek(b)); co_await Tick{};"),
                "`lock`"));
  CHECK(refuses("#include <fstream>\nTask f() { std::ofstream file(\"x\"); file << 1; co_await Tick{}; }",
                "destructor of `file`"));
}

TEST_CASE("a value carried from one iteration to the next") {
  CHECK(codesFor(after("while (n--) { fill(b, 0, peek(b) + 1); co_await Tick{}; }"), "b") == "used-after-on");
  CHECK(codesFor("Task f(int n) { char b[900]; co_await Tick{}; for (int i = 0; i < n; ++i) { fill(b, 0, i ? peek(b) : "
                 "0); co_await Tick{}; } }",
                 "b") == "moves-into-loop waits-nowhere-else");
}

TEST_CASE("each kind of jump leaves a lambda by a flag of its own") {
  CHECK(has(fix("Task f(int n) { while (n--) { char b[900]; fill(b, 0, n); if (b[1]) break; if (b[2]) continue; "
                "emit(peek(b)); co_await Tick{}; } }",
                kGcc)
                .code,
            "}(); if (should_break) break; if (should_continue) continue;"));
}

TEST_CASE("a return in a lambda inside the range is left alone") {
  CHECK(has(fix(after("emit([&] { if (n) return 1; return +b[1]; }()); co_await Tick{};"), kGcc).code,
            "[&] { if (n) return 1; return +b[1]; }()); }();"));
}

TEST_CASE("a jump into the range, a name that would vanish, and one that would start to mean an outer variable") {
  checkEach(
      {{after("again: emit(peek(b)); if (n--) goto again; co_await Tick{};"), "a jump can enter", kStays},
       {after("using Count = int; emit(peek(b)); co_await Tick{}; emit(Count{});"), "would go out of scope", kStays},
       {"char b[4];\n" + after("co_await Tick{}; emit(sizeof b);"), "one of them suspends", kStays},
       {"char b[4];\n#define SIZE sizeof(decltype(b))\n" + after("co_await Tick{}; emit(SIZE);"),
        "one of them suspends", kStays},
       {"int v;\n" + after("emit(v); int v = peek(b); co_await Tick{}; emit(v);"), "`v`", kStays},
       {"constexpr int N = 900;\nTask f() { char b[N]; constexpr int N = 300; co_await Tick{}; fill(b, 0, N); }",
        "something else", kStays}});
}

TEST_CASE("a reference to the heap that decltype would tell from the object") {
  const auto moves = [](const std::string& use) {
    return !fix("struct Big { char text[900]; };\n#define COPY(x) decltype(x) c = x\n"
                "Task f() { Big b; opaque(&b); co_await Tick{}; " +
                    use + " opaque(&b); emit(c.text[0]); }",
                "--heap")
                .code.empty();
  };
  CHECK(moves("auto& c = b;"));
  for (const std::string use : {"decltype(b) c = b;", "decltype(auto) c = b;", "COPY(b);",
                                "auto&& c = [&]() -> decltype(auto) { emit(1); return b; }();"})
    CHECK_MESSAGE(!moves(use), use);
}

TEST_CASE("an initialiser that must not move") {
  CHECK(codesFor("Task f(int n) { Block k = make(n++); co_await Tick{}; emit(digest(k)); }", "k") == "used-after-on");
}

TEST_CASE("a temporary that the awaiter points to") {
  CHECK(codesFor("struct Read : Tick { const char* from; }; Task f() { co_await Read{{}, start(make(1))}; }",
                 "make(1)") == "borrowed-by");
}

TEST_CASE("macros") {
  CHECK(refuses("#define BODY { char b[900]; fill(b, 0, 1); co_await Tick{}; }\nTask f() BODY", "inside a macro"));
  CHECK(codesFor("#define SEND(x) emit(peek(x)); co_await Tick{}\n" + after("SEND(b);"), "b") == "used-across-up-to");
  CHECK(refuses("#define CHECK(x) if (x) co_return\n" + after("CHECK(peek(b)); co_await Tick{};"),
                "a macro on line 2 jumps", kGcc));
  CHECK(codesFor(after("co_await Tick{};\n#ifdef TRACE\nemit(peek(b));\n#endif\n"), "b") == "used-across-up-to");
}

TEST_CASE("__func__ in a lambda") {
  CHECK(refuses(after("std::printf(\"%s %d\", __func__, peek(b)); co_await Tick{};"), "__func__", kGcc));
}

TEST_CASE("one instantiation in which the fix is not safe") {
  const std::string source =
      "template <class T> Task f() { T t(1); fill(t.bytes, 0, 1); co_await Tick{}; }\nvoid g() { f<Letter>(); }\n";
  CHECK(has(fix(source).code, "fill(t.bytes, 0, 1); } co_await"));
  CHECK(refuses(source + "void h() { f<Noisy>(); }\n", "every instantiation"));
}

}  // namespace
}  // namespace corosize::test
