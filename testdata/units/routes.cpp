#include "units.hpp"

static Task choose() { return load_row(); }
Task route_lookup() { return choose(); }
