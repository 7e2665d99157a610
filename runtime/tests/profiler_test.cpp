// Plays an external profiler against a child process. It includes no header of the runtime: it knows only the ABI,
// finds the two symbols in the dynamic symbol table, stops threads, and reads their memory. For x86-64.
#include <doctest/doctest.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace {

using LabelMap = std::map<std::string, std::string>;

struct Exports {
  std::uint64_t entry = 0;
  std::uint64_t version = 0;               // link-time address
  std::uint64_t below_thread_pointer = 0;  // where the thread-local pointer is
};

template <class T>
T read_at(std::ifstream& file, std::uint64_t offset) {
  T value{};
  file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

Exports read_exports(const char* path) {
  std::ifstream file(path, std::ios::binary);
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](std::size_t i) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + i * header.e_shentsize);
  };
  std::map<std::string, Elf64_Sym> symbols;
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr table = section(i);
    for (std::uint64_t at = 0; table.sh_type == SHT_DYNSYM && at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(file, table.sh_offset + at);
      const auto start = static_cast<std::streamoff>(section(table.sh_link).sh_offset + symbol.st_name);
      std::string name;
      std::getline(file.seekg(start), name, '\0');
      symbols[name] = symbol;
    }
  }
  const Elf64_Sym version = symbols["custom_labels_abi_version"];
  const Elf64_Sym current = symbols["custom_labels_current_set"];
  REQUIRE(version.st_size == 4);
  REQUIRE((current.st_size == 8 && ELF64_ST_TYPE(current.st_info) == STT_TLS));

  Exports exports{header.e_entry, version.st_value};
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = read_at<Elf64_Phdr>(file, header.e_phoff + i * header.e_phentsize);
    if (segment.p_type != PT_TLS) continue;
    // The executable's block ends at the thread pointer, and keeps its link-time alignment.
    const std::uint64_t padding = (0 - segment.p_vaddr - segment.p_memsz) % segment.p_align;
    exports.below_thread_pointer = segment.p_memsz + padding - current.st_value;
  }
  return exports;
}

class Subject {
 public:
  Subject() : exports_(read_exports(PROFILED_PROGRAM)) {
    int input[2];
    int output[2];
    REQUIRE((pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    char program[] = PROFILED_PROGRAM;
    char* arguments[] = {program, nullptr};
    REQUIRE(posix_spawn(&pid_, program, &actions, nullptr, arguments, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    input_ = input[1];
    char ready[8];
    REQUIRE(read(output[0], ready, sizeof ready) > 0);
    close(output[0]);
  }

  std::vector<pid_t> threads() const {
    std::vector<pid_t> ids;
    for (const auto& entry : std::filesystem::directory_iterator(proc() + "/task")) {
      ids.push_back(std::stoi(entry.path().filename()));
    }
    return ids;
  }

  std::uint32_t abi_version() const {
    std::ifstream auxiliary(proc() + "/auxv", std::ios::binary);
    Elf64_auxv_t entry{};
    while (auxiliary.read(reinterpret_cast<char*>(&entry), sizeof entry) && entry.a_type != AT_ENTRY) {
    }
    return peek<std::uint32_t>(entry.a_un.a_val - exports_.entry + exports_.version);
  }

  // The thread must be stopped.
  LabelMap labels(pid_t thread) const {
    struct String {
      std::uint64_t length, address;
    };
    struct Label {
      String key, value;
    };
    struct Set {
      std::uint64_t storage, count, capacity;
    };
    const auto text = [&](const String& string) {
      REQUIRE((string.address != 0 && string.length < 64));
      std::string bytes(string.length, '\0');
      copy(bytes.data(), string.address, string.length);
      return bytes;
    };
    user_regs_struct registers{};
    REQUIRE(ptrace(PTRACE_GETREGS, thread, nullptr, &registers) == 0);
    const auto address = peek<std::uint64_t>(registers.fs_base - exports_.below_thread_pointer);
    const Set set = address ? peek<Set>(address) : Set{};
    REQUIRE((set.count <= set.capacity && set.count <= 3));
    LabelMap found;
    for (std::uint64_t i = 0; i < set.count; ++i) {
      const auto label = peek<Label>(set.storage + i * sizeof(Label));
      if (label.key.address != 0) found.emplace(text(label.key), text(label.value));
    }
    return found;
  }

  void pause_tasks() const { REQUIRE(write(input_, "p", 1) == 1); }

  int finish() const {
    close(input_);
    int status = -1;
    waitpid(pid_, &status, 0);
    return status;
  }

 private:
  std::string proc() const { return "/proc/" + std::to_string(pid_); }

  void copy(void* to, std::uint64_t from, std::size_t size) const {
    const iovec local{to, size};
    const iovec remote{reinterpret_cast<void*>(from), size};  // NOLINT(performance-no-int-to-ptr): not our memory
    REQUIRE(process_vm_readv(pid_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size));
  }

  template <class T>
  T peek(std::uint64_t address) const {
    T value{};
    copy(&value, address, sizeof value);
    return value;
  }

  Exports exports_;
  pid_t pid_ = 0;
  int input_ = -1;
};

class Stopped {
 public:
  explicit Stopped(pid_t thread) : thread_(thread) {
    REQUIRE(ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0);
    stop_by(PTRACE_INTERRUPT);
  }
  Stopped(const Stopped&) = delete;
  Stopped& operator=(const Stopped&) = delete;
  ~Stopped() { ptrace(PTRACE_DETACH, thread_, nullptr, nullptr); }

  void step() const { stop_by(PTRACE_SINGLESTEP); }

 private:
  void stop_by(decltype(PTRACE_INTERRUPT) request) const {
    int status = 0;
    REQUIRE(ptrace(request, thread_, nullptr, nullptr) == 0);
    REQUIRE((waitpid(thread_, &status, __WALL) == thread_ && WIFSTOPPED(status)));
  }

  pid_t thread_;
};

// A mix of two tasks' labels, or labels left behind on a thread, would break one of these.
void check_consistent(const LabelMap& labels, pid_t thread) {
  if (labels.empty()) return;
  REQUIRE(labels.contains("task"));
  if (labels.size() > 1) REQUIRE(labels.at("document") == "doc-" + labels.at("task"));
  if (labels.size() > 2) REQUIRE(labels.at("thread") == std::to_string(thread));
}

template <class Condition>
bool eventually(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(300));
  }
  return true;
}

TEST_CASE("another process reads the labels while tasks move between workers") {
  const Subject subject;
  CHECK(subject.abi_version() == 1);
  const std::vector<pid_t> threads = subject.threads();
  const auto sample = [&](pid_t thread) {
    const Stopped stopped(thread);
    LabelMap labels = subject.labels(thread);
    check_consistent(labels, thread);
    return labels;
  };

  std::map<std::string, std::set<pid_t>> threads_of_task;
  REQUIRE(eventually([&] {
    for (const pid_t thread : threads) {
      if (LabelMap labels = sample(thread); !labels.empty()) threads_of_task[labels["task"]].insert(thread);
    }
    const auto moved = [](const auto& task) { return task.second.size() > 1; };
    return std::count_if(threads_of_task.begin(), threads_of_task.end(), moved) >= 4;
  }));

  // The set must be valid at every instruction, so step a worker through a few changes.
  const pid_t worker = *threads_of_task.begin()->second.begin();
  CHECK(eventually([&] {
    const Stopped stopped(worker);
    LabelMap previous = subject.labels(worker);
    if (previous.empty()) return false;
    int changes = 0;
    for (int step = 0; step < 20'000 && changes < 4; ++step) {
      stopped.step();
      LabelMap labels = subject.labels(worker);
      check_consistent(labels, worker);
      changes += labels != previous;
      previous = std::move(labels);
    }
    return changes > 0;
  }));

  subject.pause_tasks();
  CHECK(eventually([&] {
    // For long enough that this cannot be a gap between two polls.
    for (int round = 0; round < 20; ++round) {
      if (!std::all_of(threads.begin(), threads.end(), [&](pid_t thread) { return sample(thread).empty(); }))
        return false;
    }
    return true;
  }));
  CHECK(subject.finish() == 0);
}

}  // namespace
