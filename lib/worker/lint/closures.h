// Where does the closure of a coroutine lambda go, and can it end there before the task that its call makes?
#pragma once

#include "worker/lint/source_rule.h"

namespace clang {
class LambdaExpr;
}

namespace corosize {

struct ClosureEnd {
  Note note;
  bool isReplaced = false;  ///< It is a stored handler, which only other code ends.
};

/// Nothing unless the code that ends it is seen, or is listed. A call of the closure by its name is for loans.h.
std::optional<ClosureEnd> endOf(const clang::LambdaExpr& lambda, const Spot& spot);

}  // namespace corosize
