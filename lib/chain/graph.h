// The await graph across units: which frames does one call keep alive, and how many does it allocate?
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>

#include <set>
#include <vector>

#include "model/report.h"

namespace corosize {

/// Refers to the report, which must outlive it. Building it takes time linear in the number of calls.
class AwaitGraph {
 public:
  struct Node {
    const Coroutine* coroutine = nullptr;  ///< Null for a plain function.
    const std::string* name = nullptr;
    const Calls* calls = nullptr;
    const std::vector<std::string>* units = nullptr;
    /// For each call, the definitions that it may reach: the linker picks among those of several units.
    std::vector<std::vector<Node*>> callees;
    std::vector<Node*> successors;     ///< Those of calls that are not detached.
    std::vector<const Node*> outside;  ///< The plain functions that Calls::outside names.
    bool starts = false;               ///< It starts a coroutine, or one of those leads to one that does.

    Chain chain;
    bool awaitsCallersTask = false;  ///< The chain lacks a task that is passed in.
    std::vector<unsigned> worst;     ///< The calls whose frames are alive at the peak,
    std::vector<Bytes> shares;       ///< and the bytes that each adds to it.
    /// For each call, what it adds to Chain::allocations. One in a cheaper arm adds nothing.
    std::vector<std::uint64_t> allocations;
  };

  explicit AwaitGraph(const Report& report);
  AwaitGraph(const AwaitGraph&) = delete;

  /// The report's coroutines in their order, then its plain functions.
  llvm::ArrayRef<Node> nodes() const { return nodes_; }

  /// For each node, whether a listed coroutine leads to it.
  std::vector<bool> reachable() const { return reachable(false); }

  /// The calls on those paths whose callee no unit defines.
  std::vector<const Call*> unresolvedCalls() const;

  /// The symbols of the plain functions that those paths run, and of which no unit has said anything.
  std::set<std::string> unresolvedOutside() const;

  /// Whether this is the symbol of a plain function that leads to the start of a coroutine.
  bool starts(llvm::StringRef symbol) const;

 private:
  void link(const Report& report);
  void linkOutside(const Report& report);
  std::vector<bool> reachable(bool throughAnyOutside) const;

  std::vector<Node> nodes_;
  llvm::StringMap<std::vector<Node*>> plain_;  ///< Those with external linkage, by symbol.
};

void computeChains(Report& report);

/// Removes the unlisted coroutines and plain functions that no listed coroutine leads to, and those entries of
/// Calls::outside that start nothing.
void dropUnreachable(Report& report);

}  // namespace corosize
