// May these objects end sooner than they do? Only if no pointer to one survives, and no destructor can be seen.
#pragma once

#include "worker/tweaks/subject.h"

namespace corosize {

/// `__func__`, or a source location that has a function's name.
bool namesItsFunction(const clang::Stmt& stmt);

/// The C library's report of a failed `assert`, where a changed function name does no harm.
bool isFailedAssertion(const clang::Stmt& stmt);

/// Adds a doubt if `code` has a kind of statement or expression that no proof here knows.
void requireKnownKinds(const Subject& subject, llvm::ArrayRef<const clang::Stmt*> code, Doubts& doubts);

/// The error says why it would surely be wrong. `survives` tells which other objects can still be used when these
/// have ended.
llvm::Expected<Doubts> proveEarlyEnd(const Subject& subject, llvm::ArrayRef<unsigned> objects,
                                     llvm::function_ref<bool(unsigned object)> survives);

/// The second witness: adds a doubt if the optimised code touches one of the objects outside `scope`.
void crossCheck(const Subject& subject, llvm::ArrayRef<unsigned> objects, llvm::ArrayRef<Span> scope, Doubts& doubts);

/// Adds a doubt if `span` holds code that this build leaves out. Code that is `rewritten`, and not merely enclosed,
/// must also not depend on a template's arguments.
void requireSameInEveryBuild(const Subject& subject, Span span, bool rewritten, Doubts& doubts);

/// For code that only moves, and ends nothing sooner: adds a doubt if another build may jump, suspend or name its
/// function there.
void requireMovableInEveryBuild(const Subject& subject, Span span, Doubts& doubts);

/// Whether `span` does no more with a standard container than put values in, so that nothing learns its address.
bool isOnlyFilled(const Subject& subject, const clang::VarDecl& variable, Span span);

/// Whether a scalar variable is only read and assigned, so that it has no second name.
bool isNeverAliased(const Subject& subject, const clang::VarDecl& variable);

/// The doubts about running `code` in a lambda called in place, jumps and suspensions aside. The error says why it
/// cannot be.
llvm::Expected<Doubts> proveLambda(const Subject& subject, llvm::ArrayRef<const clang::Stmt*> code);

}  // namespace corosize
