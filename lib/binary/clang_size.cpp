#include "binary/clang_size.h"

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>
#include <llvm/DebugInfo/DWARF/LowLevel/DWARFExpression.h>

#include <set>

#include "binary/dwarf.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

constexpr unsigned kMaxDepth = 32;

/// The value of an expression that is one constant.
std::optional<Bytes> constantIn(llvm::ArrayRef<std::uint8_t> bytes, std::uint8_t addressSize) {
  const llvm::DWARFExpression expression(llvm::DataExtractor(bytes, /*IsLittleEndian=*/true, addressSize), addressSize);
  std::optional<Bytes> value;
  for (const llvm::DWARFExpression::Operation& operation : expression) {
    const unsigned code = operation.getCode();
    if (operation.isError() || (value && code != dwarf::DW_OP_stack_value)) return std::nullopt;
    if (code == dwarf::DW_OP_constu)
      value = operation.getRawOperand(0);
    else if (code >= dwarf::DW_OP_lit0 && code <= dwarf::DW_OP_lit31)
      value = code - dwarf::DW_OP_lit0;
    else if (!value)
      return std::nullopt;
  }
  return value;
}

void addArguments(const llvm::DWARFDie& call, std::set<Bytes>& constants) {
  const std::uint8_t addressSize = call.getDwarfUnit()->getAddressByteSize();
  for (const llvm::DWARFDie& argument : call.children()) {
    std::optional<Bytes> value = dwarf::toUnsigned(argument.find(dwarf::DW_AT_const_value));
    if (const auto block = dwarf::toBlock(argument.find({dwarf::DW_AT_call_value, dwarf::DW_AT_GNU_call_site_value})))
      value = constantIn(*block, addressSize);
    if (argument.getTag() == dwarf::DW_TAG_formal_parameter && !value)
      if (const auto places = llvm::expectedToOptional(argument.getLocations(dwarf::DW_AT_location));
          places && !places->empty())
        value = constantIn(places->front().Expr, addressSize);
    if (value && argument.getTag() != dwarf::DW_TAG_variable) constants.insert(*value);
  }
}

bool isAllocator(const llvm::DWARFDie& function) {
  const llvm::StringRef name = function ? function.getShortName() : nullptr;
  return name == "operator new" || name == "operator delete";
}

/// What the function's own code passes to operator new and operator delete. What those pass on is another matter.
void addAllocated(const llvm::DWARFDie& scope, std::vector<llvm::DWARFAddressRange>& inlined,
                  std::vector<llvm::DWARFDie>& calls, std::set<Bytes>& constants, unsigned depth = 0) {
  for (const llvm::DWARFDie& child : scope.children()) {
    const dwarf::Tag tag = child.getTag();
    if (tag == dwarf::DW_TAG_lexical_block && depth < kMaxDepth)
      addAllocated(child, inlined, calls, constants, depth + 1);
    if (tag == dwarf::DW_TAG_call_site || tag == dwarf::DW_TAG_GNU_call_site) calls.push_back(child);
    if (tag != dwarf::DW_TAG_inlined_subroutine) continue;
    if (isAllocator(child)) addArguments(child, constants);
    if (const auto ranges = llvm::expectedToOptional(child.getAddressRanges())) llvm::append_range(inlined, *ranges);
  }
}

void addAllocated(const llvm::DWARFDie& function, std::set<Bytes>& constants) {
  std::vector<llvm::DWARFAddressRange> inlined;
  std::vector<llvm::DWARFDie> calls;
  addAllocated(function, inlined, calls, constants);
  // A call is listed under the outermost function, whichever inlined one makes it.
  for (const llvm::DWARFDie& call : calls) {
    const auto origin = call.find({dwarf::DW_AT_call_origin, dwarf::DW_AT_abstract_origin});
    const auto start = dwarf::toAddress(call.find(dwarf::DW_AT_call_pc));
    const std::uint64_t at =
        start ? *start : dwarf::toAddress(call.find({dwarf::DW_AT_call_return_pc, dwarf::DW_AT_low_pc}), 1) - 1;
    if (origin && isAllocator(call.getAttributeValueAsReferencedDie(*origin)) &&
        llvm::none_of(inlined,
                      [&](const llvm::DWARFAddressRange& range) { return range.LowPC <= at && at < range.HighPC; }))
      addArguments(call, constants);
  }
}

/// What the alignment of a member's IR type can be.
struct Alignment {
  Bytes least = 1;
  Bytes most = 1;
  Bytes ifVector = 1;  ///< Clang describes an array and a vector alike, and a vector may be placed off its alignment.
};

Alignment alignmentInIr(const llvm::DWARFDie& member) {
  llvm::DWARFDie type = typeOf(member);
  const Bytes size = sizeOf(type);
  const Bytes pointer = member.getDwarfUnit()->getAddressByteSize();
  if (type.getTag() == dwarf::DW_TAG_array_type && typeOf(type) && nameOf(typeOf(type)) == "UnknownType")
    return {1, llvm::MinAlign(size, alignmentOf(member)),
            llvm::has_single_bit(size) && size >= 8 && size <= 64 ? size : 1};
  // A struct that Clang makes up states its preferred alignment, which is the true one if it is above 8.
  if (type.getTag() == dwarf::DW_TAG_structure_type && type.find(dwarf::DW_AT_artificial))
    return alignmentOf(type) > 8 ? Alignment{alignmentOf(type), alignmentOf(type)}
                                 : Alignment{1, std::min<Bytes>(8, alignmentOf(member))};
  const Bytes natural = alignmentOf(type, /*natural=*/true);
  for (unsigned depth = 0; depth < kMaxDepth && type.getTag() != dwarf::DW_TAG_pointer_type && typeOf(type); ++depth)
    type = typeOf(type);
  // A class may be packed in IR, and targets of 32 bits differ over their types of 64.
  const bool isClass = llvm::is_contained(
      {dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type, dwarf::DW_TAG_union_type}, type.getTag());
  if (isClass) return {1, std::min(natural, alignmentOf(member))};
  return {pointer < 8 ? std::min(natural, pointer) : natural, natural};
}

}  // namespace

ClangSizes::ClangSizes(llvm::DWARFUnit& unit) {
  for (const llvm::DWARFDebugInfoEntry& entry : unit.dies())
    if (const llvm::DWARFDie die(&unit, &entry);
        entry.getTag() == dwarf::DW_TAG_subprogram && die.find(dwarf::DW_AT_low_pc))
      parts_[llvm::StringRef(die.getName(llvm::DINameKind::LinkageName)).split('.').first].push_back(die);
}

void ClangSizes::unround(llvm::StringRef symbol, const llvm::DWARFDie& type, Layout& layout) const {
  Bytes end = 0;
  Alignment frame{type.getDwarfUnit()->getAddressByteSize(), type.getDwarfUnit()->getAddressByteSize()};
  bool isPacked = false;
  bool mayBePacked = false;
  for (const llvm::DWARFDie& member : type.children()) {
    const auto offset = dwarf::toUnsigned(member.find(dwarf::DW_AT_data_member_location));
    if (member.getTag() != dwarf::DW_TAG_member || !offset || !typeOf(member)) continue;
    const Alignment align = alignmentInIr(member);
    Bytes size = sizeOf(typeOf(member));
    if (size == 0) return void(layout.rounded = true);
    if (typeOf(member).getTag() == dwarf::DW_TAG_base_type)
      size = llvm::alignTo(size, align.least);  // 80 bits take 128.
    end = std::max(end, llvm::SaturatingAdd(*offset, size));
    frame = {std::max(frame.least, align.least), std::max(frame.most, align.most)};
    isPacked = isPacked || *offset % align.least != 0;
    mayBePacked = mayBePacked || *offset % std::max(align.most, align.ifVector) != 0;
  }
  if (end == 0 || end > layout.size) return void(layout.rounded = true);

  std::set<Bytes> possible;
  if (isPacked || mayBePacked) possible.insert(end);
  for (Bytes align = frame.least; !isPacked && align != 0 && align <= frame.most; align *= 2)
    possible.insert(std::min(llvm::alignTo(end, align), layout.size));
  if (possible.size() > 1) {
    std::set<Bytes> passed;
    for (const llvm::DWARFDie& function : parts_.lookup(symbol)) addAllocated(function, passed);
    std::erase_if(possible, [&](Bytes size) { return !passed.contains(size); });
  }
  layout.rounded = possible.size() != 1;
  if (!layout.rounded) layout.size = *possible.begin();
}

}  // namespace corosize
