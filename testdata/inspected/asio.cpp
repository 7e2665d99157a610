// 400 connections wait for a timer. 300 have finished, and 200 were cancelled.
#include <utility>
//
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "wait.hpp"

namespace asio = boost::asio;

asio::awaitable<void> receive(asio::steady_timer& timer) {
  char bytes[300];
  use(bytes);
  co_await timer.async_wait(asio::use_awaitable);  // receive
  use(bytes);
}

asio::awaitable<void> serve(asio::steady_timer& timer) {
  co_await receive(timer);  // serve
}

int main() {
  asio::io_context context, abandoned;
  asio::steady_timer never(context, std::chrono::hours(1)), now(context), cancelled(context, std::chrono::hours(1));
  for (int i = 0; i < 900; ++i) asio::co_spawn(context, serve(i % 9 < 4 ? never : i % 9 < 7 ? now : cancelled), asio::detached);
  context.poll();
  cancelled.cancel();
  context.poll();
  wait_for_inspection();
}
