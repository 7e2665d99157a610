// What takes a thread's lock, and what releases one?
//
// A mutex is known by the members that the standard requires of one, or by Clang's thread-safety attributes.
#pragma once

#include "worker/uses/callees.h"

namespace corosize {

/// Whether an object of this type holds a thread's lock until it is destroyed.
bool isGuard(clang::QualType type);

/// `mutex.lock()` and `pthread_mutex_lock(&mutex)` give `mutex` and `&mutex`. Anything else gives null.
const clang::Expr* lockTakenBy(const clang::Stmt& stmt);

bool isUnlock(const clang::FunctionDecl& function);

/// Whether the callee is not seen, or takes a lock and releases none.
bool mayReturnLocked(const Invocation& call, Callees& callees);

/// The other way round.
bool mayReturnUnlocked(const Invocation& call, Callees& callees);

}  // namespace corosize
