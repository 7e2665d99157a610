// Units that are modules or import them, against the program that the same commands build.
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kGcc = "'" COROSIZE_NEW_GCC "'";

class Modular : public Workspace {
 public:
  explicit Modular(std::string compiler) : Workspace("my project"), compiler_(std::move(compiler)) {
    setSize(300);
    write("net.cppm", R"(module;
#include "task.hpp"
#include <cstdio>
export module net;
export import :sizes;
export using ::Task;
export using ::Tick;
export Task serve(int n) { char line[2000]; std::snprintf(line, 9, "%d", n); std::puts(line); co_await Tick{}; }
export void fill(char* text) { std::snprintf(text, 9, "%p", text); }
export void measure(const char* name, Task (*volatile start)(int)) {
  tally = {};
  run(start(1));
  std::printf("size %s %zu\n", name, tally.first);
})");
    write("main.cpp", R"(#include <coroutine>
import net;
Task client(int) { char reply[kSize]; fill(reply); co_await Tick{}; fill(reply); }
int main() { measure("serve", serve); measure("client", client); })");
    std::vector<std::pair<std::string, std::string>> commands;
    for (const auto& [file, module] : {std::pair("sizes.cppm", "net-sizes"), {"net.cppm", "net"}, {"main.cpp", ""}}) {
      const std::string flags = compiler_ == kGcc ? "-fmodules -x c++"
                                : *module == 0    ? "-fprebuilt-module-path=."
                                                  : text("-fprebuilt-module-path=. -fmodule-output={0}.pcm", module);
      commands.emplace_back(file, text("{0} -std=c++20 -O2 {1} -c {2} -o {2}.o", compiler_, flags, file));
      build_ += commands.back().second + " && ";
    }
    database(commands);
  }

  void setSize(unsigned bytes) const {
    write("sizes.cppm", text("export module net:sizes;\nexport constexpr int kSize = {0};\n", bytes));
  }

  /// The analysis comes first, so it cannot lean on what the build leaves. Returns the true sizes.
  std::map<std::string, Bytes> compare() const {
    const Report analysed = report("");
    const auto truth = sizesIn(output(build_ + compiler_ + " *.o -o app && ./app"));
    REQUIRE(truth.size() == 2);
    for (const auto& [name, size] : truth) {
      CHECK(named(analysed, name).size == size);
      CHECK_FALSE(named(analysed, name).approximate);
    }
    return truth;
  }

 private:
  std::string compiler_;
  std::string build_;
};

TEST_CASE("a module and its importer are measured and fixed, and follow an edit of a partition") {
  for (const std::string& compiler : {kClang, kOtherClang, kGcc}) {
    INFO(compiler);
    const Modular project(compiler);
    const auto before = project.compare();
    project.setSize(700);
    project.output("corosize fix --only serve");
    const auto after = project.compare();
    CHECK(after.at("client") == before.at("client") + 400);
    CHECK(after.at("serve") < 100);
  }
}

TEST_CASE("import std is built from the source that the compiler ships") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(import std;
struct Job {
  struct promise_type {
    static void* operator new(std::size_t bytes) { std::printf("size f %zu\n", bytes); return std::malloc(bytes); }
    Job get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
Job f(std::string name) { std::vector<int> numbers(3); co_await std::suspend_always{}; }
int main() { f(""); })");
  const std::string command = kGcc + " -std=c++20 -fmodules";
  workspace.database({{"a.cpp", command + " -c a.cpp"}});
  const Report report = workspace.report("");
  const auto truth = sizesIn(workspace.output(command + " -static -fsearch-include-path bits/std.cc a.cpp && ./a.out"));
  CHECK(named(report, "f").size == truth.at("f"));
}

TEST_CASE("of two modules with one name, an importer gets the one that its build gives it, and no guess") {
  for (const std::string& compiler : {kClang, kGcc}) {
    INFO(compiler);
    const Workspace workspace;
    workspace.write("sizes.cppm", "export module sizes;\nexport constexpr int kSize = SIZE;\n");
    workspace.write("a.cpp",
                    kPrelude + "import sizes;\nTask f() { char b[kSize]; use(b); co_await Tick{}; use(b); }\n");
    std::vector<std::pair<std::string, std::string>> commands;
    const std::string command = compiler + " -std=c++20 -O2 " + (compiler == kGcc ? "-fmodules -x c++ " : "");
    for (const unsigned size : {100, 9000, 500}) {
      workspace.write(text("{0}.map", size), text("sizes {0}.gcm\n", size));
      const char* flag = compiler == kGcc ? "-fmodule-mapper={0}.map" : "-fmodule-output={0}.pcm";
      commands.emplace_back("sizes.cppm",
                            command + text(flag, size) + text(" -DSIZE={0} -c sizes.cppm -o {0}.o", size));
    }
    // That the importer and the last of them are in no CMake target is no sign that they belong together.
    for (const std::size_t index : {0, 1}) commands[index].second += text(" -o target{0}.dir/sizes.o", index);
    commands.emplace_back("sizes.pcm", kClang + " -c sizes.pcm");
    commands.emplace_back("a.cpp", command + "-c a.cpp");
    workspace.database(commands);
    const Ran ran = workspace.run("corosize report");
    CHECK(ran.status == 2);
    CHECK(has(ran.err, "another command makes a module of that name"));
    commands.back().second += compiler == kGcc ? " -fmodule-mapper=9000.map" : " -fmodule-file=sizes=9000.pcm";
    workspace.database(commands);
    CHECK(occupantOf(named(workspace.report(""), "f"), "b").size == 9000);
  }
}

TEST_CASE("GCC's inline coroutine is not said to be missing from the unit that imports it") {
  const Workspace workspace;
  workspace.write("m.cppm", "module;\n" + kPrelude + "export module m;\nexport inline " + coroutineOf("f", 500));
  workspace.write("a.cpp", "import m;\nvoid start() { f(); }\n");
  const std::string command = kGcc + " -std=c++20 -fmodules -x c++ -c ";
  workspace.database({{"m.cppm", command + "m.cppm"}, {"a.cpp", command + "a.cpp"}});
  const Report report = workspace.report("");
  CHECK(occupantOf(named(report, "f"), "buf").size == 500);
  CHECK(report.skipped.empty());
  workspace.output(text("{0}m.cppm -g && {0}a.cpp -g", command));
  CHECK(named(workspace.report("--binary a.o"), "f").size == named(report, "f").size);
}

TEST_CASE("an instantiation that only its module makes has no second size in an importer") {
  for (const std::string& compiler : {kClang, kOtherClang, kGcc}) {
    INFO(compiler);
    const Workspace workspace;
    workspace.write("m.cppm", "module;\n" + kPrelude + R"(export module m;
struct Plain { static void go(char*); };
void Plain::go(char*) {}
template <class T> Task hidden() { char b[2000]; T::go(b); co_await Tick{}; }
export void start() { use(hidden<Plain>().handle.address()); })");
    workspace.write("a.cpp", "import m;\nint main() { start(); }\n");
    const std::string command = compiler + " -std=c++20 -O2 " + (compiler == kGcc ? "-fmodules -x c++ -c " : "-c ");
    workspace.database({{"m.cppm", command + "m.cppm"}, {"a.cpp", command + "a.cpp"}});
    const Report report = workspace.report("");
    REQUIRE(report.coroutines.size() == 1);
    CHECK(report.coroutines[0].units == std::vector<std::string>{"m.cppm"});
    CHECK(report.skipped.empty());
  }
}

TEST_CASE("the build's own file does not stand in for a module that has stopped compiling") {
  const Modular project(kClang);
  project.compare();
  project.write("sizes.cppm", "export module net:sizes;\nthis is no C++\n");
  const Ran ran = project.run("corosize check main.cpp");
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "sizes.cppm"));
}

TEST_CASE("a module is found although code follows its declaration on one line") {
  const Modular project(kClang);
  const auto before = project.compare();
  project.write("sizes.cppm", "export module net:sizes; export constexpr int kSize = 700;\n");
  CHECK(project.compare().at("client") == before.at("client") + 400);
}

}  // namespace
}  // namespace corosize::test
