// At which line is a frame parked, given the index that it holds?
//
// Clang 22 has a label for each index, which the optimiser may drop. GCC has none, but the instruction that stores the
// index bears the line of its co_await, or else the await_suspend that follows does. Only x86-64 instructions are read.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <map>

#include "model/layout.h"

namespace corosize {

/// A coroutine's resume function in a linked file.
struct ResumeFunction {
  std::uint64_t address = 0;
  llvm::ArrayRef<std::uint8_t> code;
  unsigned vagueLine = 0;  ///< GCC puts the closing brace's on the code that it has no line for.
};

/// Paths are absolute. An index is missing if nothing gives its line, or two things disagree.
std::map<unsigned, Location> findSuspensions(llvm::DWARFContext& debug, const llvm::Triple& target,
                                             const ResumeFunction& function, const Field& index);

}  // namespace corosize
