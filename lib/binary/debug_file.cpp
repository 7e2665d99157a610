#include "binary/debug_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "binary/frame_types.h"
#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

namespace object = llvm::object;
namespace path = llvm::sys::path;

/// By its build id or its debug link; "" if there is none that matches.
std::string findDebugFile(const object::ObjectFile& file, const Arguments& directories) {
  const std::string here = path::parent_path(realPath(file.getFileName())).str();
  Arguments roots = directories;
  roots.insert(roots.end(), {here, "/usr/lib/debug"});
  if (const object::BuildIDRef id = object::getBuildID(&file); id.size() > 1)
    if (const std::optional<std::string> found = object::BuildIDFetcher(roots).fetch(id)) return *found;

  const llvm::DataExtractor link(sectionOf(file, ".gnu_debuglink").value_or(""), file.isLittleEndian(), 0);
  std::uint64_t offset = 0;
  const llvm::StringRef name = link.getCStrRef(&offset);
  offset = llvm::alignTo(offset, 4);
  const std::uint32_t checksum = link.getU32(&offset);
  for (const std::string& root : roots)
    for (const std::string& directory : {root, root + "/.debug", root + here}) {
      const std::string candidate = directory + "/" + name.str();
      if (!llvm::sys::fs::is_regular_file(candidate)) continue;
      const auto contents = llvm::MemoryBuffer::getFile(candidate, /*IsText=*/false, /*RequiresNullTerminator=*/false);
      if (contents && llvm::crc32(llvm::arrayRefFromStringRef((*contents)->getBuffer())) == checksum) return candidate;
    }
  return "";
}

llvm::Error checkSections(const object::ObjectFile& file) {
  for (const object::SectionRef& section : file.sections())
    if (auto contents = section.getContents(); !contents) return contents.takeError();
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<object::OwningBinary<object::ObjectFile>> openDebugFile(const object::ObjectFile& file,
                                                                       const Arguments& directories) {
  if (llvm::Error error = checkSections(file))
    return failure("it is cut short or damaged ({0}); build it again", llvm::toString(std::move(error)));
  const std::string found = file.hasDebugInfo() ? "" : findDebugFile(file, directories);
  if (found.empty()) return object::OwningBinary<object::ObjectFile>();
  auto opened = object::ObjectFile::createObjectFile(found);
  if (llvm::Error error = opened ? checkSections(*opened->getBinary()) : opened.takeError())
    return failure("its debug file {0} is cut short or damaged ({1})", found, llvm::toString(std::move(error)));
  return opened;
}

llvm::Expected<object::OwningBinary<object::ObjectFile>> openSharedFile(const object::ObjectFile& file,
                                                                        const Arguments& directories) {
  const auto [name, id] = sectionOf(file, ".gnu_debugaltlink").value_or("").split('\0');
  if (name.empty()) return object::OwningBinary<object::ObjectFile>();
  Arguments candidates{realPath(name, path::parent_path(realPath(file.getFileName())))};
  for (const std::string& directory : directories)
    for (const llvm::StringRef within : {path::filename(name), name.split("/usr/lib/debug/").second})
      candidates.push_back(directory + "/" + within.str());
  for (const std::string& candidate : candidates)
    if (auto opened = llvm::expectedToOptional(object::ObjectFile::createObjectFile(candidate));
        opened && sectionOf(*opened->getBinary(), ".note.gnu.build-id").value_or("").contains(id))
      return std::move(*opened);
  return failure(
      "{0}, which holds a part of it, is missing or is of another build; name its directory with --debug-dir", name);
}

}  // namespace corosize
