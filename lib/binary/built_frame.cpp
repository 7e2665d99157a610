#include "binary/built_frame.h"

#include <llvm/Support/Regex.h>

#include "project/compiler.h"
#include "project/flags.h"
#include "project/launch.h"
#include "support/files.h"

namespace corosize {
namespace {

/// Clang tells its flags only with -grecord-command-line.
Toolchain toolchainOf(llvm::StringRef producer, llvm::StringRef architecture) {
  const std::size_t flags = producer.find(" -");
  return {compilerNamedBy(producer), architecture.str(),
          flags == llvm::StringRef::npos ? "" : optimizationLevel(splitCommand(producer.substr(flags).str()))};
}

Occupant occupantOf(const Field& field, bool isGcc) {
  static const llvm::Regex gccNumbers("(#[0-9]+)?_[0-9]+_[0-9]+$");
  static const llvm::Regex clangNumber("^((struct_|class_|__int_|__float|__double|Pointer|Unknown).*)?_[0-9]+$");
  static const llvm::Regex typeNumber("^((struct|class)_.*)_[0-9]+$");
  const Resident& resident = field.residents.front();
  const llvm::StringRef name = resident.name;
  Occupant occupant{.name = resident.name, .type = resident.type, .size = field.size};
  if (name == "_Coro_promise" || name == "__promise")
    return {.name = "promise", .type = resident.type, .size = field.size, .cause = Cause::Promise};
  if (llvm::is_contained({"__resume_fn", "__destroy_fn", "__coro_index"}, name) ||
      (name.starts_with("_Coro_") && name != "_Coro_this" && !name.starts_with("_Coro_unnamed")))
    return {.name = "header", .size = field.size, .cause = Cause::Header};
  if (isGcc) {
    occupant.name = gccNumbers.sub("", name);
  } else if (clangNumber.match(name)) {
    // Of what is no variable any more, Clang gives only the IR type.
    occupant.name = name.rsplit('_').first.empty() ? "array" : typeNumber.sub("\\1", name.rsplit('_').first);
    occupant.type.clear();
  }
  occupant.detail = Code::SourceNotAnalysed;
  return occupant;
}

std::vector<Slot> slotsOf(const Layout& layout, bool isGcc) {
  std::vector<Slot> slots;
  Bytes end = 0;
  const auto fillUpTo = [&](Bytes offset) {
    const bool isKnown =
        !layout.fields.empty() && offset - end < std::max<Bytes>(layout.align, 16);  // Else it is too long for padding.
    if (offset > end)
      slots.push_back({end,
                       offset - end,
                       {{.name = isKnown ? "padding" : "frame",
                         .size = offset - end,
                         .cause = isKnown ? Cause::Padding : Cause::Unexplained}}});
  };
  for (const Field& field : layout.fields) {
    if (field.offset < end || field.size == 0 || field.size > layout.size - field.offset) continue;
    fillUpTo(field.offset);
    slots.push_back({field.offset, field.size, {occupantOf(field, isGcc)}});
    end = field.offset + field.size;
  }
  fillUpTo(layout.size);
  return slots;
}

bool isSystem(const std::string& file, const BuiltContext& context) {
  const auto isIn = [&](llvm::StringRef directory) { return isUnder(file, directory); };
  return llvm::any_of(context.systemDirectories, isIn) || llvm::StringRef(file).contains("/include/c++/") ||
         isIn("/usr/include") || isIn("/usr/local/include") || isIn("/usr/lib");
}

}  // namespace

std::string locateSource(const std::string& path, const BuiltContext& context) {
  std::string stated = realPath(path, context.directory);
  if (modificationTime(stated) || isSystem(stated, context)) return stated;
  for (llvm::StringRef rest = path; !rest.empty(); rest = rest.split('/').second)
    if (std::string moved = realPath(rest.ltrim('/'), context.root); modificationTime(moved)) return moved;
  return stated;
}

Coroutine coroutineOf(const FrameType& frame, llvm::StringRef architecture, const BuiltContext& context) {
  const Layout& layout = frame.layout;
  const std::string file = locateSource(layout.location.file.empty() ? frame.unit : layout.location.file, context);
  Coroutine coroutine{
      {.symbol = frame.symbol,
       .name = nameOfSymbol(frame.symbol),
       .location = {relativeTo(context.root, file), layout.location.line},
       .endLine = layout.location.line,
       .system = isSystem(file, context),
       .internal = frame.symbol.starts_with("_ZL") || llvm::StringRef(frame.symbol).contains("_GLOBAL__N_")},
      {.toolchain = toolchainOf(frame.producer, architecture),
       .basis = Basis::Binary,
       .approximate = layout.rounded,
       .size = layout.size,
       .align = layout.align,
       .needed = layout.size}};
  if (layout.rounded) coroutine.notes = {reason(Code::RoundedSize, coroutine.toolchain.compiler)};
  if (isNewerThanTested(coroutine.toolchain.compiler)) {
    coroutine.approximate = true;
    coroutine.notes.push_back(reason(Code::UntestedCompiler, coroutine.toolchain.compiler));
  }
  coroutine.slots = slotsOf(layout, coroutine.toolchain.compiler.starts_with("gcc"));
  coroutine.units = {relativeTo(context.root, locateSource(frame.unit, context))};
  coroutine.calls.sites = {{.kind = CallKind::Unknown,
                            .name = coroutine.name,
                            .location = coroutine.location,
                            .reason = Code::SourceNotAnalysed}};
  return coroutine;
}

}  // namespace corosize
