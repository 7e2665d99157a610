// What a `library` entry asserts, tried on the real library: scripts/check-libraries runs this before and after
// `fix --split`, with one of the adapters beside it. Each split_* coroutine must be split, and the output must stay.
#include ADAPTER

Task<void> work(char* bytes, int value) {
  const Guard guard{"work"};
  step("work starts");
  co_await wait_once();
  step("work goes on");
  if (value == 2) throw Failure{value};
  fill(bytes, value);
}

Task<int> at_once(char* bytes, int value) { co_return bytes[0] = static_cast<char>(value % 2); }

Task<int> split_branch(int n) {
  const Guard outer{"outer"};
  co_await wait_once();
  step("before the branch");
  if (n > 0) {
    char bytes[2000];
    co_await work(bytes, n);
    const Guard inner{"inner"};
    step(bytes);
    co_await work(bytes, n + 10);
    if (n == 3) throw Failure{n};
  }
  step("after the branch");
  co_await wait_once();
  co_return n;
}

Task<int> split_under_handler(int n) {
  co_await wait_once();
  try {
    const Guard outer{"outer"};
    co_await wait_once();
    step("in the try");
    if (n > 0) {
      char bytes[2000];
      co_await work(bytes, n);
      step(bytes);
    }
    co_await wait_once();
  } catch (const Failure& failure) {
    std::printf("caught %d\n", failure.number);
  } catch (const std::exception&) {
    std::puts("caught a cancellation");
  }
  co_await wait_once();
  co_return n;
}

Task<int> split_with_result(int n) {
  const Guard outer{"outer"};
  co_await wait_once();
  step("before the branch");
  if (n > 0) {
    char bytes[2000];
    co_await work(bytes, n);
    co_return static_cast<int>(std::strlen(bytes)) + 40;
  }
  co_await wait_once();
  co_return 0;
}

Task<int> split_with_jumps(int n) {
  for (int round = 0; round < 4; ++round) {
    co_await wait_once();
    step("round");
    if (n > 0) {
      char bytes[2000];
      co_await work(bytes, n + round);
      if (bytes[0] == '3') continue;
      if (bytes[0] == '4') break;
      if (bytes[0] == '6') co_return 6;
      step(bytes);
    }
    co_await wait_once();
  }
  co_return n;
}

// No pass suspends, so nothing unwinds the stack between them.
Task<int> split_in_long_loop(int n) {
  int total = 0;
  for (int pass = 0; pass < 1000000; ++pass) {
    if (n < 0) co_await wait_once();
    if (n > 0) {
      char bytes[2000];
      total += co_await at_once(bytes, pass);
      total += bytes[0];
    }
  }
  co_return total;
}

int main() {
  for (Task<int> (*coroutine)(int) :
       {split_branch, split_under_handler, split_with_result, split_with_jumps, split_listed})
    for (const int n : {0, 1, 2, 3, 5})
      for (const Interruption kind : {Interruption::cancel, Interruption::destroy})
        // The last run of each kind is never interrupted.
        for (int steps = 0; steps == 0 || interrupted; ++steps) {
          std::printf("-- %d, interrupted after %d\n", n, steps);
          interruption = kind;
          steps_left = steps;
          interrupted = false;
          run_task(coroutine(n));
        }
  interruption = Interruption::none;
  run_task(split_in_long_loop(1));
}
