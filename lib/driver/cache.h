// Results of units, keyed on content, so that a second run parses only what changed.
//
// An entry's name is a hash of the command, the compiler, and this program with its LLVM. The entry lists every input
// with what was seen there, and is used only if all of them still look the same. Time stamps play no part. Paths under
// the project root are stored relative to it, so another checkout can use the entry. Entries are written by rename and
// carry a checksum: a killed or concurrent run leaves a whole entry or none.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>

#include "project/unit.h"
#include "support/bytes.h"
#include "support/inputs.h"

namespace corosize {

/// `words` with "<root>" in place of that path.
std::string withoutRoot(llvm::StringRef words, llvm::StringRef root);

/// A hash of its compiler and command, which is the same in another checkout.
std::string commandDigestOf(const Unit& unit, llvm::StringRef root);

class Cache {
 public:
  Cache(std::string directory, std::string root) : directory_(std::move(directory)), root_(std::move(root)) {}

  /// COROSIZE_CACHE_DIR, else "corosize" in the user's cache directory.
  static std::string defaultDirectory();

  /// `settings` is whatever else changes the result.
  std::optional<std::string> find(const Unit& unit, llvm::StringRef settings);
  llvm::Error store(const Unit& unit, llvm::StringRef settings, const Inputs& inputs, llvm::StringRef result) const;

  /// Removes the entries that were used longest ago until the rest fit.
  void trim(Bytes limit) const;

 private:
  std::string pathOf(const Unit& unit, llvm::StringRef settings) const;

  std::string directory_;
  std::string root_;
  llvm::StringMap<std::string> observed_;  ///< Units share most of their headers.
};

}  // namespace corosize
