#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "model/layout.h"

namespace clang {
class CompilerInstance;
}
namespace llvm {
class Module;
}

namespace corosize {

/// Given a coroutine's symbol and the size of its frame.
using WantsStack = llvm::function_ref<bool(const std::string&, Bytes)>;

/// Runs the unit's own optimisation pipeline on `module` for as long, and on as many functions, as can change the
/// frames of `symbols`, and adds those frames to `layouts`. Of a plain function among them, it adds the
/// elisions. Only a coroutine whose stack is wanted goes on from there, with its lambdas, through the back end.
void splitCoroutines(clang::CompilerInstance& compiler, llvm::Module& module, const std::vector<std::string>& symbols,
                     WantsStack wantsStack, Layouts& layouts);

}  // namespace corosize
