// May these objects end sooner than they do? Only if no pointer to one survives, and no destructor can be seen.
#pragma once

#include <llvm/Support/Error.h>

#include "fix/subject.h"

namespace corosize {

/// The doubts, of which a proof has none. The error says why it would surely be wrong. `survives` tells which other
/// objects can still be used when these have ended.
llvm::Expected<std::vector<std::string>> proveEarlyEnd(const Subject& subject, llvm::ArrayRef<unsigned> objects,
                                                       llvm::function_ref<bool(unsigned object)> survives);

/// Whether `span` does no more with a standard container than put values in, so that nothing learns its address.
bool isOnlyFilled(const Subject& subject, const clang::VarDecl& variable, Span span);

/// The doubts about running `code` in a lambda called in place, jumps aside. The error says why it cannot be.
llvm::Expected<std::vector<std::string>> proveLambda(const Subject& subject, llvm::ArrayRef<const clang::Stmt*> code);

}  // namespace corosize
