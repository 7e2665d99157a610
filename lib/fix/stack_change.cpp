#include "fix/stack_change.h"

#include <llvm/ADT/STLExtras.h>

#include "binary/stack_usage.h"
#include "model/edits.h"

namespace corosize {
namespace {

StackUsage usageIn(const Report& measured) {
  StackUsage usage;
  for (const Coroutine& function : measured.coroutines)
    usage[function.symbol] = std::max(usage[function.symbol], function.stack.value_or(0));
  return usage;
}

}  // namespace

StackChange stackChangeBetween(const StackUse& before, const StackUse& after) {
  if (!before.own || !after.own) return {};
  return {before.own, *after.own + (after.lambdas > before.lambdas ? after.lambdas : 0)};
}

bool movesMuchToStack(const Fix& fix) {
  return !fix.splits && fix.safety != Safety::Heap && fix.sizeAfter + kLeastStackMove <= fix.sizeBefore;
}

llvm::Error measureStackChanges(llvm::ArrayRef<std::pair<const Coroutine*, StackChange*>> frames, const Overlay& after,
                                const Workbench& bench) {
  std::map<std::string, std::vector<std::pair<const Coroutine*, StackChange*>>> byUnit;
  for (const auto& entry : frames)
    if (entry.first->basis != Basis::Lowered) byUnit[entry.first->units.front()].push_back(entry);
  std::size_t left = byUnit.size();
  // One unit at a time, since two can have functions of their own with one symbol.
  for (const auto& [unit, entries] : byUnit) {
    bench.run.expect("measuring the stack", left--);
    auto both = bench.measure({Order({unit}, {bench.project.unsaved}), Order({unit}, {after})}, Purpose::Stack);
    if (!both) return both.takeError();
    const StackUsage was = usageIn(both->front());
    const StackUsage now = usageIn(both->back());
    for (const auto [frame, change] : entries)
      // A lambda's symbol has a number, which a lambda that a fix puts before it takes over.
      if (!frame->symbol.starts_with("_ZZ") || now.size() == was.size())
        *change = stackChangeBetween(stackUseOf(frame->symbol, was), stackUseOf(frame->symbol, now));
  }
  return llvm::Error::success();
}

llvm::Error addStackChanges(Report& report, const Workbench& bench) {
  std::vector<std::pair<const Coroutine*, Fix*>> waiting;
  for (Coroutine& coroutine : report.coroutines)
    for (Fix& fix : coroutine.fixes)
      if (movesMuchToStack(fix)) waiting.emplace_back(&coroutine, &fix);
  while (!waiting.empty()) {
    std::vector<Edit> edits;
    std::map<Location, const Fix*> taken;  // The instantiations of one definition have the same edits.
    std::vector<std::pair<const Coroutine*, StackChange*>> frames;
    std::erase_if(waiting, [&](const auto& entry) {
      const auto [frame, fix] = entry;
      const auto known = taken.find(frame->location);
      if (known == taken.end() ? conflict(edits, fix->edits) : known->second->safety != fix->safety) return false;
      if (taken.emplace(frame->location, fix).second) llvm::append_range(edits, fix->edits);
      frames.emplace_back(frame, &fix->stack);
      return true;
    });
    normalize(edits);
    auto files = bench.with(edits);
    if (!files) return files.takeError();
    if (llvm::Error error = measureStackChanges(frames, *files, bench)) return error;
  }
  return llvm::Error::success();
}

}  // namespace corosize
