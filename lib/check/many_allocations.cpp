// many-allocations: does one call allocate more frames than the budget, and which of its calls is one too many?
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "check/rule.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxCallNotes = 8;

std::optional<Finding> judge(const Case& subject) {
  const auto& [coroutine, node, limits, word] = subject;
  const Chain& chain = coroutine.chain;
  if (chain.allocations <= limits.maxAllocations) return std::nullopt;
  Finding finding =
      findingFor(coroutine, text("one call of {0} allocates {1}{2}, over the budget of {3}", quotedName(coroutine.name),
                                 chain.bound == Bound::Complete ? "" : "at least ", counted(chain.allocations, "frame"),
                                 limits.maxAllocations));
  std::uint64_t sum = coroutine.allocates ? 1 : 0;
  for (const auto [call, count] : llvm::zip_equal(coroutine.calls.sites, node.allocations)) {
    if (count == 0) continue;
    if (sum <= limits.maxAllocations && count > limits.maxAllocations - sum) finding.location = call.location;
    sum = llvm::SaturatingAdd(sum, count);
    if (finding.notes.size() < kMaxCallNotes)
      finding.notes.push_back({call.location, text("{0} adds {1}{2}", quotedName(call.name), count,
                                                   call.kind == CallKind::Allocated && !call.reason.empty()
                                                       ? "; it is not elided: " + word(call.reason)
                                                       : "")});
  }
  if (!chain.unknown.empty())
    finding.notes.push_back({{}, "not counted: " + llvm::join(llvm::map_to_vector(chain.unknown, word), "; ")});
  return finding;
}

}  // namespace

extern const Rule kManyAllocations{
    {"many-allocations", "One call allocates more frames than its budget",
     "Each coroutine that is called and not elided costs an allocation, which on a hot path may matter more than its "
     "size.",
     "Make a callee that only passes a task on a plain function, or let the compiler elide its frame."},
    judge};

}  // namespace corosize
