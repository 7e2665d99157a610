// Who holds the task that a call makes, and for how long?
//
//   co_await child();                // its full expression; it runs at that await
//   Task t = child(); co_await t;    // the variable's scope; it is idle until that await
//   tasks.push_back(child());        // the container's scope; it may run at any time
//   spawn(child());                  // nobody here: it is a new root
//   auto p = erase(child());         // perhaps `p`, in a way that we cannot follow
#pragma once

#include <limits>

#include "worker/frontend/outline.h"
#include "worker/tasks/tasks.h"
#include "worker/uses/callees.h"

namespace corosize {

/// Times are those of Outline.
struct Ownership {
  static constexpr unsigned kForever = std::numeric_limits<unsigned>::max();  ///< It is returned, or is a member.

  unsigned from = 0;
  unsigned until = 0;
  bool started = false;  ///< It may be running at any time in between, not only at `awaits`.
  bool detached = false;
  const clang::FunctionDecl* taker = nullptr;  ///< The function that detaches it, if one does.
  bool mayBeFinished = false;                  ///< That function may also wait for its end.
  bool stored = false;                         ///< It is in a variable, if only until it is given away.
  bool many = false;
  std::optional<std::uint64_t> elements;  ///< As in Call.
  bool awaitedAtOnce = false;
  const clang::Expr* hider = nullptr;  ///< It passes through this into something that may keep it as a child.
  std::vector<const clang::Stmt*> awaits;
  std::vector<const clang::Stmt*> receivers;  ///< Calls that get it as an argument.
};

Ownership followTask(const clang::Expr& call, const Outline& outline, TaskTypes& tasks, Callees& callees);

/// Whether a call that is only lent the task, or is made on its owner, may move it elsewhere: `handler.launch()`.
bool mayBeLaunched(const Ownership& ownership, TaskTypes& tasks, Callees& callees);

/// Whether the tasks that a function is given to own outlive its call. Yes if it gets none.
Answer keepsGivenTask(const clang::FunctionDecl& definition, TaskTypes& tasks, Callees& callees);

/// Whether it may run such a task to its end. Callers in other units take it to make a root.
bool mayRunGivenTask(const clang::FunctionDecl& definition, TaskTypes& tasks, Callees& callees);

/// Whether it is a call that takes a task away.
bool spawnsTask(const clang::Stmt& stmt, TaskTypes& tasks, Callees& callees);

}  // namespace corosize
