#include "harness/fixing.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace corosize::test {
namespace {

/// Returns the end of the command line. Parsing the library's headers is most of a test, so few get them.
std::string prepare(const Workspace& workspace, const std::string& source) {
  for (const char* header : {"generated.hpp", "job.hpp"}) workspace.write(header, testdata(header));
  std::string prelude = "#include \"generated.hpp\"\nvoid opaque(const void*);\n";
  for (const std::string type : {"string", "string_view", "vector"})
    if (llvm::StringRef(source).contains("std::" + type)) prelude += "#include <" + type + ">\n";
  workspace.write("prelude.hpp", prelude);
  workspace.write("listed.yaml", testdata("listed.yaml"));
  workspace.write("a.cpp", source);
  return " -- -std=c++20 -O2 -include prelude.hpp ";
}

}  // namespace

Fixed fix(const std::string& source, const std::string& options, const std::string& flags) {
  const Workspace workspace;
  std::string said =
      workspace.output("corosize fix a.cpp --max-frame 150 " + options + prepare(workspace, source) + flags);
  const std::string code = workspace.read("a.cpp");
  return {code == source ? "" : code, std::move(said)};
}

void checkEach(const std::vector<Case>& cases, const std::string& options, const std::string& flags) {
  const auto opening = [](std::size_t index) { return text("namespace case{0} {{\n", index); };
  constexpr llvm::StringLiteral kClosing = "\n}  // case\n";
  std::string all;
  for (const auto [index, each] : llvm::enumerate(cases)) all += opening(index) + each.source + kClosing.str();
  const Fixed whole = fix(all, options, flags);

  for (const auto [index, each] : llvm::enumerate(cases)) {
    const llvm::StringRef fixed = whole.code.empty() ? all : whole.code;
    const std::string code = fixed.split(opening(index)).second.split(kClosing).first.str();
    // A frame's line names it, and those that belong to it are indented.
    std::string said;
    bool isOurs = false;
    for (const llvm::StringRef line : llvm::split(whole.said, '\n')) {
      if (!line.starts_with(" ")) isOurs = line.contains(text(" case{0}::", index));
      if (isOurs) said += line.str() + "\n";
    }
    INFO(code, "\n", said);
    CHECK((code != each.source) == each.changes);
    CHECK(has(each.changes ? code : said, each.expected));
  }
}

Report offers(const std::string& source, const std::string& options) {
  const Workspace workspace;
  return workspace.report("a.cpp --fixes " + options + prepare(workspace, source));
}

std::string whyItStays(const Coroutine& coroutine, const std::string& object) {
  std::set<llvm::StringRef> codes;
  for (const Fix& fix : coroutine.fixes) {
    if (fix.safety == Safety::Safe) return "";
    for (const Reason& doubt : fix.doubts) codes.insert(spell(doubt.code()));
  }
  for (const Remark& refusal : coroutine.refusals) codes.insert(spell(refusal.reason.code()));
  return codes.empty() ? spell(occupantOf(coroutine, object).detail.code()).str() : llvm::join(codes, " ");
}

}  // namespace corosize::test
