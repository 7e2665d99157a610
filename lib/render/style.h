// Colours and figures, for text that people read.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

#include "model/report.h"

namespace corosize {

enum class Tone { Plain, Bold, Faint, Red, Green, Yellow, Magenta, Cyan };

struct Style {
  bool colour = false;
  std::size_t width = 120;  ///< Of the terminal.

  std::string paint(Tone tone, llvm::StringRef words) const;
};

/// "1056", or "~1056" if the project's compiler did not give it.
std::string sizeText(Bytes size, const Frame& frame);

/// "16 B over the size class of 1024 B, so ...", or "" unless the frame is just over one.
std::string sizeClassText(const Frame& frame);

/// "1136", with a "+" if the bound is not complete.
std::string chainText(const Chain& chain, bool approximate);

/// "; stack 8 B -> 4104 B", or "" if it was not measured.
std::string stackText(const StackChange& stack);

/// "server.cpp:41"
std::string placeText(const Location& location);

/// The same within `width`, by its end.
std::string shortPlace(const Location& location, std::size_t width);

/// Control characters from names and source text would otherwise reach the terminal.
std::string printable(llvm::StringRef words);

}  // namespace corosize
