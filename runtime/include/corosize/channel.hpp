// First-in, first-out channels with any number of senders and one receiver.
//
//   auto [sender, receiver] = corosize::bounded_channel<int>(16);
//   co_await sender.send(1);
//   while (std::optional<int> item = co_await receiver.receive()) ...
#pragma once

#include <coroutine>
#include <cstddef>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "corosize/detail/channel_state.hpp"

namespace corosize {

template <class T>
class [[nodiscard("send() does nothing until it is awaited")]] Send {
 public:
  Send(detail::ChannelState<T>& channel, T&& value) : channel_(channel), send_(std::move(value)) {}
  Send(const Send&) = delete;
  Send& operator=(const Send&) = delete;
  ~Send() {
    if (!waiting_) return;
    const std::lock_guard lock(channel_.mutex);
    if (send_.status == SendStatus::full) channel_.remove_pending(send_);
  }

  bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> self) {
    {
      const std::lock_guard lock(channel_.mutex);
      send_.status = channel_.offer(send_.value);
      if (send_.status == SendStatus::full) {
        send_.waker = Waker(self);
        waiting_ = channel_.shared_from_this();
        channel_.add_pending(send_);
        return true;
      }
    }
    if (detail::has_budget()) return false;
    detail::yield_strand(self);
    return true;
  }
  // False if the channel is closed.
  bool await_resume() noexcept {
    waiting_.reset();
    detail::spend_budget();
    return send_.status == SendStatus::sent;
  }

 private:
  detail::ChannelState<T>& channel_;
  detail::PendingSend<T> send_;
  // Held while suspended: shutdown may first destroy the task that this one borrowed its end from.
  std::shared_ptr<detail::ChannelState<T>> waiting_;
};

// An item stays in the channel until the receiver resumes, so aborting a receive loses nothing.
template <class T>
class [[nodiscard("receive() does nothing until it is awaited")]] Receive {
 public:
  explicit Receive(detail::ChannelState<T>& channel) noexcept : channel_(channel) {}
  Receive(const Receive&) = delete;
  Receive& operator=(const Receive&) = delete;
  ~Receive() {
    if (!waiting_) return;
    const std::lock_guard lock(channel_.mutex);
    channel_.receiver = {};
    channel_.receiving = false;
  }

  bool await_ready() const noexcept { return false; }
  bool await_suspend(std::coroutine_handle<> self) {
    const std::lock_guard lock(channel_.mutex);
    channel_.check_single_receiver();
    if (!channel_.can_receive()) {
      channel_.receiver = Waker(self);
    } else if (!detail::has_budget()) {
      detail::yield_strand(self);
    } else {
      channel_.receive_into(item_);
      return false;
    }
    channel_.receiving = true;
    waiting_ = channel_.shared_from_this();
    return true;
  }
  // Empty once the channel is drained, and closed or without senders.
  std::optional<T> await_resume() {
    if (const auto channel = std::exchange(waiting_, nullptr)) {
      const std::lock_guard lock(channel->mutex);
      channel->receiving = false;
      channel->receive_into(item_);
    }
    detail::spend_budget();
    return std::move(item_);
  }

 private:
  detail::ChannelState<T>& channel_;
  std::optional<T> item_;
  std::shared_ptr<detail::ChannelState<T>> waiting_;  // as in Send
};

template <class T>
class Sender {
 public:
  Sender() noexcept = default;
  explicit Sender(std::shared_ptr<detail::ChannelState<T>> channel) noexcept : channel_(std::move(channel)) {}
  Sender(const Sender& other) : channel_(other.channel_) {
    if (!channel_) return;
    const std::lock_guard lock(channel_->mutex);
    ++channel_->senders;
  }
  Sender(Sender&&) noexcept = default;
  Sender& operator=(Sender other) noexcept {
    channel_.swap(other.channel_);
    return *this;
  }
  ~Sender() {
    if (!channel_) return;
    const std::lock_guard lock(channel_->mutex);
    if (--channel_->senders == 0) channel_->receiver.wake();
  }

  Send<T> send(T value) const { return Send<T>(channel(), std::move(value)); }

  // Never waits, so any thread may call it. Moves from `value` only if it is sent.
  SendStatus try_send(T&& value) const {
    const std::lock_guard lock(channel().mutex);
    return channel_->offer(value);
  }
  SendStatus try_send(const T& value) const { return try_send(T(value)); }

 private:
  detail::ChannelState<T>& channel() const {
    if (!channel_) detail::misuse("used a Sender that is empty or moved from");
    return *channel_;
  }

  std::shared_ptr<detail::ChannelState<T>> channel_;
};

template <class T>
class Receiver {
 public:
  Receiver() noexcept = default;
  explicit Receiver(std::shared_ptr<detail::ChannelState<T>> channel) noexcept : channel_(std::move(channel)) {}
  Receiver(Receiver&&) noexcept = default;
  Receiver& operator=(Receiver&& other) noexcept {
    Receiver replaced(std::move(other));
    channel_.swap(replaced.channel_);
    return *this;
  }
  ~Receiver() {
    if (!channel_) return;
    close();
    channel_->discard_items();
  }

  Receive<T> receive() { return Receive<T>(channel()); }

  std::optional<T> try_receive() {
    std::optional<T> item;
    const std::lock_guard lock(channel().mutex);
    channel_->check_single_receiver();
    channel_->receive_into(item);
    return item;
  }

  // Fails waiting and future sends. Items already sent can still be received.
  void close() {
    const std::lock_guard lock(channel().mutex);
    channel_->close();
  }

  std::size_t size() const {
    const std::lock_guard lock(channel().mutex);
    return channel_->size();
  }

 private:
  detail::ChannelState<T>& channel() const {
    if (!channel_) detail::misuse("used a Receiver that is empty or moved from");
    return *channel_;
  }

  std::shared_ptr<detail::ChannelState<T>> channel_;
};

template <class T>
struct Channel {
  Sender<T> sender;
  Receiver<T> receiver;
};

namespace detail {

template <class T>
Channel<T> make_channel(std::size_t capacity) {
  auto state = std::make_shared<ChannelState<T>>(capacity);
  return {Sender<T>(state), Receiver<T>(state)};
}

}  // namespace detail

// Senders wait, in order, while `capacity` items are unreceived.
template <class T>
Channel<T> bounded_channel(std::size_t capacity) {
  if (capacity == 0) detail::misuse("bounded_channel needs a capacity of at least 1");
  return detail::make_channel<T>(capacity);
}

// Senders never wait, so only the receiver's speed limits the memory that this holds.
template <class T>
Channel<T> unbounded_channel() {
  return detail::make_channel<T>(std::numeric_limits<std::size_t>::max());
}

}  // namespace corosize
