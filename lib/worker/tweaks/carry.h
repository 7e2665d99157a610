// Carries the variables that later code needs out of an enclosure.
#pragma once

#include "worker/tweaks/wrapper.h"

namespace corosize {

/// Whether the statement says the same in every build and instantiation, so that it can be taken apart.
bool isFixed(const clang::Stmt& statement, const Subject& subject);

/// Whether `inner` is named as a variable is inside the lambda whose result initialises it, as `outer`.
bool isCarriedAs(const clang::NamedDecl& inner, const clang::NamedDecl& outer);

/// Declares them all in front, which only scalars allow.
llvm::Error hoistCarried(const Enclosure& enclosure, const Subject& subject, Wrapper& wrapper);

/// Makes those that cannot be hoisted the result of a lambda. Gives its return type, or "" to have that deduced.
llvm::Expected<std::string> returnCarried(const Enclosure& enclosure, const Subject& subject, Wrapper& wrapper);

}  // namespace corosize
