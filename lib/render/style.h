// Colours and figures, for text that people read.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>

#include "model/report.h"

namespace corosize {

enum class Tone { Plain, Bold, Faint, Red, Green, Yellow, Magenta, Cyan };

struct Style {
  bool colour = false;
  std::size_t width = 120;  ///< Of the terminal.
  bool isKnown = false;  ///< Whether that is so. Otherwise a program may be reading, and a table's row stays one line.

  std::string paint(Tone tone, llvm::StringRef words) const;
};

/// "1056", or "~1056" if the project's compiler did not give it.
std::string sizeText(Bytes size, const Frame& frame);

/// A built file does not say what is needed, so it may be "?".
std::string neededText(const Frame& frame);

/// "1136", with a "+" if the bound is not complete.
std::string chainText(const Chain& chain, bool approximate);

/// Negative if the figure rose.
inline std::int64_t fall(std::uint64_t before, std::uint64_t after) {
  return static_cast<std::int64_t>(before - after);
}

/// "12,345"
std::string grouped(std::integral auto number) { return text("{0:N}", number); }

/// "4,096 B", "12.5 MB"
std::string amount(Bytes bytes);

/// "; stack 8 B -> 4104 B", or "" if it was not measured.
std::string stackText(const StackChange& stack);

/// "server.cpp:41"
std::string placeText(const Location& location);

/// The same within `width`, by its end.
std::string shortPlace(const Location& location, std::size_t width);

std::vector<llvm::StringRef> namesOf(llvm::ArrayRef<const Coroutine*> coroutines);

/// Control characters from names and source text would otherwise reach the terminal.
std::string printable(llvm::StringRef words);

}  // namespace corosize
