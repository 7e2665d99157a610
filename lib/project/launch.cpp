#include "project/launch.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Regex.h>

namespace corosize {
namespace {

using Words = llvm::ArrayRef<std::string>;

/// They run the rest of the command as it is, here or elsewhere.
constexpr llvm::StringLiteral kTransparent[] = {
    "ccache", "sccache", "cachepot", "buildcache", "distcc", "pump",    "icecc",   "icerun", "gomacc", "rewrapper",
    "recc",   "time",    "nice",     "ionice",     "chrt",   "taskset", "timeout", "stdbuf", "nohup",  "ctest"};

bool isAssignment(llvm::StringRef word) {
  const llvm::StringRef name = word.split('=').first;
  return name != word && !name.empty() && llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

bool isCompilerName(llvm::StringRef word) {
  static const llvm::Regex name(
      "(^|-)(clang|clang\\+\\+|cl|cl\\.exe|gcc|g\\+\\+|cc|c\\+\\+|nvcc)(-[0-9.]+)?(-posix|-win32)?$");
  return !word.starts_with("-") && name.match(llvm::sys::path::filename(word));
}

/// Moves the options and assignments of `env` or `cmake -E env` from `words` to `environment`.
void takeSettings(Words& words, Arguments& environment) {
  environment.emplace_back("env");
  for (; words.size() > 1 && (words[0].starts_with("-") || isAssignment(words[0])); words = words.drop_front()) {
    if (words[0] == "--") continue;
    if (words[0].starts_with("-") && isAssignment(environment.back())) environment.emplace_back("env");
    environment.push_back(words[0]);
    if (words.size() > 2 && llvm::is_contained({"-u", "--unset", "-C", "--chdir"}, words[0])) {
      words = words.drop_front();
      environment.push_back(words[0]);
    }
  }
}

/// Where the command starts that a transparent launcher runs, or 0 if it runs a default compiler: `distcc -c a.cpp`.
std::size_t startAfterOptions(Words words) {
  if (!words[1].starts_with("-") && !llvm::isDigit(words[1].front())) return 1;
  for (std::size_t at = 1; at + 1 < words.size() && words[at] != "-c"; ++at) {
    if (words[at] == "--") return at + 1;
    if (isCompilerName(words[at]) || llvm::is_contained(kTransparent, llvm::sys::path::filename(words[at]))) return at;
  }
  // These always name a command, and each of their options is one word or ends in a number: `nice -n 5 ./wrapper`.
  const bool namesCommand =
      llvm::is_contained({"rewrapper", "nice", "ionice", "chrt", "taskset", "timeout", "stdbuf", "time"},
                         llvm::sys::path::filename(words[0]));
  const auto* first = llvm::find_if(words.drop_front(), [](llvm::StringRef word) {
    return !word.empty() && !word.starts_with("-") && !llvm::isDigit(word.front());
  });
  return namesCommand && first != words.end() ? first - words.begin() : 0;
}

}  // namespace

// LLVM's tokenizer takes a backslash for an escape inside any quotes.
Arguments splitCommand(llvm::StringRef line) {
  Arguments words;
  bool inWord = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (quote != '\'' && line.substr(at).starts_with("\\\n")) {
      ++at;
    } else if (!quote && llvm::isSpace(c)) {
      inWord = false;
    } else {
      if (!std::exchange(inWord, true)) words.emplace_back();
      const bool escapes = c == '\\' && at + 1 < line.size() &&
                           (!quote || (quote == '"' && llvm::StringRef("$`\"\\").contains(line[at + 1])));
      if (escapes)
        words.back() += line[++at];
      else if (quote ? c == quote : c == '\'' || c == '"')
        quote = quote ? '\0' : c;
      else
        words.back() += c;
    }
  }
  return words;
}

Launch unwrapLaunchers(Words words) {
  Launch launch;
  while (words.size() > 1 && !words[1].empty()) {
    const llvm::StringRef name = llvm::sys::path::filename(words[0]);
    const bool cmakeEnv = words.size() > 3 && words[1] == "-E" && words[2] == "env";
    if (cmakeEnv || name == "env" || isAssignment(words[0])) {
      words = words.drop_front(cmakeEnv ? 3 : isAssignment(words[0]) ? 0 : 1);
      takeSettings(words, launch.environment);
    } else if (const std::size_t start = llvm::is_contained(kTransparent, name) ? startAfterOptions(words) : 0) {
      words = words.drop_front(start);
    } else {
      // `python3 wrap.py clang++ ...`
      const Words plain = words.take_while([](llvm::StringRef word) { return !word.starts_with("-"); });
      const auto* compiler = llvm::find_if(plain, isCompilerName);
      if (compiler == plain.begin() || compiler == plain.end()) break;
      std::copy_if(plain.begin(), compiler, std::back_inserter(launch.scripts), [](llvm::StringRef word) {
        return !llvm::is_contained(kTransparent, llvm::sys::path::filename(word));
      });
      words = words.drop_front(compiler - plain.begin());
    }
  }
  launch.compiler = words.front();
  launch.arguments = words.drop_front().vec();
  return launch;
}

bool isInnerCommand(const Launch& launch) {
  return llvm::sys::path::filename(launch.compiler).starts_with("cc1") ||
         (!launch.arguments.empty() && launch.arguments.front().starts_with("-cc1"));
}

bool hasScripts(const Arguments& launcher) {
  Arguments command = launcher;
  command.emplace_back("cc");
  return !unwrapLaunchers(command).scripts.empty();
}

std::optional<std::string> variableBehind(const Arguments& launcher, llvm::StringRef name) {
  std::optional<std::string> value = llvm::sys::Process::GetEnv(name);
  llvm::StringRef previous;
  for (const llvm::StringRef word : launcher) {
    if (word == "-i" || word == "--unset=" + name.str() || (word == name && previous.starts_with("-"))) value.reset();
    if (isAssignment(word) && word.split('=').first == name) value = word.split('=').second;
    previous = word;
  }
  return value;
}

}  // namespace corosize
