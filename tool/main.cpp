#include <csignal>
#include <deque>

#include "commands.h"
#include "project/compiler.h"

using namespace corosize;

constexpr std::tuple<const char*, const char*, decltype(&addReport)> kCommands[] = {
    {"report", "List every coroutine's frame, largest first", addReport},
    {"explain", "Show what is in one frame, and why", addExplain},
    {"check", "Fail on frames that grew or are over budget, and on hazards around an await", addCheck},
    {"fix", "Rewrite oversized coroutines, with fixes that are proved and measured", addFix},
    {"tune", "Rank the flags, macros and changes to types that shrink many frames", addTune},
    {"diff", "Say what grew, shrank, appeared and vanished between two reports", addDiff},
    {"inspect", "Count the frames in a running process or a core file", addInspect},
    {"validate", "Compare the analysis with what a run really allocated", addValidate},
    {"lsp", "Show sizes, findings and fixes in an editor, as a language server", addLsp},
};

int main(int count, char** words) {
  std::signal(SIGPIPE, SIG_IGN);  // So that a closed pipe or a file size limit is an error that we can report.
  std::signal(SIGXFSZ, SIG_IGN);
  char** const end = words + count;
  char** const dashes = std::find(words, end, std::string_view("--"));

  CLI::App app("Says how big each C++20 coroutine frame is, why, and how to shrink it.", "corosize");
  app.set_version_flag("--version", "corosize " COROSIZE_VERSION " (" + ourCompiler().version + ")");
  app.footer(
      "Examples:\n"
      "  corosize report -p build\n"
      "  corosize explain serve server.cpp -- -std=c++20 -O2\n"
      "  corosize check -p build --max-frame 4k\n"
      "  corosize fix -p build --diff\n\n"
      "Exit status: 0 clean, 1 findings or mismatches, 2 could not do the job.");
  std::vector<std::pair<CLI::App*, Action>> commands;
  std::deque<Input> inputs;
  for (const auto& [name, summary, add] : kCommands) {
    CLI::App* command = app.add_subcommand(name, summary);
    // CLI11 never sees what follows "--".
    if (Input& input = inputs.emplace_back(); dashes != end) input.project.flags = Arguments(dashes + 1, end);
    commands.emplace_back(command, add(*command, inputs.back()));
  }
  app.require_subcommand(0, 1);
  try {
    app.parse(static_cast<int>(dashes - words), words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    complain(std::string(error.what()) + "; see --help");
    return kTrouble;
  }

  for (const auto& [command, run] : commands) {
    if (!command->parsed()) continue;
    llvm::Expected<int> status = run();
    if (status) return *status;
    complain(llvm::toString(status.takeError()));
    return kTrouble;
  }
  std::fputs(app.help().c_str(), stderr);
  return kTrouble;
}
