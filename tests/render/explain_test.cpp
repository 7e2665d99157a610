#include <llvm/ADT/STLExtras.h>

#include "harness/checking.h"
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

struct Fixture {
  Fixture() {
    workspace.write("a.cpp", R"(#include "task.hpp"
#include <cstdio>
void use(const void*);
struct Request { int id; struct { char storage[1000]; } headers; };
Task leaf() { Request request; use(&request); co_await Tick{}; use(&request); }
namespace web { Task serve(int id) {
  char line[4096];
  std::snprintf(line, sizeof line, "%d", id); std::puts(line);
  co_await leaf();
} }
namespace mail { Task serve() { co_await leaf(); co_await leaf(); } }
)");
  }
  Ran run(const std::string& words, const std::string& flags = "") const {
    return workspace.run("corosize " + words + " a.cpp -- -std=c++20 -O2 " + flags);
  }

  Workspace workspace;
};

TEST_CASE_FIXTURE(Fixture, "explain shows slots against suspensions, the fix and the chain") {
  const std::string out = run("explain web::serve").out;
  const Bytes size = named(workspace.report("a.cpp -- -std=c++20 -O2"), "web::serve").size;
  for (const char* part : {"a.cpp:6", "-O2", "char line[4096]", "in scope, last used on line 8",
                           ": move `line` and its uses up to line 8 into a lambda", "`- leaf() :9"})
    CHECK(has(out, part));
  CHECK(has(out, text("{0} B -> ", size)));
  CHECK(run("explain a.cpp:8").out == out);
  CHECK(workspace.output("corosize explain a.cpp:8 -- -std=c++20 -O2") == out);
  CHECK(has(run("explain leaf").out, "1000  .headers.storage"));
  CHECK_MESSAGE(has(run("explain web::serve", "-DELIDABLE").out, "Request request"),
                "it descends into an elided child");
}

TEST_CASE_FIXTURE(Fixture, "an ambiguous or unknown name lists the candidates") {
  const Ran ambiguous = run("explain serve");
  CHECK(ambiguous.status == 2);
  CHECK(has(ambiguous.err, "web::serve(int)"));
  CHECK(has(ambiguous.err, "mail::serve()"));
  CHECK(has(run("explain leef").err, "leaf()"));
}

TEST_CASE_FIXTURE(Fixture, "the table is sorted as asked, and types are ranked by their cost") {
  const auto first = [&](const std::string& options, const char* column) {
    const auto rows = linesOf(run("report " + options).out, "");
    return rows.at(1).at(llvm::find(rows.at(0), column) - rows.at(0).begin());
  };
  CHECK(first("", "coroutine") == "web::serve(int)");
  CHECK(first("--sort allocations", "coroutine") == "mail::serve()");
  CHECK(first("--by type", "type") == "char[4096]");
  CHECK(has(run("report --by type").out, ".headers.storage"));
}

TEST_CASE_FIXTURE(Fixture, "a terminal gets colour and progress, unless NO_COLOR is set") {
  const std::string command = "TERM=xterm script -qec 'corosize report a.cpp --no-cache -- -std=c++20' /dev/null";
  CHECK(has(workspace.output("NO_COLOR= " + command), "\x1b[1m"));
  const std::string plain = workspace.output("NO_COLOR=1 " + command);
  CHECK(plain.find("\x1b[1m") == std::string::npos);
  CHECK(has(plain, "analysed 0 of 1"));
  CHECK(run("report").out.find('\x1b') == std::string::npos);
}

TEST_CASE_FIXTURE(Fixture, "the JSON follows its schema") {
  workspace.write("schema.json", must(readFile(COROSIZE_SOURCE_DIR "/docs/report.schema.json")));
  CHECK(run("check --format json --max-frame 100 -o report.json", "-DELIDABLE").status == 1);
  CHECK(workspace.run("jsonschema -i report.json schema.json").status == 0);
  CHECK(workspace.run("sed -i s/in-scope/whim/ report.json && jsonschema -i report.json schema.json").status == 1);
}

TEST_CASE("by default the chain is its worst path, with plain functions folded and repeats merged") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("large", 900) + coroutineOf("slight", 100) + R"(
Task choose(bool big) { if (big) return large(); return slight(); }
Task pass() { return choose(true); }
Task f() {
  co_await pass();
  co_await slight();
  co_await pass();
  co_await pass();
}
Task both() { Task a = f(), b = f(), c = f(); co_await a; co_await b; co_await c; })");
  const std::string brief = workspace.output("corosize explain f a.cpp --no-fixes" + kFlags);
  const std::string chain = brief.substr(brief.find("chain:"));
  CHECK(has(chain, "`- large() via pass :9 and 2 more"));
  CHECK(has(chain, "--full shows every call"));
  for (const char* other : {"slight", "choose"}) CHECK(chain.find(other) == std::string::npos);
  const std::string full = workspace.output("corosize explain f a.cpp --no-fixes --full" + kFlags);
  CHECK(hasInOrder(full, "a plain function", "slight() :10"));
  CHECK(hasInOrder(workspace.output("corosize explain both a.cpp --no-fixes" + kFlags), "large()",
                   "`- f() :14, 2 at once"));
}

TEST_CASE("what a chain leaves out is counted, and --full lists it all") {
  const Workspace workspace;
  std::string source = kPrelude;
  std::string awaits;
  for (int n = 0; n < 12; ++n) {
    source += text("Task absent{0}();\n", n);
    awaits += text("co_await absent{0}();\n", n);
  }
  workspace.write("a.cpp", source + "Task g() {" + awaits + "}\nTask f() { co_await g(); }");
  CHECK(has(workspace.output("corosize explain f a.cpp" + kFlags), "not counted: 9 more"));
  CHECK(llvm::StringRef(workspace.output("corosize explain f a.cpp --full" + kFlags)).count("not counted: absent") ==
        12);
}

TEST_CASE("no refusal contradicts its row, or a fix") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + R"(struct Reply { char bytes[2000]; };
struct Fetch : Tick { Reply await_resume(); };
Task early() { Reply reply = co_await Fetch{}; use(&reply); }
Task kept() { char b[2000]; use(b); co_await Tick{}; })");
  const std::string early = workspace.output("corosize explain early a.cpp" + kFlags);
  CHECK(has(early, "are reserved"));
  CHECK(early.find("used across") == std::string::npos);
  // `use` may keep the address, so there is a refusal or a doubt, and also a fix that takes the buffer out.
  const std::string kept = workspace.output("corosize explain kept a.cpp --full" + kFlags);
  CHECK(has(kept, "  fix: "));
  workspace.output("corosize report a.cpp --fixes --format json -o saved.json" + kFlags);
  for (const std::string& out : {kept, workspace.output("corosize explain kept --from saved.json --full")})
    for (const char* denial : {"no fix", "`b` stays"}) CHECK(out.find(denial) == std::string::npos);
}

TEST_CASE("the command that explain prints gives the patch, whatever the file is called") {
  const Workspace workspace;
  workspace.write(
      "src/it's $(here).cpp",
      "#include \"task.hpp\"\n#include <cstdio>\n"
      "Task f() {\n  char b[500];\n  std::fgets(b, sizeof b, stdin);\n  std::puts(b);\n  co_await Tick{};\n}\n");
  const std::string out =
      workspace.output("COLUMNS=64 corosize explain f src/*.cpp" + kFlags + " -DLONG=" + std::string(150, 'x'));
  CHECK(
      has(workspace.output(llvm::StringRef(out).split("patch: ").second.split("    | ").first.str()), "char b[500];"));
}

TEST_CASE("the worst path adds up through a recursive virtual call") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "struct Store { virtual Task load() = 0; };\nstruct Disk : Store { Task load() " +
                               holding(600) +
                               R"( };
struct Cache : Store { Store* next; Task load() { char b[400]; use(b); co_await next->load(); use(b); } };
Store* stores[] = {new Disk, new Cache};
Task f(Store& store) { co_await store.load(); })");
  const std::string out = workspace.output("corosize explain f a.cpp --no-fixes" + kFlags);
  const std::string path = llvm::StringRef(out).split("worst path\n").second.str();
  Bytes sum = 0;
  for (const std::vector<std::string>& row : linesOf(path, ""))
    if (!row.empty() && llvm::isDigit(row[0][0])) sum += std::stoul(row[0]);
  CHECK(sum == named(workspace.report("a.cpp" + kFlags), "f").chain.peakBytes);
  CHECK(hasInOrder(path, "Cache::load", "Disk::load"));
  const std::string notes = workspace.run("corosize check a.cpp --no-fixes --max-chain 1090" + kFlags).out;
  CHECK(hasInOrder(notes, "`Cache::load()` adds a frame", "`Disk::load()` adds a frame"));
}

TEST_CASE("many small objects of one type are one row") {
  const Workspace workspace;
  std::string body;
  for (int n = 0; n < 60; ++n) body += text("Name s{0}; use(&s{0});\n", n);
  workspace.write("a.cpp", kPrelude + "struct Name { char c[32]; };\nTask f() {" + body + "co_await Tick{}; }");
  CHECK(has(workspace.output("corosize explain f a.cpp --no-fixes" + kFlags), "1920  60 like Name s"));
}

TEST_CASE_FIXTURE(Fixture, "a built file does not say what is needed") {
  const auto rows = linesOf(workspace.output(kClang + " -std=c++20 -g -c a.cpp && corosize report --binary a.o"), "");
  CHECK(rows.at(1).at(llvm::find(rows.at(0), "needed") - rows.at(0).begin()) == "?");
}

TEST_CASE("the closures of different lambdas are different types") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + R"(template <int N> struct Blob { char c[N]; };
Task f(Blob<300>& x, Blob<500>& y) {
  auto a = [x] {}; auto b = [y] {};
  use(&a); use(&b); co_await Tick{}; use(&a); use(&b);
})");
  const std::string out = workspace.output("corosize report a.cpp --by type" + kFlags);
  for (const char* row : {"1   300  (lambda)", "1   500  (lambda)"}) CHECK(has(out, row));
}

TEST_CASE("templates that are never instantiated take one line") {
  const Workspace workspace;
  std::string source = kPrelude + coroutineOf("f", 100);
  for (int n = 0; n < 20; ++n) source += text("template <class T> Task unused{0}(T) {{ co_return; }\n", n);
  workspace.write("a.cpp", source);
  const std::string out = workspace.output("COLUMNS=80 corosize report a.cpp" + kFlags);
  CHECK(has(out, "skipped 20 templates that are never instantiated"));
  CHECK(llvm::count(out, '\n') < 8);
}

TEST_CASE("the command for a patch stands under the fix that it prints") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "Task f() {\n char idle[2000]; use(idle);\n char kept[3000]; use(kept);\n"
                               " co_await Tick{};\n use(kept);\n}\n");
  const std::string said = workspace.output("corosize explain f a.cpp" + kFlags);
  const auto [first, rest] = llvm::StringRef(said).split("patch: ");
  CHECK(first.count("fix: ") == 1);
  CHECK(has(rest.str(), "fix: "));
}

}  // namespace
}  // namespace corosize::test
