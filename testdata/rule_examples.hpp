// What the examples in docs/rules.md take for granted.
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "corosize/corosize.hpp"

using corosize::spawn;
using corosize::Task;
using corosize::when_all;

struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
struct alignas(64) CacheLine {
  char bytes[64];
};
struct Session {
  void touch();
};

std::suspend_always next();
std::suspend_always read(CacheLine*);
void format(char*);
void log(const std::string&);
void step();
std::string head();
std::string body();
std::string load_name();

inline std::atomic<bool> stop, idle;
inline std::mutex mutex;
inline int total;
inline std::map<int, Session> sessions;
inline thread_local std::string current_user;

[[gnu::noinline]] inline Task<> fetch(int) {
  char page[700];
  co_await next();
  format(page);
  co_await next();
}
[[gnu::noinline]] inline Task<> send(std::string text) {
  co_await next();
  log(text);
}
inline Task<int> lookup(int key) {
  co_await next();
  co_return key;
}
