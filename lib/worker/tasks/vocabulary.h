// Which names does a function use, itself and through those that it calls?
//
// The members of a task's template are instantiated only when a unit uses them, so this reads templates as well, and
// follows a call that is not resolved to every function of that name among the task's own.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "worker/frontend/syntax.h"

namespace corosize {

using Functions = llvm::SmallVector<const clang::FunctionDecl*>;

/// Those written within a class and its bases, also in nested and local classes, and those of what its
/// `operator co_await` returns. `except` is a nested class to leave out.
Functions functionsWithin(const clang::CXXRecordDecl* record, const clang::CXXRecordDecl* except = nullptr);

// These are in a vocabulary besides the names.
constexpr llvm::StringLiteral kGlobal = "#global";  ///< A variable with static storage that can change.
constexpr llvm::StringLiteral kUnseen = "#unseen";  ///< A function of the program's that has no body here, and returns.
constexpr llvm::StringLiteral kChoice = "#choice";  ///< `if`, `switch`, `?:` or `catch`.
constexpr llvm::StringLiteral kBoth = "&&";         ///< Other than for the message of an assertion.
constexpr llvm::StringLiteral kSeveralFields = "#fields";  ///< More than one data member.

/// Constructors and destructors also run those of their members and bases. "throw" and "this" count as names.
llvm::StringSet<> vocabularyOf(const clang::FunctionDecl* function,
                               llvm::ArrayRef<const clang::FunctionDecl*> own = {});

}  // namespace corosize
