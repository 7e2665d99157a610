// What the two ends of a channel share. Every member needs `mutex` held, wakes included (see the wake rule).
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "corosize/task.hpp"
#include "corosize/waker.hpp"

namespace corosize {

enum class SendStatus { sent, full, closed };

namespace detail {

// A send that waits for room. It lives in the sender's frame.
template <class T>
struct PendingSend {
  explicit PendingSend(T&& item) : value(std::move(item)) {}

  T value;
  SendStatus status = SendStatus::full;  // in the channel's list for as long as this says `full`
  Waker waker;
  PendingSend* previous = nullptr;
  PendingSend* next = nullptr;
};

template <class T>
class ChannelState : public std::enable_shared_from_this<ChannelState<T>> {
 public:
  explicit ChannelState(std::size_t capacity) : capacity_(capacity) {}

  // Moves from `value` only if it is sent. Room goes to pending sends as soon as it appears, so none is overtaken.
  SendStatus offer(T& value) {
    if (closed_) return SendStatus::closed;
    if (items_.size() >= capacity_) return SendStatus::full;
    items_.push_back(std::move(value));
    receiver.wake();
    return SendStatus::sent;
  }

  bool can_receive() const noexcept { return !items_.empty() || senders == 0 || closed_; }

  void receive_into(std::optional<T>& item) {
    if (items_.empty()) return;
    item.emplace(std::move(items_.front()));
    items_.pop_front();
    if (first_pending_) {
      items_.push_back(std::move(first_pending_->value));
      settle_first(SendStatus::sent);
    }
  }

  void check_single_receiver() const {
    if (receiving) misuse("a channel can have only one receive in progress");
  }

  void add_pending(PendingSend<T>& send) noexcept {
    send.previous = last_pending_;
    (last_pending_ ? last_pending_->next : first_pending_) = &send;
    last_pending_ = &send;
  }

  void remove_pending(PendingSend<T>& send) noexcept {
    (send.previous ? send.previous->next : first_pending_) = send.next;
    (send.next ? send.next->previous : last_pending_) = send.previous;
  }

  void close() noexcept {
    closed_ = true;
    while (first_pending_) settle_first(SendStatus::closed);
    receiver.wake();
  }

  // Needs no lock after close() on the receiver's side, and must not hold it: an item may own a sender.
  void discard_items() noexcept { items_.clear(); }

  std::size_t size() const noexcept { return items_.size(); }

  std::mutex mutex;
  std::size_t senders = 1;
  Waker receiver;
  bool receiving = false;

 private:
  void settle_first(SendStatus status) noexcept {
    PendingSend<T>& send = *first_pending_;
    remove_pending(send);
    send.status = status;
    send.waker.wake();
  }

  std::deque<T> items_;
  std::size_t capacity_;
  bool closed_ = false;
  PendingSend<T>* first_pending_ = nullptr;
  PendingSend<T>* last_pending_ = nullptr;
};

}  // namespace detail
}  // namespace corosize
