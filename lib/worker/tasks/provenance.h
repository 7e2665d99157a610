// Where does a task come from that no call in this function makes?
//
//   co_await pass(std::move(task));   // a parameter
//   co_await queue_.front();          // a member
//   co_await ready(42);               // nowhere: it has no frame
#pragma once

#include <llvm/ADT/MapVector.h>

#include <map>
#include <set>

#include "worker/frontend/outline.h"
#include "worker/tasks/tasks.h"

namespace corosize {

struct Origins {
  std::set<const clang::ParmVarDecl*> parameters;
  bool object = false;     ///< `this`, or a capture.
  bool elsewhere = false;  ///< Somewhere that the caller knows no better.

  bool empty() const { return parameters.empty() && !object && !elsewhere; }
};

class Provenance {
 public:
  using Made = llvm::DenseSet<const clang::Stmt*>;

  explicit Provenance(TaskTypes& tasks) : tasks_(tasks) {}

  /// Of the tasks in `values`, leaving out those that come from the calls in `made`.
  Origins of(llvm::ArrayRef<const clang::Expr*> values, const clang::FunctionDecl& function, const Outline& outline,
             const Made& made);

 private:
  class Tracer;
  const Origins& returnedBy(const clang::FunctionDecl& definition);

  TaskTypes& tasks_;
  std::map<const clang::FunctionDecl*, Origins> returned_;
};

std::vector<const clang::Expr*> returnedValues(const Outline& outline);

/// Each local container of tasks with its first writer, other than one of `made` or a call that takes their tasks.
llvm::MapVector<const clang::ValueDecl*, const clang::Expr*> filledByOthers(const Provenance::Made& made,
                                                                            const Outline& outline, TaskTypes& tasks);

}  // namespace corosize
