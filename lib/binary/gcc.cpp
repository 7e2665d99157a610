#include "binary/gcc.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

#include <array>

#include "binary/frame_types.h"
#include "support/error.h"

namespace corosize {
namespace {

/// In the C locale, the dump writes each character beyond ASCII as \U000000e9.
std::string withoutEscapes(llvm::StringRef symbol) {
  std::string plain;
  while (!symbol.empty()) {
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
    char* end = bytes.data();
    unsigned code = 0;
    const bool escaped = symbol.starts_with("\\U") && !symbol.substr(2, 8).getAsInteger(16, code) &&
                         llvm::ConvertCodePointToUTF8(code, end);
    plain += escaped ? std::string(bytes.data(), end) : symbol.take_front().str();
    symbol = symbol.substr(escaped ? 10 : 1);
  }
  return plain;
}

std::vector<FrameType> framesIn(const std::string& objectFile) {
  auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(objectFile));
  return object ? readFrameTypes(*object->getBinary()).frames : std::vector<FrameType>();
}

void addMembers(std::vector<FrameType> types, Layouts& layouts) {
  for (FrameType& type : types) {
    const auto found = layouts.frames.find(type.symbol);
    if (found == layouts.frames.end()) continue;
    // The dump has no places, and a lambda or a template over one is paired with ours by its place.
    found->second.location = type.layout.location;
    if (found->second.fields.empty() && type.layout.size == found->second.size) {
      type.layout.suspensions = std::move(found->second.suspensions);
      found->second = std::move(type.layout);
    }
  }
}

}  // namespace

// A coroutine's ramp has a line like this:
//   _Coro_frameptr = (struct _Z1fv.Frame *) operator new (.CO_FRAME (40, _Coro_frameptr));
// Its actor, `void f(f()::_Z1fv.Frame*)` or since GCC 15 `void f(_Z1fv.Frame*)`, has a .CO_YIELD with the index of each
// suspension.
Layouts parseGccDump(llvm::StringRef dump) {
  Layouts layouts;
  for (const llvm::StringRef function : llvm::split(dump, "\n;; Function ")) {
    auto [before, after] = function.split(".CO_FRAME (");
    Bytes size = 0;
    if (after.consumeInteger(10, size) || !after.starts_with(",")) continue;
    for (const llvm::StringRef cast : llvm::split(before.substr(before.rfind('\n') + 1), " *)"))
      if (llvm::StringRef symbol = cast.rsplit(' ').second; consumeGccSuffix(symbol)) {
        layouts.frames[withoutEscapes(symbol)] = {.size = size};
        break;
      }
  }
  for (const llvm::StringRef function : llvm::split(dump, "\n;; Function ")) {
    llvm::StringRef symbol = function.split('\n').first.rsplit("*)").first;
    symbol = symbol.substr(symbol.find_last_of("(:") + 1);
    const auto frame = consumeGccSuffix(symbol) ? layouts.frames.find(withoutEscapes(symbol)) : layouts.frames.end();
    if (frame == layouts.frames.end()) continue;
    for (llvm::StringRef call : llvm::drop_begin(llvm::split(function, ".CO_YIELD (")))
      if (unsigned index = 0; !call.consumeInteger(10, index)) frame->second.suspensions[index];
  }
  return layouts;
}

llvm::Expected<std::set<Location>> linesSeenByGcc(const Build& build) {
  auto compiler = ExternalCompiler::create(build);
  if (!compiler) return compiler.takeError();
  if (auto ran = compiler->run({"-E"}); !ran) return ran.takeError();
  auto code = readFile(compiler->output("unit.o"));
  if (!code) return code.takeError();
  std::set<Location> lines;
  Location at;
  for (llvm::StringRef line : llvm::split(*code, '\n')) {
    // # 12 "file.h" 2
    if (line.consume_front("# ") && !line.consumeInteger(10, at.line)) {
      at.file = compiler->sourcePath(line.split('"').second.rsplit('"').first);
      continue;
    }
    if (!line.trim().empty() && !at.file.empty()) lines.insert(at);
    ++at.line;
  }
  return lines;
}

llvm::Expected<Layouts> askGcc(const Build& build) {
  auto compiler = ExternalCompiler::create(build);
  if (!compiler) return compiler.takeError();
  std::vector<FrameType> types;

  // The frame's type is described only if GCC goes on past its front end. For link-time optimisation it stops soon
  // after. The empty prefix map overrides the project's, so that paths stay real.
  const std::string dump = compiler->output("unit.original");
  const auto describe = [&](Arguments flags) {
    flags.insert(flags.end(), {"-c", "-g2", "-gno-split-dwarf", "-fno-var-tracking", "-fdebug-prefix-map=="});
    // An importer emits a module's inline coroutine, but only the module's own dump has it.
    if (!build.unit.importedAs.empty()) flags.emplace_back("-fkeep-inline-functions");
    const bool ran = llvm::expectedToOptional(compiler->run(flags)).has_value();
    if (ran) types = framesIn(compiler->output("unit.o"));
    return ran;
  };
  const bool isDumped = describe({"-flto", "-fno-fat-lto-objects", "-fno-early-inlining",
                                  "-fdisable-tree-early_optimizations", "-fdump-tree-original=" + dump});
  if (!isDumped)
    if (auto ran = compiler->run({"-fsyntax-only", "-fdump-tree-original=" + dump}); !ran) return ran.takeError();
  const auto contents = llvm::MemoryBuffer::getFile(dump);  // There is none if the unit defines no function.
  // GCC says nothing when the disk is too full for its dump.
  if (llvm::errorToBool(writeFile(compiler->output("room"), std::string(8192, ' '))))
    return failure("there is no room for the output of {0}; free some in TMPDIR", build.unit.compiler.program);
  Layouts layouts = parseGccDump(contents ? (*contents)->getBuffer() : "");
  if (layouts.frames.empty()) return layouts;

  // Not every GCC is built with link-time optimisation.
  if (!isDumped && types.empty()) describe({"-O0", "-U_FORTIFY_SOURCE"});
  addMembers(std::move(types), layouts);
  for (auto& [symbol, layout] : layouts.frames)
    layout.location.file = layout.location.line == 0 ? build.unit.file : compiler->sourcePath(layout.location.file);
  return layouts;
}

}  // namespace corosize
