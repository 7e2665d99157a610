#include "render/columns.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace corosize {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowest = 6;

/// A figure stays with its unit, and with what it becomes: "2088 B -> 40 B".
bool breaksAt(llvm::StringRef words, std::size_t at) {
  llvm::StringRef next = words.substr(at);
  return next.consume_front(" ") && !words.take_front(at).ends_with("B ->") && !next.starts_with("-> ") &&
         !(next.consume_front("B") && (next.empty() || !llvm::isAlnum(next.front())));
}

/// Takes one line from the front of `rest`.
llvm::StringRef takeLine(llvm::StringRef& rest, std::size_t width) {
  llvm::StringRef line = frontOf(rest, width);
  if (line.size() < rest.size()) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    std::size_t end = line.size();
    while (end > indent && !breaksAt(rest, end)) --end;
    if (end > indent) line = line.take_front(end);
  }
  rest = rest.drop_front(line.size()).ltrim(' ');
  return line.rtrim(' ');
}

struct Column {
  std::size_t width = 0;
  std::size_t weight = 0;  ///< 0 if it keeps its width.
  std::size_t least = 0;   ///< Below this, a word must be broken.
};

/// Of the first of `columns`, when all are to fit into `room`.
std::size_t shareOf(llvm::ArrayRef<Column> columns, std::size_t room) {
  for (const bool breaksWords : {false, true})
    for (std::size_t level = room + 1; level-- > 0;) {
      const auto widthOf = [&](const Column& column) {
        if (column.weight == 0) return column.width;
        return breaksWords ? std::min(column.least, std::max(level, kNarrowest))
                           : std::clamp(level * column.weight, column.least, column.width);
      };
      std::size_t total = 0;
      for (const Column& column : columns) total += column.width == 0 ? 0 : widthOf(column) + kGap;
      if (total <= room + kGap) return widthOf(columns.front());
    }
  return std::min(columns.front().width, kNarrowest);
}

/// Shortens the cells that must be, and gives each column's width.
std::vector<Column> fit(std::vector<Row>& rows, llvm::StringRef alignment, std::size_t room, const Style& style) {
  std::vector<Column> columns(alignment.size());
  for (const Row& row : rows)
    for (auto [cell, column] : llvm::zip(row, columns)) column.width = std::max(column.width, columnsOf(cell.words));
  for (auto [column, side] : llvm::zip(columns, alignment)) {
    column.weight = llvm::isDigit(side) ? side - '0' : 0;
    column.least = std::min(column.width, kNarrowest);
  }
  for (const Row& row : rows)
    for (auto [cell, column] : llvm::zip(row, columns))
      if (column.weight != 0 && cell.wraps) {
        const std::string shortest = cell.shorter ? cell.shorter(0) : cell.words;
        for (const llvm::StringRef word : llvm::split(shortest, ' '))
          column.least = std::clamp(columnsOf(word), column.least, column.width);
      }
  // Names get shorter in steps, so a column may leave some of its share to those on its right. A cell that pushes its
  // row takes from the next in that row.
  std::vector<std::size_t> pushes(rows.size());
  for (auto [index, column] : llvm::enumerate(columns)) {
    if (column.weight != 0 && column.width != 0) {
      const std::size_t share = shareOf(llvm::ArrayRef(columns).drop_front(index), room);
      column.width = 0;
      for (auto [row, push] : llvm::zip(rows, pushes)) {
        if (index >= row.size()) continue;
        Cell& cell = row[index];
        // One that cannot make room for the push will go to the next line.
        if (style.isKnown && cell.shorter && push + columnsOf(cell.shorter(0)) > share) push = 0;
        if (cell.shorter && push + columnsOf(cell.words) > share)
          cell.words = cell.shorter(share - std::min(share, push));
        const std::size_t end = push + columnsOf(cell.words);
        column.width = std::max(column.width, std::min(share, end));
        push = cell.wraps ? 0 : end - std::min(end, share);
      }
    }
    room -= column.width == 0 ? 0 : std::min(room, column.width + kGap);
  }
  return columns;
}

}  // namespace

llvm::StringRef frontOf(llvm::StringRef words, std::size_t width) {
  std::size_t end = 0;
  for (std::size_t used = 0; end < words.size();) {
    const llvm::StringRef character = words.substr(end, llvm::getNumBytesForUTF8(words[end]));
    if (used += columnsOf(character); used > width && end != 0) break;
    end += character.size();
  }
  return words.take_front(end);
}

std::size_t columnsOf(llvm::StringRef words) {
  const int columns = llvm::sys::unicode::columnWidthUTF8(words);
  return columns < 0 ? words.size() : columns;
}

Row heading(std::initializer_list<const char*> names) {
  Row row;
  for (const char* name : names) row.push_back({name, Tone::Bold});
  return row;
}

std::string layOut(const std::vector<Row>& rows, llvm::StringRef alignment, const Style& style,
                   llvm::StringRef indent) {
  std::vector<Row> fitted = rows;
  const std::vector<Column> columns = fit(fitted, alignment, style.width - indent.size(), style);
  std::string table;
  for (const Row& row : fitted) {
    std::vector<llvm::StringRef> rests;
    for (const Cell& cell : llvm::ArrayRef(row).take_front(columns.size())) rests.emplace_back(cell.words);
    for (std::size_t hang = 0; hang == 0 || llvm::any_of(rests, [](auto rest) { return !rest.empty(); }); hang = 1) {
      std::string line = indent.str();
      std::size_t used = 0;
      std::size_t due = 0;  // Where the column starts, unless a cell has pushed it.
      for (auto [cell, rest, column, side] : llvm::zip(row, rests, columns, alignment)) {
        if (column.width == 0) continue;
        const bool wraps = column.weight != 0 && cell.wraps;
        if (style.isKnown && !wraps && used + kGap > due && used != 0 &&
            indent.size() + used + kGap + columnsOf(rest) > style.width)
          break;
        const std::size_t inset = wraps && columnsOf(rest.split(' ').first) < column.width ? hang : 0;
        const llvm::StringRef words = wraps ? takeLine(rest, column.width - inset) : std::exchange(rest, "");
        const std::size_t start =
            std::max(due + (side == 'r' ? column.width - columnsOf(words) : inset), used == 0 ? 0 : used + kGap);
        due += column.width + kGap;
        if (words.empty()) continue;
        line += std::string(start - used, ' ') + style.paint(cell.tone, words);
        used = start + columnsOf(words);
      }
      table += llvm::StringRef(line).rtrim().str() + "\n";
    }
  }
  return table;
}

bool fitsAsItIs(const std::vector<Row>& rows, llvm::StringRef alignment, const Style& style, llvm::StringRef indent) {
  const std::string plain = layOut(rows, alignment, {.width = style.width}, indent);
  return llvm::all_of(llvm::split(plain, '\n'), [&](llvm::StringRef line) { return columnsOf(line) <= style.width; });
}

std::string paragraph(llvm::ArrayRef<Cell> pieces, const Style& style, Margins margins) {
  std::string whole;
  for (const Cell& piece : pieces) whole += piece.words;
  std::ranges::replace_if(whole, llvm::isSpace, ' ');
  std::string lines;
  llvm::StringRef rest = whole;
  for (std::size_t number = 1; !rest.empty() && number <= margins.maxLines; ++number) {
    const std::size_t margin = number == 1 ? margins.first : margins.rest;
    const bool isCut = number == margins.maxLines && margin + columnsOf(rest) > style.width;
    const llvm::StringRef line = takeLine(rest, style.width - margin - (isCut ? 4 : 0));
    lines.append(margin, ' ');
    const std::size_t begin = line.begin() - whole.data();
    std::size_t at = 0;
    for (const Cell& piece : pieces) {
      const std::size_t from = std::max(at, begin);
      at += piece.words.size();
      lines += style.paint(piece.tone, llvm::StringRef(whole).slice(from, std::min(at, begin + line.size())));
    }
    lines += isCut ? " ...\n" : "\n";
  }
  return lines;
}

std::string clip(llvm::StringRef words, std::size_t width) {
  return columnsOf(words) <= width ? words.str() : frontOf(words, std::max<std::size_t>(width, 4) - 3).str() + "...";
}

}  // namespace corosize
