// A frame's slots against its suspensions, as a table.
#pragma once

#include "render/style.h"

namespace corosize {

struct SlotTable {
  std::string lines;             ///< With the legend.
  std::vector<unsigned> states;  ///< Those that have a column.
};

/// The largest objects and the suspensions that tell most about them, in about `height` lines.
SlotTable printLargestSlots(const Report& report, const Coroutine& coroutine, std::size_t height, const Style& style);

/// In the order of their offsets.
SlotTable printEverySlot(const Report& report, const Coroutine& coroutine, const Style& style);

enum class SlotUse { Free, Held, Needed };

/// An object with a slot to itself holds its bytes at every suspension, even outside its scope.
SlotUse useAt(const Slot& slot, const Occupant& occupant, unsigned state);

/// Its line, and its column if that line has several: ":12" or ":12:30".
std::string stateText(const Coroutine& coroutine, unsigned index);

/// Its cause, in words.
std::string whyText(const Occupant& occupant);

}  // namespace corosize
