// The text that goes around an enclosure, and the edits that put it there.
#pragma once

#include "worker/tweaks/enclosure.h"

namespace corosize {

/// In the order of the text. `inside` are edits to the statements.
struct Wrapper {
  std::vector<std::string> hoisted;  ///< Declarations that later code needs.
  std::vector<std::string> flags;    ///< Declarations that only `after` needs.
  std::string open;
  std::vector<Edit> inside;
  std::vector<std::string> last;
  std::string close;
  std::vector<std::string> after;
  std::vector<llvm::StringRef> headers;  ///< Standard ones that the new text needs.
};

std::vector<Edit> editsOf(const Wrapper& wrapper, const Enclosure& enclosure, const Subject& subject);

/// An `#include <header>` above the coroutine, unless there is one.
std::optional<Edit> include(llvm::StringRef header, const Subject& subject);

/// `stem`, with a number if the coroutine has that word already.
std::string freshName(const std::string& stem, const Subject& subject);

}  // namespace corosize
