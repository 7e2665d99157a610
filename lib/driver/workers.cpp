#include "driver/workers.h"

#include <fcntl.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <new>
#include <vector>

#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

using Clock = std::chrono::steady_clock;

// A child's exit status says what its pipe holds: a result (0), a message, or nothing.
constexpr int kFailed = 101;
constexpr int kOutOfMemory = 102;

volatile std::sig_atomic_t interruption = 0;

/// Notes the signals that end a run, for as long as there are children to stop first.
class InterruptGuard {
 public:
  InterruptGuard() {
    struct sigaction note = {};
    note.sa_handler = [](int signal) { interruption = signal; };
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      sigaction(kSignals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &note, nullptr);
    }
  }
  ~InterruptGuard() { restore(); }
  void restore() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
  }

 private:
  static constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
  std::array<struct sigaction, kSignals.size()> before_{};
};

struct Child {
  std::size_t job = 0;
  pid_t pid = 0;
  int pipe = -1;
  Clock::time_point started;
  std::string output;
  bool timedOut = false;
};

void confine(const WorkerLimits& limits, const Scratch& scratch, const std::string& log) {
  setpgid(0, 0);  // So that a terminal's interrupt reaches only the parent, which tidies up.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : {SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGFPE, SIGTRAP}) std::signal(signal, SIG_DFL);
  setenv("TMPDIR", scratch.directory().c_str(), 1);
  if (const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600); file >= 0) {
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
  }
  const rlimit none{0, 0};
  const rlimit memory{limits.memory, limits.memory};
  setrlimit(RLIMIT_CORE, &none);
  if (limits.memory != 0) setrlimit(RLIMIT_DATA, &memory);
  std::set_new_handler([] { _exit(kOutOfMemory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { _exit(kOutOfMemory); });
}

// noexcept: an exception must end the child, not unwind into its copy of the parent's stack.
[[noreturn]] void finishChild(llvm::function_ref<llvm::Expected<std::string>()> work, int pipe) noexcept {
  llvm::Expected<std::string> result = work();
  const bool succeeded = static_cast<bool>(result);
  llvm::raw_fd_ostream out(pipe, /*shouldClose=*/false, /*unbuffered=*/true);
  out << (succeeded ? *result : llvm::toString(result.takeError()));
  _exit(out.has_error() ? 1 : succeeded ? 0 : kFailed);
}

llvm::Expected<std::string> reap(Child& child, const WorkerLimits& limits, const std::string& log) {
  close(child.pipe);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child.pid, &status, 0);
  if (child.timedOut) return failure("it took longer than {0} s; raise --unit-timeout", limits.seconds);
  if (status == 0) return std::move(child.output);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kFailed) return failure("{0}", child.output);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemory)
    return failure("it ran out of memory, with a limit of {0} MiB; raise --unit-memory", limits.memory >> 20);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    return failure("it was killed, perhaps because the machine ran out of memory; try a smaller -j");
  const std::string said = llvm::expectedToOptional(readFile(log)).value_or("");
  return failure(limits.onCrash,
                 text("({0}){1}{2}", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "fatal error",
                      said.empty() ? "" : ": ", llvm::StringRef(said).split('\n').first.take_front(300)));
}

/// Reads what the child has written. False once it has ended.
bool drain(Child& child) {
  std::array<char, 65536> buffer;
  const ssize_t count = llvm::sys::RetryAfterSignal(-1, read, child.pipe, buffer.data(), buffer.size());
  if (count > 0) child.output.append(buffer.data(), count);
  return count > 0;
}

void killAll(const std::vector<Child>& children) {
  for (const Child& child : children) {
    kill(-child.pid, SIGKILL);
    llvm::sys::RetryAfterSignal(-1, waitpid, child.pid, nullptr, 0);
    close(child.pipe);
  }
}

}  // namespace

llvm::Error runInWorkers(std::size_t count, const WorkerLimits& limits,
                         llvm::function_ref<llvm::Expected<std::string>(std::size_t)> work,
                         llvm::function_ref<void(std::size_t, llvm::Expected<std::string>)> done) {
  if (count == 0) return llvm::Error::success();
  InterruptGuard guard;
  auto scratch = Scratch::create();
  if (!scratch) return scratch.takeError();
  const auto logOf = [&](std::size_t job) { return *scratch / text("{0}.log", job); };

  std::vector<Child> children;
  for (std::size_t next = 0; (next < count || !children.empty()) && !interruption;) {
    if (limits.isCancelled()) {
      killAll(children);
      return failure("the analysis was cancelled");
    }
    for (; next < count && children.size() < std::max(limits.jobs, 1U); ++next) {
      int ends[2];
      const pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
      if (pid < 0) {
        const std::string why = llvm::sys::StrError();
        killAll(children);
        return failure("cannot start a worker: {0}; try a smaller -j", why);
      }
      if (pid == 0) {
        guard.restore();
        confine(limits, *scratch, logOf(next));
        finishChild([&] { return work(next); }, ends[1]);
      }
      setpgid(pid, pid);
      close(ends[1]);
      children.push_back({.job = next, .pid = pid, .pipe = ends[0], .started = Clock::now()});
    }

    std::vector<pollfd> pipes;
    pipes.reserve(children.size());
    for (const Child& child : children) pipes.push_back({.fd = child.pipe, .events = POLLIN});
    poll(pipes.data(), pipes.size(), /*milliseconds=*/100);
    for (std::size_t i = children.size(); i-- > 0;) {
      Child& child = children[i];
      child.timedOut = limits.seconds != 0 && pipes[i].revents == 0 &&
                       Clock::now() - child.started > std::chrono::seconds(limits.seconds);
      if (child.timedOut) kill(-child.pid, SIGKILL);
      if (!child.timedOut && (pipes[i].revents == 0 || drain(child))) continue;
      done(child.job, reap(child, limits, logOf(child.job)));
      children.erase(children.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }

  if (interruption) {
    killAll(children);
    scratch->remove();
    std::signal(interruption, SIG_DFL);
    std::raise(interruption);
  }
  return llvm::Error::success();
}

}  // namespace corosize
