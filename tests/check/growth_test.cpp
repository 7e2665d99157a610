// The gate: a baseline that tracks everything, from sources or from the build's objects.
#include <set>

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kCheck = "corosize check --no-fixes --baseline b.json ";

/// `buf` is on line 4, and `more` starts on line 7.
std::string server(unsigned bytes, const std::string& more = "") {
  return text("{0}Task serve() {{\n  char buf[{1}];\n  use(buf); co_await Tick{{}; use(buf); }\n{2}{3}", kPrelude,
              bytes, coroutineOf("other", 40), more);
}

TEST_CASE("a tracked frame that grows within its budget fails at the line of its object") {
  const Workspace workspace;
  workspace.write("a.cpp", server(450));
  workspace.output(kCheck + "--track all --update-baseline a.cpp" + kFlags);
  workspace.output(kCheck + "a.cpp" + kFlags);
  workspace.write("a.cpp", server(950));
  const Ran ran = workspace.run(kCheck + "a.cpp" + kFlags);
  CHECK(ran.status == 1);
  CHECK(has(ran.out, "a.cpp:4:8: warning: `buf` grew from 450 B to 950 B"));
  workspace.output(kCheck + "--tolerance 512 a.cpp" + kFlags);
  workspace.write("a.cpp", server(100));
  workspace.output(kCheck + "a.cpp" + kFlags);
}

TEST_CASE("a tracked chain fails at its new call, and its callers are not blamed") {
  const Workspace workspace;
  const auto source = [](const char* call) {
    return server(450, text("Task step() {{ co_await other();\n{0}\n}\nTask top() {{ co_await step(); }", call));
  };
  workspace.write("a.cpp", source(""));
  workspace.output(kCheck + "--track all --update-baseline a.cpp" + kFlags);
  workspace.write("a.cpp", source("co_await serve();"));
  std::set<std::string> rules;
  for (const Finding& finding : findingsOf(workspace, "--baseline b.json --tolerance 64 a.cpp" + kFlags)) {
    CHECK(finding.location.line == 8);
    rules.insert(finding.rule);
  }
  CHECK(rules == std::set<std::string>{"large-chain", "many-allocations"});
}

TEST_CASE("a baseline remembers its budgets, unless the command sets others") {
  const Workspace workspace;
  workspace.write("a.cpp", server(450));
  workspace.output(kCheck + "--max-frame 256 --update-baseline a.cpp" + kFlags);
  workspace.write("a.cpp", server(950));
  const Ran ran = workspace.run(kCheck + "a.cpp" + kFlags);
  CHECK(ran.status == 1);
  CHECK(has(ran.out, "a.cpp:4:8: warning: `buf` grew"));
  CHECK(ran.err.empty());
  workspace.output(kCheck + "--max-frame 4k a.cpp" + kFlags);
  CHECK(workspace.run(kCheck + "--track all a.cpp" + kFlags).status == 2);
}

TEST_CASE("Git merges changes to neighbouring entries of a baseline") {
  const Workspace workspace;
  const auto write = [&](const char* name, unsigned first, unsigned second) {
    workspace.write("a.cpp", kPrelude + coroutineOf("f", first) + coroutineOf("g", second));
    workspace.output(text("corosize check --baseline {0} --track all --update-baseline a.cpp{1}", name, kFlags));
  };
  write("base", 100, 100);
  write("ours", 200, 100);
  write("theirs", 100, 300);
  write("both", 200, 300);
  CHECK(workspace.output("git merge-file -p ours base theirs") == workspace.read("both"));
}

TEST_CASE("diff fails on what it is asked to, and names the line") {
  const Workspace workspace;
  const auto save = [&](const char* name, const std::string& source) {
    workspace.write("a.cpp", source);
    workspace.output(
        text("corosize report --format json -o {0}.json a.cpp{1} && {2} -std=c++20 -O2 -g -c a.cpp -o {0}.o", name,
             kFlags, kClang));
  };
  const std::string top = "Task top() {\n co_await other(); }\n";
  save("old", server(450, top));
  save("growth", server(950, top));
  save("new", server(450, top + coroutineOf("fresh", 4096)));
  save("chains", server(450, "Task top() {\n co_await serve(); }"));
  for (const auto& change :
       {std::pair<std::string, std::string>("growth", "a.cpp:4"), {"new", "a.cpp:9"}, {"chains", "a.cpp:8"}}) {
    const Ran ran = workspace.run(text("corosize diff --fail-on growth,new,chains old.json {0}.json", change.first));
    CHECK(ran.status == 1);
    CHECK(has(ran.err, change.second));
  }
  workspace.output("corosize diff --fail-on growth,chains old.json new.json");
  workspace.output("corosize diff --fail-on growth,new old.json chains.json");
  workspace.output("corosize diff --fail-on growth,new old.json old.o");
  CHECK(workspace.run("corosize diff --fail-on growth old.o growth.o").status == 1);
  CHECK(has(workspace.output("corosize diff old.o new.o"), "fresh()"));
}

TEST_CASE("--built parses only the units whose objects are stale or have a finding") {
  for (const std::string& compiler :
       {kClang + " -g", std::string("g++ -g -MD"), kOtherClang + " -fsave-optimization-record"}) {
    INFO(compiler);
    const Workspace workspace;
    const std::string a = compiler + " -std=c++20 -O2 -c a.cpp -o a.o";
    const std::string b = compiler + " -std=c++20 -O2 -c b.cpp -o b.o";
    workspace.database({{"a.cpp", a}, {"b.cpp", b}});
    workspace.write("a.cpp", server(450));
    workspace.write("size.hpp", "#define SIZE 64\n");
    workspace.write("b.cpp", "#include \"size.hpp\"\n" + kPrelude + R"(
        Task far() { char bytes[SIZE]; use(bytes); co_await Tick{}; use(bytes); }
        Task held() { return []() -> Task { co_await Tick{}; }(); })");
    workspace.output(text("touch -d '1 minute ago' *.?pp; {0} && {1}", a, b));
    workspace.output(kCheck + "--track all --update-baseline --no-cache");
    const std::string check = kCheck + "--built --no-cache";

    Ran ran = workspace.run(check);
    CHECK_MESSAGE(ran.status == 0, ran.out);
    CHECK(has(ran.err, "for 4 coroutines, built files gave only the size"));
    CHECK(llvm::count(ran.err, '\n') == 1);

    workspace.write("a.cpp", server(950));
    workspace.output("touch -d '1 minute ago' a.cpp; " + a);
    ran = workspace.run(check);
    CHECK(ran.status == 1);
    CHECK(has(ran.out, "a.cpp:4:8: warning: `buf` grew from 450 B to 950 B"));
    CHECK(has(ran.err, "for 2 coroutines"));

    workspace.write("size.hpp", "#define SIZE 640\n");
    workspace.output("rm a.o");
    ran = workspace.run(check);
    CHECK(has(ran.out, "`bytes` grew from 64 B to 640 B"));
    CHECK(has(ran.out, "`buf` grew"));
    CHECK(has(ran.err, "2 of 2 units came from the source"));
  }
}

TEST_CASE("growth in one unit fails, whether the units then agree or differ") {
  const Workspace workspace;
  workspace.write("h.hpp", kPrelude + "inline Task serve() { char b[N]; use(b); co_await Tick{}; use(b); }");
  for (const char* name : {"x", "y"})
    workspace.write(text("{0}.cpp", name), text("#include \"h.hpp\"\nauto {0} = serve;", name));
  const auto check = [&](unsigned x, unsigned y, const char* options) {
    workspace.database({{"x.cpp", text("{0} -std=c++20 -DN={1} -c x.cpp", kClang, x)},
                        {"y.cpp", text("{0} -std=c++20 -DN={1} -c y.cpp", kClang, y)}});
    return workspace.run(kCheck + options).status;
  };
  CHECK(check(100, 100, "--track all --update-baseline") == 0);
  CHECK(check(100, 800, "") == 1);
  CHECK(check(100, 800, "--update-baseline") == 0);
  CHECK(check(100, 800, "") == 0);
  CHECK(check(800, 800, "") == 1);
  CHECK(check(100, 100, "") == 0);
}

TEST_CASE("a built file's frames keep their entries under a prefix map, as static namesakes and as generic lambdas") {
  const Workspace workspace;
  const auto build = [&](const char* name, unsigned bytes, const char* above = "") {
    workspace.write(text("src/{0}.cpp", name),
                    text("{0}static {1}int main() {{ run(serve()); {2} run([](auto) -> Task {3}(1)); }", kPrelude,
                         coroutineOf("serve", 100), above, holding(bytes)));
    workspace.output(
        text("mkdir -p build; top=$PWD; cd build; {0} -std=c++20 -g -ffile-prefix-map=$top=. -I.. -c $top/src/{1}.cpp",
             kClang, name));
  };
  build("x", 50);
  workspace.output(kCheck + "--root . --track all --update-baseline src/x.cpp -- -std=c++20 -I.");
  const std::string baseline = workspace.read("b.json");
  workspace.output(kCheck + "--update-baseline --binary build/x.o");
  CHECK(workspace.read("b.json") == baseline);
  build("x", 50, "run([](auto) -> Task { char more[400]; use(more); co_await Tick{}; }(1));");
  workspace.output(kCheck + "--binary build/x.o");
  build("x", 800, "[] {}();");
  CHECK(has(workspace.run(kCheck + "--binary build/x.o").out, "src/x.cpp:4"));
  build("y", 800);
  CHECK(has(workspace.run(kCheck + "--binary build/y.o").err, "does not track 2 coroutines"));
  workspace.output("echo 'int f() { return 1; }' >c.cpp; " + kClang + " -g -c c.cpp");
  CHECK(workspace.run(kCheck + "--binary c.o").status == 2);
}

TEST_CASE("an object is stale once a header that GCC has precompiled is edited") {
  const Workspace workspace;
  const std::string command = "g++ -std=c++20 -g -MD -include pch.hpp -c a.cpp -o a.o";
  workspace.database({{"a.cpp", command}});
  workspace.write("pch.hpp", kPrelude + "#define N 100\n");
  workspace.write("a.cpp", "Task f() { char b[N]; use(b); co_await Tick{}; use(b); }");
  workspace.output("touch -d '1 minute ago' *.?pp; g++ -std=c++20 -g pch.hpp && " + command +
                   " && corosize check --built");
  workspace.write("pch.hpp", kPrelude + "#define N 5000\n");
  CHECK(workspace.run("corosize check --built --no-fixes").status == 1);
}

TEST_CASE("a baseline from a built file serves a check of the source") {
  const Workspace workspace;
  workspace.write("a.cpp", server(450));
  workspace.output(kClang + " -std=c++20 -O2 -g -c a.cpp && " + kCheck + "--track all --update-baseline --binary a.o");
  CHECK(workspace.run(kCheck + "a.cpp" + kFlags).err.empty());
  workspace.write("a.cpp", server(950));
  CHECK(has(workspace.run(kCheck + "a.cpp" + kFlags).out, "a.cpp:4:8: warning: `buf` grew from 450 B to 950 B"));
}

}  // namespace
}  // namespace corosize::test
