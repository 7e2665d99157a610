// Why has the compiler kept this?
#pragma once

#include <utility>

#include "model/layout.h"
#include "worker/lifetime/estimate.h"

namespace corosize {

/// Fills in Slot::unshared. `residents` has, for each slot, the one that sets its size, or null.
void explainUnshared(std::vector<Slot>& slots, llvm::ArrayRef<const Resident*> residents, FrameModel model);

/// The cause, and the same in detail, for one of the coroutine's own objects.
std::pair<Cause, Reason> causeOf(const SourceObject& object, const Resident& resident, const SourceFrame& frame,
                                 FrameModel model);

/// Sets the name, cause and detail of what matches no source object.
void nameCompilerStorage(const Resident& resident, const Origin* origin, Occupant& occupant);

}  // namespace corosize
