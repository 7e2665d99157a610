#include "lsp/text.h"

#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <map>

namespace corosize {

bool isWordCharacter(char character) {
  return llvm::isAlnum(character) || character == '_' || !llvm::isASCII(character);
}

Text::Text(std::string contents) : contents_(std::move(contents)) {
  for (const auto [offset, character] : llvm::enumerate(contents_))
    if (character == '\n') starts_.push_back(offset + 1);
}

llvm::StringRef Text::line(std::size_t index) const {
  if (index >= starts_.size()) return "";
  return llvm::StringRef(contents_).substr(starts_[index]).split('\n').first;
}

std::size_t Text::offsetOf(const Location& place) const {
  const std::size_t index = std::clamp<std::size_t>(place.line, 1, starts_.size()) - 1;
  return starts_[index] + std::min<std::size_t>(std::max(place.column, 1U) - 1, line(index).size());
}

Position Text::positionAt(std::size_t offset) const {
  const auto start = std::prev(llvm::upper_bound(starts_, offset));
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(llvm::StringRef(contents_).slice(*start, offset), units);
  return {static_cast<int>(start - starts_.begin()), static_cast<int>(units.size())};
}

llvm::lsp::Range Text::wordAt(std::size_t offset) const {
  const std::size_t length = llvm::StringRef(contents_).substr(offset).take_while(isWordCharacter).size();
  return {positionAt(offset), positionAt(std::min(contents_.size(), offset + std::max<std::size_t>(length, 1)))};
}

Position Text::follow(Position position, const Text& later) const {
  const auto count = static_cast<int>(starts_.size());
  const int growth = static_cast<int>(later.starts_.size()) - count;
  int first = 0;  // The changed lines are those from `first` up to `end`.
  int end = count;
  while (first < std::min(count, count + growth) && first <= position.line && line(first) == later.line(first)) ++first;
  if (position.line < first) return position;
  while (end > first && end + growth > first && line(end - 1) == later.line(end + growth - 1)) --end;
  if (position.line >= end) return {std::min(position.line, count - 1) + growth, position.character};
  // Between two edits, it moves with the nearest line above that is there once in each text.
  std::map<llvm::StringRef, std::array<std::vector<int>, 2>> places;
  for (int index = first; index < end; ++index) places[line(index)][0].push_back(index);
  for (int index = first; index < end + growth; ++index) places[later.line(index)][1].push_back(index);
  int moved = position.line;
  for (int above = position.line; above >= first; --above)
    if (const auto& [here, there] = places[line(above)]; here.size() == 1 && there.size() == 1) {
      moved += there.front() - above;
      break;
    }
  moved = std::min(moved, std::max(first, end + growth - 1));
  return {std::min(moved, count + growth - 1), position.character};
}

}  // namespace corosize
