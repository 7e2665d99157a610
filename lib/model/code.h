// The codes of reasons.def, and their spellings.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace corosize {

enum class Code {
#define REASON(Name, sentence) Name,
#include "model/reasons.def"
#undef REASON
};

/// "used-after-on"; "" for a number that is no code.
llvm::StringRef spell(Code code);

Code codeNamed(llvm::StringRef spelling);

}  // namespace corosize
