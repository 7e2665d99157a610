#pragma once

#include "model/layout.h"

namespace clang {
class CompilerInstance;
}
namespace llvm {
class Module;
}

namespace corosize {

/// Runs the unit's own optimisation pipeline on `module` for as long, and on as many functions, as can change the
/// frames of `symbols`, and adds those frames to `layouts`. Of a plain function among them, it adds the
/// elisions. The back end does not run.
void splitCoroutines(clang::CompilerInstance& compiler, llvm::Module& module, const std::vector<std::string>& symbols,
                     Layouts& layouts);

}  // namespace corosize
