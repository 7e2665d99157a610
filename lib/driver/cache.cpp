#include "driver/cache.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <sys/stat.h>

#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

// An entry is: checksum, then path and observation for each input, then an empty field, then the result.
constexpr char kSeparator = '\0';

llvm::StringRef takeField(llvm::StringRef& rest) {
  const auto [field, after] = rest.split(kSeparator);
  rest = after;
  return field;
}

/// The linker's hash of this program, which has Clang and LLVM in it.
std::string programFingerprint() {
  const std::string path = llvm::sys::fs::getMainExecutable("corosize", nullptr);
  const auto program = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
  return program ? llvm::toHex(llvm::object::getBuildID(program->getBinary())) : path;
}

}  // namespace

std::string withoutRoot(llvm::StringRef words, llvm::StringRef root) {
  std::string result;
  for (std::size_t at = 0; !root.empty() && (at = words.find(root)) != llvm::StringRef::npos;) {
    const llvm::StringRef after = words.substr(at + root.size());
    const bool whole = after.empty() || llvm::StringRef("/: ").contains(after.front());
    result += words.take_front(at).str() + (whole ? "<root>" : root.str());
    words = after;
  }
  return result + words.str();
}

std::string commandDigestOf(const Unit& unit, llvm::StringRef root) {
  const Compiler& compiler = unit.compiler;
  Arguments words{unit.spelling,
                  unit.name,
                  compiler.program,
                  compiler.version,
                  compiler.problem,
                  compiler.identity,
                  text("{0} {1}", unit.linkTimeOptimization, unit.namedByUser)};
  llvm::append_range(words, compiler.launcher);
  llvm::append_range(words, unit.flags);
  llvm::append_range(words, compiler.parseFlags);
  llvm::append_range(words, llvm::make_second_range(unit.moduleFiles));
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    words.push_back(llvm::sys::Process::GetEnv(variable).value_or(""));
  std::string all;
  if (unit.modules)
    for (const auto& [name, source] : *unit.modules) all += name + commandDigestOf(source, root);
  for (const std::string& word : words) all += kSeparator + withoutRoot(word, root);
  return hashContents(all);
}

std::string Cache::defaultDirectory() {
  if (const auto given = llvm::sys::Process::GetEnv("COROSIZE_CACHE_DIR"); given && !given->empty()) return *given;
  llvm::SmallString<128> directory;
  return llvm::sys::path::cache_directory(directory) ? (directory + "/corosize").str() : "";
}

std::string Cache::pathOf(const Unit& unit, llvm::StringRef settings) const {
  static const std::string program = programFingerprint();
  const std::string key =
      llvm::join_items(kSeparator, program, settings, withoutRoot(unit.directory, root_), commandDigestOf(unit, root_));
  return directory_ + "/llvmcache-" + hashContents(key);  // llvm::pruneCache touches only files with this prefix.
}

std::optional<std::string> Cache::find(const Unit& unit, llvm::StringRef settings) {
  const std::string path = pathOf(unit, settings);
  const std::string entry = llvm::expectedToOptional(readFile(path)).value_or("");
  llvm::StringRef rest = entry;
  if (const llvm::StringRef checksum = takeField(rest); checksum != hashContents(rest)) return std::nullopt;
  for (llvm::StringRef input; !(input = takeField(rest)).empty();) {
    const llvm::StringRef then = takeField(rest);
    auto [now, isNew] = observed_.try_emplace((then.take_front() + input).str());
    if (isNew) now->second = observe(input.starts_with("/") ? input.str() : root_ + "/" + input.str(), then);
    if (now->second != then) return std::nullopt;
  }
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);  // trim() goes by access time, which mounts often do not keep.
  return rest.str();
}

llvm::Error Cache::store(const Unit& unit, llvm::StringRef settings, const Inputs& inputs,
                         llvm::StringRef result) const {
  std::string body;
  for (const auto& [input, observation] : inputs)
    body += relativeTo(root_, input) + kSeparator + observation + kSeparator;
  body += kSeparator + result.str();
  if (const std::error_code error = llvm::sys::fs::create_directories(directory_))
    return failure("cannot make {0}: {1}", directory_, error.message());
  return writeFile(pathOf(unit, settings), hashContents(body) + kSeparator + body);
}

void Cache::trim(Bytes limit) const {
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizeBytes = std::max<Bytes>(limit, 1);
  llvm::pruneCache(directory_, policy);
}

}  // namespace corosize
