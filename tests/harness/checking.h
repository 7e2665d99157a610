// Short ways to write coroutines of a given weight, and to check them.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <set>

#include "harness/workspace.h"
#include "model/json.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize::test {

/// Two lines, so what follows it starts on line 3.
inline const std::string kPrelude = "#include \"task.hpp\"\n[[gnu::leaf]] void use(const void*);\n";
inline const std::string kFlags = " -- -std=c++20 -O2 -I.";

/// A body that needs a buffer of this size across a suspension.
inline std::string holding(unsigned bytes, const std::string& name = "buf") {
  return text("{{ char {0}[{1}]; use({0}); co_await Tick{{}; use({0}); }", name, bytes);
}

/// A line that defines a coroutine with such a body.
inline std::string coroutineOf(const std::string& name, unsigned bytes) {
  return text("Task {0}() {1}\n", name, holding(bytes));
}

inline std::vector<Finding> findingsOf(const Workspace& workspace, const std::string& arguments) {
  const Ran ran = workspace.run("corosize check --no-fixes --format json " + arguments);
  REQUIRE_MESSAGE(ran.status < 2, ran.err);
  std::vector<Finding> findings = must(parseReport(ran.out)).findings;
  CHECK(ran.status == (findings.empty() ? 0 : 1));
  return findings;
}

/// The coroutines that have findings, in source order: "a b".
inline std::string flagged(const Workspace& workspace, const std::string& arguments) {
  std::vector<std::string> names;
  for (const Finding& finding : findingsOf(workspace, arguments)) names.push_back(bareName(finding.coroutine));
  return llvm::join(names, " ");
}

using Lines = std::set<std::string>;

/// "12 RULE" for each line that ends in a comment with a rule's name.
inline Lines markedIn(llvm::StringRef source) {
  Lines lines;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    ++number;
    if (const llvm::StringRef mark = line.rsplit("  // ").second; mark.contains('-') && !mark.contains(' '))
      lines.insert(text("{0} {1}", number, mark));
  }
  return lines;
}

/// Checks that `source` has a finding on each marked line, and on no other.
inline void checkMarked(const std::string& source, const std::string& options, const std::string& configuration = "",
                        const char* standard = "20") {
  const Workspace workspace;
  workspace.write("a.cpp", source);
  workspace.write(".corosize.yaml", configuration);
  Lines found;
  for (const Finding& finding : findingsOf(workspace, options + " a.cpp -- -std=c++" + standard))
    found.insert(text("{0} {1}", finding.location.line, finding.rule));
  REQUIRE_FALSE(found.empty());
  CHECK(llvm::join(found, ", ") == llvm::join(markedIn(source), ", "));
}

}  // namespace corosize::test
