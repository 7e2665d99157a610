// The gate: a baseline that tracks everything, from sources or from built files.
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

TEST_CASE(
    "a tracked chain fails when it gains frames that cannot be counted, and not for a call of an unseen function") {
  const Workspace workspace;
  const auto check = [&](const char* statement, const char* options) {
    workspace.write(
        "a.cpp",
        server(450, text("void unseen(); Task (*hook)(); Task top(); struct Flush {{ ~Flush() {{ run(serve()); } };\n"
                         "Task relay() {{ {0} return other(); }\nTask top() {{ co_await relay(); }",
                         statement)));
    return workspace.run(kCheck + options + " a.cpp" + kFlags);
  };
  CHECK(check("", "--track all --update-baseline").status == 0);
  const Ran unseen = check("unseen();", "");
  CHECK(unseen.status == 0);
  CHECK(has(unseen.err, "has become a lower bound, so growth may go unseen: unseen()"));
  for (const char* statement : {"Flush flush;", "if (hook) return hook();", "if (hook) return top();"})
    CHECK(has(check(statement, "").out, "`top()` has new frames that cannot be counted"));
  CHECK(check("Flush flush;", "--update-baseline").status == 0);
  CHECK(check("Flush renamed;", "").status == 0);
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

  const auto withThird = [&](const char* name, unsigned bytes, const char* options) {
    workspace.output(text("rm -f [vw].cpp; cp x.cpp {0}", name));
    workspace.database({{"x.cpp", kClang + " -std=c++20 -DN=100 -c x.cpp"},
                        {"y.cpp", kClang + " -std=c++20 -DN=800 -c y.cpp"},
                        {name, text("{0} -std=c++20 -DN={1} -c {2}", kClang, bytes, name)}});
    return workspace.run(kCheck + options).status;
  };
  CHECK(withThird("v.cpp", 100, "--update-baseline --built") == 0);
  CHECK(withThird("w.cpp", 100, "--built") == 0);
  CHECK_MESSAGE(withThird("w.cpp", 300, "--built") == 1, "it has grown as its unit was renamed");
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
  CHECK(has(workspace.run(kCheck + "--binary build/y.o").err, "does not track `"));
  workspace.output("echo 'int f() { return 1; }' >c.cpp; " + kClang + " -g -c c.cpp");
  CHECK(workspace.run(kCheck + "--binary c.o").status == 2);
}

TEST_CASE("an object is stale once a header that GCC has precompiled is edited") {
  const Workspace workspace;
  const std::string command = "g++ -std=c++20 -g -MD -include pch.hpp -c a.cpp -o a.o";
  workspace.database({{"a.cpp", command}});
  workspace.write("pch.hpp", kPrelude + "#define N 100\n");
  workspace.write("a.cpp", "Task f() { char b[N]; use(b); co_await Tick{}; use(b); }");
  workspace.output("touch -d '1 minute ago' *.?pp; g++ -std=c++20 -g pch.hpp && " + command);
  CHECK(named(workspace.report("--built"), "f").basis == Basis::Binary);
  workspace.write("pch.hpp", kPrelude + "#define N 5000\n");
  CHECK(named(workspace.report("--built"), "f").size > 5000);
}

TEST_CASE("growth fails through a move, a new name and a change among siblings, and their absence passes") {
  const auto lambda = [](unsigned bytes, const char* more = "") {
    return text("run([]() -> Task {{ char buf[{0}]; use(buf); {1} co_await Tick{{}; use(buf); }());\n", bytes, more);
  };
  const auto stored = [](const char* name, unsigned bytes) {
    return text("auto {0} = []() -> Task {1}; run({0}());\n", name, holding(bytes));
  };
  const auto in = [](const std::string& body) { return "void host() {\n" + body + "}\n"; };
  const auto overload = [](const char* type, unsigned bytes) {
    return text("Task f({0}) {1}\n", type, holding(bytes));
  };
  const std::string both = coroutineOf("a", 100) + coroutineOf("b", 900);
  const std::string lambdas = in(lambda(900) + lambda(100, "use(nullptr);"));
  const std::vector<std::tuple<std::string, std::string, int>> commits{
      {both, coroutineOf("c", 900) + coroutineOf("b", 900), 1},
      {both, coroutineOf("c", 100) + coroutineOf("d", 900), 0},
      {both, coroutineOf("b", 900) + coroutineOf("a", 100) + coroutineOf("c", 500), 0},
      {lambdas, in(lambda(100) + lambda(900, "use(nullptr);")), 1},
      {lambdas, in(lambda(900, "use(nullptr);")), 1},
      {lambdas, in(lambda(900) + lambda(100) + lambda(900, "use(nullptr);")), 1},
      {lambdas, in(lambda(900)), 0},
      {lambdas, in(lambda(100, "use(nullptr);") + lambda(500) + lambda(900)), 0},
      {lambdas, in(lambda(900, "use(\"a\");") + lambda(100, "use(\"b\");")), 0},
      {in(stored("x", 100) + stored("y", 900)), in(stored("x", 900) + stored("y", 100)), 1},
      {in(stored("x", 100) + stored("y", 900)), in(stored("y", 900) + stored("x", 100)), 0},
      {overload("int", 100) + overload("char", 900), overload("long", 880), 1},
      {overload("int", 100) + overload("char", 900), overload("unsigned", 100) + overload("bool", 900), 0}};
  for (const auto& commit : commits) {
    const auto& [before, after, status] = commit;
    for (const char* file : {"a.cpp", "moved.cpp"}) {
      const Workspace workspace;
      const auto check = [&](const char* name, const std::string& source, const char* options) {
        workspace.output("rm -f *.cpp");
        workspace.write(name, kPrelude + source);
        workspace.database({{name, text("{0} -std=c++20 -c {1}", kClang, name)}});
        return workspace.run(kCheck + options).status;
      };
      REQUIRE(check("a.cpp", before, "--track all --update-baseline") == 0);
      CHECK_MESSAGE(check(file, after, "") == status, std::string(file), "\n", std::get<1>(commit));
    }
  }
}

TEST_CASE("one source that is built at two levels is held to each") {
  const Workspace workspace;
  workspace.database({{"a.cpp", kClang + " -std=c++20 -O0 -c a.cpp"}, {"a.cpp", kClang + " -std=c++20 -O2 -c a.cpp"}});
  workspace.write("a.cpp", server(100));
  workspace.output(kCheck + "--track all --update-baseline");
  workspace.write("a.cpp", server(500));
  CHECK(findingsOf(workspace, "--baseline b.json").size() == 2);
}

TEST_CASE("coroutines are tracked in a header that CMake precompiles, and in a system header of the project") {
  const Workspace workspace;
  workspace.write("cmake_pch.hxx", "#pragma clang system_header\n#include \"own.hpp\"\n");
  workspace.write("a.cpp", "#include <lent.hpp>\nint main() { run(own()); run(lent()); }");
  workspace.database({{"a.cpp", kClang + " -std=c++20 -include cmake_pch.hxx -isystem lib -c a.cpp"}});
  const auto check = [&](unsigned own, unsigned lent, const char* options) {
    workspace.write("own.hpp", kPrelude + "inline " + coroutineOf("own", own));
    workspace.write("lib/lent.hpp", "inline " + coroutineOf("lent", lent));
    return workspace.run(kCheck + options).status;
  };
  CHECK(check(200, 2000, "--track all --update-baseline") == 0);
  CHECK_MESSAGE(workspace.read("b.json").find("accepted") == std::string::npos, "a system header has no budget");
  CHECK(workspace.report("").coroutines.front().name == "own()");
  CHECK(check(200, 2000, "--built") == 0);
  CHECK(check(400, 2000, "--built") == 1);
  CHECK(check(200, 3000, "--built") == 1);
}

TEST_CASE("a member that is added to the promise is one finding, at that member") {
  const Workspace workspace;
  const auto write = [&](const char* member) {
    std::string task = testdata("task.hpp");
    task.insert(task.find("std::coroutine_handle<> parent ="), "Trace trace; ");
    workspace.write("task.hpp", text("struct Trace {{ long id;\n{0} };\n{1}", member, task));
  };
  workspace.write("a.cpp", server(450, "Task top() { Task a = serve(), b = other(); co_await a; co_await b; }"));
  write("");
  workspace.output(kCheck + "--track all --update-baseline a.cpp" + kFlags);
  write("char span[48];");
  workspace.output("corosize report --format json -o saved.json a.cpp" + kFlags);
  for (const std::string& input : {"a.cpp" + kFlags, std::string("--from saved.json")}) {
    const std::vector<Finding> findings = findingsOf(workspace, "--baseline b.json " + input);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].location == Location{"task.hpp", 2, 6});
    CHECK(has(findings[0].message, "`Trace::span` (48 B) was added"));
    CHECK(findings[0].notes.size() == 3);
  }
}

TEST_CASE("a baseline from a built file serves a check of the source") {
  const Workspace workspace;
  workspace.write("a.cpp", server(450));
  workspace.output(kClang + " -std=c++20 -O2 -g -c a.cpp && " + kCheck + "--track all --update-baseline --binary a.o");
  CHECK(workspace.run(kCheck + "a.cpp" + kFlags).err.empty());
  workspace.write("a.cpp", server(950));
  CHECK(has(workspace.run(kCheck + "a.cpp" + kFlags).out, "a.cpp:4:8: warning: `buf` grew from 450 B to 950 B"));
}

TEST_CASE("a baseline of another build is refused, although no coroutine has kept its name") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("before", 100));
  workspace.output("corosize check a.cpp --baseline b.json --track all --update-baseline" + kFlags);
  workspace.write("a.cpp", kPrelude + coroutineOf("after", 900));
  const Ran ran = workspace.run("corosize check a.cpp --baseline b.json --compiler g++ -- -std=c++20");
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "cannot be compared"));
}

}  // namespace
}  // namespace corosize::test
