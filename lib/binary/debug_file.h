// The file that holds the symbols and debug information which have been taken out of another.
#pragma once

#include <llvm/Object/ObjectFile.h>

#include "support/process.h"

namespace corosize {

/// Fails if a section of either reaches past the end of its file, which LLVM finds out only entry by entry.
///
/// Null if `file` has its own, or if none matches. It is looked for in `directories`, beside `file`, and in
/// /usr/lib/debug.
llvm::Expected<llvm::object::OwningBinary<llvm::object::ObjectFile>> openDebugFile(const llvm::object::ObjectFile& file,
                                                                                   const Arguments& directories);

/// The file into which `dwz -m` has moved what several programs share; empty if `file` names none.
llvm::Expected<llvm::object::OwningBinary<llvm::object::ObjectFile>> openSharedFile(
    const llvm::object::ObjectFile& file, const Arguments& directories);

}  // namespace corosize
