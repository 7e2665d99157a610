// Reading and writing whole files, and naming them relative to the project.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Chrono.h>
#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <string>

#include "support/bytes.h"
#include "support/error.h"

namespace corosize {

constexpr Bytes kMaxFileBytes = Bytes{1} << 30;

/// File contents that stand in for those on disk, by real path.
using Overlay = std::map<std::string, std::string>;

/// Refuses a file over kMaxFileBytes without reading it.
llvm::Expected<std::string> readFile(llvm::StringRef path);

/// Reads the file and parses it. An error of the parser's gets the path in front.
template <class Result>
llvm::Expected<Result> parseFile(const std::string& path, llvm::Expected<Result> (*parse)(llvm::StringRef)) {
  auto contents = readFile(path);
  if (!contents) return contents.takeError();
  auto result = parse(*contents);
  if (result) return result;
  return failure("{0}: {1}", path, llvm::toString(result.takeError()));
}

/// All or nothing: a reader sees the old contents or the new. Keeps permissions, and writes through a symlink.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents);

/// `path` made absolute against `directory` (by default the current one), with symlinks resolved if it exists.
std::string realPath(llvm::StringRef path, llvm::StringRef directory = "");

/// A build's sandbox links each file to one in the checkout. From now on, realPath() gives such a file the first of
/// these paths that leads to it, and so stays in the sandbox. Call it before anything is read.
void declareFiles(llvm::ArrayRef<llvm::StringRef> paths);

/// Whether it is one of those, if there are any.
bool isDeclared(llvm::StringRef path);

/// None unless it is a regular file.
std::optional<llvm::sys::TimePoint<>> modificationTime(llvm::StringRef path);

bool isUnder(llvm::StringRef path, llvm::StringRef directory);

/// The absolute `path` relative to `root`, or unchanged when it lies outside.
std::string relativeTo(llvm::StringRef root, llvm::StringRef path);

/// By its extension: "a.cpp" is, and "a.hpp" is not.
bool isSourceFile(llvm::StringRef path);

/// A new temporary directory, removed with its contents at the end of the scope.
class Scratch {
 public:
  static llvm::Expected<Scratch> create();
  Scratch(Scratch&& other) noexcept : directory_(std::exchange(other.directory_, {})) {}
  ~Scratch() { remove(); }

  void remove();
  const std::string& directory() const { return directory_; }
  std::string operator/(llvm::StringRef name) const { return directory_ + "/" + name.str(); }

 private:
  explicit Scratch(std::string directory) : directory_(std::move(directory)) {}
  std::string directory_;
};

}  // namespace corosize
