#include "harness/program.h"
#include "support/error.h"

namespace corosize::test {
namespace {

struct Fixture {
  Fixture() {
    workspace.write("second/size.hpp", "#define SIZE 96\n");
    workspace.write("first/other.hpp", "");
    workspace.write("a.cpp",
                    "#include \"task.hpp\"\n#include <size.hpp>\nvoid use(void*);\nTask f() { char b[SIZE + MORE]; "
                    "use(b); co_await Tick{}; }\n");
  }

  Bytes buffer(const std::string& flags = "-DMORE=0", const std::string& options = "") const {
    return occupantOf(named(workspace.report("a.cpp " + options + " -- -std=c++20 -Ifirst -Isecond " + flags), "f"),
                      "b")
        .size;
  }

  /// An entry is replaced by renaming, so its inode changes whenever its unit is analysed again.
  std::string entries() const { return workspace.output("ls -i $COROSIZE_CACHE_DIR/llvmcache-*"); }

  Workspace workspace;
};

TEST_CASE_FIXTURE(Fixture, "an unchanged unit is not analysed again, even in another checkout") {
  const std::string command = "corosize report a.cpp --format json -- -std=c++20 -Ifirst -I$PWD/second -DMORE=0";
  const std::string first = workspace.output(command);
  const std::string stored = entries();
  CHECK(workspace.output("touch a.cpp && " + command) == first);
  CHECK(workspace.output("cp -r . ../copy && cd ../copy && " + command) == first);
  CHECK(entries() == stored);
}

TEST_CASE_FIXTURE(Fixture, "a changed header is noticed though its size and time stamp are the same") {
  for (const std::string compiler : {"", "--compiler g++"}) {
    workspace.write("second/size.hpp", "#define SIZE 96\n");
    CHECK(buffer("-DMORE=0", compiler) == 96);
    workspace.output(
        "touch -r second/size.hpp ../stamp && echo '#define SIZE 64' > second/size.hpp && touch -r ../stamp "
        "second/size.hpp");
    CHECK(buffer("-DMORE=0", compiler) == 64);
  }
}

TEST_CASE_FIXTURE(Fixture, "a changed flag is noticed") {
  CHECK(buffer() == 96);
  CHECK(buffer("-DMORE=32") == 128);
}

TEST_CASE_FIXTURE(Fixture, "a new header that shadows an old one is noticed") {
  CHECK(buffer() == 96);
  workspace.write("first/size.hpp", "#define SIZE 256\n");
  CHECK(buffer() == 256);
}

TEST_CASE_FIXTURE(Fixture, "a damaged entry is ignored, and concurrent runs agree") {
  CHECK(buffer() == 96);
  workspace.output("truncate -s -9 $COROSIZE_CACHE_DIR/llvmcache-*");
  workspace.output(
      "for i in 1 2 3; do corosize report a.cpp -o ../$i -- -std=c++20 -Ifirst -Isecond -DMORE=0 & done; wait; cmp "
      "../1 ../2 && cmp ../1 ../3");
  CHECK(buffer() == 96);
}

TEST_CASE_FIXTURE(Fixture, "the cache stays within its size, and one that cannot be written costs only a warning") {
  buffer();
  const Bytes one = std::stoull(workspace.output("cat $COROSIZE_CACHE_DIR/llvmcache-* | wc -c"));
  for (const char* more : {"-DMORE=1", "-DMORE=2", "-DMORE=3"})
    buffer(more, "--cache-size " + std::to_string(one * 5 / 2));
  CHECK(linesOf(entries(), "").size() == 2);
  const Ran ran = workspace.run("corosize report a.cpp --cache-dir a.cpp/cache -- -std=c++20 -Isecond -DMORE=0");
  CHECK(ran.status == 0);
  CHECK(has(ran.err, "not cached"));
}

TEST_CASE_FIXTURE(Fixture, "a new header that only GCC would read is noticed") {
  workspace.write("second/gcc/size.hpp", "#define SIZE 96\n");
  workspace.write("second/size.hpp",
                  "#ifdef __clang__\n#define SIZE 8\n#elif __has_include(<huge.hpp>)\n#define SIZE 9000\n#else\n"
                  "#include <gcc/size.hpp>\n#endif\n");
  const auto size = [&] {
    return named(workspace.report("a.cpp --compiler g++ -- -std=c++20 -Ifirst -Isecond -DMORE=0"), "f").size;
  };
  const Bytes before = size();
  workspace.write("first/gcc/size.hpp", "#define SIZE 4096\n");
  CHECK(size() == before + 4000);
  workspace.write("first/huge.hpp", "");
  CHECK(size() > 9000);
}

TEST_CASE_FIXTURE(Fixture, "a change to a script round the compiler, or to what it reads, is noticed") {
  for (const std::string& compiler : {kClang, std::string("g++")}) {
    INFO(compiler);
    const auto wrap = [&](const std::string& more) {
      workspace.write("cxx", text("#!/bin/sh\nexec {0} -DMORE={1} \"$@\"\n", compiler, more));
      workspace.output("chmod +x cxx");
    };
    wrap("0");
    CHECK(buffer("", "--compiler ./cxx") == 96);
    wrap("$(cat more)");
    for (const Bytes more : {32, 64}) {
      workspace.write("more", std::to_string(more));
      CHECK(buffer("", "--compiler ./cxx") == 96 + more);
    }
  }
}

TEST_CASE_FIXTURE(Fixture, "another build of corosize does not use the entries of this one") {
  buffer();
  workspace.output(R"sh(cp "$(command -v corosize)" ../other
      at=$(readelf -SW ../other | sed -n 's/.*\.note\.gnu\.build-id *NOTE *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
      printf other | dd of=../other bs=1 seek=$((0x$at + 16)) conv=notrunc
      ../other report a.cpp -- -std=c++20 -Ifirst -Isecond -DMORE=0)sh");
  CHECK(linesOf(entries(), "").size() == 2);
}

TEST_CASE_FIXTURE(Fixture, "a compiler that was killed or ran out of disk is asked again") {
  // Without the first, there is no size; without the second, there are no slots.
  workspace.write("g++", R"(#!/bin/sh
      case " $* " in *" $(cat ../fails) "*) echo 'fatal error: No space left on device'; exit 1;; esac
      exec g++ "$@")");
  workspace.write("a.cpp",
                  "#include \"task.hpp\"\n#include <cstdio>\nTask f() {\n  char b[5000];\n"
                  "  std::snprintf(b, 9, \"%d\", 1);\n  std::puts(b);\n  co_await Tick{};\n}\n");
  const std::string command = "corosize report a.cpp --fixes --format json --compiler ./g++ ";
  const std::string flags = " -- -std=c++20 -Wall -Werror";
  const std::string right = workspace.output("chmod +x g++; echo never >../fails; " + command + "--no-cache" + flags);
  for (const char* step : {"-MD", "-g2"}) {
    INFO(step);
    workspace.output(text("rm -rf $COROSIZE_CACHE_DIR; echo {0} >../fails", step));
    CHECK(workspace.run(command + flags).out != right);
    CHECK(workspace.output(text("echo never >../fails; {0}{1}", command, flags)) == right);
  }
}

}  // namespace
}  // namespace corosize::test
