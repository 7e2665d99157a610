// One coroutine per reason for a frame to be large or small.

#include "task.hpp"

#include <memory>
#include <random>
#include <sstream>
#include <string>

struct Big { char bytes[1024]; };
struct Message { Message(); Message(const Message&); char bytes[1024]; };
struct Wait : Tick { int ms; };
struct BigOp { char state[256]; bool await_ready(); void await_suspend(std::coroutine_handle<>); void await_resume(); };

// Defined elsewhere, so the optimiser cannot see into them.
void use(const void*);
Big make();
int checksum(const Big&);
void post(Message);
BigOp submit();

inline void helper() { char scratch[1024]; use(scratch); }

Task one_await() { co_await Tick{}; }
Task many_awaits() { co_await Tick{}; co_await Tick{}; co_await Tick{}; co_await Tick{}; co_await Tick{}; }

Task used_after() { char buf[1024]; use(buf); co_await Tick{}; use(buf); }
Task dead_in_scope() { char buf[1024]; use(buf); co_await Tick{}; }
Task moved_from() { Big big = make(); checksum(Big(std::move(big))); co_await Tick{}; }
Task in_braces() { { char buf[1024]; use(buf); } co_await Tick{}; }
Task declared_after() { co_await Tick{}; char buf[1024]; use(buf); }
Task in_lambda() { [] { char buf[1024]; use(buf); }(); co_await Tick{}; }
Task on_heap() { auto big = std::make_unique<Big>(); use(big.get()); co_await Tick{}; use(big.get()); }

Task loop_braces(int n) { while (n--) { { char buf[1024]; use(buf); } co_await Tick{}; } }
Task loop_helper(int n) { while (n--) { helper(); co_await Tick{}; } }
Task loop_lambda(int n) { while (n--) { [] { char buf[1024]; use(buf); }(); co_await Tick{}; } }
Task loop_noinline(int n) {
  while (n--) { []() __attribute__((noinline)) { char buf[1024]; use(buf); }(); co_await Tick{}; }
}

Task two_phases() {
  { char first[1024]; use(first); co_await Tick{}; use(first); }
  { char second[1024]; use(second); co_await Tick{}; use(second); }
}
Task uneven_phases() {
  { char whole[1024]; use(whole); co_await Tick{}; use(whole); }
  { char left[512], right[512]; use(left); use(right); co_await Tick{}; use(left); use(right); }
}
Task four_awaiters() { co_await submit(); co_await submit(); co_await submit(); co_await submit(); }

Task temporary() { co_await Wait{{}, checksum(make())}; }
Task temporary_split() { int ms = checksum(make()); co_await Wait{{}, ms}; }
Task call_arguments() { post(Message{}); post(Message{}); post(Message{}); co_await Tick{}; }

Task parameter(Big big) { co_await Tick{}; use(&big); }
Task parameter_dead(Big big) { use(&big); co_await Tick{}; }
Task parameter_unused(Big) { co_await Tick{}; }
Task parameter_rebound(Big big) { use(&big); Big copy = big; co_await Tick{}; use(&copy); }
Task parameter_reference(const Big& big) { co_await Tick{}; use(&big); }

Task rare_branch(bool rare) { if (rare) { char buf[8192]; use(buf); co_await Tick{}; use(buf); } }
Task jumped_over(int n) { switch (n) { case 0: char buf[1024]; use(buf); break; case 1: use(nullptr); } co_await Tick{}; }
Task never_suspends() { char buf[1024]; use(buf); co_await std::suspend_never{}; use(buf); }
Task constant_table(int i) { const int table[256] = {1, 2, 3}; co_await Tick{}; int x = table[i]; use(&x); }
Task over_aligned() { alignas(64) char line[64]; use(line); co_await Tick{}; use(line); }
Task string_stream() { std::ostringstream out; out << 1; std::string text = out.str(); co_await Tick{}; use(&text); }
Task random_delay() { std::mt19937 engine(1); int ms = engine() % 100; co_await Wait{{}, ms}; }
