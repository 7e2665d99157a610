// The manual's `console` blocks are run, and must print what they show. "..." stands for any text, or any lines.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include "check/rule.h"
#include "harness/checking.h"
#include "harness/program.h"

namespace corosize::test {
namespace {

const std::string kRoot = COROSIZE_SOURCE_DIR "/";

/// The contents of each block in that language.
std::vector<llvm::StringRef> blocksOf(llvm::StringRef page, const std::string& language) {
  std::vector<llvm::StringRef> blocks;
  const std::string fence = "```" + language + "\n";
  for (const llvm::StringRef rest : llvm::drop_begin(llvm::split(page, fence)))
    blocks.push_back(rest.split("```").first);
  return blocks;
}

struct Step {
  std::string command;
  std::string shown;
};

std::vector<Step> stepsOf(llvm::StringRef page) {
  std::vector<Step> steps;
  for (const llvm::StringRef block : blocksOf(page, "console"))
    for (llvm::StringRef line : llvm::split(block.drop_back(), '\n'))
      if (line.consume_front("$ "))
        steps.push_back({line.str(), ""});
      else
        steps.back().shown += line.str() + "\n";
  return steps;
}

/// Any release of Clang 22 will do.
bool shows(const std::string& shown, const std::string& printed) {
  std::string pattern;
  const std::string loose = llvm::Regex(R"(clang 22\.[0-9.]+)").sub("clang 22...", shown);
  for (const llvm::StringRef piece : llvm::split(loose, "..."))
    pattern += (pattern.empty() ? "^" : ".*") + llvm::Regex::escape(piece.drop_front(piece.starts_with("\n")));
  return llvm::Regex(pattern + "$").match(printed);
}

std::vector<std::string> pages() {
  std::vector<std::string> found{"README.md", "CHANGELOG.md"};
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(kRoot + "docs", error), end; file != end; file.increment(error))
    if (llvm::sys::path::extension(file->path()) == ".md") found.push_back(file->path().substr(kRoot.size()));
  return found;
}

TEST_CASE("the README and the walk-throughs print what they show") {
  std::size_t compared = 0;
  for (const std::string& name : pages()) {
    const std::vector<Step> steps = stepsOf(must(readFile(kRoot + name)));
    if (steps.empty()) continue;
    const Workspace workspace;
    std::string script = text(
        "cp -r '{0}examples' . && rm -rf examples/*/build\nln -s {1} clang++-22\nexport PATH=$PATH:$PWD COLUMNS=110\n",
        kRoot, kClang);
    for (const Step& step : steps) script += "echo @step\n{ " + step.command + "\n} 2>&1\n";
    const std::string printed = workspace.run(script).out;
    const auto outputs = llvm::to_vector(llvm::drop_begin(llvm::split(printed, "@step\n")));
    REQUIRE(outputs.size() == steps.size());
    for (const auto [step, output] : llvm::zip(steps, outputs)) {
      const std::string what = text("{0}: $ {1}\n{2}", name, step.command, output);
      CHECK_MESSAGE(shows(step.shown, output.str()), what);
      ++compared;
    }
  }
  CHECK(compared > 20);
}

TEST_CASE("each rule's example has a finding of that rule, and its corrected example has none") {
  const std::string page = must(readFile(kRoot + "docs/rules.md"));
  const Workspace workspace;
  workspace.write("examples.hpp", testdata("rule_examples.hpp"));
  std::string source = "#include \"examples.hpp\"\n";
  std::map<unsigned, std::string> startsOfExamples;  // The rule that is expected from each line on.
  std::set<std::string> described;
  for (const llvm::StringRef section : llvm::drop_begin(llvm::split(page, "\n## "))) {
    const std::string rule = section.split('\n').first.str();
    described.insert(rule);
    const std::vector<llvm::StringRef> examples = blocksOf(section, "cpp");
    REQUIRE_MESSAGE(examples.size() == 2, rule);
    for (const auto [index, example] : llvm::enumerate(examples)) {
      startsOfExamples[llvm::count(source, '\n')] = index == 0 ? rule : "";
      source += text("namespace example{0} {{\n{1}}\n", startsOfExamples.size(), example);
    }
  }
  workspace.write("a.cpp", source);
  workspace.write(".corosize.yaml", testdata("rule_examples.yaml"));
  std::set<std::string> found;
  for (const Finding& finding :
       findingsOf(workspace, "a.cpp --enable all -- -std=c++20 -O2 -I" + kRoot + "runtime/include")) {
    const std::string what = text("line {0}: {1}", finding.location.line, finding.message);
    CHECK_MESSAGE(finding.rule == std::prev(startsOfExamples.lower_bound(finding.location.line))->second, what);
    found.insert(finding.rule);
  }
  CHECK(llvm::join(found, " ") == llvm::join(described, " "));
  for (const RuleText& rule : allRules()) CHECK(described.contains(rule.id.str()));
}

TEST_CASE("each link leads to a file, and to a heading in it") {
  const llvm::Regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  for (const std::string& name : pages()) {
    const std::string page = must(readFile(kRoot + name));
    llvm::SmallVector<llvm::StringRef> groups;
    for (llvm::StringRef rest = page; link.match(rest, &groups); rest = groups[0].end()) {
      const std::string what = name + ": " + groups[0].str();
      const std::string target =
          groups[1].empty() ? kRoot + name : realPath(groups[1], llvm::sys::path::parent_path(kRoot + name));
      REQUIRE_MESSAGE(llvm::sys::fs::exists(target), what);
      if (groups[2].empty()) continue;
      std::string headings = llvm::StringRef(must(readFile(target))).lower();
      std::erase_if(headings, [](char c) { return llvm::StringRef("`',:?.").contains(c); });
      llvm::replace(headings, ' ', '-');
      CHECK_MESSAGE(headings.find("#-" + groups[2].str() + "\n") != std::string::npos, what);
    }
  }
}

}  // namespace
}  // namespace corosize::test
