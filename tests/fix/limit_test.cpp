// Size classes, and the small fixes that get a frame under one or under its budget.
#include "harness/checking.h"
#include "harness/program.h"
#include "model/size_class.h"

namespace corosize::test {
namespace {

TEST_CASE("the size classes are those of a running jemalloc") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <malloc.h>
#include <cstdio>
int main() {
  for (size_t size = 129; size < 3000000; size += size < 9000 ? 1 : size / 37) {
    void* block = malloc(size);
    std::printf("class %zu %zu\n", size, malloc_usable_size(block));
    free(block);
  }
})");
  const auto lines = linesOf(workspace.output("g++ a.cpp && LD_PRELOAD=libjemalloc.so.2 ./a.out"), "class");
  REQUIRE(lines.size() > 9000);
  for (const std::vector<std::string>& line : lines)
    REQUIRE(classOf(std::stoul(line[0])).value_or(SizeClass()).taken == std::stoul(line[1]));
}

/// A frame that needs `bytes` for one buffer, and also holds one of 32 that it has done with.
std::string programWith(unsigned bytes) {
  return text(R"(#include "task.hpp"
#include <cstdio>
Task f(int n) {{
  char label[32];
  std::snprintf(label, sizeof label, "%d", n);
  std::puts(label);
  char kept[{0}];
  std::snprintf(kept, sizeof kept, "%d", n);
  co_await Tick{{};
  std::puts(kept);
}
int main() {{ Task (*volatile start)(int) = f; run(start(7)); std::printf("size f %zu\n", tally.first); }
)",
              bytes);
}

TEST_CASE("a fix of under 64 bytes is kept only if it crosses a size class or meets the budget") {
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    const Workspace workspace;
    const std::string input = text(" a.cpp --compiler {0}{1}", compiler, kFlags);
    const auto allocated = [&] { return sizesIn(buildAndRun(workspace, compiler, "a.cpp -O2").out).at("f"); };
    workspace.write("a.cpp", programWith(800));
    const Bytes overhead = allocated() - 800;

    workspace.write("a.cpp", programWith(1040 - overhead));
    REQUIRE(allocated() == 1040);
    const std::string explained = workspace.output("corosize explain f" + input);
    CHECK(has(explained, "16 B over the size class of 1024 B, so jemalloc gives it 1280 B"));
    CHECK(has(explained, "drops to the size class of 1024 B"));
    CHECK(has(workspace.run("corosize check" + input).out, "16 B over the size class"));
    CHECK(linesOf(workspace.output("corosize report" + input), "1040").at(0).at(0) == "1280");
    workspace.output("corosize fix --max-frame 100" + input);
    CHECK(allocated() <= 1024);

    const std::string between = programWith(1200 - overhead);
    workspace.write("a.cpp", between);
    CHECK(workspace.output("corosize explain f" + input).find("size class") == std::string::npos);
    workspace.output("corosize fix --max-frame 1100" + input);
    CHECK(workspace.read("a.cpp") == between);
    CHECK(has(workspace.run("corosize check --max-frame 1190" + input).out, "meets the budget"));
    workspace.output("corosize fix --max-frame 1190" + input);
    CHECK(allocated() <= 1190);
  }
}

}  // namespace
}  // namespace corosize::test
