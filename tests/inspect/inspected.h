// A program of testdata/inspected/ that runs while a test reads it.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {

class Inspected : public Workspace {
 public:
  explicit Inspected(const std::string& name) : Workspace("a prögram"), source_(testdata("inspected/" + name)) {
    write("a.cpp", source_);
    write("wait.hpp", testdata("inspected/wait.hpp"));
  }
  Inspected(const Inspected&) = delete;
  ~Inspected() { run("kill -9 $(cat pid)"); }

  /// Ends the last run of `app`, and starts another.
  void start(const std::string& environment = "") const {
    run("kill -9 $(cat pid); rm -f ready");
    output(environment + R"( setsid ./app >said 2>&1 & echo $! >pid
        for _ in $(seq 600); do [ -e ready ] && exit; sleep 0.05; done; exit 1)");
  }

  Json inspect(const std::string& options = "--pid $(cat pid)") const {
    return Json::parse(output("corosize inspect --format json " + options));
  }

  /// Of the running program, which its core must equal.
  Json inspectBothWays(const std::string& options = "") const {
    Json live = inspect("--pid $(cat pid) " + options);
    output("gcore -o core $(cat pid) && mv core.$(cat pid) core");
    Json core = inspect("--core core --binary app " + options);
    // A core also has pages that were not resident.
    core["process"]["resident"] = live["process"]["resident"];
    CHECK(core == live);
    return live;
  }

  unsigned lineOf(const std::string& comment) const {
    return 1 + llvm::count(source_.substr(0, source_.find("  // " + comment + "\n")), '\n');
  }

 private:
  std::string source_;
};

inline Json frameOf(const Json& result, const std::string& name) {
  const auto found =
      llvm::find_if(result["frames"], [&](const Json& f) { return bareName(f["name"].get<std::string>()) == name; });
  REQUIRE_MESSAGE(found != result["frames"].end(), name, result.dump());
  return *found;
}

}  // namespace corosize::test
