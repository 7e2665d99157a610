#include <cstdio>

#include "corosize/corosize.hpp"

corosize::Task<> print() {
  char page[4096];
  std::snprintf(page, sizeof page, "page %d", 1);
  co_await corosize::yield_now();
  std::puts(page);
}

int main() { corosize::block_on(print()); }
