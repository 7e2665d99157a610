// Which value got which offset when CoroSplitPass built a frame?
//
// This file alone rests on the internals of LLVM 22's coroutine passes; tests/layout/lower_test.cpp fails if they
// change. Just before the pass, every value of the coroutine is named "#N#". The pass names each address that it
// computes into the type SYMBOL.Frame after the value that it keeps there ("#N#.spill.addr", "#N#.reload.addr"),
// so just after the pass the names give the offsets.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <vector>

#include "layout/layout.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace corosize {

class SplitObserver {
 public:
  explicit SplitObserver(Layouts& layouts) : layouts_(layouts) {}

  /// Call after a pass that may have moved a child's frame into `function`.
  void noteElisions(llvm::Function& function);

  void beforeSplit(llvm::Function& coroutine);

  /// From the pass's remark, which alone has the alignment.
  void noteAlignment(llvm::StringRef symbol, Bytes align);

  void afterSplit(llvm::Module& module);

 private:
  struct Pending {
    std::vector<Resident> values;
    std::multimap<Bytes, std::size_t> neverUsed;  ///< Size -> value. They can get a field that nothing addresses.
    Bytes promiseOffset = 0;
    Bytes promiseSize = 0;
    Bytes align = 0;
  };

  Layouts& layouts_;
  llvm::StringMap<Pending> pending_;
  llvm::StringMap<std::vector<Elision>> elisions_;  ///< By parent.
  std::map<unsigned, std::string> children_;        ///< Origin -> the symbol of the frame that it holds.
};

}  // namespace corosize
