// A document's text, and the editor's positions in it: lines from 0, and columns in UTF-16 code units.
#pragma once

#include <llvm/Support/LSP/Protocol.h>

#include "model/location.h"

namespace corosize {

using llvm::lsp::Position;

class Text {
 public:
  Text() = default;
  explicit Text(std::string contents);

  const std::string& contents() const { return contents_; }
  std::size_t offsetOf(const Location& place) const;
  Position positionAt(std::size_t offset) const;

  /// From `offset` to the end of the word that starts there, or of one character.
  llvm::lsp::Range wordAt(std::size_t offset) const;

  /// Where `position` has gone in `later`, going by the lines that both have.
  Position follow(Position position, const Text& later) const;

  /// "" past the end.
  llvm::StringRef line(std::size_t index) const;

 private:
  std::string contents_;
  std::vector<std::size_t> starts_{0};
};

bool isWordCharacter(char character);

}  // namespace corosize
