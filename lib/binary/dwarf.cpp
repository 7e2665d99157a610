#include "binary/dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/Path.h>

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

/// In a damaged file, a type can contain itself.
constexpr unsigned kMaxDepth = 64;

Bytes lengthOf(const llvm::DWARFDie& range) {
  if (const auto count = dwarf::toUnsigned(range.find(dwarf::DW_AT_count))) return *count;
  const auto last = dwarf::toUnsigned(range.find(dwarf::DW_AT_upper_bound));
  return last ? *last + 1 : 0;
}

/// DWARFDie::getTypeSize takes an array's bound for signed, though GCC stores it in the narrowest form that holds it
/// unsigned: 199 in one byte.
Bytes sizeAt(const llvm::DWARFDie& type, unsigned depth) {
  if (!type || depth == kMaxDepth) return 0;
  if (const auto stated = dwarf::toUnsigned(type.find(dwarf::DW_AT_byte_size))) return *stated;
  switch (type.getTag()) {
    case dwarf::DW_TAG_typedef:
    case dwarf::DW_TAG_const_type:
    case dwarf::DW_TAG_volatile_type:
    case dwarf::DW_TAG_restrict_type:
    case dwarf::DW_TAG_atomic_type: return sizeAt(typeOf(type), depth + 1);
    case dwarf::DW_TAG_array_type: {
      Bytes size = sizeAt(typeOf(type), depth + 1);
      for (const llvm::DWARFDie& range : type.children())
        if (range.getTag() == dwarf::DW_TAG_subrange_type) size = llvm::SaturatingMultiply(size, lengthOf(range));
      return size;
    }
    default: return llvm::DWARFDie(type).getTypeSize(type.getDwarfUnit()->getAddressByteSize()).value_or(0);
  }
}

class Aligner {
 public:
  explicit Aligner(bool natural) : natural_(natural) {}

  Bytes of(const llvm::DWARFDie& type, unsigned depth = 0) {
    if (!type || depth == kMaxDepth) return 1;
    if (const auto [at, isNew] = known_.try_emplace(type.getDebugInfoEntry(), 1); !isNew) return at->second;
    const Bytes align = compute(type, depth + 1);
    return known_[type.getDebugInfoEntry()] = align;
  }

 private:
  Bytes compute(const llvm::DWARFDie& type, unsigned depth) {
    const Bytes pointer = type.getDwarfUnit()->getAddressByteSize();
    if (const Bytes stated = dwarf::toUnsigned(type.find(dwarf::DW_AT_alignment), 0);
        llvm::has_single_bit(stated) && !natural_)
      return stated;
    if (type.find(dwarf::DW_AT_GNU_vector)) return llvm::MinAlign(sizeOf(type), 1024);
    switch (type.getTag()) {
      case dwarf::DW_TAG_pointer_type:
      case dwarf::DW_TAG_reference_type:
      case dwarf::DW_TAG_rvalue_reference_type:
      case dwarf::DW_TAG_ptr_to_member_type: return pointer;
      case dwarf::DW_TAG_base_type: {
        const bool isComplex = dwarf::toUnsigned(type.find(dwarf::DW_AT_encoding), 0) == dwarf::DW_ATE_complex_float;
        return std::clamp<Bytes>(llvm::PowerOf2Ceil(sizeOf(type) / (isComplex ? 2 : 1)), 1, 2 * pointer);
      }
      case dwarf::DW_TAG_structure_type:
      case dwarf::DW_TAG_class_type:
      case dwarf::DW_TAG_union_type: {
        Bytes align = 1;
        for (const llvm::DWARFDie& part : type.children())
          if ((part.getTag() == dwarf::DW_TAG_member || part.getTag() == dwarf::DW_TAG_inheritance) &&
              !part.find(dwarf::DW_AT_declaration))
            align = std::max(align, of(part, depth));
        return align;
      }
      default: return of(typeOf(type), depth);
    }
  }

  bool natural_;
  llvm::DenseMap<const llvm::DWARFDebugInfoEntry*, Bytes> known_;
};

/// An entry leads only to its own context, and LLVM has no place there for another.
llvm::DenseMap<const llvm::DWARFContext*, llvm::DWARFContext*> sharedFiles;

}  // namespace

SharedDebugInfo::SharedDebugInfo(llvm::DWARFContext& own, llvm::DWARFContext& shared) : own_(own) {
  sharedFiles[&own] = &shared;
}
SharedDebugInfo::~SharedDebugInfo() { sharedFiles.erase(&own_); }

bool usesSharedFile(const llvm::DWARFDie& die) { return sharedFiles.contains(&die.getDwarfUnit()->getContext()); }

llvm::DWARFDie referentOf(const llvm::DWARFDie& die, dwarf::Attribute attribute) {
  const std::optional<llvm::DWARFFormValue> value = die.find(attribute);
  if (!value) return {};
  if (value->getForm() != dwarf::DW_FORM_GNU_ref_alt) return die.getAttributeValueAsReferencedDie(*value);
  llvm::DWARFContext* shared = sharedFiles.lookup(&die.getDwarfUnit()->getContext());
  return shared ? shared->getDIEForOffset(value->getRawUValue()) : llvm::DWARFDie();
}

llvm::StringRef wordsOf(const llvm::DWARFDie& die, dwarf::Attribute attribute) {
  const std::optional<llvm::DWARFFormValue> value = die.find(attribute);
  if (!value || value->getForm() != dwarf::DW_FORM_GNU_strp_alt) return dwarf::toStringRef(value);
  const llvm::DWARFContext* shared = sharedFiles.lookup(&die.getDwarfUnit()->getContext());
  return shared ? shared->getDWARFObj().getStrSection().substr(value->getRawUValue()).split('\0').first : "";
}

llvm::DWARFDie typeOf(const llvm::DWARFDie& die) {
  const llvm::DWARFDie type = referentOf(die, dwarf::DW_AT_type);
  return type ? type.resolveTypeUnitReference() : type;
}

llvm::StringRef nameOf(const llvm::DWARFDie& die) { return wordsOf(die, dwarf::DW_AT_name); }

Bytes sizeOf(const llvm::DWARFDie& type) { return sizeAt(type, 0); }

Bytes alignmentOf(const llvm::DWARFDie& type, bool natural) { return Aligner(natural).of(type); }

std::string sourceOf(const llvm::DWARFDie& root, llvm::DWARFUnit& lines) {
  llvm::SmallString<256> source(nameOf(root));
  if (const llvm::StringRef directory = wordsOf(lines.getUnitDIE(), dwarf::DW_AT_comp_dir); !source.empty())
    llvm::sys::path::make_absolute(directory, source);
  return source.str().str();
}

// Not by DWARFDie::getDeclFile, which finds nothing when GCC stores the file as DW_FORM_implicit_const.
Location placeOf(const llvm::DWARFDie& die, llvm::DWARFUnit& lines) {
  const auto* table = lines.getContext().getLineTableForUnit(&lines);
  const auto file = dwarf::toUnsigned(die.find(dwarf::DW_AT_decl_file));
  Location place;
  if (table && file &&
      table->getFileNameByIndex(*file, wordsOf(lines.getUnitDIE(), dwarf::DW_AT_comp_dir),
                                llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, place.file))
    place.line = die.getDeclLine();
  return place;
}

}  // namespace corosize
