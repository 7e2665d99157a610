// A core file, as the kernel or a debugger writes it.
#include <fcntl.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/MemoryBuffer.h>
#include <unistd.h>

#include <map>

#include "inspect/memory.h"
#include "support/error.h"

namespace corosize {
namespace {

namespace elf = llvm::ELF;

class Core : public Memory {
 public:
  explicit Core(const std::string& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  Core(const Core&) = delete;
  ~Core() override { close(file_); }

  llvm::Error open(llvm::StringRef contents) {
    const auto cutShort = [](llvm::Error error) {
      return failure("it is cut short or damaged ({0}); was there a limit on its size?",
                     llvm::toString(std::move(error)));
    };
    if (llvm::identify_magic(contents) != llvm::file_magic::elf_core)
      return failure("it is not a core file; if it is compressed, unpack it");
    if (contents[elf::EI_CLASS] != elf::ELFCLASS64 || contents[elf::EI_DATA] != elf::ELFDATA2LSB)
      return failure("it is not of a 64-bit, little-endian program");
    auto file = llvm::object::ELF64LEFile::create(contents);
    auto headers = file ? file->program_headers() : file.takeError();
    if (!headers) return cutShort(headers.takeError());
    std::map<Address, Mapping> found;
    for (const auto& header : *headers) {
      if (header.p_offset > contents.size() || header.p_filesz > contents.size() - header.p_offset)
        return cutShort(failure("it has {0} B of at least {1}", contents.size(), header.p_offset + header.p_filesz));
      if (header.p_type != elf::PT_LOAD || header.p_vaddr + header.p_memsz <= header.p_vaddr) continue;
      found[header.p_vaddr] = {header.p_vaddr, header.p_vaddr + header.p_memsz,
                               (header.p_flags & elf::PF_R) != 0 && header.p_filesz != 0,
                               (header.p_flags & elf::PF_W) != 0};
      segments_[header.p_vaddr] = {header.p_offset, std::min<Bytes>(header.p_filesz, header.p_memsz)};
    }
    for (const auto& header : *headers) {
      if (header.p_type != elf::PT_NOTE) continue;
      llvm::Error error = llvm::Error::success();
      for (const auto& note : file->notes(header, error)) {
        if (note.getName() == "CORE" && note.getType() == elf::NT_AUXV) noteLandmarks(note.getDescAsStringRef(4));
        if (note.getName() == "CORE" && note.getType() == elf::NT_FILE) nameFiles(note.getDescAsStringRef(4), found);
      }
      if (error) return cutShort(std::move(error));
    }
    for (auto& [begin, mapping] : found)
      if (mappings.empty() || mappings.back().end <= begin) mappings.push_back(std::move(mapping));
    for (const Mapping& mapping : mappings)
      if (const auto segment = segments_.find(mapping.begin);
          mapping.isWritable && mapping.path.empty() && segment != segments_.end())
        leftOut += mapping.end - mapping.begin - segment->second.size;
    for (const Mapping& mapping : mappings)
      Core::forEachResident(mapping, [&](Address first, Address end) { resident += end - first; });
    isCore = true;
    const Mapping* program = mappingOf(inProgram);
    return program && !program->path.empty() ? llvm::Error::success()
                                             : failure("it does not list the files that were mapped");
  }

  bool read(Address from, llvm::MutableArrayRef<char> into) override {
    while (!into.empty()) {
      auto segment = segments_.upper_bound(from);
      if (segment == segments_.begin()) return false;
      const Bytes skipped = from - (--segment)->first;
      if (skipped >= segment->second.size) return false;
      const Bytes size = std::min<Bytes>(into.size(), segment->second.size - skipped);
      if (std::cmp_not_equal(pread(file_, into.data(), size, static_cast<off_t>(segment->second.offset + skipped)),
                             size))
        return false;
      from += size;
      into = into.drop_front(size);
    }
    return true;
  }

  // Pages that were never touched are holes in the file.
  void forEachResident(const Mapping& mapping, llvm::function_ref<void(Address, Address)> visit) override {
    auto at = segments_.upper_bound(mapping.begin);
    for (at = at == segments_.begin() ? at : std::prev(at); at != segments_.end() && at->first < mapping.end; ++at) {
      const auto start = static_cast<off_t>(at->second.offset);
      const off_t end = start + static_cast<off_t>(at->second.size);
      const Bytes skipped = std::min(mapping.begin - std::min(mapping.begin, at->first), at->second.size);
      for (off_t first = start + static_cast<off_t>(skipped), last = 0;
           (first = lseek(file_, first, SEEK_DATA)) >= 0 && first < end; first = last) {
        last = std::clamp(lseek(file_, first, SEEK_HOLE), first + 1, end);
        visit(at->first + llvm::alignDown(first - start, kWord), at->first + llvm::alignTo(last - start, kWord));
      }
    }
  }

 private:
  struct Segment {
    Bytes offset = 0;
    Bytes size = 0;
  };

  /// A debugger leaves out the segments of files that were only read.
  static void nameFiles(llvm::StringRef note, std::map<Address, Mapping>& found) {
    const llvm::DataExtractor data(note, /*IsLittleEndian=*/true, kWord);
    std::uint64_t at = 0;
    const std::uint64_t count = std::min<std::uint64_t>(data.getU64(&at), note.size() / (3 * kWord));
    const Bytes page = data.getU64(&at);
    for (std::uint64_t index = 0, names = at + 3 * kWord * count; index < count; ++index) {
      const Address begin = data.getU64(&at);
      Mapping& mapping = found.try_emplace(begin, Mapping{begin, std::max(begin, data.getU64(&at))}).first->second;
      mapping.offset = data.getU64(&at) * page;
      mapping.path = data.getCStrRef(&names);
    }
  }

  int file_;
  std::map<Address, Segment> segments_;
};

}  // namespace

llvm::Expected<std::unique_ptr<Memory>> openCore(const std::string& path) {
  const auto contents = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!contents) return failure("cannot read {0}: {1}", path, contents.getError().message());
  auto core = std::make_unique<Core>(path);
  if (llvm::Error error = core->open((*contents)->getBuffer()))
    return failure("{0}: {1}", path, llvm::toString(std::move(error)));
  return core;
}

}  // namespace corosize
