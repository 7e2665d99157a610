#pragma once

#include "corosize/task.hpp"

inline corosize::Task<> in_both_units() { co_return; }

corosize::Task<> second_units_inline();
corosize::Task<> second_units_static();
