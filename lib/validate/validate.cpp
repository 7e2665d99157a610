#include "validate/validate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>
#include <set>

#include "model/identity.h"

namespace corosize {

Bytes Comparison::weight() const { return llvm::SaturatingMultiply(measured->size, measured->peakAlive); }

Validation validate(const Report& report, const Measurement& measurement) {
  std::map<std::string, std::vector<const Coroutine*>> bySymbol;
  for (const Coroutine& coroutine : report.coroutines) bySymbol[coroutine.symbol].push_back(&coroutine);

  Validation validation{.peakBytes = measurement.peakBytes};
  std::set<std::pair<std::string, Location>> allocated;
  for (const MeasuredFrame& frame : measurement.frames) {
    const Comparison comparison{&frame, counterpartAmong(bySymbol[frame.symbol], frame.unit, frame.size)};
    if (comparison.coroutine) allocated.emplace(comparison.coroutine->symbol, comparison.coroutine->location);
    validation.matching += comparison.sizeMatches();
    validation.exceeding += comparison.exceedsChain();
    validation.comparisons.push_back(comparison);
  }
  llvm::stable_sort(validation.comparisons, [](auto& a, auto& b) { return a.weight() > b.weight(); });
  for (const Coroutine& coroutine : report.coroutines)
    if (coroutine.listed && !coroutine.system && allocated.emplace(coroutine.symbol, coroutine.location).second)
      validation.neverAllocated.push_back(&coroutine);
  return validation;
}

}  // namespace corosize
