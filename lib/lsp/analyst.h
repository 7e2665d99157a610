// Keeps the views of the open files up to date, on a thread of its own.
#pragma once

#include <condition_variable>
#include <thread>

#include "lsp/view.h"

namespace corosize {

class Analyst {
 public:
  /// `contents` is the text that it speaks of. `problem` says why there is no view, or what the view lacks.
  using Publish = std::function<void(const std::string& path, const std::string& contents, std::optional<View> view,
                                     const std::string& problem)>;

  /// With no `baseline`, the one at the project's root is used, if there is one.
  Analyst(Request request, std::string baseline, Publish publish);
  ~Analyst();

  /// Drops the work in hand, and starts again after `pause`. `contents` is nothing for a file that has been closed.
  void update(const std::string& path, std::optional<std::string> contents, std::chrono::milliseconds pause);

 private:
  using Clock = std::chrono::steady_clock;
  using Documents = std::vector<std::pair<std::string, std::string>>;  ///< Paths and contents, the last edited first.

  void work();
  void analyze(const Documents& documents, unsigned generation);
  bool shows(const std::string& unit, const std::string& header, const Analyzer& analyzer);

  /// If the baseline cannot be used, `notice` gets the reason, and the check does without.
  llvm::Expected<Analyzer> check(const std::string& unit, const Documents& documents, unsigned generation,
                                 bool triesFixes, std::string& notice);

  /// When the databases, configurations and baselines of these files were last written.
  std::vector<std::optional<llvm::sys::TimePoint<>>> stampsOf(const Documents& documents) const;

  /// Drops the work in hand and starts again, if those stamps have changed.
  void watch(const Documents& documents);

  const Request request_;
  const std::string baseline_;
  const Publish publish_;
  std::vector<std::optional<llvm::sys::TimePoint<>>> stamps_;  ///< Only the thread uses these three.
  Clock::time_point nextLook_;
  std::map<std::string, std::string> includers_;  ///< For each open header, the source that shows it.
  std::mutex mutex_;
  std::condition_variable changed_;
  Documents documents_;
  std::optional<Clock::time_point> due_;
  std::atomic<unsigned> generation_ = 0;
  bool stops_ = false;
  std::thread thread_{&Analyst::work, this};
};

}  // namespace corosize
