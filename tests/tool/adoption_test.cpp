// A team's first days with corosize, on a CMake project.
#include "harness/checking.h"

using namespace corosize;
using namespace corosize::test;

TEST_CASE("check fails, a baseline passes it, growth fails at its line, and fix passes it again") {
  const Workspace workspace("my project");
  const auto server = [](unsigned lineBytes) {
    return text(R"(#include <cstdio>

#include "task.hpp"

[[gnu::noinline]] void use(const void* p) {{ asm volatile("" : : "r"(p) : "memory"); }

Task serve(int request) {{
  char line[{0}];
  std::snprintf(line, sizeof line, "request %d", request);
  std::puts(line);
  char reply[2048] = "done";
  use(reply);
  co_await Tick{{};
  std::puts(reply);
}

int main() {{ run(serve(7)); }
)",
                lineBytes);
  };
  workspace.write("server.cpp", server(64));
  workspace.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(server CXX)
    set(CMAKE_CXX_STANDARD 20)
    enable_testing()
    add_executable(corosize::corosize IMPORTED)
    find_program(program corosize REQUIRED)
    set_target_properties(corosize::corosize PROPERTIES IMPORTED_LOCATION ${program})
    include(")" COROSIZE_SOURCE_DIR R"(/packaging/corosize-check.cmake")
    add_executable(server server.cpp task.hpp)
    corosize_check(TARGET server BASELINE baseline.json))");
  workspace.output("cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=" COROSIZE_CLANG);
  const std::string ctest = "ctest --test-dir build --output-on-failure --no-tests=error";
  const std::string buildAndRun = "cmake --build build >&2 && build/server";
  const std::string behaviour = workspace.output(buildAndRun);

  Ran ran = workspace.run("corosize check -p build");
  CHECK(ran.status == 1);
  CHECK(has(ran.out, "server.cpp:7:6: warning: the frame of `serve(int)`"));

  workspace.output("cmake --build build --target corosize.server.update-baseline");
  workspace.output(ctest);

  workspace.write("server.cpp", server(8192));
  ran = workspace.run(ctest);
  CHECK(ran.status != 0);
  CHECK(has(ran.out, "server.cpp:8:8: warning: `line` grew from 64 B to 8192 B"));
  CHECK(has(ran.out, " B (verified; stack "));

  workspace.run("corosize fix -p build");  // `reply` is needed, so the frame stays over its budget.
  CHECK(workspace.read("server.cpp") != server(8192));
  workspace.output(ctest);
  CHECK(workspace.output(buildAndRun) == behaviour);
}
