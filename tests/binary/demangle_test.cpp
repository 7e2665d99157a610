#include "binary/demangle.h"

#include "harness/checking.h"

namespace corosize::test {
namespace {

TEST_CASE("a symbol gives the name that the source does") {
  const Report report = reportOf(R"(
    namespace ns { struct Server { Task serve(int) const; }; Task Server::serve(int) const { co_return; } }
    namespace { [[gnu::used]] Task hidden(char) { co_return; } }
    template <int> Task generic(long) { co_return; }
    [[gnu::abi_tag("v2")]] Task tagged() { co_return; }
    inline void outer(int) { [](int) -> Task { [](char) -> Task { co_return; }(1); co_return; }(1); }
    void all() { struct Local { Task run() { co_return; } }; Local().run(); generic<3>(1); outer(1);
                 []() -> Task { co_return; }(); })");
  REQUIRE(report.coroutines.size() == 8);
  for (const Coroutine& coroutine : report.coroutines) CHECK(nameOfSymbol(coroutine.symbol) == coroutine.name);
}

}  // namespace
}  // namespace corosize::test
