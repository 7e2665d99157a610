// unbounded-channel: is a channel made whose senders never wait?
#include "worker/frontend/naming.h"
#include "worker/frontend/syntax.h"
#include "worker/lint/source_rule.h"

namespace corosize {
namespace {

std::vector<Hazard> find(const Spot& spot) {
  if (!callsRuntime(spot.stmt, "unbounded_channel")) return {};
  return {{.location = spot.naming.locate(spot.stmt.getBeginLoc()),
           .message = "this channel's senders never wait, so its memory has no limit; use `bounded_channel`"}};
}

}  // namespace

extern const SourceRule kUnboundedChannel{
    {"unbounded-channel", "A channel has no capacity",
     "Senders on an unbounded channel never wait, so its memory grows for as long as they outrun the receiver.",
     "Use corosize::bounded_channel."},
    find};

}  // namespace corosize
