#include "harness/program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace corosize::test {

Ran buildAndRun(const Workspace& workspace, const std::string& compiler, const std::string& arguments) {
  workspace.output(compiler + " -std=c++20 -w " + arguments + " -o ../program");
  // LeakSanitizer needs ptrace, which containers often forbid.
  Ran ran = workspace.run("ASAN_OPTIONS=detect_leaks=0 ../program");
  REQUIRE_MESSAGE(ran.status == 0, llvm::StringRef(ran.err).substr(ran.err.find("ERROR")).take_front(3000).str());
  return ran;
}

std::vector<std::vector<std::string>> linesOf(const std::string& output, const std::string& first) {
  std::vector<std::vector<std::string>> lines;
  for (llvm::StringRef line : llvm::split(output, '\n')) {
    if (!line.consume_front(first)) continue;
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line, words);
    if (!words.empty()) lines.emplace_back(words.begin(), words.end());
  }
  return lines;
}

std::map<std::string, Bytes> sizesIn(const std::string& output) {
  std::map<std::string, Bytes> sizes;
  for (const std::vector<std::string>& words : linesOf(output, "size ")) sizes[words[0]] = std::stoull(words[1]);
  return sizes;
}

Bytes allocatedIn(llvm::StringRef ir) {
  llvm::SmallVector<llvm::StringRef> groups;
  REQUIRE(llvm::Regex(R"(call .*@"?(_Znw|\?\?2@)[^(]*\(i[0-9]+ noundef ([0-9]+)\))", llvm::Regex::Newline)
              .match(ir, &groups));
  return std::stoull(groups[2].str());
}

}  // namespace corosize::test
