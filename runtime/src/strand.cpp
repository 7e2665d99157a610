#include "corosize/detail/strand.hpp"

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>

#include "context.hpp"
#include "corosize/task.hpp"

namespace corosize::detail {

constinit thread_local Context context;

void misuse(const char* message) { throw std::logic_error(std::string("corosize: ") + message); }

void fatal_misuse(const char* message) noexcept {
  std::fprintf(stderr, "corosize: %s\n", message);
  std::abort();
}

namespace {

// Measured in bytes rather than transfers, so that code which does make tail calls never unwinds.
constexpr std::uintptr_t kMaxStackGrowth = std::uintptr_t{256} * 1024;

std::uintptr_t stack_position() noexcept { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }

void resume(std::coroutine_handle<> coroutine) noexcept {
  context.stack_limit = stack_position() - kMaxStackGrowth;
  do {
    coroutine.resume();
    coroutine = std::exchange(context.after_unwind, nullptr);
  } while (coroutine);
}

}  // namespace

std::coroutine_handle<> bounded_transfer(std::coroutine_handle<> next) noexcept {
  if (stack_position() >= context.stack_limit) return next;
  // A blocking call is outside the poll loop's reach until it returns, so only workers can unwind.
  if (!context.worker || !context.strand || context.after_unwind) return next;
  context.after_unwind = next;
  return std::noop_coroutine();
}

bool Strand::run() noexcept {
  Strand* const outer = std::exchange(context.strand, this);
  Labels outer_labels = Labels::exchange_current(std::move(labels));
  do {
    if (step == Step::run_group) {
      auto& group = *static_cast<Group*>(target);
      if (!group.run_ready()) break;
      step = Step::resume;
      target = group.continuation_.address();
    }
    resume(std::coroutine_handle<>::from_address(target));
  } while (step == Step::run_group);
  const bool finished = step == Step::finished;
  if (finished) collect();
  labels = Labels::exchange_current(std::move(outer_labels));
  context.strand = outer;
  return finished;
}

Strand& current_strand() {
  if (!context.strand || !context.worker) misuse("this can be awaited only in a task that a Runtime is running");
  return *context.strand;
}

Strand& suspend_strand(std::coroutine_handle<> resume_at) {
  Strand& strand = current_strand();
  strand.target = resume_at.address();
  return strand;
}

void yield_strand(std::coroutine_handle<> resume_at) { suspend_strand(resume_at).defer(); }

void finish_strand(std::coroutine_handle<> outermost) noexcept {
  if (!context.strand || context.strand->outermost() != outermost) {
    fatal_misuse("a task was resumed from outside its runtime; the awaitable must use corosize::Waker");
  }
  context.strand->step = Strand::Step::finished;
}

void Branch::wake() noexcept {
  Group& group = *group_;
  if (group.push_was_first(*this)) group.parent_->wake();
}

void Branch::defer() noexcept {
  if (group_->push_was_first(*this)) group_->parent_->defer();
}

void Group::add(Branch& branch) {
  if (!branch.outermost()) misuse("awaited the same when_all twice");
  branch.unconstrained = current_strand().unconstrained;
  branch.labels = Labels::current();
  branch.target = branch.outermost().address();
  branch.group_ = this;
  push_was_first(branch);
  ++unfinished_;
}

void Group::start(std::coroutine_handle<> continuation) {
  continuation_ = continuation;
  parent_ = &current_strand();
  parent_->step = Strand::Step::run_group;
  parent_->target = this;
}

bool Group::push_was_first(Branch& branch) noexcept {
  // Relaxed: only a first guess for the exchange below.
  Branch* head = ready_.load(std::memory_order_relaxed);
  // Release publishes the link, and what the waker wrote for the branch, to run_ready. Acquire orders the parent's
  // wake after the run_ready that emptied the list, and so after the parent last left its own list.
  do {
    branch.next_ = head;
  } while (!ready_.compare_exchange_weak(head, &branch, std::memory_order_acq_rel, std::memory_order_relaxed));
  return head == nullptr;
}

bool Group::run_ready() noexcept {
  // Pairs with push_was_first in both directions.
  Branch* newest = ready_.exchange(nullptr, std::memory_order_acq_rel);
  Branch* oldest = nullptr;
  while (newest) {
    Branch* const branch = std::exchange(newest, newest->next_);
    branch->next_ = std::exchange(oldest, branch);
  }
  while (oldest) {
    // Read the link first: once the branch runs, a wake can overwrite it.
    Branch* const branch = std::exchange(oldest, oldest->next_);
    if (branch->run()) --unfinished_;
  }
  return unfinished_ == 0;
}

}  // namespace corosize::detail
