// What the proof does not know, it does not trust: other builds, other instantiations, other units, and the stack.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "harness/fixing.h"
#include "harness/program.h"
#include "model/json.h"
#include "support/error.h"

namespace corosize::test {
namespace {

/// `body` follows a filled buffer b.
std::string after(const std::string& body) { return "Task f(int n) { char b[900]; fill(b, 0, n); " + body + " }\n"; }

bool stays(const std::string& source, const std::string& why, const std::string& options = "",
           const std::string& flags = "") {
  const Fixed result = fix(source, options, flags);
  CHECK(result.code == "");  // NOLINT(readability-container-size-empty): a failure should print the code.
  return has(result.said, why);
}

/// The coroutines that `fix` says it shrinks, in the order of the alphabet.
std::string shrunkIn(const std::string& said) {
  std::set<std::string> names;
  for (const std::vector<std::string>& words : linesOf(said, "a.cpp:"))
    if (llvm::is_contained(words, "->")) names.insert(words[1].substr(0, words[1].find_first_of("<(")));
  return llvm::join(names, " ");
}

TEST_CASE("testdata/traps.cpp prints the same after a fix, also in its other build") {
  const Workspace workspace;
  workspace.write("a.cpp", testdata("traps.cpp"));
  const auto outputs = [&] {
    return buildAndRun(workspace, kClang, "a.cpp -fsanitize=address").out +
           buildAndRun(workspace, kClang, "a.cpp -fsanitize=address -DOTHER_BUILD").out;
  };
  const std::string expected = outputs();
  for (const std::string& options : {"--compiler " + kClang, std::string("--compiler g++"), std::string("--heap")}) {
    INFO(options);
    workspace.write("a.cpp", testdata("traps.cpp"));
    CHECK(has(workspace.output("corosize fix a.cpp " + options + " -- -std=c++20 -O2"), " B -> "));
    CHECK(outputs() == expected);
  }
}

TEST_CASE("a C function is known by its name, its linkage and its signature") {
  const Workspace workspace;
  workspace.write("system/net.h",
                  "long send(int, const void*, unsigned long, int, int);\n"
                  "extern \"C\" int writev(const char*);\n"
                  "extern const void* last; static inline int fflush(const char* p) { last = p; return 0; }\n");
  std::string source = "#include <sys/socket.h>\n#include <net.h>\n#include \"task.hpp\"\n";
  const std::pair<const char*, const char*> calls[] = {
      {"plain", "send(n, b, 9, MSG_NOSIGNAL)"}, {"zero_copy", "send(n, b, 9, MSG_ZEROCOPY | MSG_MORE)"},
      {"any_flags", "send(n, b, 9, n)"},        {"overload", "send(n, b, 9, 0, 0)"},
      {"other_signature", "writev(b)"},         {"own_body", "fflush(b)"}};
  for (const auto& [name, call] : calls)
    source += text("Task {0}(int n) {{ char b[2000] = {{}; {1}; co_await Tick{{}; }\n", name, call);
  workspace.write("a.cpp", source);
  CHECK(shrunkIn(workspace.output("corosize fix a.cpp -- -std=c++20 -O0 -isystem system")) == "plain");
}

TEST_CASE("attributes say where a pointer goes") {
  const std::string source = R"(
      struct Set { const char* held; }; struct [[gsl::Pointer]] Handle { long bits; };
      struct [[gsl::Owner]] Text { char* bytes; }; Text copy(const char*); Set guess(const char*);
      [[gnu::leaf]] void look([[clang::noescape]] const char*);
      const char* trim(const char* text [[clang::lifetimebound]]);
      Handle wrap(const char* text [[clang::lifetimebound]]);
      void add(Set& set, const char* text [[clang::lifetime_capture_by(set)]]);
      void publish(const char* text [[clang::lifetime_capture_by(global)]]);
      Task looked() { char b[900]; look(b); co_await Tick{}; }
      Task trimmed() { char b[900]; auto p = trim(b); co_await Tick{}; opaque(p); }
      Task wrapped() { char b[900]; auto h = wrap(b); co_await Tick{}; emit(h.bits); }
      Task added() { Set s; char b[900]; add(s, b); co_await Tick{}; opaque(s.held); }
      Task published() { char b[900]; publish(b); co_await Tick{}; }
      Task copied() { char b[900]; Text t = copy(b); co_await Tick{}; opaque(t.bytes); }
      Task guessed() { char b[900]; Set g = guess(b); co_await Tick{}; opaque(g.held); })";
  CHECK(shrunkIn(fix(source).said) == "looked");
  const std::string said = fix(source, "--unsafe").said;
  CHECK(shrunkIn(said) == "copied looked");
  for (const char* why : {"`p` points to", "`h` points to", "`s` points to", "kept by `publish`", "`g` may keep"})
    CHECK(has(said, why));
}

TEST_CASE("the optimised code is a second witness, against a library that breaks the standard's promise") {
  const Workspace workspace;
  workspace.write("system/lying", R"(extern const char* last;
      namespace std { template <class C> struct basic_regex {
        const C* text; void assign(const C* to) { text = to; } C first() const { return *text; }
        [[gnu::noinline]] void note(const C* to) { last = to; } void read(const C* from) { seen = *from; }
        static inline C seen; }; })");
  workspace.write("a.cpp", R"(#include <lying>
      #include <cstdio>
      #include "task.hpp"
      Task held() { std::basic_regex<char> r; char b[2000]; std::scanf("%s", b); r.assign(b); co_await Tick{};
                    std::putchar(r.first()); }
      Task stored() { std::basic_regex<char> r; char b[2000]; std::scanf("%s", b); r.note(b); co_await Tick{}; }
      Task honest() { std::basic_regex<char> r; char b[2000]; std::scanf("%s", b); r.read(b); co_await Tick{}; })");
  const auto said = [&](const char* level) {
    return workspace.run(text("corosize fix a.cpp --diff -- -std=c++20 -isystem system {0}", level)).err;
  };
  CHECK(shrunkIn(said("-O0")) == "held honest stored");
  const std::string optimised = said("-O2");
  CHECK(shrunkIn(optimised) == "honest");
  CHECK(has(optimised, "the optimised code may still use `b` on line 5"));
  CHECK(has(optimised, "the optimised code stores the address of `b` outside the coroutine, on line 6"));
}

TEST_CASE("another variable with a destructor is carried out, or the fix is unsafe") {
  CHECK(has(fix(after("std::string s(b, 3); emit(peek(b)); co_await Tick{};")).code,
            "auto s = [&] { char b[900]; fill(b, 0, n); std::string s(b, 3); emit(peek(b)); return s; }();"));
  CHECK(stays(after("std::string s(b, 3), t(b, 4); emit(peek(b)); co_await Tick{};"), "`s` would be destroyed sooner"));
  CHECK(has(fix(after("int v = peek(b); emit(v + peek(b)); co_await Tick{};")).code, "peek(b)); } co_await"));
}

TEST_CASE("an object that an unseen function builds may have given away its address") {
  CHECK(stays(
      "Block load(const char*&);\nTask f() { const char* key; Block k = load(key); co_await Tick{}; emit(*key); }",
      "passed to `load`"));
}

TEST_CASE("code that this build leaves out") {
  const std::string source = R"(
#ifdef TRACE
#define NOTE(x) keep(0, x)
#define DUMP() emit(peek(b))
#define CHECKED(x) if (x) co_return
#define SIZE 1800
#else
#define NOTE(x) emit(sizeof x)
#define DUMP() emit(0)
#define CHECKED(x) emit(x)
#define SIZE 900
#endif
#ifndef HOOK
#define HOOK(x) emit(peek(x))
#endif
#define DROP(x)
#define OUTER(x) DROP(x)
#define SHOW(x) emit(peek(x))
constexpr bool kTrace = false;
void directive(const char* p) {
#ifdef TRACE
  keep(0, p);
#endif
}
void discarded(const char* p) { if constexpr (kTrace) keep(0, p); }
struct Timer { char b[900]; ~Timer() { DROP(emit(1)) } };
Task other_definition() { char b[900]; fill(b, 0, 1); NOTE(b); co_await Tick{}; }
Task hidden_name() { char b[900]; fill(b, 0, 1); co_await Tick{}; DUMP(); }
Task hidden_jump() { char b[900]; fill(b, 0, 1); CHECKED(0); emit(peek(b)); co_await Tick{}; }
Task overridable() { char b[900]; fill(b, 0, 1); HOOK(b); co_await Tick{}; }
Task nested_drop() { char b[900]; fill(b, 0, 1); OUTER(keep(0, b)); co_await Tick{}; }
Task in_callee() { char b[900]; fill(b, 0, 1); directive(b); co_await Tick{}; }
Task in_branch() { char b[900]; fill(b, 0, 1); discarded(b); co_await Tick{}; }
Task in_destructor() { Timer t; fill(t.b, 0, 1); co_await Tick{}; }
template <bool On> Task in_template() { char b[900]; fill(b, 0, 1); if constexpr (On) keep(0, b); co_await Tick{}; }
template Task in_template<false>();
Task skipped_destructor(int n) { Timer t; if (n) co_return; co_await Tick{}; fill(t.b, 0, 1); }
void release(Block*);
Task skipped_cleanup(int n) { [[gnu::cleanup(release)]] Block k; if (n) co_return; co_await Tick{}; opaque(&k); }
Task other_size() { char b[SIZE]; fill(b, 0, 1); co_await Tick{}; }
Task one_definition() { char b[900]; fill(b, 0, 1); SHOW(b); co_await Tick{}; }
Task elsewhere(int n) { char b[900]; fill(b, 0, 1); co_await Tick{}; DROP(n); }
)";
  const std::string expected = "elsewhere one_definition";
  CHECK(shrunkIn(fix(source).said) == expected);
  CHECK(shrunkIn(fix(source, "--compiler g++").said) == expected);
}

TEST_CASE("declarations that another build changes") {
  const std::string source = R"(
#ifdef ALT
#define MOCKABLE virtual
using Name = std::string_view;
void twice(const char* p) { keep(0, p); }
void overloaded(char* p) { keep(0, p); }
#else
#define MOCKABLE
using Name = std::string;
void twice(const char* p) { emit(peek(p)); }
#endif
void overloaded(const char* p) { emit(peek(p)); }
void once(const char* p) { emit(peek(p)); }
struct Sink { MOCKABLE void put(const char* p) { emit(peek(p)); } };
struct Request { char b[900];
#ifdef ALT
  Noisy span{1};
  static void* operator new(std::size_t);
#endif
};
struct Outer { Request inner; };
#include <tuple>
Task in_pack() { std::tuple<Request> t; fill(std::get<0>(t).b, 0, 1); co_await Tick{}; }
Task local() {
#ifdef ALT
  std::string_view text;
#else
  std::string text;
#endif
  char b[900]; fill(b, 0, 1); text = b; co_await Tick{}; emit(text[0]); }
Task alias() { Name name; char b[900]; fill(b, 0, 1); name = b; co_await Tick{}; emit(name[0]); }
Task definition() { char b[900]; fill(b, 0, 1); twice(b); co_await Tick{}; }
Task overload() { char b[900]; fill(b, 0, 1); overloaded(b); co_await Tick{}; }
Task mocked(Sink& sink) { char b[900]; fill(b, 0, 1); sink.put(b); co_await Tick{}; }
Task member() { Outer o; fill(o.inner.b, 0, 1); co_await Tick{}; }
Task later() { Request r; co_await Tick{}; fill(r.b, 0, 1); }
Task same() { char b[900]; fill(b, 0, 1); once(b); co_await Tick{}; }
)";
  CHECK(shrunkIn(fix(source).said) == "same");
  CHECK(shrunkIn(fix(source, "--heap").said) == "alias definition local mocked overload same");
}

TEST_CASE("an address that becomes a distance or text may come back, and a copy does not become a move") {
  const Fixed result = fix(R"(
extern char base[]; long offset; char printed[40];
long distance(const char* from, const char* to) { return to - from; }
struct Builder { char b[900]; operator std::string() const& { return "copy"; } operator std::string() && { return "moved"; } };
Task from_base() { char b[900]; fill(b, 0, 1); offset = b - base; co_await Tick{}; }
Task in_callee() { char b[900]; fill(b, 0, 1); offset = distance(base, b); co_await Tick{}; }
Task as_text() { char b[900]; fill(b, 0, 1); std::sprintf(printed, "%p", b); co_await Tick{}; }
Task within() { char b[900]; fill(b, 0, 1); offset = distance(b, std::strchr(b, 0)); co_await Tick{}; }
Task converted() { Builder p; fill(p.b, 0, 1); std::string s = p; co_await Tick{}; emit(s[0]); }
)");
  CHECK(shrunkIn(result.said) == "converted within");
  CHECK(has(result.code, "std::string s = p; return s; }();"));
  CHECK(stays("Task f() { Block t; fill(t.bytes, 0, 1); co_await Tick{}; decltype(auto) u = t; emit(digest(u)); }",
              "stays", "--compiler g++"));
}

TEST_CASE("a template that may have other instantiations is fixed only where they cannot differ") {
  const std::string source = R"(
struct Sink { void write(const char*) {} void count(int) {} };
template <class S> Task passes(S sink) { char b[900]; fill(b, 0, 1); sink.write(b); co_await Tick{}; }
template <class S> Task aliases(S sink) { char b[900]; fill(b, 0, 1); char* p = b; sink.write(p); co_await Tick{}; }
template <class T> Task holds() { T t(1); fill(t.bytes, 0, 1); co_await Tick{}; }
template <class T> Task hoists() { char b[900]; fill(b, 0, 1); T v = peek(b), w = 1; co_await Tick{}; emit(v + w); }
template <class S> Task counts(S sink) { char b[900]; fill(b, 0, 1); sink.count(peek(b)); co_await Tick{}; }
template <int N> Task sized() { char b[N]; fill(b, 0, 1); emit(peek(b)); co_await Tick{}; }
void g() { passes(Sink()); aliases(Sink()); holds<Letter>(); hoists<int>(); counts(Sink()); sized<900>(); }
)";
  CHECK(shrunkIn(fix(source).said) == "aliases counts hoists holds passes sized");
  CHECK(shrunkIn(fix(source + "#ifdef MORE\n#endif\n").said) == "counts");
}

TEST_CASE("nothing moves past a label, or reorders __COUNTER__") {
  const std::string said = fix(R"(
#define NEXT __COUNTER__
Task labelled(int n) { char b[900] = {}; if (n) { again: co_await Tick{}; } fill(b, 0, n); if (n++ < 9) goto again; }
Task unlabelled(int n) { char b[900] = {}; if (n) { co_await Tick{}; } fill(b, 0, n); }
Task counted() { char b[900] = {NEXT}; co_await At{{}, 1, NEXT}; emit(peek(b)); }
Task uncounted() { char b[900] = {1}; co_await At{{}, 1, NEXT}; emit(peek(b)); })")
                               .said;
  CHECK(shrunkIn(said) == "uncounted unlabelled");
  CHECK(has(fix("Task f() { co_await At{{}, __COUNTER__, digest(make(__COUNTER__))}; }").code,
            "At{{}, __COUNTER__, [&] { return digest(make(__COUNTER__)); }()}"));
}

TEST_CASE("more than 16 KiB does not go to the stack unless the limit is raised") {
  const std::string large = "Task f() { char b[20000]; fill(b, 0, 1); co_await Tick{}; }";
  CHECK(stays(large, "would keep 20000 B on the thread's stack"));
  CHECK(has(fix(large, "--heap").code, "new char[1][20000]"));
  CHECK(has(fix(large, "--heap --max-stack 32k").code, "fill(b, 0, 1); } co_await"));
  CHECK(
      stays("Task f() { char a[900]; char b[20000]; fill(a, 0, 1); fill(b, 0, peek(a)); co_await Tick{}; }", "stack"));

  const Workspace workspace;
  workspace.write("generated.hpp", testdata("generated.hpp"));
  workspace.write("a.cpp",
                  "#include \"generated.hpp\"\nTask f() { char a[10000]; fill(a, 0, 1); char b[10000]; fill(b, 0, 1); "
                  "co_await Tick{}; }");
  const std::string command = "corosize fix a.cpp --compiler g++ -- -std=c++20";
  CHECK(has(workspace.output(command), "would keep 20000 B"));
  CHECK(has(workspace.output(command), "No frame shrank"));
  workspace.write(".corosize.yaml", "max-stack: 20000\n");
  CHECK(has(workspace.output(command), "none is over its budget"));
}

TEST_CASE("--heap keeps behaviour, or is refused") {
  const std::string source = R"(
struct Throws { char b[900]; ~Throws() noexcept(false); };
struct Pooled { char b[900]; static void* operator new(std::size_t); };
struct Derived : Pooled {};
struct alignas(64) Wide { char b[900]; };
typedef char Line[900] __attribute__((aligned(64)));
struct Checked : Task { struct promise_type : Task::promise_type {
  Checked get_return_object(); static Checked get_return_object_on_allocation_failure();
  std::suspend_always final_suspend() noexcept; static void* operator new(std::size_t) noexcept; }; };
Task throws() { Throws x; co_await Tick{}; opaque(&x); }
Task throws_in_array() { Throws x[1]; co_await Tick{}; opaque(&x); }
Task pooled() { Derived x; opaque(&x); co_await Tick{}; opaque(&x); }
Task wide() { Wide x; opaque(&x); co_await Tick{}; opaque(&x); }
Task aligned_alias() { Line x; opaque(&x); co_await Tick{}; opaque(&x); }
Checked checked() { Block x; opaque(&x); co_await Tick{}; opaque(&x); }
Task deduced() { const auto x = make(1); co_await Tick{}; opaque(&x); }
)";
  const Fixed result = fix(source, "--heap");
  CHECK(shrunkIn(result.said) == "deduced wide");
  for (const char* why : {"may throw", "own operator new", "its alignment", "failed allocation"})
    CHECK(has(result.said, why));
  CHECK(has(result.code, "auto& x = *new const auto(make(1));"));
  CHECK(shrunkIn(fix(source, "--heap", "-fno-aligned-allocation").said) == "deduced");

  const Workspace workspace;
  workspace.write(
      "a.cpp",
      "#include \"task.hpp\"\nvoid use(char*);\nTask f() { char b[2000]; use(b); co_await Tick{}; use(b); }\n");
  CHECK(has(workspace.output("corosize fix a.cpp --heap -- -std=c++20 -fno-exceptions"), "failure ends the program"));
}

TEST_CASE("an edit in a header is safe only when every unit has had its say") {
  const Workspace workspace;
  workspace.write("h.hpp", "#include \"task.hpp\"\ninline Task f() { char b[2000] = {}; note(b); co_await Tick{}; }\n");
  workspace.write("a.cpp", "#include <cstdio>\n#define note std::puts\n#include \"h.hpp\"\nTask a() { return f(); }\n");
  workspace.write("b.cpp", "void note(char*);\n#include \"h.hpp\"\nTask b() { return f(); }\n");
  const std::pair<std::string, std::string> a{"a.cpp", kClang + " -std=c++20 -c a.cpp"};
  const auto offersSafe = [&](const std::string& arguments) {
    const Report report = must(parseReport(workspace.run("corosize check --format json " + arguments).out));
    REQUIRE(report.findings.size() == 1);
    return llvm::any_of(report.findings[0].fixes, [](const Fix& fix) { return fix.safety == Safety::Safe; });
  };
  workspace.database({a});
  CHECK(offersSafe("-p ."));
  CHECK(offersSafe("-p . a.cpp"));
  workspace.output("corosize report -p . --fixes --format json -o ../alone.json");
  CHECK(offersSafe("--from ../alone.json"));

  workspace.database({a, {"b.cpp", kClang + " -std=c++20 -c b.cpp"}});
  workspace.output("corosize report -p . b.cpp --fixes --format json -o ../b.json");
  for (const char* arguments : {"-p .", "-p . a.cpp", "-p . --shard 1/2", "--from ../alone.json ../b.json"})
    CHECK_MESSAGE(!offersSafe(arguments), std::string(arguments));
  CHECK(has(workspace.output("corosize fix -p . a.cpp"), "did not see every unit"));

  workspace.write("b.cpp", "#include \"h.hpp\"\n");
  CHECK_FALSE(offersSafe("-p ."));
}

}  // namespace
}  // namespace corosize::test
