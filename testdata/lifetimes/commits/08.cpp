// Cap'n Proto bbc38b70: a reference from a checked getter is kept across suspensions during which the connection can end.
#include "../eager.hpp"

struct Wire {
  int sent = 0;
  Wire** user = nullptr;
  ~Wire() { if (user) *user = nullptr; }
  Future put(int n) { sent += n; co_await Later{}; }
};
struct Gone {};
class BodyWriter {
  Wire* wire_;
  Wire& wire() { if (!wire_) throw Gone{}; return *wire_; }
public:
  explicit BodyWriter(Wire& w) : wire_(&w) { w.user = &wire_; }
  ~BodyWriter() { if (wire_) wire_->user = nullptr; }
  Future chunk(int size) try {
#ifdef FIXED
    co_await wire().put(4);
    co_await wire().put(size);
    co_await wire().put(2);
#else
    auto& out = wire();
    co_await out.put(4);
    co_await out.put(size);
    co_await out.put(2);
#endif
  } catch (Gone) {}
};
int main() {
  auto connection = std::make_unique<Wire>();
  BodyWriter body(*connection);
  body.chunk(100);
  connection.reset();
  drain();
}
