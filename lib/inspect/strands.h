// What our own runtime adds: the labels of each task, and the parents of the branches of a when_all.
#pragma once

#include "inspect/links.h"

namespace corosize {

struct FrameLabels {
  std::vector<LabelList> lists{{}};
  std::vector<std::uint32_t> ofFrame;  ///< Indices into `lists`. Empty if no frame has any.
};

/// `parents` must have no cycles, and may have some afterwards.
FrameLabels readStrands(Memory& memory, const Census& census, std::vector<FrameNumber>& parents);

}  // namespace corosize
