// Questions about one entry of the debug information that LLVM's own accessors get wrong for GCC's, or lack.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include "model/location.h"
#include "support/bytes.h"

namespace corosize {

/// While one of these lives, these functions follow the references that `dwz -m` has left from the entries of
/// `own` into the file that it shares with other programs. LLVM does not.
class SharedDebugInfo {
 public:
  SharedDebugInfo(llvm::DWARFContext& own, llvm::DWARFContext& shared);
  SharedDebugInfo(const SharedDebugInfo&) = delete;
  ~SharedDebugInfo();

 private:
  llvm::DWARFContext& own_;
};

bool usesSharedFile(const llvm::DWARFDie& die);

/// The entry that an attribute refers to.
llvm::DWARFDie referentOf(const llvm::DWARFDie& die, llvm::dwarf::Attribute attribute);
/// The text of an attribute, or "".
llvm::StringRef wordsOf(const llvm::DWARFDie& die, llvm::dwarf::Attribute attribute);

llvm::DWARFDie typeOf(const llvm::DWARFDie& die);
llvm::StringRef nameOf(const llvm::DWARFDie& die);

/// The size of a type, or 0 if it is not stated.
Bytes sizeOf(const llvm::DWARFDie& type);

/// Of a type or member. If it is `natural`, alignas is left out.
Bytes alignmentOf(const llvm::DWARFDie& type, bool natural = false);

/// The absolute path of the source that was compiled. `lines` is as for placeOf().
std::string sourceOf(const llvm::DWARFDie& root, llvm::DWARFUnit& lines);

/// With an absolute path and no column. `lines` is the entry's unit or, for split debug information, its skeleton.
Location placeOf(const llvm::DWARFDie& die, llvm::DWARFUnit& lines);

}  // namespace corosize
