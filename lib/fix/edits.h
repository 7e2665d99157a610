// Applying edits to text, in the project's format.
#pragma once

#include <clang/Tooling/Core/Replacement.h>

#include "model/fix.h"

namespace corosize {

/// Whether applying both is ambiguous. Equal edits are applied once, so they do not conflict.
bool conflict(const Edit& a, const Edit& b);
bool conflict(llvm::ArrayRef<Edit> a, llvm::ArrayRef<Edit> b);

/// Sorted, and each once. They must not conflict.
void normalize(std::vector<Edit>& edits);

/// `edits` are normalised, and all for this file.
std::string applyEdits(llvm::StringRef code, llvm::ArrayRef<Edit> edits);
clang::tooling::Replacements toReplacements(const std::string& path, llvm::ArrayRef<Edit> edits);

/// The same change, with the new lines as the .clang-format above `path` wants them. With none, it is unchanged.
std::vector<Edit> formatEdits(const std::string& path, llvm::StringRef code, std::vector<Edit> edits);

}  // namespace corosize
