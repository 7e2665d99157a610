// Why something is as it is: a code to decide by, and the facts that its sentence needs.
//
//   because(reason(Code::Stays, "line"), Code::Unused)      `line` stays in the frame: it is never used, so remove it
#pragma once

#include <string>
#include <vector>

#include "model/code.h"
#include "model/location.h"
#include "support/error.h"

namespace corosize {

struct Clause {
  Code code = Code::Unclassified;
  std::vector<std::string> facts;
  std::string saved;  ///< Instead of facts, the sentence that a saved report has.

  auto operator<=>(const Clause&) const = default;
};

struct Reason {
  Reason() = default;
  Reason(Code code) : clauses{{code}} {}

  bool empty() const { return clauses.empty(); }

  /// That of the last clause, which explains those before it.
  Code code() const { return empty() ? Code::Unclassified : clauses.back().code; }

  auto operator<=>(const Reason&) const = default;

  std::vector<Clause> clauses;
};

template <class... Facts>
Reason reason(Code code, const Facts&... facts) {
  Reason made(code);
  made.clauses.front().facts = {text("{0}", facts)...};
  return made;
}

Reason because(Reason what, const Reason& why);

/// A reason about a place.
struct Remark {
  Location location;
  Reason reason;
};

/// Turns a reason into a sentence. Only render/ has one, and lends it to those that quote a reason.
using Wording = std::string (*)(const Reason&);

/// A reason as an llvm::Error.
llvm::Error refusal(Reason why);

template <class First, class... Facts>
llvm::Error refusal(Code code, const First& first, const Facts&... facts) {
  return refusal(reason(code, first, facts...));
}

/// The first reason in the error. One that has only a message gives Code::AnalysisFailed.
Reason reasonOf(llvm::Error error);

}  // namespace corosize
