#include "harness/checking.h"

using namespace corosize;
using namespace corosize::test;

namespace {

/// What bash offers for the last of `words`.
std::string offered(const std::string& words) {
  return Workspace().output(text(R"(source '{0}/packaging/corosize.bash'
      COMP_WORDS=(corosize {1}); COMP_CWORD=$(($(printf '%s\n' corosize {1} | wc -l) - 1))
      _corosize corosize "${{COMP_WORDS[-1]}" "${{COMP_WORDS[-2]}"; echo -n "${{COMPREPLY[*]}")",
                                 COROSIZE_SOURCE_DIR, words));
}

}  // namespace

TEST_CASE("bash completes commands, options and their values") {
  CHECK(offered("ch") == "check");
  CHECK(offered("check --max") == "--max-allocations --max-chain --max-frame --max-stack");
  CHECK(offered("check --format git") == "github gitlab");
  CHECK(offered("diff --format = m") == "markdown");
  CHECK(offered("check --baseline ''").empty());
  CHECK(offered("check a.cpp -- --max").empty());
}
