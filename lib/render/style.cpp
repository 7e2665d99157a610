#include "render/style.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Unicode.h>

#include "support/error.h"

namespace corosize {
namespace {

std::size_t columnsOf(llvm::StringRef words) {
  const int columns = llvm::sys::unicode::columnWidthUTF8(words);
  return columns < 0 ? words.size() : columns;
}

}  // namespace

std::string printable(llvm::StringRef words) {
  std::string shown = words.str();
  for (char& c : shown)
    if ((c >= 0 && c < ' ' && c != '\t') || c == '\x7f') c = '?';
  return shown;
}

std::string Style::paint(Tone tone, llvm::StringRef words) const {
  constexpr const char* kCodes[] = {"0", "1", "2", "1;31", "32", "33", "1;35", "36"};
  if (!colour || tone == Tone::Plain || words.empty()) return printable(words);
  return text("\x1b[{0}m{1}\x1b[0m", kCodes[static_cast<int>(tone)], printable(words));
}

Row heading(std::initializer_list<const char*> names) {
  Row row;
  for (const char* name : names) row.push_back({name, Tone::Bold});
  return row;
}

std::string layOut(const std::vector<Row>& rows, llvm::StringRef alignment, const Style& style,
                   llvm::StringRef indent) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows)
    for (auto [cell, width] : llvm::zip(row, widths)) width = std::max(width, columnsOf(cell.words));
  std::string table;
  for (const Row& row : rows) {
    std::string line = indent.str();
    for (const auto [cell, width, side] : llvm::zip(row, widths, alignment)) {
      if (width == 0) continue;
      const std::string gap(width - columnsOf(cell.words), ' ');
      line += (side == 'r' ? gap : "") + style.paint(cell.tone, cell.words) + (side == 'r' ? "" : gap) + "  ";
    }
    table += llvm::StringRef(line).rtrim().str() + "\n";
  }
  return table;
}

std::string sizeText(Bytes size, const Frame& frame) { return (frame.approximate ? "~" : "") + std::to_string(size); }

std::string chainText(const Chain& chain, bool approximate) {
  return text("{0}{1}{2}", approximate || chain.approximate ? "~" : "", chain.peakBytes,
              chain.bound == Bound::Complete ? "" : "+");
}

std::string stackText(const StackChange& stack) {
  return stack.before && stack.after ? text("; stack {0} B -> {1} B", *stack.before, *stack.after) : "";
}

std::string placeText(const Location& location) {
  return location.line == 0 ? location.file : text("{0}:{1}", location.file, location.line);
}

}  // namespace corosize
