// Does the rewritten code still mean what the original did? The plan said so; this asks the compiler's own parse.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "model/report.h"

namespace corosize {

/// The first difference that `fix` has made between a frame of `before` and its successor in `after`, other than
/// one that its doubts admit to.
std::optional<Remark> changeOfMeaning(llvm::ArrayRef<const Coroutine*> before, llvm::ArrayRef<const Coroutine*> after,
                                      const Fix& fix);

}  // namespace corosize
