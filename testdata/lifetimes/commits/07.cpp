// Redpanda PR 29562: a member coroutine does not hold the gate, so stop() completes and the object is freed under it.
#include "../eager.hpp"

struct Gate {
  int users = 0;
  bool closed = false;
  struct Leave { void operator()(Gate* g) const { --g->users; } };
  std::unique_ptr<Gate, Leave> try_enter() {
    if (closed) return nullptr;
    ++users;
    return std::unique_ptr<Gate, Leave>(this);
  }
  Future close() { closed = true; while (users) co_await Later{}; }
};
Future send_to_peers(int) { co_await Later{}; }
struct Machine {
  Gate gate;
  int applied = 0;
  Future commit(int entry) {
#ifdef FIXED
    auto pass = gate.try_enter();
    if (!pass) co_return;
#endif
    co_await send_to_peers(entry);
    applied = entry;
  }
  Future stop() { return gate.close(); }
};
struct Shard {
  std::unique_ptr<Machine> machine = std::make_unique<Machine>();
  Future write(int entry) { co_await machine->commit(entry); }
  Future remove() { co_await machine->stop(); machine.reset(); }
};
int main() {
  Shard shard;
  shard.write(7);
  shard.remove();
  drain();
}
