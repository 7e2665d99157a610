// ScyllaDB PR 16381 (commit 9b9ea1193c): a reference to an element of a task's child vector is held across a suspension during which a new child makes the vector grow.
#include "../eager.hpp"
#include <list>
#include <vector>

struct Child {
  int progress = 1;
  Future settle() { co_await Later{}; }
};

struct Parent {
  int progress = 0;
#ifdef FIXED
  std::list<std::unique_ptr<Child>> children;
#else
  std::vector<std::unique_ptr<Child>> children;
#endif

  void adopt() { children.push_back(std::make_unique<Child>()); }

  Future collect() {
#ifdef FIXED
    for (auto& child : children) {
#else
    for (std::size_t i = 0; i < children.size(); ++i) {
      auto& child = children[i];
#endif
      co_await child->settle();
      progress += child->progress;
    }
  }
};

int main() {
  Parent parent;
  parent.adopt();
  parent.collect();
  parent.adopt();
  drain();
  return parent.progress != 2;
}
