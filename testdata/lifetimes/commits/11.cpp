// yalantinglibs PR 175: a client coroutine takes its arguments by forwarding reference, so temporaries are gone when it resumes.
#include "../eager.hpp"
#include <string>

struct Client {
  std::string wire;
  Future connect() { co_await Later{}; }
  void put(const std::string& s) { wire += s; }
  void put(int n) { wire += char(n); }
  template <class... Args> void encode(const Args&... args) { (put(args), ...); }
  template <class... Args>
#ifdef FIXED
  Future call(int method, Args... args) {
#else
  Future call(int method, Args&&... args) {
#endif
    co_await connect();
    encode(method, args...);
  }
};
Future greet(Client& client) {
  auto reply = client.call(1, std::string(40, 'x'), 7);
  co_await reply;
}
int main() {
  Client client;
  greet(client);
  drain();
}
