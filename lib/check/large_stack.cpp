// large-stack: what is not in the frame is on the thread's stack. Does a coroutine take more of that than its budget?
#include "check/rule.h"
#include "support/error.h"

namespace corosize {
namespace {

std::optional<Finding> judge(const Case& subject) {
  const Coroutine& coroutine = subject.coroutine;
  const Bytes stack = coroutine.stack.value_or(0);
  if (stack <= subject.limits.stackBudget) return std::nullopt;
  return findingFor(coroutine,
                    text("{0} takes {1} of the thread's stack while it runs, over the budget of {2} B",
                         quotedName(coroutine.name), describeSize(stack, coroutine), subject.limits.stackBudget));
}

}  // namespace

extern const Rule kLargeStack{
    {"large-stack", "A coroutine takes more of the thread's stack than its budget",
     "An object that does not cross a suspension lies on the stack of whichever thread resumes the coroutine.",
     "Put the largest such object on the heap, or keep it in the frame."},
    judge};

}  // namespace corosize
