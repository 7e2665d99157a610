// `.corosize.yaml`. docs/configuration.md describes it.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "project/library.h"
#include "support/bytes.h"

namespace corosize {

constexpr Bytes kNoBudget = std::numeric_limits<Bytes>::max();
constexpr Bytes kDefaultMaxStack = Bytes{16} << 10;
constexpr Bytes kMaxConfigBytes = Bytes{64} << 10;
constexpr llvm::StringLiteral kConfigName = ".corosize.yaml";

/// A size, or "none" for kNoBudget.
llvm::Expected<Bytes> parseBudget(llvm::StringRef spelling);

/// A whole number, or "none" for kNoBudget.
llvm::Expected<std::uint64_t> parseCount(llvm::StringRef spelling);

/// How far a figure may grow past the one in a baseline.
struct Tolerance {
  Bytes amount = 0;
  bool isPercent = false;

  bool allows(Bytes before, Bytes after) const;
};

/// "64", "1k" or "5%".
llvm::Expected<Tolerance> parseTolerance(llvm::StringRef spelling);

/// What is unset here is left as it was.
struct Settings {
  std::optional<Bytes> maxFrame;
  std::optional<Bytes> maxChain;
  std::optional<std::uint64_t> maxAllocations;
  std::optional<Bytes> maxStack;
  std::optional<Tolerance> tolerance;
  std::map<std::string, bool> rules;
};

/// Applies to a coroutine that matches one of `paths`, if there are any, and one of `names`, if there are any.
struct Override {
  std::vector<Pattern> paths;
  std::vector<Pattern> names;
  Settings settings;
};

struct CallRule {
  Pattern site;  ///< FILE:LINE, the caller of a pointer, or a virtual or undefined callee.
  std::vector<Pattern> callees;
};

/// What the user knows of calls. It holds for the whole project, whichever file says it.
struct Assumptions {
  bool wholeProgram = false;
  std::vector<CallRule> calls;
};

struct Config {
  bool inherit = false;  ///< The next file upward applies first.
  Settings settings;
  std::vector<Override> overrides;
  std::vector<Pattern> exclude;
  std::vector<Pattern> neverSuspends;
  std::vector<Pattern> notAcrossAwait;
  Assumptions assumptions;
  Library library;
};

/// `rules` are the names that it may turn on and off. The error starts with `path`, the line and the column.
llvm::Expected<Config> parseConfig(llvm::StringRef contents, llvm::StringRef path, llvm::ArrayRef<std::string> rules);

}  // namespace corosize
