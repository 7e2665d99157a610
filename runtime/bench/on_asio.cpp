// Asio has no join handle. Where tasks run side by side, they count themselves done in a completion handler, which
// is less work than joining. Coroutines use the pool's own executor type, which is faster than the type-erased one.
#include <atomic>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/concurrent_channel.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "scenarios.hpp"

namespace {

namespace asio = boost::asio;
using Executor = asio::thread_pool::executor_type;
using Awaitable = asio::awaitable<long, Executor>;
using Channel = asio::experimental::concurrent_channel<Executor, void(boost::system::error_code, long)>;
constexpr asio::use_awaitable_t<Executor> kAwait;

Awaitable one() { co_return 1; }

Awaitable spawn_then_join(Executor executor, long operations) {
  long done = 0;
  for (long i = 0; i < operations; ++i) done += co_await asio::co_spawn(executor, one(), kAwait);
  co_return done;
}

// Spawns `count` tasks and sends the sum of their results when the last one ends.
class Batch {
 public:
  explicit Batch(const Executor& executor) : executor_(executor), finished_(executor, 1) {}

  template <class Make>
  Awaitable run(long count, Make make) {
    sum_ = 0;
    left_ = count;
    for (long i = 0; i < count; ++i) {
      asio::co_spawn(executor_, make(), [this](const std::exception_ptr&, long result) {
        sum_ += result;
        if (--left_ == 0) finished_.try_send(boost::system::error_code(), sum_.load());
      });
    }
    co_return co_await finished_.async_receive(kAwait);
  }

 private:
  Executor executor_;
  Channel finished_;
  std::atomic<long> sum_ = 0;
  std::atomic<long> left_ = 0;
};

Awaitable spawn_batches(Batch& batch, long operations) {
  long done = 0;
  for (long i = 0; i < operations / kBatch; ++i) done += co_await batch.run(kBatch, one);
  co_return done;
}

Awaitable yielder(Executor executor, long times) {
  for (long i = 0; i < times; ++i) co_await asio::post(executor, kAwait);
  co_return times;
}

Awaitable answer(Channel& pings, Channel& pongs, long operations) {
  for (long i = 0; i < operations; ++i) {
    const long ball = co_await pings.async_receive(kAwait);
    co_await pongs.async_send(boost::system::error_code(), ball + 1, kAwait);
  }
  co_return operations;
}

Awaitable serve(Channel& pings, Channel& pongs, long operations) {
  long ball = 0;
  for (long i = 0; i < operations; ++i) {
    co_await pings.async_send(boost::system::error_code(), ball, kAwait);
    ball = co_await pongs.async_receive(kAwait);
  }
  co_return ball;
}

long finish(asio::thread_pool& pool, Awaitable task) {
  long done = 0;
  asio::co_spawn(pool.get_executor(), std::move(task), [&](const std::exception_ptr&, long result) { done = result; });
  pool.join();
  return done;
}

}  // namespace

const Scenarios on_asio = {
    .spawn_then_join =
        [](unsigned threads, long operations) {
          asio::thread_pool pool(threads);
          return finish(pool, spawn_then_join(pool.get_executor(), operations));
        },
    .spawn_batch_then_join =
        [](unsigned threads, long operations) {
          asio::thread_pool pool(threads);
          Batch batch(pool.get_executor());
          return finish(pool, spawn_batches(batch, operations));
        },
    .yield =
        [](unsigned threads, long operations) {
          asio::thread_pool pool(threads);
          Batch batch(pool.get_executor());
          return finish(pool,
                        batch.run(kYielders, [&] { return yielder(pool.get_executor(), operations / kYielders); }));
        },
    .ping_pong =
        [](unsigned threads, long operations) {
          asio::thread_pool pool(threads);
          Channel pings(pool.get_executor(), 1);
          Channel pongs(pool.get_executor(), 1);
          asio::co_spawn(pool.get_executor(), answer(pings, pongs, operations), asio::detached);
          return finish(pool, serve(pings, pongs, operations));
        },
};
