// Evaluates a part of a statement by itself, in front of it or in a lambda, so that what the part makes ends with it.
#pragma once

#include <llvm/Support/Error.h>

#include "worker/tweaks/subject.h"

namespace corosize {

/// A number within a statement that suspends, which may as well be computed in front of that statement.
struct Precomputed {
  const clang::Expr* expr = nullptr;
  Span moved;
  Span statement;
  std::string name;  ///< For the constant that takes its place.
};

/// The smallest such part of `statement` that holds every mention of `variable` there.
std::optional<Precomputed> precomputedAround(const Subject& subject, const clang::VarDecl& variable,
                                             const clang::Stmt& statement);

/// Tries each expression from `start` outwards, up to the first whose temporaries are proved to be done with.
llvm::Expected<Variants> isolate(const clang::Stmt* start, bool mustNotInline, const Subject& subject);

}  // namespace corosize
