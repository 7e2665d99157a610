#include "layout/gcc.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>

#include "model/error.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

llvm::DWARFDie typeOf(const llvm::DWARFDie& die) { return die.getAttributeValueAsReferencedDie(dwarf::DW_AT_type); }

Bytes alignmentOf(llvm::DWARFDie type, Bytes pointerSize) {
  if (!type) return 1;
  if (const auto stated = dwarf::toUnsigned(type.find(dwarf::DW_AT_alignment))) return *stated;
  switch (type.getTag()) {
    case dwarf::DW_TAG_pointer_type:
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type:
    case dwarf::DW_TAG_ptr_to_member_type: return pointerSize;
    case dwarf::DW_TAG_base_type: return llvm::MinAlign(type.getTypeSize(pointerSize).value_or(1), 2 * pointerSize);
    case dwarf::DW_TAG_structure_type:
    case dwarf::DW_TAG_class_type:
    case dwarf::DW_TAG_union_type: {
      Bytes align = 1;
      for (const llvm::DWARFDie& part : type.children())
        if ((part.getTag() == dwarf::DW_TAG_member || part.getTag() == dwarf::DW_TAG_inheritance) &&
            !part.find(dwarf::DW_AT_declaration))
          align = std::max(align, alignmentOf(part, pointerSize));
      return align;
    }
    default: return alignmentOf(typeOf(type), pointerSize);
  }
}

void readMembers(const llvm::DWARFDie& frame, Layout& layout) {
  const Bytes pointerSize = frame.getDwarfUnit()->getAddressByteSize();
  for (const llvm::DWARFDie& member : frame.children()) {
    const auto offset = dwarf::toUnsigned(member.find(dwarf::DW_AT_data_member_location));
    if (member.getTag() != dwarf::DW_TAG_member || !offset || !typeOf(member)) continue;
    Resident resident{.kind = Resident::Kind::Named,
                      .name = dwarf::toStringRef(member.find(dwarf::DW_AT_name)).str(),
                      .size = typeOf(member).getTypeSize(pointerSize).value_or(0)};
    llvm::raw_string_ostream type(resident.type);
    llvm::dumpTypeQualifiedName(typeOf(member), type);
    layout.fields.push_back({*offset, resident.size, {std::move(resident)}});
  }
  // A class whose key function is in another unit is only declared here.
  for (const auto [index, field] : llvm::enumerate(layout.fields))
    if (const Bytes next = index + 1 < layout.fields.size() ? layout.fields[index + 1].offset : layout.size;
        field.size == 0 && next > field.offset)
      field.size = field.residents.front().size = next - field.offset;
  layout.align = alignmentOf(frame, pointerSize);
}

// Not by DWARFDie::getDeclFile, which finds nothing when GCC stores the file as DW_FORM_implicit_const.
Location placeOf(const llvm::DWARFDie& die) {
  llvm::DWARFUnit* unit = die.getDwarfUnit();
  const auto* table = unit->getContext().getLineTableForUnit(unit);
  const auto file = dwarf::toUnsigned(die.find(dwarf::DW_AT_decl_file));
  Location place;
  if (table && file &&
      table->getFileNameByIndex(*file, unit->getCompilationDir(),
                                llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, place.file))
    place.line = die.getDeclLine();
  return place;
}

void readFrameTypes(const std::string& objectFile, Layouts& layouts) {
  auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(objectFile));
  if (!object) return;
  const auto debug =
      llvm::DWARFContext::create(*object->getBinary(), llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr,
                                 "", llvm::consumeError, llvm::consumeError);
  for (const auto& unit : debug->compile_units())
    for (const llvm::DWARFDebugInfoEntry& entry : unit->dies()) {
      if (entry.getTag() != dwarf::DW_TAG_structure_type) continue;
      llvm::DWARFDie type(unit.get(), &entry);
      llvm::StringRef name = dwarf::toStringRef(type.find(dwarf::DW_AT_name));
      if (!name.consume_back(".Frame") && !name.consume_back("$Frame")) continue;
      const auto found = layouts.frames.find(name.str());
      if (found == layouts.frames.end()) continue;
      // The dump has no places, and a lambda or a template over one is paired with ours by its place.
      found->second.location = placeOf(type);
      // The sizes differ only if the code looks at the optimisation level, and then these are not its members.
      if (found->second.fields.empty() && dwarf::toUnsigned(type.find(dwarf::DW_AT_byte_size), 0) == found->second.size)
        readMembers(type, found->second);
    }
}

}  // namespace

// A coroutine's ramp has a line like this:
//   _Coro_frameptr = (struct _Z1fv.Frame *) operator new (.CO_FRAME (40, _Coro_frameptr));
Layouts parseGccDump(llvm::StringRef dump) {
  Layouts layouts;
  for (const llvm::StringRef function : llvm::split(dump, "\n;; Function ")) {
    auto [before, after] = function.split(".CO_FRAME (");
    Bytes size = 0;
    if (after.consumeInteger(10, size)) continue;
    const llvm::StringRef line = before.substr(before.rfind('\n') + 1);
    const std::size_t end = std::min(line.find(".Frame *)"), line.find("$Frame *)"));
    if (end == llvm::StringRef::npos) continue;
    const llvm::StringRef symbol = line.take_front(end).rsplit(' ').second;
    layouts.frames[symbol.str()] = {.size = size};
  }
  return layouts;
}

llvm::Expected<Layouts> askGcc(const Build& build) {
  auto compiler = ExternalCompiler::create(build);
  if (!compiler) return compiler.takeError();
  const std::string dump = compiler->output("unit.original");
  if (auto ran = compiler->run({"-fsyntax-only", "-fdump-tree-original=" + dump}); !ran) return ran.takeError();
  const auto contents = llvm::MemoryBuffer::getFile(dump);  // There is none if the unit defines no function.
  Layouts layouts = parseGccDump(contents ? (*contents)->getBuffer() : "");
  if (layouts.frames.empty()) return layouts;

  // The frame's type is described only when code is generated, which is cheapest without optimisation. The empty
  // prefix map overrides the project's, so that paths stay real.
  if (llvm::expectedToOptional(compiler->run(
          {"-c", "-O0", "-g2", "-gno-split-dwarf", "-fno-var-tracking", "-U_FORTIFY_SOURCE", "-fdebug-prefix-map=="})))
    readFrameTypes(compiler->output("unit.o"), layouts);
  for (auto& [symbol, layout] : layouts.frames)
    layout.location.file = layout.location.line == 0 ? build.unit.file : compiler->sourcePath(layout.location.file);
  return layouts;
}

}  // namespace corosize
