#include "support/checking.h"

using namespace corosize;
using namespace corosize::test;

TEST_CASE("instantiations over lambdas are paired with GCC's frames, even when its paths are remapped") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "template <class F> Task apply(F) {\n" + holding(64) + "\n}\n" +
                               "void f() { apply([] {}); }\nvoid g() { apply([](int) {}); }\n");
  const Report report = workspace.report("a.cpp --compiler g++ -- -std=c++20 -ffile-prefix-map=$PWD=/elsewhere");
  REQUIRE(report.coroutines.size() == 2);
  CHECK(report.skipped.empty());
  for (const Coroutine& coroutine : report.coroutines) CHECK(causeOf(coroutine, "buf") == "used-after");
}
