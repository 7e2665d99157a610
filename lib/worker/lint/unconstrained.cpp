// unconstrained: does a task run with its cooperative budget lifted?
#include "worker/frontend/naming.h"
#include "worker/frontend/syntax.h"
#include "worker/lint/source_rule.h"

namespace corosize {
namespace {

std::vector<Hazard> find(const Spot& spot) {
  if (!callsRuntime(spot.stmt, "unconstrained") || isInRuntime(&spot.function)) return {};
  return {{.location = spot.naming.locate(spot.stmt.getBeginLoc()),
           .message = "this task spends no budget, so it holds its worker for as long as its input is ready"}};
}

}  // namespace

extern const SourceRule kUnconstrained{
    {"unconstrained", "A task runs without a cooperative budget",
     "Inside corosize::unconstrained, operations that are ready never yield, so a busy task holds its worker.",
     "Remove the call, or await corosize::yield_now() from time to time inside the task."},
    find};

}  // namespace corosize
