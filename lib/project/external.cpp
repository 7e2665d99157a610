#include "project/external.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <set>

#include "project/compiler.h"
#include "project/includes.h"
#include "support/error.h"

namespace corosize {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

Arguments prerequisitesOf(llvm::StringRef rule) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::tokenizeConfigFile(rule.split(':').second, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<ExternalCompiler> ExternalCompiler::create(const Build& build) {
  llvm::Expected<ExternalCompiler> compiler = prepare(build);
  if (!compiler) recordMishap(build.inputs);
  return compiler;
}

llvm::Expected<ExternalCompiler> ExternalCompiler::prepare(const Build& build) {
  auto scratch = Scratch::create();
  if (!scratch) return scratch.takeError();
  ExternalCompiler compiler(build, std::move(*scratch));
  compiler.flags_ = build.unit.flags;
  compiler.source_ = build.unit.spelling;
  if (!build.overlay.empty())
    if (llvm::Error error = compiler.mirrorSources()) return error;
  // A precompiled header may be stale, and hides its coroutines. None is used once a token has been seen.
  if (llvm::Error error = writeFile(compiler.output("first.h"), "static_assert(true, \"\");\n")) return error;
  compiler.flags_.insert(compiler.flags_.begin(), {"-include", compiler.output("first.h")});
  return compiler;
}

std::string ExternalCompiler::mirrored(llvm::StringRef given) const {
  llvm::SmallString<256> absolute(given);
  path::make_absolute(build_.unit.directory, absolute);
  return output("tree") + absolute.str().str();
}

// GCC cannot be told to read other contents for a file. So the directories that our parser read from are copied as
// links, with the overlay's files in place, and the command is pointed at the copy.
llvm::Error ExternalCompiler::mirrorSources() {
  Arguments system;
  for (const Arguments* flags : {&build_.unit.flags, &build_.unit.compiler.parseFlags})
    for (std::size_t at = 0; at + 1 < flags->size(); ++at)
      if ((*flags)[at] == "-isystem" && !isUnder(build_.unit.file, (*flags)[at + 1]))
        system.push_back((*flags)[at + 1]);
  std::set<std::string> directories;
  for (const auto& [input, observation] : build_.inputs)
    if (llvm::none_of(system, [&](const std::string& directory) { return isUnder(input, directory); }) &&
        fs::is_regular_file(input))
      directories.insert(path::parent_path(input).str());

  for (const std::string& directory : directories) {
    std::error_code error = fs::create_directories(mirrored(directory));
    for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
      const std::string copy = mirrored(entry->path());
      if (fs::exists(copy) || !fs::is_regular_file(entry->path())) continue;
      const auto edited = build_.overlay.find(realPath(entry->path()));
      if (edited == build_.overlay.end())
        error = fs::create_link(realPath(entry->path()), copy);
      else if (llvm::Error unwritten = writeFile(copy, edited->second))
        return unwritten;
      if (error) break;
    }
    if (error) return failure("cannot copy {0} to try a fix: {1}", directory, error.message());
  }

  Arguments searched;
  for (std::size_t at = 0; at < flags_.size(); ++at)
    for (const llvm::StringRef option : {"-I", "-iquote", "-include"}) {
      if (!llvm::StringRef(flags_[at]).starts_with(option)) continue;
      const bool separate = flags_[at] == option && at + 1 < flags_.size();
      const std::string copy = mirrored(separate ? flags_[++at] : flags_[at].substr(option.size()));
      if (option != "-include")
        searched.insert(searched.end(), {option.str(), copy});
      else if (separate && fs::exists(copy))
        flags_[at] = copy;
      break;
    }
  flags_.insert(flags_.begin(), searched.begin(), searched.end());
  source_ = mirrored(source_);
  return llvm::Error::success();
}

std::string ExternalCompiler::sourcePath(llvm::StringRef printed) const {
  printed.consume_front(output("tree"));
  return realPath(printed, build_.unit.directory);
}

llvm::Expected<std::string> ExternalCompiler::run(const Arguments& extra, bool withWarnings) {
  Arguments command = commandOf(build_.unit.compiler);
  llvm::append_range(command, flags_);
  llvm::append_range(command, extra);
  llvm::append_range(command, withWarnings ? build_.unit.warnings : Arguments{"-w"});
  command.insert(command.end(), {"-MD", "-MF", output("unit.d"), "-MT", "unit", "-o", output("unit.o"), "-x", "c++",
                                 source_.starts_with("-") ? "./" + source_ : source_});
  llvm::Expected<std::string> printed = runProgram(command, build_.unit.directory);
  // It may have been killed, or have run out of disk, and its exit status does not tell that from an error in the code.
  if (!printed) recordMishap(build_.inputs);
  Arguments read;
  for (const std::string& file : prerequisitesOf(llvm::expectedToOptional(readFile(output("unit.d"))).value_or(""))) {
    llvm::StringRef spelled = file;
    spelled.consume_front(output("tree"));
    if (!isUnder(spelled, scratch_.directory())) read.push_back(spelled.str());
  }
  recordIncludes(build_.unit, read, build_.inputs);
  return printed;
}

llvm::Error checkWarnings(const Build& build) {
  const auto isFatal = [](llvm::StringRef flag) { return flag.starts_with("-Werror") || flag.ends_with("-errors"); };
  if (build.overlay.empty() || llvm::none_of(build.unit.warnings, isFatal)) return llvm::Error::success();
  const auto compile = [&](const Overlay& overlay) {
    auto compiler = ExternalCompiler::create({build.unit, build.root, overlay, build.inputs});
    return compiler ? compiler->run({"-fsyntax-only"}, /*withWarnings=*/true).takeError() : compiler.takeError();
  };
  llvm::Error edited = compile(build.overlay);
  // The edits are not to blame for what fails without them.
  if (edited && llvm::errorToBool(compile({}))) {
    llvm::consumeError(std::move(edited));
    return llvm::Error::success();
  }
  return edited;
}

}  // namespace corosize
