// Commands in MSVC's syntax, against the code that the same commands make.
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kOptions = " /nologo /TP /std:c++20 /EHsc /W4 /Zi /MD /DEXTRA=200 /I \"my include\" /showIncludes";

class Windows : public Workspace {
 public:
  Windows() {
    write("my include/task.h", testdata("freestanding.hpp"));
    // A long has four bytes there, and eight here.
    write("a.cpp",
          "#include \"task.h\"\nTask f() { long b[100 + EXTRA]; use(b); co_await std::suspend_always{}; use(b); }\n");
  }

  Bytes truth(const std::string& command) const {
    output(command + " /clang:-S /clang:-emit-llvm /clang:-oa.ll a.cpp");
    return allocatedIn(read("a.ll"));
  }
};

TEST_CASE("clang-cl's sizes are exact, and nothing is written") {
  for (const std::string& compiler : {kClang, kOtherClang})
    for (const char* level : {" /O2", " /Od"}) {
      const Windows project;
      const std::string command = text("{0} --driver-mode=cl{1}{2}", compiler, kOptions, level);
      INFO(command);
      project.database({{"a.cpp", command + " /Foa.obj /Fda.pdb /c a.cpp"}});
      const Overlay before = project.snapshot();
      const Report report = project.report("");
      CHECK(project.snapshot() == before);
      CHECK(named(report, "f").size == project.truth(command));
      CHECK_FALSE(named(report, "f").approximate);
    }
}

TEST_CASE("cl.exe gets marked sizes, and the rules") {
  const Windows project;
  project.database({{"a.cpp", "cl.exe" + kOptions + " /O2 /Foa.obj /c a.cpp"}});
  const Report report = project.report("");
  CHECK(named(report, "f").approximate);
  CHECK(named(report, "f").size == project.truth(kClang + " --driver-mode=cl /O2" + kOptions));
  CHECK(has(project.output("corosize report"), "MSVC"));
  project.write("a.cpp", "#include \"task.h\"\nTask spin() { for (;;) use(0); co_return; }\n");
  CHECK(flagged(project, "") == "spin");
}

TEST_CASE("a fix is measured in a unit that has a virtual table") {
  const Windows project;
  project.write("a.cpp",
                "#include \"task.h\"\nstruct S { virtual void v() {} };\nvoid make() { S s; use(&s); }\n"
                "Task f() { char b[2000]; use(b); co_await std::suspend_always{}; }\n");
  const std::string command = kClang + " --driver-mode=cl /O2" + kOptions;
  project.database({{"a.cpp", command + " /c a.cpp"}});
  const std::string said = project.output("corosize fix --unsafe");
  CHECK(std::stoul(llvm::StringRef(said).split("; stack ").second.split("-> ").second.str()) >= 2000);
  CHECK(project.truth(command) < 100);
}

}  // namespace
}  // namespace corosize::test
