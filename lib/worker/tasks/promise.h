// The few things that a task type's own code shows for certain. The `library` table says the rest.
#pragma once

#include "model/reason.h"
#include "project/library.h"
#include "worker/frontend/naming.h"
#include "worker/frontend/syntax.h"
#include "worker/uses/callees.h"

namespace corosize {

/// What becomes of an exception that leaves a coroutine's body.
enum class Exceptions {
  Kept,        ///< unhandled_exception() takes an exception_ptr, under no condition.
  EndProgram,  ///< It does nothing but call a function that never returns.
  Unknown,
};
Exceptions exceptionsOf(const clang::FunctionDecl& coroutine);

/// Whether the promise's function for this co_return is empty, or only puts a plain value into the promise. Nothing
/// can then tell if destructors run before it.
bool onlyStores(const clang::CoreturnStmt& exit);

/// The promise's function that `exit` calls, if the project's code for it uses a global or a function with no body.
const clang::FunctionDecl* effectOf(const clang::CoreturnStmt& exit);

/// Whether the promise or the allocation of the frame is given the coroutine's arguments.
bool promiseSeesArguments(const clang::FunctionDecl& coroutine);

/// Whether the frame is gone once the body has ended, so that no task can own it.
bool destroysItself(const clang::FunctionDecl& coroutine);

/// Whether it does, and its result has nothing by which a caller could wait for it.
bool isUnawaitable(const clang::FunctionDecl& coroutine);

/// Empty if the table lists the task that `coroutine` returns, or if that has the plain form of an owner: one handle,
/// which its destructor destroys and nothing else changes.
Reason whyFrameMayOutliveTask(const clang::FunctionDecl& coroutine, Callees& callees);

}  // namespace corosize
