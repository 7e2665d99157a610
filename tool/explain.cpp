#include "render/explain.h"

#include "commands.h"

namespace corosize {
namespace {

struct Options {
  std::string query;
  bool full = false;
  bool noFixes = false;
};

/// The options that shape the analysis, as they were given.
Arguments wordsFor(const Input& input) {
  const ProjectRequest& project = input.project;
  Arguments words = project.files;
  for (const auto& [option, value] :
       {std::pair("-p", project.buildDirectory), std::pair("--compiler", project.compiler),
        std::pair("--root", project.root), std::pair("--config", input.configFile)})
    if (!value.empty()) words.insert(words.end(), {option, value});
  for (const std::string& flag : project.extraArguments) words.push_back("--extra-arg=" + flag);
  if (project.flags) {
    words.emplace_back("--");
    llvm::append_range(words, *project.flags);
  }
  return words;
}

llvm::Expected<int> run(Input& input, const Options& options) {
  // `explain a.cpp:41 -- FLAGS` need not name the file twice.
  if (ProjectRequest& project = input.project;
      project.flags && project.files.empty() && llvm::StringRef(options.query).split(':').first.contains('.'))
    project.files = {llvm::StringRef(options.query).split(':').first.str()};
  input.selection.withProposals = !options.noFixes;
  auto loaded = Analyzer::load(input);
  if (!loaded) return loaded.takeError();
  auto matches = loaded->lookUp(options.query);
  if (!matches) {
    complain(llvm::toString(matches.takeError()));
    return finish("", "", loaded->report, kTrouble);
  }
  const Style style = input.style();
  const ExplainOptions how{fixSearchOf(input, !options.noFixes), options.full, wordsFor(input)};
  llvm::stable_sort(*matches, [](const Coroutine* a, const Coroutine* b) { return a->size > b->size; });
  std::string result = explain(loaded->report, *matches->front(), how, style).layout;
  // Fixes take compiles, so what is known goes out first.
  if (llvm::Error error = input.output.empty() ? writeResult("", std::exchange(result, "")) : llvm::Error::success())
    return error;
  if (!options.noFixes)
    if (llvm::Error error = loaded->addFixes([&](const Coroutine& c) { return llvm::is_contained(*matches, &c); }))
      return error;
  result += explain(loaded->report, *matches->front(), how, style).rest;
  for (const Coroutine* coroutine : llvm::ArrayRef(*matches).drop_front(options.full ? 1 : matches->size()))
    result += "\n" + printExplanation(loaded->report, *coroutine, how, style);
  if (!options.full) result += printOtherFrames(*matches, style);
  return finish(input.output, result, loaded->report);
}

}  // namespace

Action addExplain(CLI::App& command, Input& input) {
  const auto options = std::make_shared<Options>();
  command.add_option("NAME", options->query, "A coroutine's name or symbol, or FILE:LINE within it")
      ->required()
      ->type_name("");
  command.add_flag("--full", options->full, "Show every slot, suspension, call and instantiation");
  command.add_flag("--no-fixes", options->noFixes, "Do not try fixes, which costs a few more parses");
  addInputOptions(command, input);
  command.footer(
      "Examples:\n  corosize explain Session::serve -p build\n  corosize explain server.cpp:41 server.cpp -- "
      "-std=c++20 -O2");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
