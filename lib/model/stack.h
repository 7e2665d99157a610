// Coroutines that await each other in a running program.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "support/bytes.h"

namespace corosize {

using LabelList = std::vector<std::pair<std::string, std::string>>;

/// The heap that frames hold through one variable.
struct Holding {
  std::string variable;  ///< "conn", "request.body", or "+88" for an unnamed place in the frame.
  std::string type;      ///< Of the object or the container there, if that is known.
  std::string member;    ///< The part of that object that takes most: ".parser.headers".
  Bytes bytes = 0;
  Bytes memberBytes = 0;
};

/// Adds it to the one for the same variable, if there is one. The most bytes stay first.
void addHolding(const Holding& holding, std::vector<Holding>& holdings);

Bytes bytesOf(llvm::ArrayRef<Holding> holdings);

struct AsyncStack {
  std::vector<unsigned> frames;  ///< From the root to the leaf.
  std::vector<unsigned> lines;   ///< Where each waits; 0 is unknown.
  LabelList labels;
  std::uint64_t count = 0;
  Bytes bytes = 0;  ///< A frame that several leaves share counts with one of them, and so does its heap.
  std::vector<Holding> heap;
  std::vector<std::uint64_t> addresses;  ///< Of a few of its leaves.

  Bytes totalBytes() const { return bytes + bytesOf(heap); }
};

/// Those that differ only in their labels become one. The most bytes come first.
std::vector<AsyncStack> withoutLabels(llvm::ArrayRef<AsyncStack> stacks);

}  // namespace corosize
