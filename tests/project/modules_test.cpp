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

}  // namespace
}  // namespace corosize::test
