// A small Cobalt coroutine that awaits a timer.
#include <boost/asio/steady_timer.hpp>
#include <boost/cobalt.hpp>

namespace cobalt = boost::cobalt;

cobalt::task<void> rest(std::chrono::milliseconds delay) {
  boost::asio::steady_timer timer(co_await cobalt::this_coro::executor, delay);
  co_await timer.async_wait(cobalt::use_op);
}
