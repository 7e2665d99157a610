// The edits that each fix makes.
#include "harness/fixing.h"

namespace corosize::test {
namespace {

const std::string kGcc = "--compiler g++";

/// `body` follows a filled buffer b.
std::string after(const std::string& body) { return "Task f(int n) { char b[900]; fill(b, 0, n); " + body + " }"; }

TEST_CASE("braces keep comments and follow the indentation") {
  CHECK(fix("Task f() {\n\t// why\n\tchar b[900];  // what\n\n\tfill(b, 0, 1);\n\tco_await Tick{};\n}\n").code ==
        "Task f() {\n\t{\n\t\t// why\n\t\tchar b[900];  // what\n\n\t\tfill(b, 0, 1);\n\t}\n\tco_await Tick{};\n}\n");
}

TEST_CASE("results that are used later are carried out, const where possible") {
  checkEach({{after("int v = peek(b); co_await Tick{}; emit(v);"),
              "int v; { char b[900]; fill(b, 0, n); v = peek(b); } co_await"},
             {after("const int v = peek(b); co_await Tick{}; emit(v);"),
              "const int v = [&] { char b[900]; fill(b, 0, n); return peek(b); }();"},
             {after("std::string s = b; co_await Tick{}; emit(s[0]);"), "std::string s = [&]() -> std::string {"},
             {after("std::string s(b); s += b; co_await Tick{}; emit(s[0]);"), "s += b; return s; }();"}});
}

TEST_CASE("a container that is only filled inside is carried out, whatever sees its address later") {
  std::vector<Case> cases{
      {after("std::string s(b, 3); co_await Tick{}; opaque(&s);"), "std::string s(b, 3); return s; }();"},
      {after("std::vector<int> v; if (n) v.push_back(peek(b)); co_await Tick{}; opaque(&v);"), "return v; }();"}};
  for (const std::string leak : {"opaque(&s);", "opaque(s.data());", "opaque(&s.append(b));", "[&] { opaque(&s); }();"})
    cases.push_back({after("std::string s(b, 3); " + leak + " s += b; co_await Tick{}; opaque(&s);"),
                     "no edit can pass `", kStays});
  checkEach(cases);
}

TEST_CASE("a fix draws no warning that the build makes an error") {
  const std::string source =
      "Task f(int n) { char b[900]; fill(b, 0, n); std::string s(b); s += b; co_await Tick{}; emit(s[0]); }";
  for (const std::string compiler : {"", "--compiler g++"}) {
    INFO(compiler);
    CHECK(has(fix(source, compiler, "-Wshadow -Werror").code, "s_result(b); s_result += b; return s_result; }();"));
    CHECK(has(fix(source, compiler, "-Wall -Werror=no-such-warning").code, "return s; }();"));
  }
  const Fixed macro =
      fix("#define TEXT s\n"
          "Task f(int n) { char b[900]; fill(b, 0, n); std::string s(b); TEXT += b; co_await Tick{}; emit(s[0]); }",
          kGcc, "-Werror=shadow");
  CHECK(macro.code.empty());
  CHECK(has(macro.said, "causes a warning"));
}

TEST_CASE("what a fix writes for Clang also builds with GCC's warnings as errors") {
  std::string lines;
  for (int index = 0; index < 25; ++index) lines += "    emit(n);\n";
  const Fixed result =
      fix("Task f(int n) { while (n--) { scratch(n); co_await Tick{}; } }\n\n"
          "inline Task g(int n) {\n  co_await Tick{};\n  if (n) {\n    char b[900];\n    fill(b, 0, n);\n" +
              lines + "    co_await Tick{};\n    emit(peek(b));\n  }\n}\n",
          kSplit);
  CHECK(has(result.code, "g_part"));
  CHECK(has(result.said, "Shrank 2 frames"));
  const Workspace workspace;
  workspace.write("generated.hpp", testdata("generated.hpp"));
  workspace.write("a.cpp", result.code);
  workspace.output("g++ -std=c++20 -O2 -Wall -Wextra -Werror -Wno-volatile -include generated.hpp -c a.cpp");
}

TEST_CASE("several results are declared in front, or returned together") {
  // A deduced type is not spelled out, and a constant stays one.
  const std::string rest = " = std::strlen(b); const auto w = peek(b); co_await Tick{}; emit(v + w);";
  checkEach({{after("int v = peek(b), w = b[1]; co_await Tick{}; emit(v + w);"),
              "int v, w; { char b[900]; fill(b, 0, n); v = peek(b), w = b[1]; }"},
             {after("const std::size_t v" + rest), "const auto [v, w] = [&] {"},
             {after("auto v" + rest), "no edit can pass `", kStays}});
}

TEST_CASE("a last use in the statement that suspends is split off, if the order cannot be seen") {
  checkEach({{after("co_await At{{}, n, peek(b)};"),
              "const auto peek_result = [&] { char b[900]; fill(b, 0, n); return peek(b); }(); co_await At{{}, n, "
              "peek_result};"},
             {after("co_await At{{}, scratch(n), peek(b)};"), "`b` stays", kStays}});
}

TEST_CASE("a buffer moves into a loop only with --unsafe") {
  const std::string source =
      "Task f(int n) { char b[900]; while (n--) { fill(b, 0, n); emit(peek(b)); co_await Tick{}; } }";
  checkEach({{source, "from one iteration to the next", kStays}});
  CHECK(has(fix(source, "--unsafe").said, "none is over its budget"));
}

TEST_CASE("the scope grows over the uses of what points into it") {
  checkEach(
      {{after("const char* p = same(b); emit(1); emit(peek(p)); co_await Tick{};"), "emit(peek(p)); } co_await"}});
}

TEST_CASE("a declaration moves to its first use, into a branch if need be") {
  checkEach(
      {{"Task f() { char b[900]; co_await Tick{}; keep(0, b); }", "{ co_await Tick{}; char b[900]; keep(0, b); }"},
       {"Task f(int n) { char b[900]; if (n) { co_await Tick{}; fill(b, 0, 1); } }",
        "co_await Tick{}; char b[900]; fill"}});
}

TEST_CASE("a loop takes a lambda that is not inlined") {
  const std::string loop = "Task f(int n) { while (n--) { { char b[900]; opaque(b); } co_await Tick{}; } }";
  CHECK(has(fix(loop).code, "{ [&]() __attribute__((noinline)) { char b[900]; opaque(b); }(); co_await"));
  CHECK(has(fix(loop, kGcc).code, "{ [&]() __attribute__((noinline)) { char b[900]; opaque(b); }(); co_await"));
}

TEST_CASE("jumps out of a lambda are made after it") {
  std::vector<Case> cases;
  for (const std::string jump : {"break;", "continue;", "co_return;", "goto out;"})
    cases.push_back({"Task f(int n) { while (n--) { char b[900]; fill(b, 0, n); if (peek(b)) " + jump +
                         " emit(peek(b)); co_await Tick{}; } out:; }",
                     "if (peek(b)) return true; emit(peek(b)); return false; }()) " + jump});
  checkEach(cases, kGcc);
}

TEST_CASE("a lambda can return the operand of co_return") {
  CHECK(has(fix("struct Int { struct promise_type { Int get_return_object(); Tick initial_suspend(); "
                "std::suspend_always final_suspend() noexcept;"
                "void unhandled_exception(); void return_value(int); }; };\n"
                "Int f() { co_await Tick{}; char b[900]; fill(b, 0, 1); co_return peek(b); }",
                kGcc)
                .code,
            "co_return [&]() __attribute__((noinline)) { char b[900]; fill(b, 0, 1); return peek(b); }();"));
}

TEST_CASE("phases that each suspend come to share a slot") {
  checkEach({{after("co_await Tick{}; emit(peek(b)); char c[900]; fill(c, 0, 1); co_await Tick{}; emit(peek(c));"),
              "emit(peek(b)); } char c[900];"}});
}

TEST_CASE("objects that share a slot go together") {
  const Fixed result = fix(
      "Task f() { { char a[900]; fill(a, 0, 1); co_await Tick{}; } { char b[900]; fill(b, 0, 1); co_await Tick{}; } }");
  CHECK(has(result.said, "none is over its budget"));
}

TEST_CASE("calls are kept from being inlined") {
  checkEach({{"Task f(int n) { while (n--) { scratch(n); co_await Tick{}; } }",
              "[&]() __attribute__((noinline)) { scratch(n); }();"},
             {"Task f(int n) { while (n--) { int v = scratch(n); co_await Tick{}; emit(v); } }",
              "int v = [&]() __attribute__((noinline)) { return scratch(n); }();"}});
}

TEST_CASE("a statement is split only where that keeps the order of evaluation") {
  checkEach(
      {{"Task f(int n) { co_await At{{}, 1, digest(make(n))}; }",
        "const auto digest_result = digest(make(n)); co_await At{{}, 1, digest_result};"},
       {"Task f(int n) { co_await At{{}, ++n, digest(make(n))}; }", "At{{}, ++n, [&] { return digest(make(n)); }()}"},
       {"Task f(int n) { co_await At{{}, 1, n ? digest(make(n)) : 0}; }",
        "n ? [&] { return digest(make(n)); }() : 0"}});
}

TEST_CASE("a by-value argument gets lifetime bounds") {
  CHECK(has(fix("Task f(int n) { post(Letter(n)); co_await Tick{}; }").code, "[&] { post(Letter(n)); }();"));
}

TEST_CASE("--heap moves a needed object, includes <memory> once, and says what it costs") {
  const std::string source =
      "#include <cstdio>\nTask f() { char b[900] = {}; Noisy g(1); Block k = make(2); opaque(b); co_await Tick{}; "
      "opaque(b); opaque(&k); }\n";
  CHECK(fix(source).code.empty());
  const Fixed result = fix(source, "--heap");
  CHECK(has(result.code, "#include <cstdio>\n#include <memory>\nTask"));
  CHECK(
      has(result.code, "const std::unique_ptr<char[][900]> b_storage(new char[1][900]{{}}); auto& b = b_storage[0];"));
  CHECK(has(result.code, "k_storage(new Block(make(2))); auto& k = *k_storage;"));
  CHECK(has(result.said, "the same lifetime, and one more allocation"));
}

TEST_CASE("a few bytes are not worth an edit") {
  CHECK(fix("Task f() { char a[500], b[32]; fill(b, 0, 1); opaque(a); co_await Tick{}; opaque(a); }").code.empty());
}

}  // namespace
}  // namespace corosize::test
