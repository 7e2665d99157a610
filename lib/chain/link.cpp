#include "chain/link.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace corosize {
namespace {

using Node = AwaitGraph::Node;

class Linker {
 public:
  explicit Linker(std::deque<Node>& nodes) : nodes_(nodes), passed_(nodes.size()) {
    for (Node& node : nodes) {
      const llvm::StringRef symbol = node.coroutine ? node.coroutine->ourSymbol() : node.forwarder->symbol;
      for (const std::string& unit : *node.units) inUnit_[{symbol, unit}].push_back(&node);
      anywhere_[symbol].push_back(&node);
    }
  }

  void run() {
    for (std::size_t linked = 0; linked < nodes_.size();) {  // Linking one may add copies.
      Node& node = nodes_[linked++];
      for (const Call& call : node.calls->sites) link(node, call);
    }
  }

 private:
  struct Function {
    std::string symbol;
    std::vector<Node*> definitions;

    auto operator<=>(const Function&) const = default;
  };
  using Passed = std::map<unsigned, Function>;  ///< By parameter.

  static bool isInternal(const Node& node) {
    return node.coroutine ? node.coroutine->internal : node.forwarder->internal;
  }
  static const Location& placeOf(const Node& node) {
    return node.coroutine ? node.coroutine->location : node.forwarder->location;
  }

  Function resolve(const Node& caller, const std::string& symbol, bool isElided = false) const {
    // An inline function is one for all its units, and each of those may have its own copy of what it calls.
    llvm::SmallSetVector<Node*, 2> found;
    llvm::SmallVector<const Location*, 1> places;
    for (const std::string& unit : *caller.units)
      for (Node* own : inUnit_.lookup({symbol, unit})) {
        if (isInternal(*own) || isElided)
          found.insert(own);
        else if (places.empty() || *places.back() != placeOf(*own))
          places.push_back(&placeOf(*own));
      }
    // One database may hold several programs. The caller's own units then show which definition it means.
    if (found.empty())
      for (Node* node : anywhere_.lookup(symbol))
        if (!isInternal(*node) &&
            (places.empty() || llvm::any_of(places, [&](const Location* at) { return *at == placeOf(*node); })))
          found.insert(node);
    return {symbol, {found.begin(), found.end()}};
  }

  std::vector<Function> targetsOf(const Node& caller, const Call& call) const {
    if (const auto passed = passed_[caller.index].find(call.parameter); passed != passed_[caller.index].end())
      return {passed->second};
    std::vector<Function> targets;
    if (call.dispatch == Dispatch::Direct && !call.callee.empty())
      targets.push_back(resolve(caller, call.callee, call.kind == CallKind::Elided));
    // A pointer or a virtual call can reach a function that its unit keeps to itself.
    for (const std::string& symbol : call.candidates)
      targets.push_back(call.dispatch == Dispatch::Internal ? resolve(caller, symbol)
                                                            : Function{symbol, anywhere_.lookup(symbol)});
    return targets;
  }

  Node* copyFor(Node* callee, const Passed& passed) {
    const auto usesThem = [](const Call& call) {
      return call.parameter != 0 || llvm::any_of(call.bindings, [](const Binding& b) { return b.from != 0; });
    };
    if (passed.empty() || llvm::none_of(callee->calls->sites, usesThem)) return callee;
    Node*& copy = copies_[{callee, passed}];
    if (!copy) {
      copy = &nodes_.emplace_back(Node{callee->coroutine, callee->name, callee->calls, callee->units, callee->forwarder,
                                       nodes_.size(), callee});
      passed_.push_back(passed);
    }
    return copy;
  }

  void link(Node& node, const Call& call) {
    Passed passed;
    for (const Binding& binding : call.bindings) {
      if (!binding.function.empty())
        passed[binding.parameter] = resolve(node, binding.function);
      else if (const auto own = passed_[node.index].find(binding.from); own != passed_[node.index].end())
        passed[binding.parameter] = own->second;
    }
    std::vector<Node*> callees;
    for (const Function& target : targetsOf(node, call)) {
      if (target.definitions.empty()) node.missing.emplace(node.callees.size(), target.symbol);
      for (Node* definition : target.definitions) callees.push_back(copyFor(definition, passed));
    }
    if (call.kind != CallKind::Detached) llvm::append_range(node.successors, callees);
    node.callees.push_back(std::move(callees));
  }

  std::deque<Node>& nodes_;
  std::deque<Passed> passed_;  ///< For each node.
  llvm::DenseMap<std::pair<llvm::StringRef, llvm::StringRef>, llvm::SmallVector<Node*, 1>> inUnit_;
  llvm::DenseMap<llvm::StringRef, std::vector<Node*>> anywhere_;
  std::map<std::pair<const Node*, Passed>, Node*> copies_;
};

}  // namespace

void linkCalls(std::deque<Node>& nodes) { Linker(nodes).run(); }

}  // namespace corosize
