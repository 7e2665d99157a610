#include "units.hpp"

[[gnu::noinline]] void use(const void* p) { asm volatile("" : : "r"(p) : "memory"); }

static Task step() { char page[2000]; use(page); co_await Tick{}; use(page); }
Task load_row() { char row[300]; use(row); co_await step(); use(row); }
Task load_index() { char keys[700]; use(keys); co_await Tick{}; use(keys); }
Rows scan_rows() { char cursor[150]; use(cursor); co_yield 1; use(cursor); co_yield 2; }
