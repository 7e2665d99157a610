#include "render/wording.h"

#include <nlohmann/json.hpp>

#include "harness/checking.h"

namespace corosize::test {
namespace {

TEST_CASE("facts fill a sentence, and stay text") {
  CHECK(word(because(reason(Code::Stays, "Big{0}"), reason(Code::BorrowedBy, "a#|?}"))) ==
        "`Big{0}` stays in the frame: `a#|?}` points to it, and is used after a suspension");
  CHECK(word(reason(Code::KeptBy, "keep", 12)) == "kept by `keep` on line 12");
  CHECK(word(reason(Code::KeptBy, "", "")) == "kept by a function");
  CHECK(has(word(reason(Code::PassByReference, "big", 900, 1)), "the 1 call from coroutines is awaited"));
  CHECK(has(word(reason(Code::PassByReference, "big", 900, 2)), "the 2 calls from coroutines are all awaited"));
}

TEST_CASE("every code is in the schema under its spelling, so none is renamed unnoticed") {
  const Json schema = Json::parse(must(readFile(COROSIZE_SOURCE_DIR "/docs/report.schema.json")));
  Json spellings = Json::array();
  for (int number = 0; !spell(static_cast<Code>(number)).empty(); ++number) {
    const auto code = static_cast<Code>(number);
    spellings.push_back(spell(code).str());
    CHECK(codeNamed(spell(code)) == code);
  }
  CHECK(spellings == schema["$defs"]["code"]["examples"]);
}

TEST_CASE("JSON has a code beside each sentence, and decisions on a saved report go by the code") {
  const Workspace workspace;
  workspace.write("a.cpp", kPrelude +
                               "template <class T> Task never() { co_return; }\nTask far();\n"
                               "Task f() { char b[2000]; char* p = b; use(p); co_await far(); use(p); }\n"
                               "Task g() { char b[2000]; use(b); co_await Tick{}; }\n");
  Json report = Json::parse(workspace.output("corosize report a.cpp --fixes --format json" + kFlags + " -flto"));
  Json& f = report["coroutines"][report["coroutines"][0]["name"] == "f()" ? 0 : 1];
  const Json& g = report["coroutines"][report["coroutines"][0]["name"] == "f()" ? 1 : 0];
  CHECK(report["skipped"][0]["code"] == "never-instantiated");
  CHECK(f["refusals"][0]["message"] == "`b` stays in the frame: `p` points to it, and is used after a suspension");
  CHECK(f["refusals"][0]["code"] == "borrowed-by");
  CHECK(f["calls"][0]["code"] == "defined-elsewhere");
  CHECK(f["chain"]["unknown_codes"] == Json{"not-defined"});
  CHECK(f["note_codes"] == Json{"without-lto"});
  CHECK(g["fixes"][0]["doubt_codes"] == Json{"passed-to-unknown"});

  f["notes"][0] = "in other words";
  workspace.write("saved.json", report.dump());
  CHECK(has(workspace.output("corosize report --from saved.json"), "in other words"));
  f["note_codes"][0] = "from-a-later-release";
  workspace.write("saved.json", report.dump());
  CHECK(workspace.output("corosize report --from saved.json").find("in other words") == std::string::npos);
}

}  // namespace
}  // namespace corosize::test
