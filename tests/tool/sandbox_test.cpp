// What a build system relies on when it runs corosize once for each source. scripts/check-bazel tries the real one.
#include "harness/checking.h"

namespace corosize::test {
namespace {

const std::string kShared = "inline Task shared() { char b[2000]; use(b); co_await Tick{}; }\n";

/// Links the declared files into `sandbox`, and reports on a.cpp and b.cpp there, each by itself.
void act(const Workspace& checkout, const std::string& declared) {
  checkout.output("rm -rf sandbox && mkdir sandbox && cd sandbox && for file in " + declared + R"(; do
      ln -s "$PWD/../$file" .; echo $file; done >../declared.txt
      for unit in a b; do
        corosize report $unit.cpp --partial --declared ../declared.txt --fixes --root . --no-cache --format json \
          -o $unit.json -- -std=c++20 -O2 || exit
      done)");
}

void fill(const Workspace& checkout) {
  checkout.write("shared.h", kPrelude + kShared + "Task callee();\n");
  checkout.write("a.cpp", "#include \"shared.h\"\nTask caller() { co_await callee(); co_await shared(); }\n");
  checkout.write("b.cpp",
                 "#include \"shared.h\"\n" + coroutineOf("callee", 3000) + "Task other() { return shared(); }\n");
}

const std::string kSources = "a.cpp b.cpp shared.h task.hpp";
const std::string kMerge =
    "cd sandbox && corosize check --declared ../declared.txt --root . --format json --from a.json b.json";

TEST_CASE("actions in a sandbox write the same bytes in any checkout, and merge into the result of -p") {
  const Workspace first;
  const Workspace second("another place");
  for (const Workspace* checkout : {&first, &second}) {
    fill(*checkout);
    act(*checkout, kSources);
  }
  CHECK(first.read("sandbox/a.json") == second.read("sandbox/a.json"));
  first.database({{"a.cpp", "clang++-22 -std=c++20 -O2 -c a.cpp"}, {"b.cpp", "clang++-22 -std=c++20 -O2 -c b.cpp"}});
  const Json merged = Json::parse(first.run(kMerge).out);
  const Json direct =
      Json::parse(first.run("corosize check --compiler '" COROSIZE_CLANG "' --root . --format json").out);
  REQUIRE(merged["findings"].size() == 2);
  CHECK(merged["findings"] == direct["findings"]);
  CHECK(merged["coroutines"] == direct["coroutines"]);
}

TEST_CASE("a configuration counts in a sandbox only if it is declared") {
  const Workspace checkout;
  fill(checkout);
  checkout.write(".corosize.yaml", "max-frame: none\n");
  act(checkout, kSources);
  CHECK(checkout.run(kMerge).status == 1);
  act(checkout, kSources + " .corosize.yaml");
  CHECK(checkout.run(kMerge).status == 0);
}

}  // namespace
}  // namespace corosize::test
