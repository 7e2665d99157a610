#include "support/inputs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include <set>

namespace corosize {
namespace {

namespace vfs = llvm::vfs;

constexpr const char* kContents = "=";
constexpr const char* kListing = "/";

std::string kindOf(const llvm::ErrorOr<vfs::Status>& status) {
  return !status ? "missing" : status->isDirectory() ? "directory" : "file";
}

std::string listingOf(const std::string& directory) {
  std::set<std::string> names;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator at(directory, error), end; !error && at != end; at.increment(error))
    names.insert(llvm::sys::path::filename(at->path()).str());
  return kListing + hashContents(llvm::join(names, "/"));
}

/// Hashes the very bytes that the compiler gets, so that an edit during the run cannot poison the cache.
class RecordingFile : public vfs::File {
 public:
  RecordingFile(std::unique_ptr<vfs::File> file, std::string& observation)
      : file_(std::move(file)), observation_(observation) {}

  llvm::ErrorOr<vfs::Status> status() override { return file_->status(); }
  llvm::ErrorOr<std::string> getName() override { return file_->getName(); }
  std::error_code close() override { return file_->close(); }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t size, bool terminated,
                                                               bool isVolatile) override {
    auto buffer = file_->getBuffer(name, size, terminated, isVolatile);
    if (buffer) observation_ = kContents + hashContents((*buffer)->getBuffer());
    return buffer;
  }

 private:
  std::unique_ptr<vfs::File> file_;
  std::string& observation_;
};

class RecordingFileSystem : public vfs::ProxyFileSystem {
 public:
  explicit RecordingFileSystem(Inputs& inputs) : ProxyFileSystem(vfs::createPhysicalFileSystem()), inputs_(inputs) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    auto result = ProxyFileSystem::status(path);
    inputs_.try_emplace(absolute(path), kindOf(result));
    return result;
  }
  bool exists(const llvm::Twine& path) override { return static_cast<bool>(status(path)); }
  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    const std::string kind = kindOf(file ? (*file)->status() : ProxyFileSystem::status(path));
    std::string& observation = inputs_.try_emplace(absolute(path), kind).first->second;
    if (!file) return file;
    return std::make_unique<RecordingFile>(std::move(*file), observation);
  }
  vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override {
    inputs_[absolute(path)] = listingOf(absolute(path));
    return ProxyFileSystem::dir_begin(path, error);
  }

 private:
  std::string absolute(const llvm::Twine& path) const {
    llvm::SmallString<256> result;
    path.toVector(result);
    if (!makeAbsolute(result)) llvm::sys::path::remove_dots(result);
    return result.str().str();
  }

  Inputs& inputs_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> recordingFileSystem(const std::string& directory, Inputs& inputs) {
  auto files = llvm::makeIntrusiveRefCnt<RecordingFileSystem>(inputs);
  // The directory was checked when the unit was made. If it has gone since, the source will not be found.
  std::ignore = files->setCurrentWorkingDirectory(directory);
  return files;
}

std::string hashContents(llvm::StringRef contents) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(contents));
  return llvm::utohexstr(hash.high64, true, 16) + llvm::utohexstr(hash.low64, true, 16);
}

std::string observe(const std::string& path, llvm::StringRef like) {
  if (like.starts_with(kListing)) return listingOf(path);
  if (!like.starts_with(kContents)) return kindOf(vfs::getRealFileSystem()->status(path));
  const auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer ? kContents + hashContents((*buffer)->getBuffer()) : "missing";
}

bool isFile(llvm::StringRef observation) { return wasRead(observation) || observation == "file"; }
bool wasRead(llvm::StringRef observation) { return observation.starts_with(kContents); }

void recordFile(const std::string& path, Inputs& inputs) {
  if (std::string& seen = inputs[path]; !seen.starts_with(kContents)) seen = observe(path, kContents);
}

void recordLookup(const std::string& path, Inputs& inputs) {
  if (const auto [at, isNew] = inputs.try_emplace(path); isNew) at->second = observe(path, "");
}

// No path is empty.
void recordMishap(Inputs& inputs) { inputs.try_emplace(""); }
bool hadMishap(const Inputs& inputs) { return inputs.contains(""); }

}  // namespace corosize
