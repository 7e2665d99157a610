// Runs each coroutine of frames.cpp, and prints what operator new received for it.
#include <cstdio>

#include "task.hpp"

struct Big { char bytes[1024]; };
struct Message { Message(); Message(const Message&); char bytes[1024]; };
struct BigOp { char state[256]; bool await_ready(); void await_suspend(std::coroutine_handle<>); void await_resume(); };

void use(const void*) {}
Big make() { return {}; }
int checksum(const Big&) { return 0; }
Message::Message() = default;
Message::Message(const Message&) = default;
void post(Message) {}
BigOp submit() { return {}; }
bool BigOp::await_ready() { return false; }
void BigOp::await_suspend(std::coroutine_handle<> self) { parked = self; }
void BigOp::await_resume() {}

#define MEASURE(name, parameter, argument) \
  Task name(parameter); tally = {}; run(name(argument)); std::printf("size %s %zu\n", #name, tally.first)

int main() {
  MEASURE(one_await, , );
  MEASURE(many_awaits, , );
  MEASURE(used_after, , );
  MEASURE(dead_in_scope, , );
  MEASURE(moved_from, , );
  MEASURE(in_braces, , );
  MEASURE(declared_after, , );
  MEASURE(in_lambda, , );
  MEASURE(on_heap, , );
  MEASURE(loop_braces, int, {});
  MEASURE(loop_helper, int, {});
  MEASURE(loop_lambda, int, {});
  MEASURE(loop_noinline, int, {});
  MEASURE(two_phases, , );
  MEASURE(uneven_phases, , );
  MEASURE(four_awaiters, , );
  MEASURE(temporary, , );
  MEASURE(temporary_split, , );
  MEASURE(call_arguments, , );
  MEASURE(parameter, Big, {});
  MEASURE(parameter_dead, Big, {});
  MEASURE(parameter_unused, Big, {});
  MEASURE(parameter_rebound, Big, {});
  MEASURE(parameter_reference, const Big&, {});
  MEASURE(rare_branch, bool, {});
  MEASURE(jumped_over, int, {});
  MEASURE(never_suspends, , );
  MEASURE(constant_table, int, {});
  MEASURE(over_aligned, , );
  MEASURE(string_stream, , );
  MEASURE(random_delay, , );
}
