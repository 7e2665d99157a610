// Running `corosize fix` on a few lines of code.
#pragma once

#include "harness/workspace.h"

namespace corosize::test {

struct Fixed {
  std::string code;  ///< "" if nothing changed.
  std::string said;
};

/// The options for splits of the task types of testdata/, which the shipped `library` table does not list.
inline const std::string kSplit = "--split --config listed.yaml";

/// `source` can use testdata/generated.hpp, and `void opaque(const void*)`, which has no body.
Fixed fix(const std::string& source, const std::string& options = "", const std::string& flags = "");

struct Case {
  std::string source;
  std::string expected;  ///< A part of the new code; or if it is not to change, of what `fix` says about it.
  bool changes = true;
};
constexpr bool kStays = false;

/// Checks many cases, which share each compile: each is in a namespace of its own, in one file.
void checkEach(const std::vector<Case>& cases, const std::string& options = "", const std::string& flags = "");

/// The same source's coroutines, with the fixes that `fix` would choose from.
Report offers(const std::string& source, const std::string& options = "");

/// The codes of why an object stays: those of the refusals and doubts, or else of why the frame needs it. "" if a safe
/// fix is on offer.
std::string whyItStays(const Coroutine& coroutine, const std::string& object);

}  // namespace corosize::test
