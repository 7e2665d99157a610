#include <cxxabi.h>

#include <cstdlib>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "coroutine_symbols.hpp"
#include "fixtures.hpp"
#include "meter_units.hpp"

using namespace corosize;

static Task<> namesake() { co_return; }

namespace metered {

struct Started {
  Started() { start_frame_meter(); }
};

// The records whose demangled symbol contains `name`.
std::vector<CoroutineFrames> records(const std::string& name) {
  std::vector<CoroutineFrames> found;
  for (const CoroutineFrames& record : frame_report().coroutines) {
    char* const demangled = abi::__cxa_demangle(record.identity.symbol.c_str(), nullptr, nullptr, nullptr);
    if (demangled && std::string(demangled).find(name) != std::string::npos) found.push_back(record);
    std::free(demangled);
  }
  return found;
}

CoroutineFrames record(const std::string& name) {
  const auto found = records(name);
  REQUIRE_MESSAGE(found.size() == 1, name);
  return found[0];
}

// Keeps the optimiser from eliding a frame or dropping a buffer.
void escape(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

template <class T>
Task<T> on_heap(Task<T> task) {
  escape(&task);
  return task;
}

template <int Id, int Bytes = 8>
Task<> buffer() {
  char bytes[Bytes];
  escape(bytes);
  co_await yield_now();
  escape(bytes);
}

// Starts at once and frees itself, all within the call: the hardest case for naming a frame.
template <class Base>
struct Eager {
  struct promise_type : Base {
    promise_type() = default;
    Eager get_return_object() { return {}; }
    std::suspend_never initial_suspend() noexcept { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

struct ResumeAtOnce {
  bool await_ready() const { return false; }
  bool await_suspend(std::coroutine_handle<> self) const {
    bool suspend = false;
    asm volatile("" : "+r"(suspend) : "r"(self.address()) : "memory");
    return suspend;
  }
  void await_resume() const {}
};

struct Unmetered {
  static inline std::size_t requested = 0;
  [[gnu::noinline]] static void* operator new(std::size_t size) { return ::operator new(requested = size); }
  [[gnu::noinline]] static void operator delete(void* frame) { ::operator delete(frame); }
};

template <class Base>
Eager<Base> eager() {
  char bytes[100];
  escape(bytes);
  co_await ResumeAtOnce();
  escape(bytes);
}

TEST_CASE_FIXTURE(Started, "any promise can adopt the meter, and its frame keeps its size") {
  eager<Unmetered>();
  eager<MeteredFrame>();
  const CoroutineFrames measured = record("eager<corosize::MeteredFrame>");
  CHECK(Unmetered::requested > 100);
  CHECK(measured.size == Unmetered::requested);
  CHECK((measured.allocations == 1 && measured.alive == 0 && measured.peak_alive == 1));
  CHECK(records("Unmetered").empty());
}

TEST_CASE_FIXTURE(Started, "instantiations with equal frames are counted apart") {
  std::vector<Task<>> alive(5);
  for (int i = 0; i < 5; ++i) alive[i] = i < 3 ? buffer<1>() : buffer<2>();
  alive[0] = {};
  alive[1] = {};
  alive[0] = buffer<1>();
  const CoroutineFrames first = record("buffer<1,");
  const CoroutineFrames second = record("buffer<2,");
  CHECK(first.identity.symbol == "_ZN7metered6bufferILi1ELi8EEEN8corosize4TaskIvEEv");
  CHECK(first.size == second.size);
  CHECK((first.allocations == 4 && first.alive == 2 && first.peak_alive == 3));
  CHECK((second.allocations == 2 && second.peak_alive == 2));
}

void run_twin_lambdas() {
  const auto once = []() -> Task<> { co_return; };
  const auto twice = []() -> Task<> { co_return; };
  block_on(once());
  for (int i = 0; i < 2; ++i) block_on(twice());
}

TEST_CASE_FIXTURE(Started, "identical lambdas are counted apart") {
  run_twin_lambdas();
  std::multiset<std::size_t> counts;
  for (const auto& found : records("run_twin_lambdas")) counts.insert(found.allocations);
  CHECK(counts == std::multiset<std::size_t>{1, 2});
}

TEST_CASE_FIXTURE(Started, "an inline coroutine is one across units, and static namesakes are two") {
  const Task<> tasks[] = {in_both_units(), second_units_inline(), namesake(), second_units_static()};
  escape(tasks);
  CHECK(record("in_both_units").peak_alive == 2);
  std::set<std::string> units;
  for (const auto& found : records("namesake")) units.insert(found.identity.unit);
  CHECK(units == std::set<std::string>{"meter_second_unit.cpp", "meter_test.cpp"});
}

Task<> family() {
  co_await spawn(buffer<10, 9000>());
  co_await when_all(on_heap(buffer<11, 1000>()), on_heap(buffer<11, 1000>()));
  co_await on_heap(buffer<12, 1500>());
}

TEST_CASE_FIXTURE(Started, "a root's peak covers what it awaits, and not what it spawns") {
  Runtime runtime(testing::kFourWorkers);
  std::vector<JoinHandle<>> handles(50);
  for (auto& handle : handles) handle = runtime.spawn(family());
  for (auto& handle : handles) handle.join();
  const CoroutineFrames root = record("family");
  const CoroutineFrames spawned = record("buffer<10,");
  const CoroutineFrames child = record("buffer<11,");
  CHECK((root.root_tasks == 50 && spawned.root_tasks == 50 && child.root_tasks == 0));
  CHECK(root.root_peak_bytes == root.size + 2 * child.size);
  CHECK(spawned.root_peak_bytes == spawned.size);
  CHECK((child.allocations == 100 && child.alive == 0));
}

Task<> holder(Task<> held) { co_await std::move(held); }
Task<> giver() { co_await spawn(holder(holder(buffer<13, 700>()))); }

TEST_CASE_FIXTURE(Started, "a spawned task takes along the frames that it was given") {
  block_on(giver());
  CHECK(record("giver").root_peak_bytes == record("giver").size);
  CHECK(record("holder").root_peak_bytes == 2 * record("holder").size + record("buffer<13,").size);
}

Task<> request() {
  const ScopedLabels scope("phase", "inner");
  co_await on_heap(buffer<20, 500>());
}

TEST_CASE_FIXTURE(Started, "a label's peak covers every task that has it") {
  Runtime runtime(testing::kSimulated);
  auto first = runtime.spawn(request(), {"document", "a"});
  auto second = runtime.spawn(request(), {"document", "a"});
  runtime.block_on(testing::was_cancelled(second));
  const std::size_t outer = record("metered::request").size;
  const std::size_t inner = record("buffer<20,").size;
  const std::vector<LabelFrames> labels = frame_report().labels;
  REQUIRE(labels.size() == 2);
  CHECK((labels[0].value == "a" && labels[0].peak_bytes == 2 * (outer + inner) && labels[0].bytes == 0));
  CHECK((labels[1].value == "inner" && labels[1].peak_bytes == 2 * inner));
}

TEST_CASE("a destroy function's name gives its coroutine's") {
  CHECK(detail::coroutine_symbol("_Z3foov.destroy") == "_Z3foov");
  CHECK(detail::coroutine_symbol("_Z3foov.destroy.llvm.123") == "_Z3foov");
  CHECK(detail::coroutine_symbol("_Z2stPZL2stvE13_ZL2stv.Frame.destroy") == "_ZL2stv");
  CHECK(detail::coroutine_symbol("_Z3foov.resume").empty());
  CHECK(detail::coroutine_symbol("x.Frame.destroy").empty());
}

TEST_CASE("any bytes in a label give valid JSON") {
  FrameReport report;
  report.labels.push_back({"a\"b\\\n", "\xc3\xa9\xff\xed\xa0\x80\xc3"});
  CHECK(to_json(report).find("\"key\": \"a\\\"b\\\\\\u000a\"") != std::string::npos);
  CHECK(to_json(report).find("\"value\": \"\xc3\xa9\\u00ff\\u00ed\\u00a0\\u0080\\u00c3\"") != std::string::npos);
  CHECK_THROWS_AS(write_frame_report(report, "no-such-directory/frames.json"), std::system_error);
}

}  // namespace metered
