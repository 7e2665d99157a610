// Each figure of `corosize tune` against a program that is built with the change.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <nlohmann/json.hpp>

#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

using Json = nlohmann::json;

const std::string kPrelude = "#include <cstdio>\n#include \"task.hpp\"\n";
const std::string kMain =
    "\nint main() { Task (*volatile start)() = f; run(start());\n"
    "std::printf(\"size f %zu\\nsize allocations %zu\\n\", tally.first, tally.allocations); }\n";

Json tuned(const Workspace& workspace, const std::string& input = "a.cpp -- -std=c++20 -O2") {
  const Overlay before = workspace.snapshot();
  const Json result = Json::parse(workspace.output("corosize tune --format json " + input));
  CHECK((workspace.snapshot() == before));
  return result;
}

/// The first entry whose change has these words in it, or null.
Json entry(const Json& list, const std::string& words) {
  const auto found = llvm::find_if(
      list, [&](const Json& one) { return one["change"].get<std::string>().find(words) != std::string::npos; });
  return found == list.end() ? Json() : *found;
}

Bytes sizeAfter(const Json& frames, const std::string& name) {
  const auto found = llvm::find_if(frames, [&](const Json& frame) { return frame["name"] == name; });
  REQUIRE(found != frames.end());
  return (*found)["size_after"];
}

std::map<std::string, Bytes> truth(const Workspace& workspace, const std::string& flags,
                                   const std::string& compiler = kClang) {
  return sizesIn(buildAndRun(workspace, compiler, "a.cpp -O2 " + flags).out);
}

TEST_CASE("macros that a build can set, however they reach the size") {
  const Workspace workspace("a prøject");
  workspace.write("a.cpp", kPrelude + R"(
#ifndef PLAIN
#define PLAIN (2 * 1024)
#endif
#if !defined(OTHER_NAME)
#define GUARDED 1024
#endif
#ifdef WANTED
#define CHOSEN WANTED
#else
#define CHOSEN 800
#endif
#ifdef NDEBUG
#define SWITCHED 100
#else
#define SWITCHED 400
#endif
#define FIXED 300
constexpr int kChosen = CHOSEN;
template <int N = GUARDED> struct Store { char bytes[N]; };
using Held = Store<>;
struct Op : Tick { char plain[PLAIN], switched[SWITCHED], fixed[FIXED]; Held held; Store<kChosen> chosen; Store<GIVEN> given; };
Op* volatile seen;
Task f() { Op op; seen = &op; co_await op; seen = &op; })" +
                               kMain);
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    const Json result = tuned(workspace, text("a.cpp --compiler {0} -- -std=c++20 -O2 -DGIVEN=640", compiler));
    const Json& experiments = result["experiments"];
    CHECK(experiments[0]["change"] == "-DPLAIN=256");
    CHECK(experiments[0]["kind"] == "macro");
    CHECK(has(experiments[0]["caveat"], "behaviour"));
    CHECK(experiments[0]["bytes_before"] == truth(workspace, "-DGIVEN=640", compiler).at("f"));
    CHECK(experiments[0]["bytes_after"] == truth(workspace, "-DGIVEN=640 -DPLAIN=256", compiler).at("f"));
    const std::string all = "-DPLAIN=256 -DOTHER_NAME=128 -DGUARDED=128 -DWANTED=100 -DGIVEN=80";
    CHECK(llvm::join(result["together"]["changes"].get<Arguments>(), " ") == all);
    CHECK(result["together"]["bytes_after"] == truth(workspace, all, compiler).at("f"));
    for (const char* name : {"SWITCHED", "FIXED"}) CHECK(entry(result["fruitless"], name)["code"] == "not-settable");
    CHECK(entry(experiments, "NDEBUG").is_null());
  }
}

TEST_CASE("a value that does not compile gives no figure, and other units are not compiled for a macro") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "void use(void*);\nstatic_assert(SIZE >= 400, \"too small\");\n"
                               "template <int N> Task f() { char b[N]; use(b); co_await Tick{}; use(b); }\n"
                               "Task g() { char b[SIZE]; use(b); co_await f<SIZE>(); use(b); }");
  workspace.write("b.cpp", kPrelude + "static_assert(SIZE == 1000);\nTask h() { co_await Tick{}; }");
  workspace.database(
      {{"a.cpp", kClang + " -std=c++20 -DSIZE=1000 -c a.cpp"}, {"b.cpp", kClang + " -std=c++20 -DSIZE=1000 -c b.cpp"}});
  const Json result = tuned(workspace, "-p .");
  REQUIRE(result["experiments"].size() == 1);
  CHECK(result["experiments"][0]["change"] == "-DSIZE=500");
  CHECK(result["experiments"][0]["better"].size() == 2);
  CHECK(has(entry(result["fruitless"], "-DSIZE=125")["reason"], "too small"));
}

TEST_CASE("a macro that units set differently is one experiment") {
  const Workspace workspace;
  for (const std::string name : {"a", "b"})
    workspace.write(name + ".cpp",
                    text("{0}struct Op : Tick {{ char b[SIZE]; };\nTask {1}() {{ co_await Op{{}; }", kPrelude, name));
  workspace.database(
      {{"a.cpp", kClang + " -std=c++20 -DSIZE=256 -c a.cpp"}, {"b.cpp", kClang + " -std=c++20 -DSIZE=1024 -c b.cpp"}});
  const Json result = tuned(workspace, "-p .");
  CHECK(result["experiments"][0]["better"].size() == 2);
  CHECK(result["together"]["changes"] == Json::array({"-DSIZE=128"}));
}

TEST_CASE("the attribute is tried on and off, for each call") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "char* volatile seen;\n"
                               "Task leaf() { char b[1000]; seen = b; co_await Tick{}; seen = b; }\n"
                               "Task f() { co_await leaf(); }" +
                               kMain);
  const auto plain = truth(workspace, "");
  const auto elided = truth(workspace, "-DELIDABLE");
  REQUIRE(elided.at("allocations") + 1 == plain.at("allocations"));

  const Json on = entry(tuned(workspace)["experiments"], "[[clang::coro_await_elidable]] on Task");
  CHECK(on["kind"] == "attribute");
  CHECK(on["allocations_before"] == 1);
  CHECK(on["allocations_after"] == 0);
  CHECK(sizeAfter(on["worse"], "f()") == elided.at("f"));
  CHECK(on["calls"][0]["line"] == 5);
  CHECK(on["calls"][0]["bytes"] >= 1000);

  const Json off = entry(tuned(workspace, "a.cpp -- -std=c++20 -O2 -DELIDABLE")["experiments"], "remove [[");
  CHECK(off["allocations_after"] == 1);
  CHECK(sizeAfter(off["better"], "f()") == plain.at("f"));
  CHECK(hasInOrder(workspace.output("corosize tune a.cpp -- -std=c++20 -O2"), "a.cpp:5: leaf() is not allocated",
                   "worse: f()"));
}

TEST_CASE("the attribute is never suggested where a frame can outlive its task") {
  const auto replaced = [](std::string code, const std::string& old, const std::string& with) {
    return code.replace(code.find(old), old.size(), with);
  };
  const std::string task = testdata("task.hpp");
  for (const std::string& unsafe :
       {replaced(task, "Finish final_suspend", "std::suspend_never final_suspend"),
        replaced(task, "if (handle) handle", "if (handle && handle.done()) handle"),
        replaced(task, "if (handle) handle", "if (handle && tally.live > 1) handle"),
        replaced(task, "    return handle;", "    return parked = std::exchange(handle, {});"),
        replaced(task, "return self.promise().parent;", "void finish(void*); finish(self.address()); return self;"),
        task + "inline Tick operator co_await(Task&& task) { parked = std::exchange(task.handle, {}); return {}; }",
        replaced(task, "  ~Task()", "  void detach() { handle = {}; }\n  ~Task()")}) {
    const Workspace workspace;
    workspace.write("task.hpp", unsafe);
    workspace.write("a.cpp", "#include \"task.hpp\"\nTask leaf() { co_await Tick{}; }\nTask f() { co_await leaf(); }");
    const Json result = tuned(workspace);
    CHECK(entry(result["experiments"], "elidable").is_null());
    CHECK(entry(result["fruitless"], "elidable")["code"] == "unsafe-to-elide");
    CHECK_FALSE(has(workspace.output("corosize explain f a.cpp -- -std=c++20 -O2"), "coro_await_elidable"));
  }
}

TEST_CASE("members of an awaiter, and an order without padding") {
  const Workspace workspace;
  const auto write = [&](const std::string& members) {
    workspace.write("a.cpp",
                    kPrelude + "void* volatile seen;\ntemplate <class T> class Op : public Tick {\r\n" + members +
                        "\r\npublic: Op() { seen = this; } ~Op() { seen = &a; } };\nTask f() { co_await Op<long>(); }" +
                        kMain);
  };
  write("bool a = false; T big[20];  // note\r\n protected: char b; [[maybe_unused]] void* p; short c;");
  const Json result = tuned(workspace);
  const Json order = entry(result["experiments"], "order Op as big, p, c, a, b");
  CHECK(order["kind"] == "type");
  CHECK(result["members"][0]["name"] == "Op::big");
  CHECK(result["members"][0]["bytes"] == 20 * sizeof(long));
  write("T big[20]; void* p; short c; bool a = false; char b;");
  CHECK(order["bytes_after"] == truth(workspace, "").at("f"));
}

TEST_CASE("LLVM's search limit, and input that tune cannot take") {
  const Workspace workspace;
  std::string branches;
  for (int index = 0; index < 40; ++index) branches += text("if (count == {0}) use(b); ", index);
  workspace.write("a.cpp", kPrelude +
                               "volatile int count; [[clang::optnone]] void use(void*) {}\n"
                               "Task f() { { char b[2000]; " +
                               branches + "} co_await Tick{}; }" + kMain);
  const Json best = tuned(workspace)["experiments"][0];
  CHECK(best["kind"] == "flag");
  CHECK(best["bytes_after"] < 2000);
  CHECK(best["bytes_after"] == truth(workspace, best["change"]).at("f"));
  CHECK(has(workspace.run("corosize tune --from a.json").err, "needs the sources"));
  workspace.write("none.cpp", "int main() {}");
  CHECK(has(workspace.output("corosize tune none.cpp -- -std=c++20"), "no frame"));
}

}  // namespace
}  // namespace corosize::test
