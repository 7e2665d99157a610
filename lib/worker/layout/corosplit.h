// Which value got which offset when LLVM built a frame?
//
// LLVM has no interface for that, so the answer rests on the internals of its passes. All that we know of one release
// is in the file llvmN.cpp, which defines watchCoroSplit(). The build picks the file, and
// tests/worker/layout/lower_test.cpp fails if it no longer fits.
#pragma once

#include <functional>

#include "model/layout.h"

namespace llvm {
class Function;
class Module;
class PassInstrumentationCallbacks;
}  // namespace llvm

namespace corosize {

struct CoroSplitWatch {
  llvm::Module& module;
  Layouts& layouts;  ///< Gets the frames of the wanted coroutines, the elisions, and an origin for each elided child.
  std::function<bool(const llvm::Function&)> isWanted;
  std::function<void()> afterCoroSplit;  ///< Called each time that frames have been added.
  std::function<void()> afterElisions;   ///< Called once no further frame can be elided.
};

/// It may take over the diagnostic handler of the module's context, which the caller resets afterwards.
void watchCoroSplit(CoroSplitWatch watch, llvm::PassInstrumentationCallbacks& callbacks);

}  // namespace corosize
