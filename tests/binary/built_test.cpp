// Sizes from built files against the allocations of the same program.
#include <llvm/Support/Endian.h>

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kTools = "PATH=$(dirname " + kClang + "):$PATH; ";

class Built : public Workspace {
 public:
  Built() : Workspace("my projéct") { write("a.cpp", testdata("alignments.cpp")); }

  /// Leaves the program in `app`, and its object in a.o.
  std::map<std::string, Bytes> build(const std::string& compiler, const std::string& flags) const {
    return sizesIn(output(text("{0} -std=c++20 -w {1} -c a.cpp && {0} -w {1} a.o -o app && ./app", compiler, flags)));
  }

  /// Returns how many are marked as rounded.
  unsigned compare(const std::string& files, const std::map<std::string, Bytes>& truth) const {
    INFO(files);
    const Report read = report("--binary " + files);
    REQUIRE(truth.size() == 18);
    CHECK(read.coroutines.size() == truth.size());
    unsigned marked = 0;
    for (const auto& entry : truth) {
      const Coroutine& coroutine = named(read, entry.first);
      INFO(entry.first);
      CHECK(coroutine.basis == Basis::Binary);
      CHECK(coroutine.size == (coroutine.approximate ? llvm::alignTo(entry.second, coroutine.align) : entry.second));
      marked += coroutine.approximate ? 1 : 0;
    }
    return marked;
  }

  void refuses(const std::string& file, const std::string& cause) const {
    for (const char* command : {"report", "check"}) {
      const Ran ran = run(text("corosize {0} --binary {1}", command, file));
      CHECK_MESSAGE(ran.status == 2, file);
      CHECK(has(ran.err, file));
      CHECK(has(ran.err, cause));
    }
  }
};

TEST_CASE("a built file gives the allocated size of frames of every alignment") {
  const Built built;
  for (const auto& build : {std::pair<std::string, std::string>(kClang, "-O2 -g"),
                            {kClang, "-O2 -gdwarf-4"},
                            {kClang, "-O2 -g -gsplit-dwarf"},
                            {kClang, "-O2 -g -gz -fdebug-types-section"},
                            {kClang, "-O2 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all"},
                            {"g++", "-O2 -g"},
                            {"g++", "-O0 -gdwarf-4 -gz"},
                            {"g++", "-O2 -g -gsplit-dwarf"}}) {
    INFO(build.first, " ", build.second);
    const auto truth = built.build(build.first, build.second);
    CHECK(built.compare("app", truth) == 0);
    CHECK(built.compare("a.o", truth) == 0);
  }
  CHECK(built.compare("app", built.build(kClang, "-O0 -g")) < 9);
}

TEST_CASE("a built file gives each frame's name, place and slots") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + "namespace net { Task serve(int) " + holding(500, "reply") + " }");
  for (const std::string& compiler : {kClang + " -O0", std::string("g++ -O2")}) {
    workspace.output(compiler + " -std=c++20 -g -c a.cpp && rm -f gone.cpp && mv a.cpp gone.cpp");
    const Report report = workspace.report("--binary a.o");
    REQUIRE(report.coroutines.size() == 1);
    CHECK(report.coroutines[0].name == "net::serve(int)");
    CHECK(report.coroutines[0].location == Location{"a.cpp", 3});
    CHECK(occupantOf(report.coroutines[0], "reply").size == 500);
    CHECK(report.coroutines[0].chain.bound == Bound::AtLeast);
    workspace.output("mv gone.cpp a.cpp");
  }
}

TEST_CASE("Mach-O, COFF and WebAssembly objects are read, and CodeView gets the flag that helps") {
  const Built built;
  built.write("task.h", testdata("freestanding.hpp"));
  built.write("a.cpp",
              "#include \"task.h\"\nTask f(long n) { long b[99]; use(b); co_await std::suspend_always{}; use(&n); }");
  const auto compile = [&](const std::string& flags) {
    return built.output(text("{0} -std=c++20 -O2 --target={1} a.cpp", kClang, flags));
  };
  for (const std::string target :
       {"arm64-apple-macos", "x86_64-pc-windows-msvc", "i686-pc-windows-msvc", "i686-w64-mingw32", "wasm32"}) {
    INFO(target);
    compile(target + " -gdwarf -c -o a.o");
    const Report report = built.report("--binary a.o");
    CHECK(named(report, "f").size == allocatedIn(compile(target + " -S -emit-llvm -o -")));
    CHECK(named(report, "f").location.line == 2);
    CHECK_FALSE(named(report, "f").approximate);
    CHECK(largestOccupants(named(report, "f")).front()->size >= 99 * 4);
  }
  built.output(kTools + "wasm-ld --no-entry --export-all --allow-undefined a.o -o a.wasm");
  CHECK(named(built.report("--binary a.wasm"), "f").size == named(built.report("--binary a.o"), "f").size);
  compile("x86_64-pc-windows-msvc -g -gcodeview -c -o a.obj");
  built.refuses("a.obj", "-gdwarf");
}

TEST_CASE("a lambda in a Windows object is held to the baseline from its source") {
  const Workspace workspace;
  workspace.write("task.h", testdata("freestanding.hpp"));
  workspace.write("a.cpp",
                  "#include \"task.h\"\nstruct A {};\nTask f(A) {\n"
                  "  return [](A) -> Task { char b[SIZE]; co_await std::suspend_always{}; use(b); }({});\n}\n");
  const std::string flags = " -std=c++20 -O2 --target=x86_64-pc-windows-msvc ";
  workspace.output("corosize check a.cpp --baseline b.json --track all --update-baseline --" + flags + "-DSIZE=16");
  workspace.output(kClang + flags + "-DSIZE=500 -gdwarf -c a.cpp -o a.obj");
  CHECK(workspace.report("--binary a.obj").coroutines.at(0).name == "f::(lambda)(A)");
  CHECK(workspace.run("corosize check --binary a.obj --baseline b.json").status == 1);
}

TEST_CASE("generic lambdas, which a built file names otherwise, are held to their own entries") {
  const Workspace workspace;
  workspace.write("task.h", testdata("freestanding.hpp"));
  workspace.write("a.cpp", R"(#include "task.h"
inline auto small = [](auto) -> Task { char b[SIZE]; co_await std::suspend_always{}; use(b); };
inline auto large = [](auto) -> Task { char b[700]; co_await std::suspend_always{}; use(b); };
extern "C" Task plain() { small(1); large(1); co_await std::suspend_always{}; })");
  for (const std::string target : {"x86_64-linux-gnu", "i686-pc-windows-msvc"}) {
    INFO(target);
    const std::string flags = " -std=c++20 -O0 -gdwarf --target=" + target;
    workspace.output("rm -f b.json; corosize check a.cpp --baseline b.json --track all --update-baseline -- -DSIZE=16" +
                     flags);
    for (const unsigned size : {16, 500}) {
      workspace.output(text("{0}{1} -DSIZE={2} -c a.cpp -o a.o", kClang, flags, size));
      CHECK(workspace.run("corosize check --binary a.o --baseline b.json").status == (size == 16 ? 0 : 1));
    }
  }
}

TEST_CASE("an object's record gives a frame that is allocated and never resumed") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(#include <coroutine>
void* allocate(unsigned long);
struct Lost {
  struct promise_type {
    static void* operator new(unsigned long bytes) { return allocate(bytes); }
    Lost get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
Lost f(int at) { volatile char b[2000]; b[at] = 1; co_await std::suspend_always{}; b[at] = 2; })");
  workspace.output(kClang +
                   " -std=c++20 -O2 -fsave-optimization-record -foptimization-record-passes=coro-split -c a.cpp");
  CHECK(workspace.run("corosize check --binary a.o").status == 1);
}

TEST_CASE("a static coroutine without a size is not taken for its namesake in another unit") {
  const Built built;
  for (const std::string unit : {"a", "b"})
    built.write(unit + ".cpp", kPrelude + "static " + coroutineOf("worker", 100) + text("auto* {0} = worker;\n", unit));
  for (const std::string& compiler : {kClang, std::string("g++")})
    for (const std::string level : {"-g", "-g1"}) {
      INFO(compiler, level);
      built.output(
          text("{0} -std=c++20 -O2 -fPIC -g -c a.cpp && {0} -std=c++20 -O2 -fPIC {1} -c b.cpp && "
               "{0} -shared a.o b.o -o both.so",
               compiler, level));
      for (const std::string files : {"a.o b.o", "both.so"})
        CHECK(built.run("corosize check --binary " + files).status == (level == "-g" ? 0 : 2));
    }
}

TEST_CASE("nor is one in a Windows object, whose symbol does not show that it is static") {
  const Built built;
  built.write("task.h", testdata("freestanding.hpp"));
  built.write("a.cpp", "#include \"task.h\"\nstatic Task f() { co_await std::suspend_always{}; }\nauto* start = f;\n");
  built.output(
      text("{0} -gdwarf -o a.obj && {0} -o b.obj", kClang + " -std=c++20 --target=x86_64-pc-windows-msvc -c a.cpp"));
  CHECK(built.run("corosize check --binary a.obj").status == 0);
  CHECK(built.run("corosize check --binary a.obj b.obj").status == 2);
}

TEST_CASE("after link-time optimisation the program has the sizes, and Clang's objects are refused") {
  const Built built;
  for (const auto& build : {std::pair<std::string, std::string>(kClang, "-flto -fuse-ld=lld"),
                            {kClang, "-flto=thin -fuse-ld=lld"},
                            {"g++", "-flto"}}) {
    INFO(build.first, " ", build.second);
    const auto truth = built.build(build.first, "-O2 -g " + build.second);
    CHECK(built.compare("app", truth) == 0);
    if (build.first != kClang) CHECK(built.compare("a.o", truth) == 0);
    if (build.first == kClang) built.refuses("a.o", "give the linked file");
  }
}

TEST_CASE("archives, shared libraries and separate debug files are read, and damaged files are refused") {
  const Built built;
  const auto truth = built.build(kClang, "-O2 -g -fPIC -Wl,--build-id=0xabcdef0123456789");
  built.output(kTools + kClang + R"( -shared a.o -o liba.so && llvm-ar rc liba.a a.o && llvm-ar rcT thin.a a.o
      llvm-objcopy --only-keep-debug app app.debug && llvm-objcopy --strip-all app stripped
      llvm-objcopy --add-gnu-debuglink=app.debug stripped linked
      mkdir -p ids/.build-id/ab && cp app.debug ids/.build-id/ab/cdef0123456789.debug
      llvm-objcopy --strip-debug app bare && head -c 3000 a.o >short.o && head -c 9000 liba.a >short.a && : >empty.o)");
  for (const char* files : {"liba.so", "liba.a", "thin.a", "linked", "stripped --debug-dir ids", "a.o liba.a"})
    CHECK(built.compare(files, truth) == 0);
  built.refuses("stripped", "stripped");
  built.output("strip --strip-unneeded a.o -o unneeded.o");
  built.refuses("unneeded.o", "stripped");
  built.refuses("bare", "-g");
  built.refuses("short.o", "cut short");
  built.refuses("short.a", "cut short");
  built.refuses("empty.o", "empty");
  built.refuses("task.hpp", "not an object");
  built.refuses("absent.o", "No such file");
  std::string endless = built.read("a.o");
  for (std::size_t header = llvm::support::endian::read64le(&endless[0x28]); header < endless.size(); header += 64)
    if (endless[header + 4] == 2) endless[header + 32 + 5] = 3;  // The symbol table's size, by terabytes.
  built.write("endless.o", endless);
  built.refuses("endless.o", "cut short");
  built.output("echo >>app.debug");
  built.refuses("linked", "stripped");

  built.build(kClang, "-O2 -g -gsplit-dwarf");
  built.output("rm a.dwo");
  built.refuses("app", "a.dwo is missing");
}

TEST_CASE("an optimisation record that is older than its object is not read") {
  const Workspace workspace;
  const auto build = [&](unsigned bytes) {
    workspace.write("a.cpp", kPrelude + coroutineOf("f", bytes));
    workspace.output(kOtherClang + " -std=c++20 -O2 -fsave-optimization-record -c a.cpp");
  };
  build(4000);
  workspace.output("cp a.o cached.o");
  build(100);
  CHECK(named(workspace.report("--binary a.o"), "f").size < 200);
  workspace.output("sleep 0.05; cp cached.o a.o");
  CHECK(workspace.run("corosize report --binary a.o").status == 2);
}

TEST_CASE("debug information that dwz has shared between programs is read") {
  const Workspace workspace;
  workspace.write("both.hpp", kPrelude + "inline " + coroutineOf("shared", 300));
  for (const char* name : {"a", "b"}) {
    workspace.write(
        text("{0}.cpp", name),
        text("#include \"both.hpp\"\n{0}void use(const void*) {{}\nint main() {{ run(shared()); run({1}()); }",
             coroutineOf(name, 700), name));
    workspace.output(text("g++ -std=c++20 -O2 -g {0}.cpp -o {0}", name));
  }
  const std::string report = "corosize report --binary a --format json";
  const std::string sizes = " | grep -E '^ {3}\"(name|size|file|line|compiler)\"'";
  const std::string before = workspace.output(report + sizes);
  CHECK(has(before, "shared()"));
  CHECK(workspace.output("dwz -m common.debug a b && " + report + sizes) == before);
  CHECK(
      has(workspace.run("mkdir debug && mv common.debug debug && " + report).err, "common.debug, which holds a part"));
  CHECK(workspace.output(report + " --debug-dir debug" + sizes) == before);
}

TEST_CASE("a size that a compiler newer than any tested one has only described is marked") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude + coroutineOf("f", 100));
  workspace.output(kClang + " -std=c++20 -g -c a.cpp && sed 's/clang version 22/clang version 99/g' a.o >new.o");
  CHECK_FALSE(named(workspace.report("--binary a.o"), "f").approximate);
  CHECK(named(workspace.report("--binary new.o"), "f").approximate);
}

TEST_CASE("an object for another target gives that target's sizes") {
  const Workspace workspace;
  workspace.write("a.cpp", testdata("freestanding.cpp"));
  for (const char* target : {"armv7m-none-eabi", "powerpc64-linux-gnu", "riscv32"}) {
    const std::string flags = text("-std=c++20 -O2 -g --target={0}", target);
    const std::string remarks = workspace.output(text("{0} {1} -Rpass=coro-split -c a.cpp 2>&1", kClang, flags));
    const Report report = workspace.report("--binary a.o");
    REQUIRE_FALSE(report.coroutines.empty());
    for (const Coroutine& c : report.coroutines)
      CHECK(has(remarks, text("'{0}' (frame_size={1},", c.symbol, llvm::alignTo(c.size, c.align))));
  }
}

TEST_CASE("an optimisation record gives sizes that are marked, and whose rounding is no growth") {
  const Built built;
  built.build(kOtherClang, "-O2");
  built.refuses("a.o", "-fsave-optimization-record");
  for (const std::string& compiler : {kOtherClang, kClang}) {
    const auto truth = built.build(compiler, "-O2 -fsave-optimization-record -foptimization-record-passes=coro-split");
    CHECK(built.compare("a.o", truth) == truth.size());
    CHECK(built.compare("a.opt.yaml", truth) == truth.size());
    const std::string options = "--baseline b.json --max-frame none --no-fixes";
    built.output(
        text("corosize check {0} --track all --update-baseline a.cpp --compiler {1}{2}", options, compiler, kFlags));
    const Ran ran = built.run(text("corosize check {0} --binary a.o", options));
    CHECK_MESSAGE(ran.status == 0, ran.out, ran.err);
    CHECK(ran.err.find("does not track") == std::string::npos);
  }
}

}  // namespace
}  // namespace corosize::test
