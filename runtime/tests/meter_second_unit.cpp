#include "meter_units.hpp"

static corosize::Task<> namesake() { co_return; }

corosize::Task<> second_units_inline() { return in_both_units(); }
corosize::Task<> second_units_static() { return namesake(); }
