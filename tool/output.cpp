#include "output.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Process.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "render/wording.h"
#include "support/error.h"
#include "support/files.h"
#include "support/names.h"

namespace corosize {
namespace {

using llvm::sys::Process;

constexpr unsigned kLeastColumns = 40;
constexpr unsigned kMostColumns = 1000;

bool wantsColour(int descriptor) {
  return Process::GetEnv("NO_COLOR").value_or("").empty() && Process::FileDescriptorHasColors(descriptor);
}

void say(Tone tone, llvm::StringRef kind, llvm::StringRef message) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(message, '\n')) lines.push_back(printable(line));
  std::fputs(
      text("corosize: {0} {1}\n", Style{wantsColour(STDERR_FILENO)}.paint(tone, kind), llvm::join(lines, "\n")).c_str(),
      stderr);
}

/// A terminal gets one line that is written over. A log gets a new one now and then, and none from a short run.
class Ticker {
 public:
  void expect(const std::string& step, std::size_t rounds) { std::tie(step_, rounds_) = std::tie(step, rounds); }

  void advance(std::size_t done, std::size_t total) {
    if (!started_) std::tie(started_, first_) = std::pair(Clock::now(), done);
    std::tie(done_, total_) = std::tie(done, total);
    if (done > first_) pace_ = (Clock::now() - *started_) / (done - first_);
    if (done == total) {
      round_ = Clock::now() - *started_;
      started_.reset();
    }
    show();
  }

  void show() {
    using namespace std::chrono_literals;
    if (Process::StandardErrIsDisplayed() && Process::GetEnv("TERM") != "dumb") {
      if (std::string words = started_ ? describe() : ""; words != last_)
        std::fputs(("\r\x1b[K" + (last_ = std::move(words))).c_str(), stderr);
    } else if (started_ && Clock::now() - shown_ >= 10s) {
      std::fputs(text("corosize: {0}\n", describe()).c_str(), stderr);
      shown_ = Clock::now();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// A round is taken to last as long as the one before it, until its own jobs end.
  std::string describe() const {
    const Clock::duration whole = done_ > first_ ? pace_ * static_cast<long>(total_ - first_) : round_;
    const auto left =
        std::chrono::ceil<std::chrono::seconds>(whole * static_cast<long>(rounds_) - (Clock::now() - *started_));
    return (step_.empty() ? text("analysed {0} of {1}", done_, counted(total_, "unit"))
                          : text("{0}: {1} of {2} done", step_, done_, counted(total_, "compile"))) +
           (left.count() > 0 ? text(", about {0} s to go", left.count()) : "");
  }

  std::string step_;
  std::string last_;
  std::size_t rounds_ = 1;
  std::size_t first_ = 0;  ///< The jobs that the cache had.
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  std::optional<Clock::time_point> started_;
  Clock::duration pace_{};
  Clock::duration round_{};
  Clock::time_point shown_ = Clock::now();
};

}  // namespace

Style styleFor(const std::string& output, const std::string& colour) {
  Style style{.colour = colour == "always" || (colour == "auto" && output.empty() && wantsColour(STDOUT_FILENO))};
  unsigned columns = 0;
  if (!llvm::to_integer(Process::GetEnv("COLUMNS").value_or(""), columns, 10) || columns == 0)
    if (winsize window{}; output.empty() && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) columns = window.ws_col;
  style.isKnown = columns != 0;
  if (style.isKnown) style.width = std::clamp(columns, kLeastColumns, kMostColumns);
  return style;
}

llvm::Error writeResult(const std::string& output, llvm::StringRef result) {
  if (!output.empty() && output != "-") return writeFile(output, result);
  if (std::fwrite(result.begin(), 1, result.size(), stdout) == result.size() && std::fflush(stdout) == 0)
    return llvm::Error::success();
  return failure("cannot write to standard output: {0}", llvm::sys::StrError());
}

bool reportUnreadSizes(const Report& report) {
  std::map<std::string, std::vector<const Skipped*>> byFile;
  for (const Skipped& skipped : report.skipped)
    if (skipped.reason.code() == Code::NoFrameType) byFile[skipped.location.file].push_back(&skipped);
  for (const auto& [file, unread] : byFile)
    complain(text("{0}: {1} could not be measured, such as {2}: {3}", file, counted(unread.size(), "coroutine"),
                  shorten(unread.front()->name, 60), word(unread.front()->reason)));
  return !byFile.empty();
}

llvm::Expected<int> finish(const std::string& output, llvm::StringRef result, const Report& report, int status) {
  if (llvm::Error error = writeResult(output, result)) return error;
  for (const Skipped& skipped : report.skipped)
    if (skipped.kind == SkippedKind::Unit)
      complain(text("cannot analyse {0}: {1}", skipped.name, word(skipped.reason)));
  return reportUnreadSizes(report) || anyUnitFailed(report) ? kTrouble : status;
}

void showProgress(RunOptions& run) {
  const auto ticker = std::make_shared<Ticker>();
  run.expect = [ticker](const std::string& step, std::size_t rounds) { ticker->expect(step, rounds); };
  run.progress = [ticker](Purpose, std::size_t done, std::size_t total) { ticker->advance(done, total); };
  run.limits.isCancelled = [ticker] { return ticker->show(), false; };
}

void warn(const std::string& message) { say(Tone::Magenta, "warning:", message); }

void inform(const std::string& message) { say(Tone::Faint, "note:", message); }

void complain(const std::string& message) { say(Tone::Red, "error:", message); }

}  // namespace corosize
