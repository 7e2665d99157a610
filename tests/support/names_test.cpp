#include "support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <random>
#include <set>

#include "harness/workspace.h"
#include "support/error.h"

namespace corosize::test {
namespace {

TEST_CASE("long names give up what tells least first, and never their own name") {
  const std::string name = "net::Server<std::vector<std::pair<int, long>>>::serve(net::ip::Socket<Executor>) const";
  CHECK(shorten(name, 200) == name);
  CHECK(shorten(name, 60) == "net::Server<vector<...>>::serve(Socket<Executor>) const");
  CHECK(shorten(name, 30) == "Server<...>::serve(...) const");
  CHECK(shorten(name, 15) == "Server::serve");
  CHECK(shorten(name, 3) == "serve");
  CHECK(shorten("a::b::start(int)::(lambda)::(lambda)(int)", 3) == "start::(lambda)::(lambda)");
  CHECK(shorten("a::Queue<int>::operator<<(int)", 3) == "operator<<");
  CHECK(abridge("a_rather_long_type", 10) == "a_rathe...");
  CHECK(bareName(name) == "net::Server::serve");
}

TEST_CASE("the names of a list differ however short they get, and each leads back to its function") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::minstd_rand random(seed);
    const auto oneOf = [&](std::initializer_list<const char*> choices) {
      return choices.begin()[random() % choices.size()];
    };
    const auto type = [&] {
      return oneOf({"int", "std::string", "my::string", "io::Box<int>", "io::Box<std::pair<int, char>>"});
    };
    std::set<std::string> names;
    while (names.size() < 14) {
      std::string name = oneOf({"web::", "mail::", "web::detail::"});
      name += random() % 2 ? text("Client<{0}>::", type()) : oneOf({"Server::", ""});
      name += oneOf({"read", "read", "read<int>", "read<int, io::Box<int>>", "read_some"});
      name += text("({0}", type());
      names.insert(name + oneOf({")", " &)", ", bool)", ") const"}));
    }
    const std::vector<ListedName> listed = tellApart(llvm::to_vector_of<llvm::StringRef>(names));
    for (const std::size_t width : {0, 20, 35, 50}) {
      std::set<std::string> shortened;
      for (const ListedName& name : listed) {
        const std::string brief = name.within(width);
        INFO(seed, " ", name.whole, " as ", brief);
        CHECK(shortened.insert(brief).second);
        CHECK(shortensTo(name.whole, brief));
      }
    }
  }
}

TEST_CASE("a name in a list always says whose function it is") {
  const auto listed =
      tellApart({"net::Socket<true>::connect(int)", "net::Socket<false>::connect(int)", "rpc::Client::stop()"});
  CHECK(listed[0].within(0) == "Socket<true>::connect");
  CHECK(listed[2].within(0) == "Client::stop");
}

TEST_CASE("a sentence names three functions, and counts the rest") {
  CHECK(someOf({"a()"}) == "`a()`");
  CHECK(someOf({"a()", "b()"}) == "`a()` and `b()`");
  CHECK(someOf({"a()", "b()", "c()", "d()", "e()"}) == "`a()`, `b()`, `c()` and 2 more");
}

}  // namespace
}  // namespace corosize::test
