// Tables and paragraphs that fit the terminal.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <functional>

#include "render/style.h"

namespace corosize {

struct Cell {
  std::string words;
  Tone tone = Tone::Plain;
  /// The words for a column that is too narrow for them.
  std::function<std::string(std::size_t width)> shorter;
  bool wraps = true;  ///< What is then still too wide goes on in the next line, or else pushes its row to the right.
};
using Row = std::vector<Cell>;

Row heading(std::initializer_list<const char*> names);

/// Lines up the rows. `alignment` has an 'l' or an 'r' for each column, or a digit for one that gets narrower where the
/// terminal is: those share what the others leave, in proportion to their digits.
std::string layOut(const std::vector<Row>& rows, llvm::StringRef alignment, const Style& style,
                   llvm::StringRef indent = "");

/// Whether no cell would have to get shorter.
bool fitsAsItIs(const std::vector<Row>& rows, llvm::StringRef alignment, const Style& style,
                llvm::StringRef indent = "");

struct Margins {
  std::size_t first = 2;
  std::size_t rest = 4;
  std::size_t maxLines = SIZE_MAX;  ///< "..." stands for any more.
};

/// The pieces one after the other, broken at spaces into lines.
std::string paragraph(llvm::ArrayRef<Cell> pieces, const Style& style, Margins margins = {});

/// One line, with "..." in place of what does not fit.
std::string clip(llvm::StringRef words, std::size_t width);

/// As many whole characters as fit, and at least one.
llvm::StringRef frontOf(llvm::StringRef words, std::size_t width);

std::size_t columnsOf(llvm::StringRef words);

}  // namespace corosize
