// Colours, columns and figures, for text that people read.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "model/report.h"

namespace corosize {

enum class Tone { Plain, Bold, Faint, Red, Green, Yellow, Magenta, Cyan };

struct Style {
  bool colour = false;
  std::size_t width = 120;  ///< Long names are shortened so that tables fit.

  std::string paint(Tone tone, llvm::StringRef words) const;
};

struct Cell {
  std::string words;
  Tone tone = Tone::Plain;
};
using Row = std::vector<Cell>;

Row heading(std::initializer_list<const char*> names);

/// Lines up the rows. `alignment` has an 'l' or an 'r' for each column.
std::string layOut(const std::vector<Row>& rows, llvm::StringRef alignment, const Style& style,
                   llvm::StringRef indent = "");

/// "1056", or "~1056" if the project's compiler did not give it.
std::string sizeText(Bytes size, const Frame& frame);

/// "1136", with a "+" if the bound is not complete.
std::string chainText(const Chain& chain, bool approximate);

/// "; stack 8 B -> 4104 B", or "" if it was not measured.
std::string stackText(const StackChange& stack);

/// "server.cpp:41"
std::string placeText(const Location& location);

/// Control characters from names and source text would otherwise reach the terminal.
std::string printable(llvm::StringRef words);

}  // namespace corosize
