// INPUT: the options that say what to analyse and how, which most commands share.
#pragma once

#include "analyzer/analyzer.h"
#include "render/remedies.h"
#include "render/style.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace corosize {

struct Input : Request {
  std::string output;  ///< -o; "" for standard output.
  std::string colour = "auto";
  std::string format = "text";
  Arguments measured;

  Style style() const;

  /// Analyses, and weighs the report by `measured`, if that is given. The files are read first, into `measurement`.
  llvm::Expected<Analyzer> loadMeasured(Measurement& measurement);
};

/// Adds the positional FILE... too, so add a command's own positional arguments first.
void addInputOptions(CLI::App& command, Input& input);

/// --binary and --built, which `help` describes.
void addBuiltOptions(CLI::App& command, Input& input, const std::string& help);

/// Adds --max-frame, and returns the settings that further options fill in.
Settings& addBudgetOptions(CLI::App& command, Input& input);

/// An option whose value is a size, or what else `parseValue` reads, or "none".
CLI::Option* addBudgetOption(CLI::App& command, const std::string& name, std::optional<Bytes>& budget,
                             const std::string& help,
                             llvm::Expected<Bytes> (*parseValue)(llvm::StringRef) = parseBudget);

/// -o and --color, for a command that has no input options.
void addOutputOptions(CLI::App& command, Input& input);

void addFormatOption(CLI::App& command, Input& input, const std::vector<std::string>& formats);

/// --measured, which `help` describes.
void addMeasuredOption(CLI::App& command, Input& input, const std::string& help);

/// --top, which `help` describes.
void addTopOption(CLI::App& command, std::size_t& top, const std::string& help);

/// `asked` is whether the command was to try fixes. A saved report does not say whether they were.
FixSearch fixSearchOf(const Input& input, bool asked);

}  // namespace corosize
