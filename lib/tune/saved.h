// What `corosize tune --format json` wrote (docs/json.md), read back for the HTML report.
#pragma once

#include <llvm/Support/Error.h>

#include "tune/tune.h"

namespace corosize {

constexpr int kTuningVersion = 1;

struct SavedFrame {
  std::string symbol;
  std::string name;
  Location location;
  Bytes before = 0;
  Bytes after = 0;
};

struct SavedExperiment {
  std::string change;
  Location location;
  std::string caveat;
  Totals before;
  Totals after;
  std::vector<SavedFrame> frames;  ///< Those that get smaller, and then those that get larger.
};

struct SavedTuning {
  std::vector<SavedExperiment> experiments;
  std::vector<std::string> chosen;
  SavedExperiment together;
};

llvm::Expected<SavedTuning> parseTuning(llvm::StringRef contents);

}  // namespace corosize
