// The codes of codes.def, and their spellings.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace corosize {

enum class Code {
#define CODE(Name) Name,
#include "model/codes.def"
#undef CODE
};

/// "used-after-on"; "" for a number that is no code.
llvm::StringRef spell(Code code);

Code codeNamed(llvm::StringRef spelling);

}  // namespace corosize
