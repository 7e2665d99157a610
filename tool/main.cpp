#include <CLI/CLI.hpp>
#include <csignal>

#include "commands.h"
#include "output.h"
#include "project/compiler.h"

using namespace corosize;

int main(int count, char** words) {
  std::signal(SIGPIPE, SIG_IGN);  // So that a closed pipe or a file size limit is an error that we can report.
  std::signal(SIGXFSZ, SIG_IGN);
  char** const end = words + count;
  char** const dashes = std::find(words, end, std::string_view("--"));
  const CompilerFlags flags = dashes == end ? CompilerFlags() : Arguments(dashes + 1, end);

  CLI::App app("Says how big each C++20 coroutine frame is, why, and how to shrink it.", "corosize");
  app.set_version_flag("--version", "corosize " COROSIZE_VERSION " (" + ourCompiler().version + ")");
  app.footer(
      "Examples:\n"
      "  corosize report -p build\n"
      "  corosize explain serve server.cpp -- -std=c++20 -O2\n"
      "  corosize check -p build --max-frame 4k\n"
      "  corosize fix -p build --diff\n\n"
      "Exit status: 0 clean, 1 findings or mismatches, 2 could not do the job.");
  const Subcommand commands[] = {addReport(app, flags),  addExplain(app, flags), addCheck(app, flags),
                                 addFix(app, flags),     addTune(app, flags),    addDiff(app),
                                 addInspect(app, flags), addValidate(app, flags)};
  app.require_subcommand(0, 1);
  try {
    app.parse(static_cast<int>(dashes - words), words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    complain(std::string(error.what()) + "; see --help");
    return kTrouble;
  }

  for (const Subcommand& command : commands) {
    if (!command.app->parsed()) continue;
    llvm::Expected<int> status = command.run();
    if (status) return *status;
    complain(llvm::toString(status.takeError()));
    return kTrouble;
  }
  std::fputs(app.help().c_str(), stderr);
  return kTrouble;
}
