// Does a function that is given a task take it somewhere else, or is the task finished with when it returns?
//
//   int wait(Task t) { t.handle.resume(); return 0; }      // finished with: a child of the caller
//   Guarded guard(Task&& t) { return Guarded{t}; }         // still the caller's temporary
//   void spawn(Task t) { queue.push(std::move(t)); }       // taken away
#pragma once

#include "worker/frontend/syntax.h"
#include "worker/tasks/tasks.h"

namespace corosize {

/// `argument` is one of `call.arguments`. A function whose body is not in this unit takes it away.
bool takesAway(const Invocation& call, const clang::Stmt* argument);

/// Whether it may run to its end a task that it is given to keep. Callers in other units take it to make a root.
bool mayRunGivenTask(const clang::FunctionDecl& definition, TaskTypes& tasks);

/// By its name, it holds the thread until a task is done: `sync_wait`, `blockingWait`, `join`. No body shows that.
bool blocks(const Invocation& call);

}  // namespace corosize
