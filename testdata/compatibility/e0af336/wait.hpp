// How each of these programs waits to be inspected.
#pragma once
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>

[[gnu::noinline]] inline void use(const void* p) { asm volatile("" : : "r"(p) : "memory"); }

inline void wait_for_inspection() {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  std::fflush(stdout);
  std::fclose(std::fopen("ready", "w"));
  for (int i = 0; i < 1200; ++i) usleep(100000);
}
