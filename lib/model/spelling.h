// How the model's enumerations are written, in JSON and for people.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>

#include "model/report.h"

namespace corosize {

// Each list is in the order of its enumerators.
constexpr auto spellings(Cause) {
  return std::array{"header",     "promise",     "padding",  "parameter", "used-after",    "borrowed",
                    "destructor", "awaiter",     "in-scope", "temporary", "call-argument", "loop",
                    "inlined",    "child-frame", "spill",    "compiler",  "unexplained"};
}
static_assert(spellings(Cause{}).size() == static_cast<std::size_t>(Cause::Unexplained) + 1);
constexpr auto spellings(StateKind) { return std::array{"initial", "await", "yield", "final"}; }
constexpr auto spellings(Basis) { return std::array{"lowered", "compiler", "source", "binary"}; }
constexpr auto spellings(Bound) { return std::array{"complete", "at-least", "recursive"}; }
constexpr auto spellings(CallKind) { return std::array{"allocated", "elided", "detached", "passed-in", "unknown"}; }
constexpr auto spellings(Dispatch) { return std::array{"direct", "internal", "open", "closed", "configured"}; }
constexpr auto spellings(Safety) { return std::array{"safe", "unsafe", "heap", "split"}; }
constexpr auto spellings(Aspect) {
  return std::array{"name",          "call",  "library-call", "conversion", "constant", "line",
                    "function-name", "await", "relocation",   "exceptions", "nesting",  "gcc-fault"};
}
constexpr auto spellings(KnobKind) { return std::array{"flag", "macro", "attribute", "type"}; }
constexpr auto spellings(SkippedKind) { return std::array{"unit", "template", "coroutine"}; }

template <class Enum>
llvm::StringRef spell(Enum value) {
  return spellings(value)[static_cast<std::size_t>(value)];
}

/// "clang 22.1.8 -O2 x86_64"
inline std::string describe(const Toolchain& toolchain) {
  std::string words = toolchain.compiler;
  for (const std::string& part : {toolchain.optimization, toolchain.target.substr(0, toolchain.target.find('-'))})
    if (!part.empty()) words += " " + part;
  return words;
}

}  // namespace corosize
