#include "harness/program.h"
#include "model/json.h"

namespace corosize::test {
namespace {

/// good.cpp must be reported whatever bad.cpp does.
Ran runBeside(const std::string& bad, const std::string& options) {
  const Workspace workspace;
  workspace.write("good.cpp", "#include \"task.hpp\"\nTask f() { co_return; }\n");
  workspace.write("bad.cpp", "// co_await\n" + bad);
  Ran ran = workspace.run("corosize report good.cpp bad.cpp --format json " + options +
                          " -- -std=c++20 -fconstexpr-steps=2000000000");
  const Report report = must(parseReport(ran.out));
  CHECK(ran.status == 2);
  CHECK(named(report, "f").size > 0);
  CHECK(report.skipped.at(0).name == "bad.cpp");
  CHECK(has(ran.err, word(report.skipped.at(0).reason)));
  return ran;
}

constexpr const char* kSlow =
    "constexpr int spin() { for (long i = 0; i < 900000000; ++i) {} return 0; }\nconstexpr int x = spin();\n";

TEST_CASE("a unit that crashes, hangs or exhausts memory costs only itself") {
  CHECK(has(runBeside("#pragma clang __debug crash\n", "").err, "crashed"));
  CHECK(has(runBeside(kSlow, "--unit-timeout 5").err, "--unit-timeout"));
  CHECK(
      has(runBeside("#define T(x) x x x x x x x x x x\n#define I(x) x\nint a[] = {I(T(T(T(T(T(T(T(T(T(+1))))))))))};\n",
                    "--unit-memory 400M")
              .err,
          "--unit-memory"));
}

TEST_CASE("a variable-length array in a coroutine does not take the run down") {
  const Workspace workspace;
  workspace.write("good.cpp", "#include \"task.hpp\"\nTask f() { co_return; }\n");
  workspace.write(
      "vla.cpp",
      "#include \"task.hpp\"\nvoid use(void*);\nTask g(int n) { char b[n]; use(b); co_await Tick{}; use(b); }\n");
  const Ran ran = workspace.run("corosize report good.cpp vla.cpp -- -std=c++20");
  CHECK(has(ran.out, "f()"));
  CHECK(has(ran.out + ran.err, "vla.cpp"));
}

TEST_CASE("an interrupt stops the workers, and leaves the old output and no temporary file") {
  const Workspace workspace;
  workspace.write("slow.cpp", kSlow);
  workspace.write("out.txt", "old");
  const Ran ran = workspace.run(R"(set -m; mkdir tmp
      TMPDIR=$PWD/tmp corosize report slow.cpp -o out.txt -- -std=c++20 -fconstexpr-steps=2000000000 &
      until log=$(ls tmp/*/*.log 2>/dev/null); do sleep 0.05; done
      worker=$(grep -ls "^PPid:.$!$" /proc/[0-9]*/status)
      kill -INT $!; wait $!; echo "status $?"
      [ -n "$worker" ] && [ ! -e "$worker" ] && rmdir tmp)");
  CHECK(ran.status == 0);
  CHECK(has(ran.out, "status 130"));
  CHECK(workspace.read("out.txt") == "old");
}

TEST_CASE("a run that is killed leaves no compiler running") {
  const Workspace workspace;
  workspace.write("a.cpp", "#include \"task.hpp\"\nTask f() { co_return; }\n");
  workspace.write("g++", R"(#!/bin/sh
      case " $* " in *" $HANGS "*) sleep 60 & echo $! >pid.new; mv pid.new pid; wait;; esac
      exec g++ "$@")");
  // While it is asked for its version, and while it compiles.
  for (const std::string step : {"-dM", "-g2"})
    CHECK(workspace
              .run("chmod +x g++; rm -f pid; TMPDIR=$PWD HANGS=" + step +
                   R"( corosize report a.cpp --compiler ./g++ -- -std=c++20 &
                  until [ -e pid ]; do sleep 0.05; done
                  kill -KILL $!
                  for _ in $(seq 200); do grep -qs '^State:.[RS]' /proc/$(cat pid)/status || exit 0; sleep 0.05; done
                  kill $(cat pid); exit 1)")
              .status == 0);
}

}  // namespace
}  // namespace corosize::test
