#include "inspect/allocator.h"

#include <llvm/ADT/StringMap.h>

namespace corosize {
namespace {

/// Larger blocks go back as whole pages, and are left as they are. This is below the limit of both that wipe.
constexpr Bytes kSmallBlock = 16 << 10;

bool junksFreedBlocks(const Memory& memory) {
  return llvm::any_of(memory.environment, [](llvm::StringRef variable) {
    return variable.starts_with("MALLOC_CONF=") && (variable.contains("junk:free") || variable.contains("junk:true"));
  });
}

}  // namespace

std::optional<Replacement> replacementIn(const Module& module, const Memory& memory) {
  llvm::StringMap<Address> at{
      {"malloc", 0}, {"mallctl", 0}, {"tc_malloc", 0}, {"mi_malloc", 0}, {"TCMallocInternalMalloc", 0}};
  bool hasSeastar = false;
  module.forEachSymbol([&](const Module::Symbol& symbol) {
    if (const auto known = symbol.name.starts_with("_Z") ? at.end() : at.find(symbol.name); known != at.end())
      known->second = symbol.address;
    hasSeastar = hasSeastar || symbol.name.starts_with("_ZN7seastar6memory9cpu_pages");
  });
  const Address malloc = at["malloc"];
  if (malloc == 0) return std::nullopt;
  if (at["tc_malloc"] == malloc) return Replacement{Allocator::Tcmalloc, kSmallBlock};
  if (at["mi_malloc"] == malloc) return Replacement{Allocator::Mimalloc, kSmallBlock};
  if (at["TCMallocInternalMalloc"] != 0) return Replacement{Allocator::Tcmalloc};  // Google's keeps arrays of pointers.
  if (at["mallctl"] != 0) return Replacement{Allocator::Jemalloc, junksFreedBlocks(memory) ? UINT64_MAX : 0};
  return hasSeastar ? std::optional(Replacement{Allocator::Seastar}) : std::nullopt;
}

}  // namespace corosize
