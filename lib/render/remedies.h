// What to do about one frame.
#pragma once

#include "render/style.h"

namespace corosize {

/// Whether the lack of a fix tells anything.
enum class FixSearch { Done, Skipped, Unknown };

struct ExplainOptions {
  FixSearch search = FixSearch::Done;
  bool every = false;              ///< Leave nothing out.
  std::vector<std::string> input;  ///< What tells another command which project is meant.
};

/// Why objects stay: each reason once, the largest object's first, and none about an object that a fix takes out. If
/// that leaves nothing to say of a frame, it is why nothing helps. Without `every`, an object has one reason.
std::vector<std::string> reasonsToStay(const Coroutine& coroutine, FixSearch search, bool every);

std::vector<std::string> adviceOn(const Coroutine& coroutine);

/// "2088 B -> 40 B (verified; needs --heap)"
std::string resultOf(const Fix& fix, bool approximate = false);

/// Why the whole report may lack fixes, or "".
const char* whyNoFixes(const Report& report, FixSearch search);

/// The command that shows a fix as a patch, without its input.
std::vector<std::string> commandFor(const Report& report, const Coroutine& coroutine, const Fix& fix);

/// Quoted and continued so that it can be pasted.
std::string shellLines(llvm::ArrayRef<std::string> words, std::size_t width = SIZE_MAX);

/// The fixes, the advice and the refusals.
std::string printRemedies(const Report& report, const Coroutine& coroutine, const ExplainOptions& options,
                          const Style& style);

/// The lines of configuration that a Code::NotInLibrary asks for, ready to be copied; "" for any other doubt.
std::string entriesFor(const Reason& doubt, llvm::StringRef indent);

}  // namespace corosize
