// The join: gives every byte of a compiler's layout a source name and a cause.
#pragma once

#include <functional>
#include <map>

#include "model/layout.h"
#include "worker/lifetime/estimate.h"

namespace corosize {

/// What the join needs to know beyond the coroutine itself.
struct Surroundings {
  const std::vector<Origin>& origins;
  std::function<std::vector<SourceObject>(const std::string& symbol)> localsOf;
  std::function<std::string(const std::string& symbol)> nameOf;
  std::function<std::string(const std::string& path)> relative;
};

/// What `propose` needs from the join: how each occupant of the frame relates to the source.
struct Placement {
  std::optional<unsigned> object;  ///< Index into SourceFrame::objects; none for an inlined local.
  Occupant occupant;
  std::vector<Access> accesses;
  unsigned slot = 0;  ///< Index into Frame::slots.
};

class Joiner {
 public:
  explicit Joiner(Surroundings surroundings);

  /// Fills in the size, slots, states and `needed` of `joined`.
  std::vector<Placement> join(const SourceFrame& frame, Layout layout, FrameModel model, const Definition& definition,
                              const Calls& calls, Frame& joined);

 private:
  struct Function {
    unsigned firstOrigin = 0;
    unsigned originCount = 0;
    std::vector<SourceObject> locals;
    std::optional<std::vector<std::optional<unsigned>>> matches;
  };
  Function& functionOf(unsigned origin);
  /// Several for a register value that stands for several variables, each needed at other suspensions.
  std::vector<Placement> place(const Resident& resident, const SourceFrame& frame, FrameModel model,
                               const Definition& coroutine, const Calls& calls);
  Location relative(Location location) const;

  Surroundings surroundings_;
  std::map<unsigned, Function> functions_;  ///< By first origin.
};

/// The source model's own layout, for when no compiler gives one.
Layout layoutOf(const Estimate& estimate, const SourceFrame& frame);

/// For a compiler that gave a size and no slots: the source model's if it comes to that size, else none.
void fillUnknownLayout(Layout& layout, const Estimate& estimate, const SourceFrame& frame, Frame& joined);

/// For a frame whose source we have not analysed.
void joinSizeOnly(const Layout& layout, Frame& joined);

}  // namespace corosize
