// Which frames does a function start, and which of them exist together?
#pragma once

#include <functional>

#include "model/calls.h"
#include "worker/frontend/naming.h"
#include "worker/tasks/ownership.h"
#include "worker/tasks/starters.h"

namespace corosize {

class CallFinder {
 public:
  using Mangler = std::function<std::string(const clang::FunctionDecl&)>;

  /// Unless it works `acrossUnits`, it leaves Calls::outside empty.
  CallFinder(const Naming& naming, const Definitions& definitions, Mangler symbolOf, bool acrossUnits = true);

  Calls callsOf(const clang::FunctionDecl& definition);

  /// The plain functions that those calls lead to, and those through which other units may get or start a task.
  std::vector<Forwarder> takeForwarders();

 private:
  Reason whyNotElided(const clang::Expr& site, const clang::FunctionDecl& caller, const Ownership& ownership);
  std::optional<Call> siteAt(const clang::Expr& expr);
  const clang::Expr* taskBehind(const clang::Expr& operand);
  std::vector<std::string> symbolsOf(llvm::ArrayRef<const clang::FunctionDecl*> functions) const;
  void addForwarder(const clang::FunctionDecl& definition, Calls calls);
  void describePlain(const clang::FunctionDecl& definition);
  bool forwards(const clang::FunctionDecl& definition, bool evenIfEmpty = false);

  const Naming& naming_;
  const Definitions& definitions_;
  Mangler symbolOf_;
  bool acrossUnits_;
  TaskTypes tasks_;
  Starters starters_{tasks_};
  llvm::DenseMap<const clang::FunctionDecl*, bool> forwarding_;
  llvm::DenseMap<const clang::CXXRecordDecl*, Reason> outliving_;
  std::vector<Forwarder> forwarders_;
};

/// The coroutines but those of system headers that no chain from the others, or from another unit, can reach.
std::vector<const clang::FunctionDecl*> coroutinesOnOwnChains(const Naming& naming, const Definitions& definitions);

}  // namespace corosize
