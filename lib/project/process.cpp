#include "project/process.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/error.h"

namespace corosize {
namespace {

llvm::StringRef firstComplaint(llvm::StringRef output) {
  for (const llvm::StringRef line : llvm::split(output, '\n'))
    if (line.contains("error")) return line.take_front(400);
  return output.trim().take_back(400);
}

}  // namespace

// llvm::sys::ExecuteAndWait cannot set the working directory.
llvm::Expected<std::string> runProgram(const Arguments& command, const std::string& directory) {
  std::vector<char*> argv;
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  std::vector<char*> environment{const_cast<char*>("LC_ALL=C")};
  for (char** variable = environ; *variable; ++variable)
    if (!llvm::StringRef(*variable).starts_with("LC_ALL=")) environment.push_back(*variable);
  environment.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return failure("cannot run {0}: {1}", command[0], llvm::sys::StrError());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  llvm::SmallString<0> output;
  llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(ends[0], output));
  close(ends[0]);
  if (error != 0) return failure("cannot run {0}: {1}", command[0], llvm::sys::StrError(error));
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  if (status != 0) return failure("{0} failed: {1}", command[0], firstComplaint(output));
  return output.str().str();
}

}  // namespace corosize
