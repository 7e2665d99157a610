// A running process, through /proc. Nothing here writes to it, or makes it touch a page.
#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <map>

#include "inspect/memory.h"
#include "support/error.h"

namespace corosize {
namespace {

/// The kernel's pm_scan_arg and page_region, which headers before Linux 6.7 lack.
struct PageQuery {
  std::uint64_t size = sizeof(PageQuery), flags = 0, start = 0, end = 0, walkEnd = 0, results = 0, room = 0;
  std::uint64_t maxPages = 0, inverted = 0, required = 0, anyOf = 0, returned = 0;
};
constexpr unsigned long kScanPages = _IOWR('f', 16, PageQuery);
struct PageRun {
  std::uint64_t start = 0, end = 0, categories = 0;
};

class Process : public Memory {
 public:
  explicit Process(int pid) : pid_(pid), directory_(text("/proc/{0}/", pid)) {}
  Process(const Process&) = delete;
  ~Process() override {
    release();
    if (pages_ >= 0) close(pages_);
  }

  llvm::Error open() {
    if (!llvm::sys::fs::exists(directory_)) return failure("there is no process {0}", pid_);
    pages_ = ::open((directory_ + "pagemap").c_str(), O_RDONLY | O_CLOEXEC);
    if (pages_ < 0) return errno == EACCES || errno == EPERM ? forbidden() : ended();
    readMappings();
    if (mappings.empty()) return ended();
    noteLandmarks(contentsOf("auxv"));
    const std::string variables = contentsOf("environ");
    for (const llvm::StringRef variable : llvm::split(variables, '\0')) environment.push_back(variable.str());
    if (!mappingOf(inProgram)) return failure("process {0} is not a 64-bit program", pid_);
    if (word(inStack) == 0 && errno == EPERM) return forbidden();
    mark_ = word(inStack);
    isRunning = true;
    return llvm::Error::success();
  }

  bool read(Address from, llvm::MutableArrayRef<char> into) override {
    const iovec ours{into.data(), into.size()};
    const iovec theirs{std::bit_cast<void*>(from), into.size()};
    return std::cmp_equal(process_vm_readv(pid_, &ours, 1, &theirs, 1, 0), into.size());
  }

  void forEachResident(const Mapping& mapping, llvm::function_ref<void(Address, Address)> visit) override {
    constexpr std::uint64_t kPresent = 1 << 3;
    std::vector<PageRun> runs(512);
    PageQuery query{.start = mapping.begin,
                    .end = mapping.end,
                    .results = std::bit_cast<std::uint64_t>(runs.data()),
                    .room = runs.size(),
                    .required = kPresent,
                    .returned = kPresent};
    for (int count = 0; query.start < query.end && (count = ioctl(pages_, kScanPages, &query)) >= 0;
         query.start = query.walkEnd)
      for (const PageRun& run : llvm::ArrayRef(runs).take_front(count)) visit(run.start, run.end);
    // Older kernels tell of each page in turn.
    const Bytes page = llvm::sys::Process::getPageSizeEstimate();
    std::vector<std::uint64_t> entries(query.start < query.end ? 8192 : 0);
    for (Address from = query.start; from < mapping.end; from += entries.size() * page) {
      const std::size_t count = std::min<std::size_t>(entries.size(), (mapping.end - from) / page);
      if (std::cmp_not_equal(pread(pages_, entries.data(), count * kWord, static_cast<off_t>(from / page * kWord)),
                             count * kWord))
        return;
      for (std::size_t first = 0, last = 0; first < count; first = last + 1) {
        for (last = first; last < count && entries[last] >> 63 != 0;) ++last;
        if (last != first) visit(from + first * page, from + last * page);
      }
    }
  }

  // In a container, a path holds from the process's root. Under chroot it holds from ours. Its file may also have been
  // replaced since, and then only the kernel's own link leads to it.
  std::string fileOf(const Mapping& mapping) const override {
    std::string inside = directory_ + "root" + mapping.path;
    const auto isMapped = [&](const std::string& path) {
      llvm::sys::fs::UniqueID id{};
      return !llvm::sys::fs::getUniqueID(path, id) && id.getFile() == mapping.inode;
    };
    if (isMapped(mapping.path) && (!isMapped(inside) || llvm::sys::fs::equivalent(mapping.path, inside)))
      return mapping.path;
    if (llvm::sys::fs::exists(inside)) return inside;
    return directory_ +
           (mapping.contains(inProgram) ? "exe" : text("map_files/{0:x-}-{1:x-}", mapping.begin, mapping.end));
  }

  // By ptrace and not by a signal, since the kernel lets a traced thread go when its tracer dies.
  llvm::Error stop() override {
    for (bool isNew = true; std::exchange(isNew, false);) {
      std::error_code error;
      for (llvm::sys::fs::directory_iterator task(directory_ + "task", error), end; !error && task != end;
           task.increment(error)) {
        int thread = 0;
        if (llvm::sys::path::filename(task->path()).getAsInteger(10, thread) || held_.contains(thread)) continue;
        if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0) {
          if (errno == ESRCH || !llvm::sys::fs::exists(task->path() + "/exe")) continue;  // It has just ended.
          return failure("cannot stop process {0}: {1}; is a debugger attached?", pid_, llvm::sys::StrError());
        }
        ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
        int status = 0;
        llvm::sys::RetryAfterSignal(-1, waitpid, thread, &status, __WALL);
        held_[thread] = WIFSTOPPED(status) && status >> 16 == 0 ? WSTOPSIG(status) : 0;
        isNew = true;
      }
    }
    isRunning = false;
    readMappings();
    return llvm::Error::success();
  }

  llvm::Error resume() override {
    const bool isSame = word(inStack) == mark_;
    release();
    return isSame ? llvm::Error::success() : failure("process {0} ended while it was being read", pid_);
  }

 private:
  llvm::Error ended() const { return failure("process {0} has ended, or is a thread of the kernel", pid_); }

  llvm::Error forbidden() const {
    return failure(
        "no permission to read process {0}; run as root or with CAP_SYS_PTRACE, or as its user where "
        "kernel.yama.ptrace_scope is 0",
        pid_);
  }

  std::string contentsOf(const char* name) const {
    const auto file = llvm::MemoryBuffer::getFileAsStream(directory_ + name);
    return file ? (*file)->getBuffer().str() : "";
  }

  // 55d0c5a00000-55d0c5a21000 rw-p 00000000 00:00 0     [heap]
  // Rss:    132 kB
  void readMappings() {
    mappings.clear();
    const std::string status = contentsOf("status");
    for (const auto& [key, bytes] : {std::pair("VmSwap:", &swapped), std::pair("VmRSS:", &resident)})
      if (!llvm::StringRef(status).split(key).second.ltrim().consumeInteger(10, *bytes)) *bytes <<= 10;
    // The sizes take time to gather, and save more where pages have to be asked for one by one.
    PageQuery nothing;
    const bool withSizes = ioctl(pages_, kScanPages, &nothing) < 0;
    const std::string lines = contentsOf(withSizes ? "smaps" : "maps");
    for (llvm::StringRef line : llvm::split(lines, '\n')) {
      std::array<llvm::StringRef, 5> words;
      for (llvm::StringRef& next : words) std::tie(next, line) = llvm::getToken(line, " ");
      Mapping mapping{.isReadable = words[1].starts_with("r"),
                      .isWritable = words[1].starts_with("rw"),
                      .path = line.ltrim(' ').str(),
                      .isEmpty = withSizes};
      const auto [begin, end] = words[0].split('-');
      Bytes kibibytes = 0;
      if (!begin.getAsInteger(16, mapping.begin) && !end.getAsInteger(16, mapping.end) &&
          !words[2].getAsInteger(16, mapping.offset) && !words[4].getAsInteger(10, mapping.inode)) {
        mappings.push_back(std::move(mapping));
      } else if (!mappings.empty() && !words[1].getAsInteger(10, kibibytes) && kibibytes != 0) {
        if (words[0] == "Rss:" || words[0].ends_with("Hugetlb:")) mappings.back().isEmpty = false;
      }
    }
  }

  void release() {
    for (const auto& [thread, signal] : std::exchange(held_, {})) ptrace(PTRACE_DETACH, thread, nullptr, signal);
  }

  int pid_;
  std::string directory_;
  int pages_ = -1;
  std::uint64_t mark_ = 0;    ///< Random bytes that the kernel gave it, and that another program would not have.
  std::map<int, long> held_;  ///< Each thread, and the signal that it was about to get.
};

}  // namespace

llvm::Expected<std::unique_ptr<Memory>> openProcess(int pid) {
  // The first thread may have ended alone, and then has no memory. Any other stands for the process.
  std::error_code ignored;
  for (llvm::sys::fs::directory_iterator task(text("/proc/{0}/task", pid), ignored), end; !ignored && task != end;
       task.increment(ignored))
    if (llvm::sys::fs::exists(task->path() + "/exe") && !llvm::sys::path::filename(task->path()).getAsInteger(10, pid))
      break;
  auto process = std::make_unique<Process>(pid);
  if (llvm::Error error = process->open()) return error;
  return process;
}

}  // namespace corosize
