#include "inspect/types.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include "binary/dwarf.h"
#include "support/error.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

/// In a damaged file, a type can contain itself.
constexpr unsigned kMaxDepth = 32;
constexpr Bytes kString = 32;

std::vector<DebugType> argumentsOf(DebugType type) {
  std::vector<DebugType> arguments;
  for (const DebugType& child : type ? type.children() : llvm::make_range(DebugType::iterator(), DebugType::iterator()))
    if (tagOf(child) == dwarf::DW_TAG_template_type_parameter) arguments.push_back(bareType(typeOf(child)));
  return arguments;
}

/// "std::" for a type of libstdc++'s, also in its inline namespace.
std::string scopeOf(DebugType type) {
  std::string scope;
  for (DebugType outer = type.getParent(); outer && outer.getParent(); outer = outer.getParent())
    if (!nameOf(outer).empty() && nameOf(outer) != "__cxx11") scope.insert(0, nameOf(outer).str() + "::");
  return scope;
}

std::string spelled(DebugType type, unsigned depth) {
  type = bareType(type);
  if (!type || depth == kMaxDepth) return "void";
  if (isPointer(type))
    return spelled(typeOf(type), depth + 1) + (tagOf(type) == dwarf::DW_TAG_pointer_type ? "*" : "&");
  if (tagOf(type) == dwarf::DW_TAG_array_type)
    return text("{0}[{1}]", spelled(typeOf(type), depth + 1),
                bytesOf(type) / std::max<Bytes>(bytesOf(typeOf(type)), 1));
  const Container container = containerOf(type);
  if (container.kind == Container::String) return "std::string";
  if (container.kind == Container::StringView) return "std::string_view";
  if (container.kind == Container::None)
    return scopeOf(type) + (nameOf(type).empty() ? "(unnamed)" : nameOf(type).str());
  const llvm::StringRef family = nameOf(type).split('<').first;
  const std::vector<DebugType> arguments = argumentsOf(type);
  return text("std::{0}<{1}{2}>", family, spelled(arguments.front(), depth + 1),
              family.ends_with("map") && arguments.size() > 1 ? ", " + spelled(arguments[1], depth + 1) : "");
}

}  // namespace

DebugType bareType(DebugType type) {
  for (unsigned depth = 0; type && depth < kMaxDepth; ++depth, type = typeOf(type))
    if (!llvm::is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                             dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type},
                            tagOf(type)))
      return type;
  return {};
}

// Clang leaves std::string to the debug information of the library.
Bytes bytesOf(DebugType type) { return containerOf(type).kind == Container::String ? kString : sizeOf(type); }

std::string typeName(DebugType type) { return spelled(type, 0); }

bool isPointer(DebugType type) {
  return llvm::is_contained(
      {dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type, dwarf::DW_TAG_rvalue_reference_type},
      tagOf(bareType(type)));
}

bool isClass(DebugType type) {
  return llvm::is_contained({dwarf::DW_TAG_class_type, dwarf::DW_TAG_structure_type}, tagOf(bareType(type)));
}

bool canPoint(DebugType type) {
  type = bareType(type);
  for (unsigned depth = 0;
       depth < kMaxDepth && (tagOf(type) == dwarf::DW_TAG_array_type || nameOf(type).starts_with("array<")); ++depth) {
    const std::vector<DebugType> arguments = argumentsOf(type);
    type = arguments.empty() ? bareType(typeOf(type)) : arguments.front();
  }
  return tagOf(type) != dwarf::DW_TAG_base_type && tagOf(type) != dwarf::DW_TAG_enumeration_type;
}

std::vector<DebugMember> membersOf(DebugType type) {
  std::vector<DebugMember> members;
  if (!isClass(type)) return members;
  for (const DebugType& child : bareType(type).children())
    if (const auto offset = dwarf::toUnsigned(child.find(dwarf::DW_AT_data_member_location));
        offset && !child.find(dwarf::DW_AT_bit_size) && typeOf(child))
      members.push_back({nameOf(child), *offset, typeOf(child)});
  return members;
}

Container containerOf(DebugType type) {
  type = bareType(type);
  if (!isClass(type) || scopeOf(type) != "std::") return {};
  const llvm::StringRef name = nameOf(type);
  if (name.starts_with("basic_string<char, std::char_traits<char>, std::allocator<char>") &&
      nameOf(type.getParent()) == "__cxx11")
    return {Container::String};
  if (name.starts_with("basic_string_view<char,")) return {Container::StringView};
  // Another size means another layout: an allocator or a deleter with a state, or the debug mode.
  using Layout = std::pair<Container::Kind, Bytes>;
  const auto [kind, size] =
      llvm::StringSwitch<Layout>(name.split('<').first)
          .Case("span", {Container::Span, 16})
          .Case("vector", {Container::Vector, 24})
          .Case("deque", {Container::Deque, 80})
          .Case("list", {Container::List, 24})
          .Cases({"map", "multimap", "set", "multiset"}, {Container::Tree, 48})
          .Cases({"unordered_map", "unordered_multimap", "unordered_set", "unordered_multiset"}, {Container::Hash, 56})
          .Case("optional", {Container::Optional, sizeOf(type)})
          .Case("unique_ptr", {Container::Unique, 8})
          .Case("shared_ptr", {Container::Shared, 16})
          .Default({Container::None, 0});
  std::vector<DebugType> arguments = argumentsOf(type);
  if (kind == Container::None || sizeOf(type) != size || arguments.empty()) return {};
  // A map's elements are those of its allocator.
  if (name.split('<').first.ends_with("map")) arguments = argumentsOf(arguments.back());
  return {kind, arguments.empty() ? DebugType() : arguments.front()};
}

std::uint64_t Container::length(Memory& memory, Address address) const {
  const auto word = [&](unsigned index) { return memory.word(address + index * kWord); };
  const Bytes each = std::max<Bytes>(bytesOf(element), 1);
  switch (kind) {
    case StringView: return word(0);
    case String:
    case Span: return word(1);
    case Vector: return (word(1) - word(0)) / each;
    case List: return word(2);
    case Hash: return word(3);
    case Tree: return word(5);
    // Each of its two ends has an element, the bounds of that one's block, and the block's place in a table.
    case Deque:
      return (word(9) - word(5)) / kWord * ((word(4) - word(3)) / each) + (word(6) - word(7)) / each -
             (word(2) - word(3)) / each;
    case Optional: return memory.word(address + each) & 1;
    default: return word(0) != 0 ? 1 : 0;
  }
}

DebugType TypeIndex::definitionOf(DebugType type) {
  type = bareType(type);
  if (!isClass(type) || !type.find(dwarf::DW_AT_declaration) || containerOf(type).kind != Container::None) return type;
  const auto [known, isNew] = known_.try_emplace(type.getDebugInfoEntry(), type);
  if (!isNew) return known->second;
  if (!debug_) {
    debug_ = llvm::DWARFContext::create(file_, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
                                        llvm::consumeError, llvm::consumeError);
    for (const auto& unit : debug_->compile_units()) {
      for (const llvm::DWARFDebugInfoEntry& entry : unit->dies())
        if (const DebugType other(unit.get(), &entry);
            entry.hasChildren() && entry.getTag() != dwarf::DW_TAG_subprogram && other.find(dwarf::DW_AT_byte_size))
          offsets_.emplace(llvm::hash_value(nameOf(other)), entry.getOffset());
      unit->clear();  // Parsed entries take several times the room that they do in the file.
    }
  }
  for (const auto& [hash, offset] : llvm::make_range(offsets_.equal_range(llvm::hash_value(nameOf(type)))))
    if (const DebugType other = debug_->getDIEForOffset(offset); isClass(other) && typeName(other) == typeName(type))
      return known->second = other;
  return type;
}

}  // namespace corosize
