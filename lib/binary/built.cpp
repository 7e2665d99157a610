#include "binary/built.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/MachOUniversal.h>
#include <llvm/Support/Path.h>

#include <set>

#include "binary/built_frame.h"
#include "binary/debug_file.h"
#include "binary/remarks.h"
#include "binary/symbols.h"
#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

namespace object = llvm::object;
namespace path = llvm::sys::path;

constexpr const char* kLinkedFile =
    "it holds code for link-time optimisation, whose frames are not settled; give the linked file";
constexpr const char* kCodeView =
    "corosize reads DWARF, and this has CodeView or no debug information; compile with Clang's -gdwarf, and link with "
    "/debug:dwarf";

llvm::Error damaged(llvm::Error error) {
  return failure("it is cut short or damaged ({0}); build it again", llvm::toString(std::move(error)));
}

/// The symbols of the coroutines of which it has a part that resumes. Units may each have their own of one name.
std::multiset<std::string> coroutinesIn(const object::ObjectFile& file) {
  std::multiset<std::string> symbols;
  std::set<std::string> fromPieces;  // Such as "f.resume.cold", of which one coroutine may have many.
  for (const object::SymbolRef& symbol : file.symbols()) {
    llvm::StringRef name = llvm::expectedToOptional(symbol.getName()).value_or("");
    if (file.isMachO() || (file.isCOFF() && file.getArch() == llvm::Triple::x86)) name.consume_front("_");
    // WebAssembly's linker demangles its symbols: "f(int) (.resume)".
    if (file.isWasm() && name.consume_back(" (.resume)")) symbols.insert(name.str());
    const Part part = partNamed(name);
    if (part.kind != Part::Resume || llvm::expectedToOptional(symbol.getType()) != object::SymbolRef::ST_Function)
      continue;
    if (name.ends_with(".resume") || name.ends_with(".actor"))
      symbols.insert(part.owner.str());
    else
      fromPieces.insert(part.owner.str());
  }
  for (const std::string& symbol : fromPieces)
    if (!symbols.contains(symbol)) symbols.insert(symbol);
  return symbols;
}

/// Compilers name the source of a C++ object in a local symbol. Without those, its coroutines leave no trace.
bool hasLostLocalSymbols(const object::ObjectFile& file) {
  const auto isCxx = [](const object::SymbolRef& symbol) {
    return llvm::expectedToOptional(symbol.getName()).value_or("").starts_with("_Z");
  };
  const auto isSource = [](const object::SymbolRef& symbol) {
    return llvm::expectedToOptional(symbol.getType()) == object::SymbolRef::ST_File;
  };
  return file.isELF() && llvm::any_of(file.symbols(), isCxx) && llvm::none_of(file.symbols(), isSource);
}

/// Of the record beside an object file, the frames that `symbols` names. Clang closes the record last, so one that is
/// older than the object is of an earlier build: a compiler cache restores only the object.
std::vector<FrameType> recordedFrames(const object::ObjectFile& file, const std::set<std::string>& symbols) {
  for (const char* extension : {"opt.yaml", "opt.bitstream"}) {
    llvm::SmallString<256> record(file.getFileName());
    path::replace_extension(record, extension);
    const auto written = modificationTime(record);
    const auto built = modificationTime(file.getFileName());
    if (!written || !built || *written < *built) continue;
    auto frames =
        llvm::expectedToOptional(parseOptimisationRecord(llvm::expectedToOptional(readFile(record)).value_or("")));
    if (!frames) continue;
    std::erase_if(*frames, [&](const FrameType& frame) { return !symbols.contains(frame.symbol); });
    for (FrameType& frame : *frames) frame.producer = sectionOf(file, ".comment").value_or("");
    return *frames;
  }
  return {};
}

class Reader {
 public:
  explicit Reader(const BuiltContext& context) : context_(context) {}

  llvm::Error read(llvm::MemoryBufferRef file, bool isMember = false) {
    if (!isMember && isOptimisationRecord(file.getBufferIdentifier())) {
      auto frames = parseOptimisationRecord(file.getBuffer());
      if (!frames) return damaged(frames.takeError());
      add(*frames, file.getBufferIdentifier(), "");
      return llvm::Error::success();
    }
    const llvm::file_magic magic = llvm::identify_magic(file.getBuffer());
    if (magic == llvm::file_magic::archive && !isMember) return readArchive(file);
    if (magic == llvm::file_magic::bitcode) return failure("{0}", kLinkedFile);
    if (magic == llvm::file_magic::elf_core) return failure("it is a core file; give the program");
    if (file.getBufferSize() == 0) return failure("it is empty; build it again");
    if (magic == llvm::file_magic::macho_universal_binary && !std::exchange(isInUniversal_, true))
      return readUniversal(file);
    if (magic == llvm::file_magic::coff_cl_gl_object) return failure("{0}", kLinkedFile);
    if (magic == llvm::file_magic::pdb) return failure("{0}", kCodeView);
    auto opened = object::ObjectFile::createObjectFile(file);
    if (opened) return readObject(**opened);
    if (magic != llvm::file_magic::unknown && magic != llvm::file_magic::tapi_file) return damaged(opened.takeError());
    llvm::consumeError(opened.takeError());
    return failure("it is not an object, library or program in ELF, Mach-O, COFF or WebAssembly");
  }

  Report report;

 private:
  llvm::Error readArchive(llvm::MemoryBufferRef file) {
    auto archive = object::Archive::create(file);
    if (!archive) return damaged(archive.takeError());
    std::vector<object::Archive::Child> members;
    llvm::Error listing = llvm::Error::success();
    for (const object::Archive::Child& member : (*archive)->children(listing)) members.push_back(member);
    if (listing) return damaged(std::move(listing));
    for (const object::Archive::Child& member : members) {
      auto contents = member.getMemoryBufferRef();
      if (!contents) return damaged(contents.takeError());
      const std::string name = text("{0}({1})", file.getBufferIdentifier(), contents->getBufferIdentifier());
      if (llvm::Error error = read({contents->getBuffer(), name}, /*isMember=*/true))
        return failure("{0}: {1}", contents->getBufferIdentifier(), llvm::toString(std::move(error)));
    }
    return llvm::Error::success();
  }

  llvm::Error readUniversal(llvm::MemoryBufferRef file) {
    auto universal = object::MachOUniversalBinary::create(file);
    if (!universal) return damaged(universal.takeError());
    for (const auto& slice : (*universal)->objects())
      if (llvm::Error error =
              read({file.getBuffer().substr(slice.getOffset(), slice.getSize()), file.getBufferIdentifier()}))
        return failure("{0}: {1}", slice.getArchFlagName(), llvm::toString(std::move(error)));
    return llvm::Error::success();
  }

  llvm::Error readObject(const object::ObjectFile& given) {
    if (given.isCOFF() && !sectionOf(given, ".debug_info") &&
        (sectionOf(given, ".debug$T") || !given.isRelocatableObject()))
      return failure("{0}", kCodeView);
    if (given.isMachO() && !given.isRelocatableObject() && !sectionOf(given, "__debug_info"))
      return failure(
          "a linked Mach-O file has no debug information; give its objects, or the file under Contents/Resources/DWARF "
          "in its .dSYM");
    // GCC settles frames before link-time optimisation, but such an object has no symbols to show what is missing.
    if (sectionOf(given, ".gnu.lto_") && !sectionOf(given, ".gnu.debuglto_"))
      return failure("it has no debug information; build it with -g");
    auto separate = openDebugFile(given, context_.debugDirectories);
    if (!separate) return separate.takeError();
    const object::ObjectFile& file = separate->getBinary() ? *separate->getBinary() : given;

    FrameTypes types = readFrameTypes(file, context_.debugDirectories);
    std::multiset<std::string> unread = coroutinesIn(file);
    if (types.frames.empty() && unread.empty()) {
      if (!types.problem.empty() && !given.isRelocatableObject())
        return failure("its debug information cannot be read: {0}", types.problem);
      if (!types.hasUnits && (file.symbols().empty() || !given.isRelocatableObject() || hasLostLocalSymbols(file)))
        return failure(
            "it is stripped or has no debug information; build it with -g, or name its debug file's directory with "
            "--debug-dir");
    }
    const auto markRead = [&](llvm::ArrayRef<FrameType> frames) {
      for (const FrameType& frame : frames)
        if (!unread.extract(frame.symbol) && file.isWasm()) unread.extract(llvm::demangle(frame.symbol));
    };
    markRead(types.frames);
    // A frame that nothing resumes is allocated all the same, and only its start is left.
    std::set<std::string> wanted(unread.begin(), unread.end());
    if (types.frames.empty() && given.isRelocatableObject())
      for (const object::SymbolRef& symbol : given.symbols())
        wanted.emplace(llvm::expectedToOptional(symbol.getName()).value_or(""));
    const std::vector<FrameType> recorded = wanted.empty() ? std::vector<FrameType>() : recordedFrames(given, wanted);
    markRead(recorded);
    llvm::append_range(types.frames, recorded);
    add(types.frames, given.getFileName(), given.makeTriple().getArchName());

    const std::string name = relativeTo(context_.root, realPath(given.getFileName()));
    for (const std::string& symbol : unread)
      report.skipped.push_back({SkippedKind::Coroutine,
                                nameOfSymbol(symbol),
                                {name},
                                types.problem.empty()
                                    ? Reason(Code::NoFrameType)
                                    : because(reason(Code::DebugUnreadable, types.problem), Code::NoFrameType)});
    return llvm::Error::success();
  }

  void add(std::vector<FrameType>& frames, llvm::StringRef file, llvm::StringRef architecture) {
    for (FrameType& frame : frames) {
      if (frame.unit.empty()) frame.unit = realPath(file);
      report.coroutines.push_back(coroutineOf(frame, architecture, context_));
    }
  }

  const BuiltContext& context_;
  bool isInUniversal_ = false;
};

}  // namespace

llvm::Expected<Report> readBuilt(llvm::MemoryBufferRef file, const BuiltContext& context) {
  Reader reader(context);
  if (llvm::Error error = reader.read(file)) return error;
  return std::move(reader.report);
}

llvm::Expected<Report> readBuiltFile(const std::string& path, const BuiltContext& context) {
  const auto file =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/isOptimisationRecord(path));
  if (!file) return failure("{0}", file.getError().message());
  return readBuilt(**file, context);
}

}  // namespace corosize
