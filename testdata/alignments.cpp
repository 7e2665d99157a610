// Frames that end with a member of each size and alignment. Prints what operator new receives for each.
#include <cstdio>

#include "task.hpp"

[[gnu::noinline]] void use(const void* p) { asm volatile("" : : "r"(p) : "memory"); }

using Vector16 = float __attribute__((vector_size(16)));
using Vector32 = float __attribute__((vector_size(32)));
struct alignas(32) Aligned { char bytes[33]; };
struct Wide { long double value; char tail; };
struct __attribute__((packed)) Packed { char head; long value; };

#define HOLDING(name, ...) Task name() { __VA_ARGS__; use(&held); co_await Tick{}; use(&held); }
HOLDING(of_char, char held)
HOLDING(of_short, short held[3])
HOLDING(of_int, int held[3])
HOLDING(of_long, long held[3])
HOLDING(of_long_double, long double held)
HOLDING(of_int128, __int128 held)
HOLDING(of_vector16, Vector16 held)
HOLDING(of_vector32, Vector32 held)
HOLDING(of_wide, Wide held)
HOLDING(of_packed, Packed held[3])
HOLDING(of_aligned, Aligned held)
HOLDING(alignas_2, alignas(2) char held[71])
HOLDING(alignas_16, alignas(16) char held[70])
HOLDING(alignas_32, alignas(32) char held[70])
HOLDING(alignas_64, alignas(64) char held[70])
HOLDING(alignas_4096, alignas(4096) char held[70])
HOLDING(of_array, char held[200])
HOLDING(twin_of_array, char held[200])

// No frame is resumed, since the allocator does not align them.
Task (*volatile start)();
void show(const char* name) {
  tally = {};
  const Task task = start();
  std::printf("size %s %zu\n", name, tally.peak);
}
#define SHOW(name) start = name, show(#name)

int main() {
  SHOW(of_char), SHOW(of_short), SHOW(of_int), SHOW(of_long), SHOW(of_long_double), SHOW(of_int128);
  SHOW(of_vector16), SHOW(of_vector32), SHOW(of_wide), SHOW(of_packed), SHOW(of_aligned), SHOW(alignas_2);
  SHOW(alignas_16), SHOW(alignas_32), SHOW(alignas_64), SHOW(alignas_4096), SHOW(of_array), SHOW(twin_of_array);
}
