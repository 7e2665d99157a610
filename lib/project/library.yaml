# What corosize knows of coroutine libraries. A .corosize.yaml adds to it in the same form: see docs/configuration.md.
#
# An entry under the first four keys allows splits, so it is added only once testdata/libraries/splits.cpp has run
# against the real library. KJ is absent from those on purpose:
# a child resumes its caller through the event queue, and changes the type of an exception.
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
  spawns:
    - "{boost::,}asio::co_spawn"
    - async_simple::coro::detail::LazyBase::start
    - async_simple::coro::Lazy::directlyStart
    - boost::cobalt::spawn
    - corosize::{Runtime::,}spawn
    - folly::coro::TaskWithExecutor::start{,InlineUnsafe}
    - kj::Promise::detach
  waits:
    - "{boost::,}asio::io_context::{run,poll}{,_one,_for,_until,_one_for,_one_until}"
    - "{boost::,}asio::thread_pool::{join,wait}"
    - async_simple::coro::syncAwait
    - async_simple::Future::{get,wait}
    - boost::cobalt::run
    - corosize::{Runtime::,}block_on
    - folly::coro::blocking_wait_fn
    - folly::{,Semi}Future::{get,getTry,getVia,wait,waitVia}
    - folly::EventBase::loop{,Once,Forever}
    - kj::{Promise,WaitScope}::{wait,poll}
    - kj::EventLoop::run
    - seastar::future::{get,wait}
    - std::{,j}thread::join
    - std::{,shared_}future::get
    - std::{__basic_future,future,shared_future,condition_variable,condition_variable_any}::wait{,_for,_until}
    - std::{latch,barrier}::{,arrive_and_}wait
    - std::{atomic,atomic_flag,__atomic_base}::wait
    - std::counting_semaphore::acquire
    - "{pthread_join,pthread_cond_wait,sem_wait}"
  continuations:
    - "{boost::,}asio::{post,dispatch,defer}"
    - folly::Executor::add
    - async_simple::Future::then{,Try,Value}
    - folly::Future::{then,thenValue,thenTry,thenError,ensure}{,Inline}
    - folly::SemiFuture::defer{,Value,Error,Ensure}
    - kj::Promise::{then,catch_}
    - kj::eval{Later,Last}
    - seastar::future::{then,then_unpack,then_wrapped,finally,handle_exception,handle_exception_type}
  counted:
    - boost::{shared_ptr,enable_shared_from_this,intrusive_ptr,sp_adl_block::intrusive_ref_counter}
    - kj::{Refcounted,AtomicRefcounted,Rc}
    - seastar::{,lw_}shared_ptr
    - seastar::enable_{,lw_}shared_from_this
    - std::{shared_ptr,enable_shared_from_this}
    - winrt::{com_ptr,implements}
  guards:
    - folly::coro::SharedLock
    - seastar::gate::{enter,holder}
    - seastar::semaphore_units
    - seastar::basic_semaphore::wait
    - seastar::basic_rwlock::{read,write}_lock
    - std::{lock_guard,scoped_lock,shared_lock,unique_lock}
  flat-containers:
    - absl::{InlinedVector,flat_hash_map,flat_hash_set,btree_map,btree_set}
    - boost::container::{vector,small_vector,flat_map,flat_set}
    - boost::unordered::unordered_flat_{map,set}
    - folly::{fbvector,small_vector,F14FastMap,F14FastSet,F14ValueMap,F14ValueSet,F14VectorMap,F14VectorSet}
    - seastar::{basic_sstring,circular_buffer}
