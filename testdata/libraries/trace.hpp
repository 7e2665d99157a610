// What splits.cpp and each library's adapter share. An adapter defines:
//
//   template <class T> using Task = ...;
//   Task<void> wait_once();      really suspends; for good if stop_here() says so
//   Task<int> split_listed(int); has a branch that uses each shipped entry of the library
//   void cancel_task();
//   void run_task(Task<int>);    runs it as far as it goes, prints how it ended, and destroys what is left
#pragma once
#include <cstdio>
#include <cstring>
#include <exception>

enum class Interruption { none, cancel, destroy };
inline Interruption interruption;
inline int steps_left;
inline bool interrupted;

inline bool is_due(Interruption kind) {
  if (interruption != kind || steps_left-- != 0) return false;
  std::puts("interrupted");
  return interrupted = true;
}
inline bool stop_here() { return is_due(Interruption::destroy); }
void cancel_task();

inline void step(const char* name) {
  std::puts(name);
  if (is_due(Interruption::cancel)) cancel_task();
}

[[gnu::noinline]] inline int fill(char* bytes, int value) { return std::snprintf(bytes, 32, "%d", value); }

struct Guard {
  const char* name;
  ~Guard() { std::printf("%s ends, unwinding %d\n", name, std::uncaught_exceptions()); }
};

struct Failure {
  int number;
};

inline void print_end(std::exception_ptr error, int result) try {
  if (error) std::rethrow_exception(error);
  std::printf("result %d\n", result);
} catch (const Failure& failure) {
  std::printf("failure %d\n", failure.number);
} catch (const std::exception& other) {
  std::printf("exception %.17s\n", other.what());
}
