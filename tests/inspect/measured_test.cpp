// The compilers' profiles against the program's own counts, and changes that are weighed by measurements.
#include "inspected.h"
#include "render/style.h"

namespace corosize::test {
namespace {

struct Said {
  std::uint64_t steps, answers, allocations, liveBytes;
};

Said parse(const std::string& said) {
  const std::vector<std::string> words = linesOf(said, "").at(0);
  return {std::stoull(words.at(0)), std::stoull(words.at(1)), std::stoull(words.at(2)), std::stoull(words.at(3))};
}

/// Builds `app`, writes the file `profile`, and returns the counts of a build without instrumentation.
Said profile(const Inspected& program, const std::string& compiler) {
  const std::string command = compiler + " -std=c++20 -O2 -g a.cpp";
  program.database({{"a.cpp", command + " -o app"}});
  program.output(compiler == "g++" ? "rm -f *.gcda; " + command +
                                         " --coverage -o counted && ./counted once && "
                                         "gcov --json-format counted-a.gcda && mv counted-a.gcov.json.gz profile"
                                   : command +
                                         " -fprofile-instr-generate -o counted && ./counted once && "
                                         "llvm-profdata-22 merge default.profraw -o profile");
  return parse(program.output(command + " -o app && ./app once"));
}

TEST_CASE("a profile gives the calls and the allocations that the program counts") {
  const Inspected program("requests.cpp");
  for (const std::string& compiler : {kClang, kClang + " -DELIDABLE", std::string("g++")}) {
    INFO(compiler);
    const Said said = profile(program, compiler);
    const Report report = program.report("--measured profile");
    CHECK(named(report, "step").created == said.steps);
    CHECK(named(report, "answer").created == said.answers);
    CHECK(named(report, "unused").created == 0U);
    std::uint64_t allocations = 0;
    for (const Coroutine& coroutine : report.coroutines) allocations += coroutine.allocated.value_or(0);
    CHECK(allocations == said.allocations);
    const std::string table = program.output("corosize report --measured profile");
    CHECK(table.find("serve") < table.find("unused"));
  }
}

TEST_CASE("a profile of other code, or of the wrong kind, is refused with its reason") {
  const Inspected program("requests.cpp");
  const std::string source = program.read("a.cpp");
  const auto refusalOf = [&](const std::string& file) {
    const Ran ran = program.run("corosize report --measured " + file);
    CHECK(ran.status == 2);
    return ran.err;
  };
  for (const std::string& compiler : {std::string("g++"), kClang}) {
    program.write("a.cpp", source);
    profile(program, compiler);
    program.output(
        "sed -i 's/^long steps.*/&\\n\\n\\n\\n\\n\\n/; s/^  ++steps;/  if (++steps == 0) co_return;/' a.cpp");
    CHECK(has(refusalOf("profile"), "another version of the code"));
    program.write("a.cpp", "#include \"task.hpp\"\n" + coroutineOf("other", 100));
    CHECK(has(refusalOf("profile"), "another program"));
  }
  CHECK(has(refusalOf("default.profraw"), "llvm-profdata merge"));
  CHECK(has(refusalOf("counted-a.gcda"), "gcov --json-format"));
  program.output("head -c 200 profile >short");
  CHECK(has(refusalOf("short"), "short"));
}

TEST_CASE("a measured fix frees what it says, off the hot path, and leaves frames that do not matter") {
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    const Inspected program("requests.cpp");
    program.write(".corosize.yaml", "library: {tasks: [Task], awaitables: [Tick]}\n");
    const Said before = profile(program, compiler);
    program.start();
    program.output("corosize inspect --pid $(cat pid) --format json -o live.json");
    CHECK(has(program.output("corosize inspect --pid $(cat pid) -p ."), "a fix that needs --split frees"));
    const std::string fix = "corosize fix --split --measured live.json";
    const Ran fixed = program.run(compiler == kClang ? fix + " profile" : fix);
    const std::string words = fixed.out + fixed.err;
    INFO(words, program.read("a.cpp"));
    const Said after = parse(program.output(compiler + " -std=c++20 -O2 a.cpp -o fixed && ./fixed once"));
    CHECK(before.liveBytes - after.liveBytes >= 200 * 5900);
    CHECK(has(words, text("would hold {0} less", amount(before.liveBytes - after.liveBytes))));
    CHECK(named(program.report(""), "unused").size > 9000);
    if (compiler != kClang) continue;
    CHECK(after.allocations - before.allocations <= 200);
    CHECK(has(words, text("{0} more allocations", after.allocations - before.allocations)));
  }
}

TEST_CASE("no split goes where the profile counts many runs, or cannot count them") {
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    const Inspected program("requests.cpp");
    program.write(".corosize.yaml", "library: {tasks: [Task], awaitables: [Tick]}\n");
    // Now each connection waits inside its loop.
    program.output(
        R"(sed -i '/idle$/d; s/^    if (id == 0/    if (request == 19) co_await std::suspend_always{};\n&/' a.cpp)");
    const Said before = profile(program, compiler);
    program.start();
    program.output("corosize inspect --pid $(cat pid) --format json -o live.json");
    const Ran fixed = program.run("corosize fix --split --measured live.json profile");
    INFO(fixed.out, fixed.err);
    const Said after = parse(program.output(compiler + " -std=c++20 -O2 a.cpp -o fixed && ./fixed once"));
    CHECK(after.allocations - before.allocations <= 1);
    if (compiler == kClang) CHECK(before.liveBytes - after.liveBytes >= 200 * 3900);
  }
}

TEST_CASE("a measured experiment predicts the allocations that it saves") {
  const Inspected program("requests.cpp");
  const Said before = profile(program, kClang);
  const Json tuning = Json::parse(program.output("corosize tune --measured profile --format json"));
  const auto attribute = llvm::find_if(tuning["experiments"], [](const Json& e) { return e["kind"] == "attribute"; });
  REQUIRE_MESSAGE(attribute != tuning["experiments"].end(), tuning.dump());
  const Said after = parse(program.output(kClang + " -std=c++20 -O2 -DELIDABLE a.cpp -o tuned && ./tuned once"));
  CHECK((*attribute)["allocations_before"] == before.allocations);
  CHECK((*attribute)["allocations_after"] == after.allocations);
  CHECK(after.allocations < before.allocations);
}

}  // namespace
}  // namespace corosize::test
