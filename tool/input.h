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

  Style style() const;
};

/// Adds the positional FILE... too, so add a command's own positional arguments first.
void addInputOptions(CLI::App& command, Input& input);

/// --binary and --built, which `help` describes.
void addBuiltOptions(CLI::App& command, Input& input, const std::string& help);

/// An option whose value is written as 4096, 4k or 4KiB.
CLI::Option* addSizeOption(CLI::App& command, const std::string& name, std::function<void(Bytes)> set,
                           const std::string& help);

/// `asked` is whether the command was to try fixes. A saved report does not say whether they were.
FixSearch fixSearchOf(const Input& input, bool asked);

}  // namespace corosize
