#include "binary/frame_types.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <array>

#include "binary/clang_size.h"
#include "binary/debug_file.h"
#include "binary/dwarf.h"
#include "project/compiler.h"
#include "support/error.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

/// The name that GCC 12 gives a member which an earlier or a later version names otherwise.
std::string usualName(llvm::StringRef name, bool old) {
  if (llvm::StringRef rest = name; rest.consume_front("_Coro_q") && !rest.empty() && llvm::isDigit(rest.front())) {
    rest = rest.split('_').second;
    return rest == "__unnamed" ? "_Coro_unnamed_parm" : rest.str();
  }
  if (!old) return name.str();
  if (name.consume_front("__parm.")) return name.str();
  if (name == "__p") return "_Coro_promise";
  if (name.starts_with("__i_a_r_c")) return "_Coro_initial_await_resume_called";
  const bool local = name.count('.') >= 2;
  name.consume_front("__");
  std::string usual = (local ? "" : "_Coro_") + name.str();
  llvm::replace(usual, '.', '_');
  return usual;
}

void readMembers(const llvm::DWARFDie& frame, bool isGcc, Layout& layout) {
  const bool old = nameOf(frame).ends_with("frame");
  const bool spellsTypes = !usesSharedFile(frame);  // LLVM would lose its way.
  for (const llvm::DWARFDie& member : frame.children()) {
    const auto offset = dwarf::toUnsigned(member.find(dwarf::DW_AT_data_member_location));
    if (member.getTag() != dwarf::DW_TAG_member || !offset || *offset >= layout.size || !typeOf(member)) continue;
    Resident resident{.kind = Resident::Kind::Named,
                      .name = isGcc ? usualName(nameOf(member), old) : nameOf(member).str(),
                      .size = sizeOf(typeOf(member))};
    llvm::raw_string_ostream type(resident.type);
    if (spellsTypes) llvm::dumpTypeQualifiedName(typeOf(member), type);
    layout.fields.push_back({*offset, resident.size, {std::move(resident)}});
  }
  llvm::stable_sort(layout.fields, [](const Field& a, const Field& b) { return a.offset < b.offset; });
  // Clang puts the promise after the two code pointers, and does not always name it.
  const auto isPromise = [](const Field& field) { return field.residents.front().name == "__promise"; };
  if (!isGcc && layout.fields.size() > 3 && llvm::none_of(layout.fields, isPromise))
    layout.fields[2].residents.front().name = "__promise";
  // A class whose key function is in another unit is only declared here. No member reaches into the next.
  for (const auto [index, field] : llvm::enumerate(layout.fields))
    if (const Bytes next = index + 1 < layout.fields.size() ? layout.fields[index + 1].offset : layout.size;
        next > field.offset && (field.size == 0 || field.size > next - field.offset))
      field.size = field.residents.front().size = next - field.offset;
}

/// GCC places the struct at the coroutine's end. Until GCC 15 its members are at the start; since then, only its
/// function is.
class Starts {
 public:
  unsigned of(const llvm::DWARFDie& frame, llvm::StringRef symbol) {
    for (const llvm::DWARFDie& member : frame.children())
      if (member.getTag() == dwarf::DW_TAG_member && member.getDeclLine() != 0) return member.getDeclLine();
    if (!functions_) {
      functions_.emplace();
      for (const llvm::DWARFDebugInfoEntry& entry : frame.getDwarfUnit()->dies())
        if (const llvm::DWARFDie die(frame.getDwarfUnit(), &entry);
            entry.getTag() == dwarf::DW_TAG_subprogram && die.getLinkageName())
          (*functions_)[die.getLinkageName()] = die.getDeclLine();
    }
    const unsigned line = functions_->lookup(symbol);
    return line != 0 && line <= frame.getDeclLine() ? line : frame.getDeclLine();
  }

 private:
  std::optional<llvm::StringMap<unsigned>> functions_;
};

/// `lines` is as for placeOf(). A unit of types or of shared entries names no producer, and is taken to have the
/// `usual` one.
void readUnit(llvm::DWARFUnit& unit, llvm::DWARFUnit& lines, llvm::StringRef usual, std::vector<FrameType>& frames) {
  const llvm::StringRef own = wordsOf(unit.getUnitDIE(), dwarf::DW_AT_producer);
  const llvm::StringRef producer = own.empty() ? usual : own;
  std::optional<ClangSizes> sizes;
  Starts starts;
  for (const llvm::DWARFDebugInfoEntry& entry : unit.dies()) {
    if (entry.getTag() != dwarf::DW_TAG_structure_type) continue;
    const llvm::DWARFDie type(&unit, &entry);
    llvm::StringRef symbol = nameOf(type);
    const bool isGcc = !symbol.consume_back(".coro_frame_ty");
    // A class of the program's may end in _frame too, and has no pointer to an actor.
    if (isGcc && !(consumeGccSuffix(symbol) && llvm::any_of(type.children(), [](const llvm::DWARFDie& member) {
                     return nameOf(member) == "_Coro_resume_fn" || nameOf(member) == "__resume";
                   })))
      continue;
    FrameType frame{symbol.split('.').first.str(), {.size = sizeOf(type), .align = alignmentOf(type)}};
    if (frame.layout.size == 0) continue;
    // Since Clang 23 the size that is stated is the one that is allocated.
    if (!isGcc && releaseOf(compilerNamedBy(producer)) < 23)
      (sizes ? *sizes : sizes.emplace(unit)).unround(frame.symbol, type, frame.layout);
    readMembers(type, isGcc, frame.layout);
    frame.layout.location = placeOf(type, lines);
    if (isGcc) frame.endLine = std::exchange(frame.layout.location.line, starts.of(type, frame.symbol));
    frame.unit = sourceOf(unit.getUnitDIE(), lines);
    frame.producer = producer;
    frames.push_back(std::move(frame));
  }
}

/// The units of the shared file that `unit` takes in. The rest of that file is about other programs.
void addImports(llvm::DWARFUnit& unit, const llvm::DWARFContext& shared, llvm::SetVector<llvm::DWARFUnit*>& imported) {
  for (const llvm::DWARFDie& child : unit.getUnitDIE(/*ExtractUnitDIEOnly=*/false).children())
    if (const llvm::DWARFDie other =
            child.getTag() == dwarf::DW_TAG_imported_unit ? referentOf(child, dwarf::DW_AT_import) : llvm::DWARFDie();
        other && &other.getDwarfUnit()->getContext() == &shared)
      imported.insert(other.getDwarfUnit());
}

FrameTypes readSections(const llvm::object::ObjectFile& object, const Arguments& debugDirectories) {
  FrameTypes types;
  const auto note = [&](llvm::Error error) {
    const std::string problem = llvm::toString(std::move(error));
    if (types.problem.empty()) types.problem = problem;
  };
  const auto debug =
      llvm::DWARFContext::create(object, llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "", note, note);
  auto sharedFile = openSharedFile(object, debugDirectories);
  if (!sharedFile) return {.hasUnits = true, .problem = llvm::toString(sharedFile.takeError())};
  const auto shared =
      sharedFile->getBinary()
          ? llvm::DWARFContext::create(*sharedFile->getBinary(), llvm::DWARFContext::ProcessDebugRelocations::Process,
                                       nullptr, "", note, note)
          : nullptr;
  std::optional<SharedDebugInfo> link;
  if (shared) link.emplace(*debug, *shared);
  llvm::SetVector<llvm::DWARFUnit*> imported;
  std::string producer;
  for (const auto& unit : debug->compile_units())
    if (producer.empty() && unit->getUnitDIE()) producer = wordsOf(unit->getUnitDIE(), dwarf::DW_AT_producer);
  for (const auto& unit : debug->normal_units()) {
    types.hasUnits = true;
    const llvm::DWARFDie root = unit->getUnitDIE();
    if (!root) continue;
    const llvm::StringRef split = dwarf::toStringRef(root.find({dwarf::DW_AT_dwo_name, dwarf::DW_AT_GNU_dwo_name}));
    llvm::SmallString<256> beside(llvm::sys::path::parent_path(object.getFileName()));
    llvm::sys::path::append(beside, llvm::sys::path::filename(split));
    llvm::DWARFUnit* full = split.empty() ? unit.get() : unit->getNonSkeletonUnitDIE(false, beside).getDwarfUnit();
    if (!split.empty() && full == unit.get()) note(failure("{0} is missing, or is of another build", split));
    if (full) readUnit(*full, *unit, producer, types.frames);
    if (shared) addImports(*unit, *shared, imported);
    // Parsed entries take several times the room that they do in the file.
    debug->clearLineTableForUnit(unit.get());
    if (!unit->isTypeUnit() && !shared) unit->clear();
  }
  for (std::size_t next = 0; next < imported.size();) {  // Each may add more.
    llvm::DWARFUnit& unit = *imported[next++];
    readUnit(unit, unit, producer, types.frames);
    addImports(unit, *shared, imported);
  }
  return types;
}

}  // namespace

std::string compilerNamedBy(llvm::StringRef producer) {
  static const llvm::Regex version("(clang version|GNU [^ ]+) ([0-9]+(\\.[0-9]+)*)");
  llvm::SmallVector<llvm::StringRef, 4> parts;
  return version.match(producer, &parts) ? (parts[1].starts_with("GNU") ? "gcc " : "clang ") + parts[2].str() : "clang";
}

bool consumeGccSuffix(llvm::StringRef& name) {
  name = name.split('@').first;  // The name of a module may follow.
  return llvm::any_of(std::array{".Frame", "$Frame", "_Frame", ".frame", "$frame", "_frame"},
                      [&](const char* suffix) { return name.consume_back(suffix); });
}

std::optional<llvm::StringRef> sectionOf(const llvm::object::ObjectFile& file, llvm::StringRef prefix) {
  for (const llvm::object::SectionRef& section : file.sections())
    if (llvm::expectedToOptional(section.getName()).value_or("").starts_with(prefix))
      return llvm::expectedToOptional(section.getContents()).value_or("");
  return std::nullopt;
}

FrameTypes readFrameTypes(const llvm::object::ObjectFile& object, const Arguments& debugDirectories) {
  // GCC's objects for link-time optimisation put this before the name of each section. LLVM skips underscores there.
  constexpr llvm::StringLiteral kEarly = ".gnu.debuglto_";
  if (!sectionOf(object, kEarly) || sectionOf(object, ".debug_info")) return readSections(object, debugDirectories);
  std::string renamed = object.getData().str();
  for (std::size_t at = 0; (at = renamed.find(kEarly, at)) != std::string::npos;)
    renamed.replace(at, kEarly.size(), kEarly.size(), '_');
  auto copy = llvm::object::ObjectFile::createObjectFile({renamed, object.getFileName()});
  return copy ? readSections(**copy, {}) : FrameTypes{.problem = llvm::toString(copy.takeError())};
}

}  // namespace corosize
