// With no argument it lists its cases. Each `bad_` one has one marked line, and AddressSanitizer stops it.
#include <algorithm>
#include <cstdio>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "task.hpp"
#include "eager.hpp"

const std::string kLong(100, 'x');
volatile char sink;
void read(std::string_view text) { sink = text[50]; }

Future show(const std::string& text) { co_await Later{}; read(text); }
Future show_view(std::string_view text) { co_await Later{}; read(text); }
struct Slice { const char* data; };
Future show_slice(Slice slice) { co_await Later{}; sink = slice.data[50]; }
void start_showing(const std::string& text) { show(text); }

// Loans
void bad_through_void() { start_showing(kLong + "!"); }  // dangling-argument
void good_through_void() { start_showing(kLong); }
Future show_default(const std::string& text = kLong + "!") { co_await Later{}; read(text); }
Future bad_default_argument() { return show_default(); }  // dangling-argument
Future bad_view_variable() {
  std::string text = kLong;
  std::string_view view = text;
  return show_view(view);  // dangling-argument
}
Future bad_own_view() {
  std::string text = kLong;
  return show_slice({text.data()});  // dangling-argument
}
Future bad_unique_pointer() {
  auto text = std::make_unique<std::string>(kLong);
  return show(*text);  // dangling-argument
}
Future awaits_showing(const std::string& text) { co_await show(text); }
void bad_through_await() { awaits_showing(kLong + "!"); }  // dangling-argument
Future show_each(const std::vector<std::string>& texts) { for (const auto& text : texts) co_await Later{}, read(text); }
void bad_loop_over_loan() { show_each({kLong}); }  // dangling-argument
Future good_shared_elsewhere() {
  static std::shared_ptr<std::string> kept;
  auto text = std::make_shared<std::string>(kLong);
  kept = text;
  return show(*text);
}

Task show_lazily(const std::string& text) { co_await Later{}; read(text); }
Detached spawn(Task task) { co_await task; }
void bad_spawned() { spawn(show_lazily(kLong + "!")); }  // dangling-argument
template <class Step>
struct Defer { Step step; ~Defer() { step(); } };
Future show_at_end(const std::string& text) { const Defer defer{[&] { read(text); }}; co_await Later{}; }
void bad_scope_guard() { show_at_end(kLong + "!"); }  // dangling-argument
template <class Step>
Detached keep(Step step) { co_await step(); }
void bad_captured_reference() {
  std::string text = kLong;
  keep([&text]() -> Future { co_await Later{}; read(text); });  // dangling-argument
}

// Closures
Future tick() { co_await Later{}; }
Future bad_capture_lent_on() {
  return tick().then([text = kLong] { return show(text); });  // dangling-capture
}
void bad_queued() {
  queue.push_back([text = kLong]() -> Detached { co_await Later{}; read(text); });  // dangling-capture
}
struct Worker {
  std::deque<std::function<Future(int)>> jobs;
  Future run() {
    for (; !jobs.empty(); jobs.pop_front()) co_await jobs.front()(0);
  }
};
void good_queue_that_awaits() {
  static Worker worker;
  worker.jobs.push_back([text = kLong](int) -> Future { co_await Later{}; read(text); });
  worker.run();
}
struct Fixed {
  std::function<Detached(char)> handler;
  Fixed() { handler = [text = kLong](char) -> Detached { co_await Later{}; read(text); }; }
};
void good_handler_set_once() { (new Fixed)->handler('x'); }
Detached on_text(const std::string& text) { co_await Later{}; read(text); }  // dangling-argument
void bad_event_argument() { std::function<void(const std::string&)>{on_text}(kLong + "!"); }

// Owners
struct Gate {
  int users = 0;
  struct Holder { Gate& gate; ~Holder() { --gate.users; } };
  Holder hold() { return ++users, Holder{*this}; }
};
struct Session : std::enable_shared_from_this<Session> {
  std::string name = kLong;
  Gate gate;
  Future dropped() { co_await Later{}; read(name); }  // dangling-this
  Future awaited() { co_await Later{}; read(name); }
  Future given_itself(std::shared_ptr<Session>) { co_await Later{}; read(name); }
  Detached gated() { const auto holder = gate.hold(); co_await Later{}; read(name); }
  Detached too_briefly() {
    auto self = shared_from_this();
    co_await Later{};
    self.reset();
    co_await Later{};
    read(name);  // dangling-this
  }
};
void bad_dropped_future() { std::make_shared<Session>()->dropped(); }
void bad_owner_ends_early() { std::make_shared<Session>()->too_briefly(); }
Future good_awaited() { const auto session = std::make_shared<Session>(); co_await session->awaited(); }
void good_given_itself() { const auto session = std::make_shared<Session>(); session->given_itself(session); }
Future good_gated() {
  const auto session = std::make_shared<Session>();
  session->gated();
  while (session->gate.users != 0) co_await Later{};
}

// Containers
struct Mutex {
  bool held = false;
  struct Lock { Mutex& mutex; ~Lock() { mutex.held = false; } };
  struct Wait : Later { Mutex& mutex; Lock await_resume() { return mutex.held = true, Lock{mutex}; } };
  Wait lock() { return {{}, *this}; }
};
template <class Range>
Future each(Range& range) {
  for (const auto& text : range) co_await Later{}, read(text);  // invalidated-across-await
}
template <class Step>
Future later(Step step) { co_await Later{}; step(); }
struct Store {
  std::unordered_map<int, std::string> grown{{1, kLong}};
  std::map<int, std::vector<std::string>> nested{{1, {kLong}}};
  std::map<int, std::string> keyed{{1, kLong}}, locked{{1, kLong}}, stamped{{1, kLong}};
  std::vector<std::unique_ptr<std::string>> boxed;
  std::list<std::string> lent{kLong}, waiters;
  std::unique_ptr<std::string> current = std::make_unique<std::string>(kLong);
  Mutex mutex;
  int revision = 0;

  std::string& find(int key) { return keyed.at(key); }
  void churn() {
    for (int key = 2; key < 99; ++key) grown[key], nested[1].push_back(kLong), boxed.push_back(nullptr);
    keyed.clear(), lent.clear(), current.reset(), stamped.clear(), ++revision;
  }
  Future clear_locked() { while (mutex.held) co_await Later{}; locked.clear(); }

  Future by_accessor() { auto& text = find(1); co_await Later{}; read(text); }  // invalidated-across-await
  Future inner() { auto first = nested[1].begin(); co_await Later{}; read(*first); }  // invalidated-across-await
  Future in_box() { const auto& text = *current; co_await Later{}; read(text); }  // invalidated-across-await
  Future captures() { auto& text = find(1); co_await later([&] { read(text); }); }  // invalidated-across-await
  Future lends_element() { co_await show(keyed.at(1)); }  // invalidated-across-await
  Future takes_over() { auto& text = *current; const auto mine = std::move(current); co_await Later{}; read(text); }
  Future lends() { co_await each(lent); }
  Future stays_in_place() { auto& text = grown.at(1); co_await Later{}; read(text); }
  Future behind_pointer() {
    auto& text = *boxed.emplace_back(std::make_unique<std::string>(kLong));
    co_await Later{};
    read(text);
  }
  Future under_lock() {
    const auto lock = co_await mutex.lock();
    auto& text = locked.at(1);
    co_await Later{};
    read(text);
  }
  Future own_entry() { auto mine = waiters.insert(waiters.end(), kLong); co_await Later{}; read(*mine); waiters.erase(mine); }
  Future checked() {
    const int seen = revision;
    auto& text = stamped.at(1);
    co_await Later{};
    if (seen == revision) read(text);
  }
};
Store store;
void bad_accessor() { store.by_accessor(), store.churn(); }
void bad_inner_container() { store.inner(), store.churn(); }
void bad_reset_pointer() { store.in_box(), store.churn(); }
void bad_captured() { store.captures(), store.churn(); }
void bad_lent_element() { store.lends_element(), store.churn(); }
void good_taken_over() { store.takes_over(), store.churn(); }
void bad_lent_container() { store.lends(), store.churn(); }
void good_stays_in_place() { store.stays_in_place(), store.churn(); }
void good_behind_pointer() { store.behind_pointer(), store.churn(); }
void good_under_lock() { store.under_lock(), queue.push_back([] { store.clear_locked(); }); }
void good_own_entry() { store.own_entry(), store.own_entry(); }
void good_revision() { store.checked(), store.churn(); }

std::map<int, std::string> attached{{1, kLong}};
Future detach(int key) {
  const auto found = attached.find(key);
  co_await Later{};
  read(found->second), attached.erase(key);  // invalidated-across-await
}
void bad_two_calls() { detach(1), detach(1); }

#define CASE(name) if (argc == 1) std::puts(#name); else if (std::string_view(argv[1]) == #name) name();
int main(int argc, char** argv) {
  CASE(bad_through_void) CASE(good_through_void) CASE(bad_view_variable)
  CASE(bad_own_view) CASE(bad_unique_pointer) CASE(good_shared_elsewhere)
  CASE(bad_capture_lent_on) CASE(bad_queued) CASE(good_queue_that_awaits)
  CASE(good_handler_set_once) CASE(bad_event_argument) CASE(bad_dropped_future)
  CASE(bad_owner_ends_early) CASE(good_awaited) CASE(good_given_itself)
  CASE(good_gated) CASE(bad_accessor) CASE(bad_inner_container)
  CASE(bad_reset_pointer) CASE(bad_lent_container) CASE(good_stays_in_place)
  CASE(good_behind_pointer) CASE(good_under_lock) CASE(good_own_entry)
  CASE(good_revision) CASE(bad_two_calls)
  CASE(bad_through_await) CASE(bad_loop_over_loan) CASE(bad_captured)
  CASE(bad_spawned) CASE(bad_scope_guard) CASE(bad_captured_reference) CASE(bad_lent_element) CASE(good_taken_over)
  CASE(bad_default_argument)
  drain();
}
