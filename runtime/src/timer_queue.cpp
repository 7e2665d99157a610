#include "timer_queue.hpp"

#include <tuple>
#include <utility>

namespace corosize::detail {
namespace {

// Joins two heaps. The sibling links of the result are left for the caller to set.
Timer* meld(Timer* first, Timer* second) {
  if (!first || !second) return first ? first : second;
  if (std::tie(second->deadline, second->order) < std::tie(first->deadline, first->order)) std::swap(first, second);
  second->previous = first;
  second->next = first->child;
  if (first->child) first->child->previous = second;
  first->child = second;
  return first;
}

// The two passes of a pairing heap, as loops: a node can have a million children.
Timer* meld_siblings(Timer* sibling) {
  Timer* pairs = nullptr;
  while (sibling) {
    Timer* const first = sibling;
    Timer* const second = first->next;
    sibling = second ? second->next : nullptr;
    Timer* const pair = meld(first, second);
    pair->next = std::exchange(pairs, pair);
  }
  Timer* root = nullptr;
  while (pairs) root = meld(root, std::exchange(pairs, pairs->next));
  return root;
}

}  // namespace

bool TimerQueue::add(Timer& timer, Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  timer.waiter = &waiter;
  timer.order = added_++;
  timer.child = nullptr;
  set_root(meld(root_, &timer));
  return root_ == &timer;
}

void TimerQueue::remove(Timer& timer) {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(timer.waiter, nullptr)) return;
  Timer* const children = meld_siblings(timer.child);
  if (&timer == root_) return set_root(children);
  (timer.previous->child == &timer ? timer.previous->child : timer.previous->next) = timer.next;
  if (timer.next) timer.next->previous = timer.previous;
  set_root(meld(root_, children));
}

void TimerQueue::fire_due(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  while (root_ && root_->deadline <= now) {
    Waiter* const waiter = std::exchange(root_->waiter, nullptr);
    set_root(meld_siblings(root_->child));
    waiter->wake();
  }
}

void TimerQueue::set_root(Timer* root) {
  root_ = root;
  const Clock::time_point deadline = root ? root->deadline : Clock::time_point::max();
  if (deadline != next_deadline()) next_deadline_.store(deadline, std::memory_order_relaxed);
}

}  // namespace corosize::detail
