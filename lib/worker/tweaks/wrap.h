// Puts statements into braces or into a lambda called in place, and carries out what is used later.
//
//   char line[2048];                      const auto length = [&] {
//   format(line);                           char line[2048];
//   const auto length = strlen(line);  =>   format(line);
//                                           return strlen(line);
//                                         }();
#pragma once

#include "worker/tweaks/enclosure.h"

namespace corosize {

/// Scalars that are used later are declared in front of the braces.
llvm::Expected<Variant> wrapInBraces(const Subject& subject, const Enclosure& enclosure);

/// The lambda returns the precomputed value, the variables that are used later, the operand of a last co_return, or
/// whether to jump.
llvm::Expected<Variant> wrapInLambda(const Subject& subject, Enclosure enclosure, bool noInline);

}  // namespace corosize
