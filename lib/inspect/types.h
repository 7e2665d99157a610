// The program's own types, from its debug information, and the layouts of libstdc++'s containers.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <map>

#include "inspect/memory.h"

namespace corosize {

using DebugType = llvm::DWARFDie;

inline llvm::dwarf::Tag tagOf(DebugType type) { return type ? type.getTag() : llvm::dwarf::DW_TAG_null; }

/// Without typedefs and qualifiers. Null for `void`.
DebugType bareType(DebugType type);

/// 0 if it is not known.
Bytes bytesOf(DebugType type);

/// "std::vector<int>", with no default arguments of the standard's.
std::string typeName(DebugType type);

bool isPointer(DebugType type);
bool isClass(DebugType type);

/// False for numbers, enumerations and arrays of them.
bool canPoint(DebugType type);

struct DebugMember {
  llvm::StringRef name;  ///< Empty for a base class.
  Bytes offset = 0;
  DebugType type;
};

/// Those of a union are left out, since nothing says which is in use.
std::vector<DebugMember> membersOf(DebugType type);

struct Container {
  enum Kind { None, String, StringView, Span, Vector, Deque, List, Tree, Hash, Optional, Unique, Shared };

  Kind kind = None;
  DebugType element;

  bool isSmartPointer() const { return kind == Unique || kind == Shared; }

  /// The number of elements of the one at `address`.
  std::uint64_t length(Memory& memory, Address address) const;
};

Container containerOf(DebugType type);

/// A compiler often only declares a class in the units that use it, and defines it in one.
class TypeIndex {
 public:
  explicit TypeIndex(const llvm::object::ObjectFile& file) : file_(file) {}

  /// The bare type itself, unless another unit knows more.
  DebugType definitionOf(DebugType type);

 private:
  const llvm::object::ObjectFile& file_;
  std::unique_ptr<llvm::DWARFContext> debug_;
  std::multimap<std::size_t, std::uint64_t> offsets_;  ///< By a hash of the class's own name.
  std::map<const llvm::DWARFDebugInfoEntry*, DebugType> known_;
};

}  // namespace corosize
