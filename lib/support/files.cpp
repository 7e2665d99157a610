#include "support/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

namespace corosize {

namespace fs = llvm::sys::fs;

namespace {

/// By the file that each leads to. Like the current directory, it is the same for a whole process.
std::map<std::string, std::string> declared;

std::string resolve(llvm::StringRef path, llvm::StringRef directory = "") {
  llvm::SmallString<256> absolute(path);
  if (!directory.empty()) llvm::sys::path::make_absolute(directory, absolute);
  if (fs::make_absolute(absolute)) return path.str();
  if (llvm::SmallString<256> real; !fs::real_path(absolute, real)) return real.str().str();
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

std::error_code writeAll(llvm::raw_fd_ostream& out, llvm::StringRef contents) {
  out << contents;
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

std::error_code replace(const std::string& path, llvm::StringRef contents) {
  fs::file_status old;
  const bool exists = !fs::status(path, old);
  if (exists && !fs::is_regular_file(old)) {  // A device or a pipe cannot be renamed over.
    std::error_code error;
    llvm::raw_fd_ostream out(path, error);
    return error ? error : writeAll(out, contents);
  }
  auto temporary = fs::TempFile::create(path + ".%%%%%%%%.tmp");
  if (!temporary) return llvm::errorToErrorCode(temporary.takeError());
  llvm::raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
  std::error_code error = writeAll(out, contents);
  // Only root may give a file away, and the contents matter more.
  if (exists) std::ignore = fs::changeFileOwnership(temporary->FD, old.getUser(), old.getGroup());
  if (!error && exists) error = fs::setPermissions(temporary->FD, old.permissions());
  if (!error) return llvm::errorToErrorCode(temporary->keep(path));
  llvm::consumeError(temporary->discard());
  return error;
}

}  // namespace

llvm::Expected<std::string> readFile(llvm::StringRef path) {
  if (Bytes size = 0; !fs::file_size(path, size) && size > kMaxFileBytes)
    return failure("cannot read {0}: it is larger than the limit of 1 GiB", path);
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) return failure("cannot read {0}: {1}", path, buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents) {
  if (const std::error_code error = replace(resolve(path), contents))
    return failure("cannot write {0}: {1}", path, error.message());
  return llvm::Error::success();
}

std::string realPath(llvm::StringRef path, llvm::StringRef directory) {
  const std::string real = resolve(path, directory);
  const auto known = declared.find(real);
  return known == declared.end() ? real : known->second;
}

void declareFiles(llvm::ArrayRef<llvm::StringRef> paths) {
  const std::string here = resolve(".");
  for (const llvm::StringRef path : paths) {
    llvm::SmallString<256> name(path);
    llvm::sys::path::make_absolute(here, name);
    llvm::sys::path::remove_dots(name, /*remove_dot_dot=*/true);
    declared.emplace(resolve(path), name.str());
  }
}

bool isDeclared(llvm::StringRef path) {
  return declared.empty() || (declared.contains(resolve(path)) && realPath(path) == path);
}

std::optional<llvm::sys::TimePoint<>> modificationTime(llvm::StringRef path) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status) || !llvm::sys::fs::is_regular_file(status)) return std::nullopt;
  return status.getLastModificationTime();
}

bool isUnder(llvm::StringRef path, llvm::StringRef directory) {
  return path.consume_front(directory.rtrim('/')) && (path.empty() || path.starts_with("/"));
}

std::string relativeTo(llvm::StringRef root, llvm::StringRef path) {
  if (!isUnder(path, root)) return path.str();
  path = path.drop_front(root.rtrim('/').size()).ltrim('/');
  return path.empty() ? "." : path.str();
}

bool isSourceFile(llvm::StringRef path) {
  return llvm::is_contained({".cpp", ".cc", ".cxx", ".c++", ".C", ".cppm", ".ccm", ".cxxm", ".ixx", ".mpp"},
                            llvm::sys::path::extension(path));
}

llvm::Expected<Scratch> Scratch::create() {
  llvm::SmallString<128> directory;
  if (const std::error_code error = fs::createUniqueDirectory("corosize", directory))
    return failure("cannot make a temporary directory: {0}; set TMPDIR to a writable one", error.message());
  return Scratch(realPath(directory));
}

void Scratch::remove() {
  std::error_code ignored;
  if (!directory_.empty()) std::filesystem::remove_all(std::exchange(directory_, {}), ignored);
}

}  // namespace corosize
