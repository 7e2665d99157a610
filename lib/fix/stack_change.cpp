#include "fix/stack_change.h"

#include <llvm/ADT/STLExtras.h>

#include "model/edits.h"

namespace corosize {
namespace {

struct StackUse {
  std::optional<Bytes> own;
  Bytes lambdas = 0;  ///< The most that one of its lambdas takes.
};

StackUse stackUseOf(const Coroutine& frame, const Report& measured) {
  const std::string inside = "_ZZ" + llvm::StringRef(frame.symbol).substr(2).str();
  StackUse use;
  for (const Coroutine& function : measured.coroutines) {
    if (function.symbol == frame.symbol) use.own = std::max(use.own, function.stack);
    if (function.symbol.starts_with(inside)) use.lambdas = std::max(use.lambdas, function.stack.value_or(0));
  }
  return use;
}

}  // namespace

llvm::Error measureStackChanges(llvm::ArrayRef<std::pair<const Coroutine*, StackChange*>> frames, const Overlay& after,
                                const Workbench& bench) {
  std::map<std::string, std::vector<std::pair<const Coroutine*, StackChange*>>> byUnit;
  for (const auto& entry : frames) byUnit[entry.first->units.front()].push_back(entry);
  std::size_t left = byUnit.size();
  // One unit at a time, since two can have functions of their own with one symbol.
  for (const auto& [unit, entries] : byUnit) {
    bench.run.expect("measuring the stack", left--);
    auto both = bench.measure({Order({unit}, {bench.project.unsaved}), Order({unit}, {after})}, Purpose::Stack);
    if (!both) return both.takeError();
    const Report& was = both->front();
    const Report& now = both->back();
    for (const auto [frame, change] : entries) {
      // A lambda's symbol has a number, which a lambda that a fix puts before it takes over.
      if (frame->symbol.starts_with("_ZZ") && now.coroutines.size() != was.coroutines.size()) continue;
      const StackUse before = stackUseOf(*frame, was);
      const StackUse later = stackUseOf(*frame, now);
      if (before.own && later.own)
        *change = {before.own, *later.own + (later.lambdas > before.lambdas ? later.lambdas : 0)};
    }
  }
  return llvm::Error::success();
}

llvm::Error addStackChanges(Report& report, const Workbench& bench) {
  std::vector<std::pair<const Coroutine*, Fix*>> waiting;
  for (Coroutine& coroutine : report.coroutines)
    for (Fix& fix : coroutine.fixes)
      if (!fix.splits && fix.safety != Safety::Heap && fix.sizeAfter + kLeastStackMove <= fix.sizeBefore)
        waiting.emplace_back(&coroutine, &fix);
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
