// Commands as real builds write them give the plain command's sizes, and leave the tree alone.
#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

constexpr const char* kSource = R"(#include "task.hpp"
void use(const void*);
Task f(int n) { int unused; while (n--) { { char b[500]; use(b); } co_await Tick{}; } }
)";

struct Fixture {
  Fixture() { workspace.write("a.cpp", kSource); }

  Coroutine analyze(const std::string& command) const {
    INFO(command);
    workspace.database({{"a.cpp", command + " -c a.cpp -o out/a.o"}});
    const Overlay before = workspace.snapshot();
    const Report report = workspace.report("--no-cache");
    CHECK((workspace.snapshot() == before));
    return named(report, "f");
  }

  void checkSame(const std::string& plain, std::initializer_list<std::string> commands) const {
    const Coroutine expected = analyze(plain);
    for (const std::string& command : commands) {
      const Coroutine actual = analyze(command);
      CHECK_MESSAGE(actual.size == expected.size, command);
      CHECK_MESSAGE(!actual.approximate, command);
      CHECK(actual.toolchain.compiler == expected.toolchain.compiler);
    }
  }

  Workspace workspace;
  std::string clang = kClang + " -std=c++20 -O2";
  std::string gcc = "g++ -std=c++20 -O2";
};

TEST_CASE_FIXTURE(Fixture, "link-time optimisation") {
  checkSame(clang, {clang + " -flto=thin -fwhole-program-vtables", clang + " -flto"});
  CHECK(has(word(analyze(clang + " -flto=thin").notes.at(0)), "link-time"));
}

TEST_CASE_FIXTURE(Fixture, "flags that only GCC knows") {
  checkSame(gcc, {gcc + " -fconcepts-diagnostics-depth=2 -fmodules-ts -fno-gnu-unique -flto=4 -fcoroutines --param "
                        "max-inline-insns-auto=9"});
}

TEST_CASE_FIXTURE(Fixture, "warnings") {
  checkSame(clang,
            {clang + " -Wall -Werror -Werror=unused-variable -Wno-such-thing -Werror=other-thing -pedantic-errors"});
  checkSame(gcc, {gcc + " -Wall -Werror=unused-variable -Wduplicated-cond"});
}

TEST_CASE_FIXTURE(Fixture, "launchers") {
  checkSame(clang, {"icecc " + clang, "env X=1 " + clang, "/usr/bin/env A=b sccache " + clang,
                    "cmake -E env A=b distcc " + clang});
  checkSame(gcc, {"ccache " + gcc});
}

TEST_CASE_FIXTURE(Fixture, "flags that write files") {
  checkSame(clang,
            {clang + " -Wp,-MD,a.d -MD -MF b.d -MJ c.json -fsave-optimization-record --serialize-diagnostics a.dia",
             clang + " -save-temps -ftime-trace -gsplit-dwarf -g -fstack-usage -Xclang -dependency-file -Xclang d.d "
                     "-Xclang -MT -Xclang a"});
  checkSame(
      gcc,
      {gcc +
       " -Wp,-MMD,a.d -MD -save-temps -fdump-tree-all -fstack-usage -gsplit-dwarf --coverage -fopt-info-all=a.txt"});
}

TEST_CASE_FIXTURE(Fixture, "--coverage keeps its effect on the size") {
  workspace.write("main.cpp",
                  "#include \"task.hpp\"\n#include <cstdio>\nvoid use(const void*) {}\nTask f(int);\n"
                  "int main() { run(f(1)); std::printf(\"size f %zu\\n\", tally.first); }");
  CHECK(analyze(clang + " --coverage").size ==
        sizesIn(buildAndRun(workspace, kClang, "a.cpp main.cpp -O2 --coverage").out).at("f"));
}

TEST_CASE_FIXTURE(Fixture, "a precompiled header that we cannot load") {
  workspace.write("pch.hpp", "#define FROM_HEADER 1\n");
  workspace.write("pch.hpp.pch", "CPCH from another version");
  workspace.write("a.cpp", std::string(kSource) + "#ifdef WANTED\nstatic_assert(FROM_HEADER);\n#endif\n");
  checkSame(clang, {clang + " -DWANTED -include-pch pch.hpp.pch", clang + " -DWANTED -include pch.hpp",
                    clang + " -DWANTED -Xclang -include-pch -Xclang pch.hpp.pch -Xclang -include -Xclang pch.hpp"});
}

TEST_CASE_FIXTURE(Fixture, "response files") {
  workspace.write("flags.rsp", "-std=c++20 -O2");
  checkSame(clang, {kClang + " @flags.rsp"});
}

TEST_CASE_FIXTURE(Fixture, "a cross compiler's name gives its target's sizes") {
  workspace.write("a.cpp", R"(namespace std {
      template <class R> struct coroutine_traits { using promise_type = R::promise_type; };
      template <class = void> struct coroutine_handle { static coroutine_handle from_address(void*) noexcept; }; }
      struct Wait { bool await_ready() noexcept; void await_suspend(auto) noexcept {} void await_resume() noexcept; };
      struct T { struct promise_type { T get_return_object(); Wait initial_suspend(); Wait final_suspend() noexcept; void unhandled_exception(); }; };
      T f() { co_await Wait{}; })");
  workspace.output("ln -s " + kClang + " armv7-none-eabi-clang++");
  for (const std::string compiler : {"./armv7-none-eabi-clang++", "/absent/arm-none-eabi-g++"}) {
    const Coroutine f = analyze(compiler + " -std=c++20 -O2");
    CHECK(has(f.toolchain.target, "arm"));
    CHECK(f.size < analyze(compiler.ends_with("g++") && compiler[0] == '/' ? gcc : clang).size);
  }
}

TEST_CASE_FIXTURE(Fixture, "a unit that needs another compiler's modules is skipped with that cause") {
  workspace.write("m.pcm", "not ours");
  workspace.write("a.cpp", std::string("import m;\n") + kSource);
  workspace.database({{"a.cpp", clang + " -fmodule-file=m=m.pcm -c a.cpp"}});
  const Ran ran = workspace.run("corosize report");
  CHECK(ran.status == 2);
  CHECK(has(ran.err, "module"));
}

TEST_CASE_FIXTURE(Fixture, "launchers with options") {
  workspace.write("cxx", "#!/bin/sh\nexec " + clang + " \"$@\"\n");
  workspace.output("chmod +x cxx");
  checkSame(clang,
            {"/absent/rewrapper -cfg=a.cfg -exec_root=/src " + clang, "rewrapper --labels=type=compile -- " + clang,
             "nice -n 5 ccache " + clang, "env -u NOTHING A=b " + clang, "env A=b nice -n 5 ./cxx"});
}

TEST_CASE_FIXTURE(Fixture, "the assembler and the compiler write no listing") {
  checkSame(gcc, {gcc + " -Wa,-alms=x.lst", gcc + " -Wa,--noexecstack,-a=y.lst,--MD,y.d -Xassembler -al=z.lst",
                  gcc + " -Xpreprocessor -MD -Xpreprocessor p.d -aux-info protos -dumpbase here -time=times"});
}

TEST_CASE_FIXTURE(Fixture, "code that its compiler only warns about") {
  workspace.write("a.cpp", std::string(kSource) + "char narrow(int n) { char c{n}; return c; }\n");
  CHECK_FALSE(analyze(clang + " -Wno-c++11-narrowing").approximate);
  CHECK_FALSE(analyze(gcc).approximate);
  workspace.write("a.cpp", std::string(kSource) + "char constant{1000};\n");
  CHECK_FALSE(analyze(gcc + " -Wno-narrowing").approximate);
}

#ifdef __x86_64__
TEST_CASE_FIXTURE(Fixture, "processors that only GCC knows") {
  checkSame(gcc, {gcc + " -mtune=intel", gcc + " -mfpmath=both", gcc + " -march=x86-64-v2 -mfpmath=387"});
  workspace.write("a.cpp", std::string(kSource) + "#ifndef __SSSE3__\n#error needs SSSE3\n#endif\n");
  CHECK_FALSE(analyze(gcc + " -march=nano-x2").approximate);
}
#endif

TEST_CASE_FIXTURE(Fixture, "integer types are those of the unit's compiler") {
  // As arm-none-eabi-g++ has it, uint32_t is not `unsigned`. No flag shows that: it is only among the macros.
  workspace.write("cross-g++", R"(#!/bin/sh
      case " $* " in
        *" -dM "*) g++ "$@" | sed 's/__UINT32_TYPE__ .*/__UINT32_TYPE__ long unsigned int/';;
        *) exec g++ -U__UINT32_TYPE__ '-D__UINT32_TYPE__=long unsigned int' "$@";;
      esac)");
  workspace.output("chmod +x cross-g++");
  workspace.write("a.cpp", std::string(kSource) + "void put(unsigned) {}\nvoid put(__UINT32_TYPE__) {}\n");
  CHECK_FALSE(analyze("./cross-g++ -std=c++20").approximate);
}

TEST_CASE_FIXTURE(Fixture, "what a script or the environment adds to the command is compiled too") {
  workspace.write("big/size.hpp", "#define SIZE 4000\n");
  workspace.write("a.cpp", R"(#include "task.hpp"
      #if __has_include(<size.hpp>)
      #include <size.hpp>
      #elif !defined SIZE
      #define SIZE 1000
      #endif
      void use(const void*);
      Task f() { char b[SIZE]; use(b); co_await Tick{}; use(b); })");
  workspace.write("launch", "#!/bin/sh\nexec \"$@\" -DSIZE=4000\n");
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    workspace.write("bin/clang++-22", "#!/bin/sh\nexec " + compiler + " -DSIZE=4000 \"$@\" -O2\n");
    workspace.output("chmod +x launch bin/*");
    const Bytes expected = analyze(compiler + " -std=c++20 -O2 -DSIZE=4000").size;
    for (const std::string& command :
         {std::string("bin/clang++-22"), "env CPATH=big " + compiler + " -O2",
          "CPLUS_INCLUDE_PATH=big " + compiler + " -O2", "./launch " + compiler + " -O2"}) {
      INFO(command);
      const Coroutine f = analyze(command + " -std=c++20");
      CHECK(f.size == expected);
      CHECK(occupantOf(f, "b").size == 4000);
      CHECK(f.toolchain.optimization == "-O2");
      CHECK_FALSE(f.approximate);
    }
  }
  CHECK(named(workspace.report("a.cpp --compiler bin/clang++-22 --no-run-compiler -- -std=c++20"), "f").approximate);
}

}  // namespace
}  // namespace corosize::test
