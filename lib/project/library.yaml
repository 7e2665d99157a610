# What corosize knows of coroutine libraries. A .corosize.yaml adds to it in the same form: see docs/configuration.md.
#
# An entry here allows splits, so it is added only once testdata/libraries/splits.cpp has run against the real library.
# KJ is absent on purpose: a child resumes its caller through the event queue, and changes the type of an exception.
library:
  tasks:
    - "{boost::,}asio::awaitable"
    - async_simple::coro::Lazy
    - corosize::Task
    - folly::coro::Task
  awaitables:
    - "{boost::,}asio::this_coro::executor_t"
    - async_simple::CurrentExecutor
    - async_simple::coro::Yield
    - corosize::{ConsumeBudget,JoinHandle,Receive,Send,Sleep,WhenAll,YieldNow}
    - folly::coro::Baton
    - folly::coro::detail::co_{,reschedule_on_}current_executor_
  checks-cancellation:
    - "{boost::,}asio::awaitable"
  effect-free:
    # An operation that returns an awaitable starts only when that is awaited.
    - "{boost::,}asio::{async_read,async_write,buffer,post}"
    - "{boost::,}asio::basic_stream_socket::async_{read,write}_some"
    - "{boost::,}asio::basic_waitable_timer::async_wait"
