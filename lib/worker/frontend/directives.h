// A file's directives and conditions as they are written, whether this build compiles them or not.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

namespace clang {
class Preprocessor;
}

namespace corosize {

struct Directives {
  using Extent = std::pair<unsigned, unsigned>;  ///< Byte offsets.
  struct Define {
    unsigned offset;
    llvm::StringRef name;
    llvm::SmallVector<llvm::StringRef, 4> words;  ///< The identifiers after the name.
    llvm::StringRef asked;  ///< The macro that the innermost condition around it asks about, if that is only one.
    bool isAlone = false;   ///< Its arm of that condition has no other directive.
  };

  std::vector<Define> defines;
  std::vector<Extent> conditions;                 ///< From #if to #endif, without the include guard.
  llvm::StringMap<std::vector<Extent>> declared;  ///< Names that seem to be declared under one, each with its arm.
};

Directives readDirectives(clang::FileID file, const clang::Preprocessor& preprocessor);

}  // namespace corosize
