// The heap that frames hold, against the program's own count, and the values of their variables.
#include "inspected.h"

namespace corosize::test {
namespace {

const std::vector<std::string> kBuilds{kClang + " -O0", kClang + " -O2", "g++ -O0", "g++ -O2"};

void build(const Inspected& program, const std::string& compiler) {
  const std::string command = compiler + " -std=c++20 -g a.cpp -o app";
  program.database({{"a.cpp", command}});
  program.output(command);
}

TEST_CASE("a connection has its object although a registry holds that too, and none has the table that all share") {
  const Inspected program("connections.cpp");
  for (const std::string& compiler : kBuilds) {
    INFO(compiler);
    build(program, compiler);
    program.start();
    const Json result = program.inspectBothWays("-p . --no-fixes");
    INFO(result.dump());
    const Bytes blocks = std::stoull(linesOf(program.read("said"), "").at(0).at(1));
    const Json serve = frameOf(result, "serve");
    CHECK(serve["heap_bytes"] == blocks);
    CHECK(result["process"]["held"] == blocks);
    CHECK(result["process"]["shared"] >= 1 << 20);
    REQUIRE(serve["heap"].size() == 2);
    CHECK(serve["heap"][0]["variable"] == "conn");
    CHECK(serve["heap"][0]["type"] == "Connection");
    CHECK(serve["heap"][0]["member"] == ".headers");
    CHECK(serve["heap"][0]["member_bytes"] == 400 * 3200);
    CHECK(serve["heap"][1]["variable"] == "pending");

    // Different lines are different stacks.
    REQUIRE(result["stacks"].size() == 2);
    CHECK(result["stacks"][0]["lines"] == Json{program.lineOf("common"), program.lineOf("read")});
    CHECK(result["stacks"][1]["lines"] == Json{program.lineOf("rare"), program.lineOf("read")});
    CHECK(result["stacks"][0]["heap_bytes"].get<Bytes>() + result["stacks"][1]["heap_bytes"].get<Bytes>() == blocks);
    CHECK(has(program.output("corosize inspect --pid $(cat pid) -p . --no-fixes --format folded"), ";[heap] conn "));
  }
}

TEST_CASE("with another allocator the heap is a lower bound, and close to what the program asked for") {
  const Inspected program("connections.cpp");
  for (const std::string& compiler : kBuilds) {
    INFO(compiler);
    build(program, compiler);
    program.start("MALLOC_CONF=junk:free LD_PRELOAD=libjemalloc.so.2");
    const Json result = program.inspect("--pid $(cat pid) -p . --no-fixes");
    const Bytes asked = std::stoull(linesOf(program.read("said"), "").at(0).at(0));
    CHECK(result["process"]["held_is_lower_bound"] == true);
    CHECK(result["process"]["held"] <= asked);
    CHECK(result["process"]["held"] >= asked * 95 / 100);
  }
}

TEST_CASE("--show prints the variables of a stuck request, escaped, and nothing else prints memory") {
  const Inspected program("connections.cpp");
  for (const std::string& compiler : kBuilds) {
    INFO(compiler);
    build(program, compiler);
    program.start();
    const std::string inspect = "corosize inspect --pid $(cat pid) -p . --no-fixes ";
    const auto valuesOf = [&](const std::string& query) {
      std::map<std::string, std::string> values;
      const Json shown = program.inspectBothWays("-p . --show " + query)["shown"];
      REQUIRE(shown.size() == 1);
      for (const Json& variable : shown[0]["variables"]) values[variable["name"]] = variable["value"];
      return values;
    };
    auto request = valuesOf(text("a.cpp:{0}", program.lineOf("rare")));
    CHECK(request["id"] == "13");
    CHECK(request["pending"] == "26 elements");
    CHECK(request["ratio"] == "0.5");
    const Json all = program.inspect("--pid $(cat pid) -p . --no-fixes");
    auto leaf = valuesOf(all["stacks"][1]["addresses"][0]);
    CHECK(leaf["memo"] == R"("rent\n\x1B[2J")");
    CHECK(leaf["phase"] == "Reading");
    CHECK(all.dump().find("rent\\") == std::string::npos);
    CHECK(has(program.output(inspect + "--rare --top 1"), text(" :{0}", program.lineOf("rare"))));
    CHECK(has(program.run(inspect + "--show absent").err, "no suspended frame matches"));
  }
}

TEST_CASE("a local on the line of its await holds its heap, and an optional that was reset holds none") {
  const Inspected program("dead.cpp");
  for (const std::string& compiler : kBuilds) {
    INFO(compiler);
    build(program, compiler);
    program.start();
    CHECK(frameOf(program.inspect(), "one_line")["heap_bytes"] == 10 * 1000);
    CHECK(frameOf(program.inspect("--pid $(cat pid) -p . --no-fixes"), "after_reset")["heap_bytes"] == 10 * 1000);
  }
}

TEST_CASE("children stay under their request where only the heap leads there") {
  const Inspected program("joined.cpp");
  for (const std::string& compiler : kBuilds) {
    INFO(compiler);
    build(program, compiler);
    program.start();
    const Json result = program.inspect();
    REQUIRE_MESSAGE(result["stacks"].size() == 1, result.dump());
    CHECK(result["stacks"][0]["count"] == 60);
    CHECK(result["stacks"][0]["symbols"] ==
          Json{frameOf(result, "request")["symbol"], frameOf(result, "part")["symbol"]});
  }
}

}  // namespace
}  // namespace corosize::test
