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
  void show(const std::string& words, bool isLast) {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    if (Process::StandardErrIsDisplayed() && Process::GetEnv("TERM") != "dumb") {
      std::fputs(("\r\x1b[K" + (isLast ? "" : words)).c_str(), stderr);
    } else if (now - shown_ >= 10s) {
      std::fputs(text("corosize: {0}\n", words).c_str(), stderr);
      shown_ = now;
    }
  }

 private:
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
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

void showProgress(Purpose purpose, std::size_t done, std::size_t total) {
  static Ticker ticker;
  static unsigned round = 1;
  const bool isTrial = purpose == Purpose::Trial || purpose == Purpose::Sizes;
  ticker.show((isTrial ? text("trial {0}: compiled", round) : "analysed") + text(" {0} of {1} units", done, total),
              done == total);
  round += isTrial && done == total;
}

void warn(const std::string& message) { say(Tone::Magenta, "warning:", message); }

void inform(const std::string& message) { say(Tone::Faint, "note:", message); }

void complain(const std::string& message) { say(Tone::Red, "error:", message); }

}  // namespace corosize
