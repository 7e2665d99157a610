// Boost.Asio, or with -DSTANDALONE the Asio that needs no Boost.
#include <utility>

#include "trace.hpp"
#ifdef STANDALONE
#include <asio.hpp>
#else
#include <boost/asio.hpp>
namespace asio = boost::asio;
#endif

template <class T>
using Task = asio::awaitable<T>;
using Socket = asio::local::stream_protocol::socket;

inline asio::io_context* context;
inline asio::cancellation_signal* cancellation;
void cancel_task() { cancellation->emit(asio::cancellation_type::terminal); }

inline Task<void> wait_once() {
  if (stop_here()) context->stop();
  co_await asio::post(*context, asio::use_awaitable);
}

// Each branch starts with a call that the table says has no effect by itself.
inline Task<int> split_listed(int n) {
  Socket near(*context), far(*context);
  asio::local::connect_pair(near, far);
  asio::write(far, asio::buffer("abcdefgh", 8));
  asio::steady_timer timer(*context);
  try {
    co_await wait_once();
    step("before read_some");
    if (n > 0) {
      char bytes[2000] = {};
      co_await near.async_read_some(asio::buffer(bytes, 2), asio::use_awaitable);
      const auto executor = co_await asio::this_coro::executor;
      step(executor == context->get_executor() ? bytes : "another executor");
    }
    co_await wait_once();
    step("before read");
    if (n > 0) {
      char bytes[2000] = {};
      co_await asio::async_read(near, asio::buffer(bytes, 2), asio::use_awaitable);
      step(bytes);
    }
    co_await wait_once();
    step("before write_some");
    if (n > 0) {
      char bytes[2000] = "some";
      co_await near.async_write_some(asio::buffer(bytes, 4), asio::use_awaitable);
    }
    co_await wait_once();
    step("before write");
    if (n > 0) {
      char bytes[2000] = "all";
      co_await asio::async_write(near, asio::buffer(bytes, 3), asio::use_awaitable);
    }
    co_await wait_once();
    step("before the timer");
    if (n > 0) {
      char bytes[2000];
      co_await timer.async_wait(asio::use_awaitable);
      fill(bytes, n);
      co_await wait_once();
      step(bytes);
    }
    co_await wait_once();
    step("before post");
    if (n > 0) {
      char bytes[2000];
      co_await asio::post(*context, asio::use_awaitable);
      fill(bytes, n);
      co_await wait_once();
      step(bytes);
    }
  } catch (const std::exception&) {
    std::puts("cancelled");
  }
  co_return static_cast<int>(100 * near.available() + far.available());
}

inline void run_task(Task<int> task) {
  asio::cancellation_signal signal;
  asio::io_context own;
  context = &own;
  cancellation = &signal;
  asio::co_spawn(own, std::move(task), asio::bind_cancellation_slot(signal.slot(), &print_end));
  own.run();
}
