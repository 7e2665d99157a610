// A value that an await gets from the buffer is computed where it stands: under its condition, and on each pass.
#include "task.hpp"

struct Table {
  int cells[512] = {0, 10, 20};
  int at(int index) const { return cells[index]; }
};
struct Send : Tick {
  Send(int value) { sum += value; }
  static inline int sum;
};

Task repeated(int n) {
  Table table;
  while (n < 3) {
    co_await Send(table.cells[n] + 0);
    n++;
  }
}

Task guarded(int n) {
  Table table;
  if (n != 0) {
    co_await Send(table.at(1) / n);
  }
}

volatile int zero;

int main() {
  run(repeated(zero));
  run(guarded(zero));
  return Send::sum == 30 ? 0 : 1;
}
