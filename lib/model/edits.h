// Applying edits to text.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "model/fix.h"

namespace corosize {

/// Whether applying both is ambiguous. Equal edits are applied once, so they do not conflict.
bool conflict(const Edit& a, const Edit& b);
bool conflict(llvm::ArrayRef<Edit> a, llvm::ArrayRef<Edit> b);

/// Sorted, and each once. They must not conflict.
void normalize(std::vector<Edit>& edits);

/// `edits` are normalised, and all lie within `code`, which begins at the offset `start` of their file.
std::string applyEdits(llvm::StringRef code, llvm::ArrayRef<Edit> edits, std::size_t start = 0);
/// The first and last line on which what was at `where` can be after the edits.
std::pair<unsigned, unsigned> linesAfter(const Location& where, llvm::ArrayRef<Edit> edits);

}  // namespace corosize
