// The values of --format. Each has a file of its own, and a function for each kind of result that it can show.
#pragma once

#include "diff/diff.h"
#include "inspect/inspection.h"
#include "render/remedies.h"
#include "render/sources.h"
#include "render/table.h"
#include "tune/saved.h"
#include "validate/validate.h"

namespace corosize {

/// What a format may need besides the result.
struct Context {
  Sources& sources;
  Style style;
  TableOptions table;
  bool byType = false;
  std::size_t accepted = 0;      ///< The findings that a baseline has taken out.
  std::size_t skippedUnits = 0;  ///< Those that `check --built` has known to be good.
  bool estimates = false;
  FixSearch fixSearch = FixSearch::Unknown;
  const Measurement* measurement = nullptr;
  const SavedTuning* tuning = nullptr;
};

template <class Result>
using Renderer = std::string (*)(const Result& result, const Context& context);

struct Format {
  llvm::StringRef name;
  Renderer<Report> frames = nullptr;    ///< `corosize report`
  Renderer<Report> findings = nullptr;  ///< `corosize check`
  Renderer<Diff> changes = nullptr;
  Renderer<Validation> validation = nullptr;
  Renderer<Tuning> tuning = nullptr;
  Renderer<Inspection> inspection = nullptr;
  /// Why `frames` must not be given this report. Null for a format that can mark what is uncertain.
  llvm::Error (*objection)(const Report& report) = nullptr;
};

llvm::ArrayRef<const Format*> formats();

/// The name must be that of one.
const Format& formatNamed(llvm::StringRef name);

/// The names of those that can show one kind of result: `formatsFor(&Format::findings)`.
template <class Result>
std::vector<std::string> formatsFor(Renderer<Result> Format::* kind) {
  std::vector<std::string> names;
  for (const Format* format : formats())
    if (format->*kind) names.emplace_back(format->name);
  return names;
}

}  // namespace corosize
