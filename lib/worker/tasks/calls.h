// Which frames do a unit's functions start? Plain functions that lead to some become forwarders.
#pragma once

#include <llvm/ADT/SetVector.h>

#include <functional>

#include "worker/frontend/naming.h"
#include "worker/tasks/obstacles.h"
#include "worker/tasks/provenance.h"
#include "worker/tasks/starters.h"

namespace corosize {

class CallFinder {
 public:
  using Mangler = std::function<std::string(const clang::FunctionDecl&)>;
  struct Options {
    bool acrossUnits = false;  ///< Fill in Calls::runs and Calls::outside.
    bool transfers = false;    ///< Symmetric transfers are no tail calls in this build.
  };

  CallFinder(Callees& callees, const Definitions& definitions, Mangler symbolOf, Options options);

  Calls callsOf(const clang::FunctionDecl& coroutine) { return scan(coroutine).calls; }

  /// The project's own plain functions that start a coroutine and destroy it. They become forwarders.
  std::vector<const clang::FunctionDecl*> findConsumers();

  /// The plain functions that those calls lead to, and those that other units may call.
  std::vector<Forwarder> takeForwarders();

  std::vector<Overrider> overriders();

 private:
  class Scanner;
  struct Body {
    Calls calls;
    bool makes = true;      ///< It makes a task, and does not just pass one on.
    bool contains = false;  ///< Each frame that it starts is followed to its end, or into the task that it returns.
    bool consumes = false;
  };

  Body scan(const clang::FunctionDecl& definition);
  /// While it is worked out, it has the values above, which keep a cycle of plain functions in the chain.
  const Body& plainBody(const clang::FunctionDecl& definition);
  /// Its symbol. If it is a plain function with a body here, it becomes a forwarder.
  std::string refer(const clang::FunctionDecl& function);
  Calls callsSeenFromOutside(const clang::FunctionDecl& definition, bool inDetail);
  std::vector<std::string> symbolsOf(const Starters::Outside& outside) const;

  Callees& callees_;
  const Naming& naming_ = callees_.naming;
  const Definitions& definitions_;
  Mangler symbolOf_;
  Options options_;
  TaskTypes tasks_;
  Starters starters_{tasks_, callees_, definitions_};
  Provenance provenance_{tasks_};
  Obstacles obstacles_{callees_};
  std::map<const clang::FunctionDecl*, Body> bodies_;
  llvm::SetVector<const clang::FunctionDecl*> forwarders_;
  llvm::DenseSet<const clang::FunctionDecl*> consumers_;
};

/// What to lower, which must be known before any symbol is.
struct OwnChains {
  /// All but those of system headers that no chain from the others, or from another unit, can reach.
  std::vector<const clang::FunctionDecl*> coroutines;
  std::vector<const clang::FunctionDecl*> consumers;
};
OwnChains findOwnChains(Callees& callees, const Definitions& definitions, bool withVendored);

}  // namespace corosize
