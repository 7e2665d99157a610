#include "inspect/memory.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>

namespace corosize {

const Mapping* Memory::mappingOf(Address address) const {
  const auto found = llvm::partition_point(mappings, [&](const Mapping& mapping) { return mapping.end <= address; });
  return found != mappings.end() && found->contains(address) ? &*found : nullptr;
}

void Memory::noteLandmarks(llvm::StringRef vector) {
  constexpr std::uint64_t kProgramHeaders = 3;  // AT_PHDR
  constexpr std::uint64_t kRandomBytes = 25;    // AT_RANDOM
  for (; vector.size() >= 2 * kWord; vector = vector.drop_front(2 * kWord)) {
    const std::uint64_t key = llvm::support::endian::read64le(vector.data());
    const Address value = llvm::support::endian::read64le(vector.data() + kWord);
    if (key == kProgramHeaders) inProgram = value;
    if (key == kRandomBytes) inStack = value;
  }
}

}  // namespace corosize
