// The structs by which both compilers describe frames in debug information: SYMBOL.Frame and SYMBOL.coro_frame_ty.
#pragma once

#include <llvm/Object/ObjectFile.h>

#include "model/layout.h"
#include "support/process.h"

namespace corosize {

struct FrameType {
  std::string symbol;
  Layout layout;         ///< Its fields are in order, and lie within its size.
  std::string unit;      ///< The absolute path of the source that was compiled.
  std::string producer;  ///< What the compiler says of itself.
  unsigned endLine = 0;  ///< Only GCC tells.
};

struct FrameTypes {
  std::vector<FrameType> frames;
  bool hasUnits = false;
  std::string problem;  ///< The first thing that could not be read, which may have hidden frames.
};

FrameTypes readFrameTypes(const llvm::object::ObjectFile& object, const Arguments& debugDirectories = {});

/// "clang 22.1.8", from what a compiler says of itself in a built file.
std::string compilerNamedBy(llvm::StringRef producer);

/// The contents of the first section whose name starts so.
std::optional<llvm::StringRef> sectionOf(const llvm::object::ObjectFile& file, llvm::StringRef prefix);

/// Removes what GCC adds to a coroutine's symbol to name its frame. GCC 11.2 has it in lower case.
bool consumeGccSuffix(llvm::StringRef& name);

}  // namespace corosize
