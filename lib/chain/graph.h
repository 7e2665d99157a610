// The await graph across units: which frames does one call keep alive, and how many does it allocate?
#pragma once

#include <llvm/ADT/StringMap.h>

#include <deque>
#include <map>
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
    const Forwarder* forwarder = nullptr;
    std::size_t index = 0;
    /// A function that calls what it is passed has a copy for each choice of those. This is what it is a copy of.
    const Node* original = nullptr;
    /// For each call, the definitions that it may reach: overriders, or those of several units for the linker to pick.
    std::vector<std::vector<Node*>> callees;
    std::multimap<unsigned, std::string> missing;  ///< By call, the symbols that it may reach and no unit defines.
    std::vector<Node*> successors;                 ///< Those of calls that are not detached.
    std::vector<const Node*> outside;              ///< The plain functions that Calls::outside and Calls::runs name.
    bool starts = false;                           ///< It starts a coroutine, or one of those leads to one that does.
    std::set<std::string> unseen;                  ///< The first few symbols that those lead to, and no unit defines.

    Chain chain;
    std::vector<Reason> gaps;        ///< All that its own calls leave unknown. The chain names only a few.
    bool awaitsCallersTask = false;  ///< The chain lacks a task that is passed in,
    Reason member;                   ///< or one inside an object that is.
    bool waits = false;              ///< It is not known to be able to finish without suspending.
    std::vector<unsigned> worst;     ///< The calls whose frames are alive at the peak,
    std::vector<Bytes> shares;       ///< and the bytes that each adds to it.
    std::size_t running = 0;         ///< So many of them run; the rest are idle.
    /// For each call, the callee that counted. Within a recursion that need not be the costliest.
    std::vector<const Node*> weighed;
    /// For each call, what it adds to Chain::allocations. One in a cheaper arm adds nothing.
    std::vector<std::uint64_t> allocations;
  };

  explicit AwaitGraph(const Report& report);
  AwaitGraph(const AwaitGraph&) = delete;

  /// The report's coroutines in their order, then its plain functions, then the copies.
  const std::deque<Node>& nodes() const { return nodes_; }

  /// For each node, whether a listed coroutine leads to it, or it is a plain function that consumes one.
  std::vector<bool> needed() const;

  /// The names of the functions that listed coroutines lead to, and of which other units may have a definition.
  std::set<std::string> openCallees() const;

  /// The symbols of the plain functions in other units that those paths run.
  std::set<std::string> outsideCallees() const;

  /// The plain function of this symbol, if it leads to the start of a coroutine.
  const Node* starter(llvm::StringRef symbol) const;

 private:
  void linkOutside();
  std::vector<bool> reachable(bool throughAnyOutside, bool fromConsumers = false) const;

  std::deque<Node> nodes_;
  llvm::StringMap<std::vector<Node*>> plain_;  ///< Those with external linkage, by symbol.
};

/// Those of Calls::outside and Calls::runs.
std::set<std::string> outsideSymbols(const Calls& calls);

/// The function that one of those stands for, as its symbol gives it.
std::string nameOfOutside(llvm::StringRef symbol);

/// `symbol` is one that Node::missing has for `call`.
std::string nameOfMissing(const Call& call, const std::string& symbol);

/// A call, and the function that it reaches.
struct Step {
  const Call* call = nullptr;
  const AwaitGraph::Node* callee = nullptr;  ///< Null if there is none.
  bool isElided = false;                     ///< It, or a call on the way to it.
};

/// Skips the plain functions that do nothing but make one call of one function.
Step skipForwarders(const Call& call, const AwaitGraph::Node* callee);

void computeChains(Report& report);

/// For when no more units will come. Turns the runs that start a coroutine into calls, and removes the other runs
/// and the functions that are not needed. Calls::outside is left with what starts a coroutine, and what is unseen.
void dropUnreachable(Report& report);

}  // namespace corosize
