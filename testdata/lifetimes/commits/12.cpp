// react-native-windows PR 4168: a native-module coroutine takes its result object by reference from a dispatcher that returns at the first suspension.
#include "../eager.hpp"
#include <map>
#include <string>

struct Reply {
  std::shared_ptr<int> slot;
  void resolve(int v) const { *slot = v; }
};
struct Maths {
#ifdef FIXED
  Detached add(int a, int b, Reply reply) {
#else
  Detached add(int a, int b, const Reply& reply) {
#endif
    co_await Later{};
    reply.resolve(a + b);
  }
};
struct Bridge {
  std::map<std::string, std::function<void(int, int)>> methods;
  std::shared_ptr<int> result = std::make_shared<int>();
  template <class Module, class Method> void expose(std::string name, Module* module, Method method) {
    methods[name] = [this, module, method](int a, int b) { (module->*method)(a, b, Reply{result}); };
  }
};
int main() {
  Maths maths;
  Bridge bridge;
  bridge.expose("add", &maths, &Maths::add);
  bridge.methods["add"](2, 3);
  drain();
  return *bridge.result != 5;
}
