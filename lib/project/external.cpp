#include "project/external.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <set>

#include "project/compiler.h"
#include "project/includes.h"
#include "project/modules.h"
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
  if (!build.overlay.empty())
    if (llvm::Error error = compiler.mirrorSources()) return error;
  if (llvm::Error error = writeFile(compiler.output("first.h"), "static_assert(true, \"\");\n")) return error;
  if (llvm::Error error = compiler.buildModules()) return error;
  return compiler;
}

std::string ExternalCompiler::mirrored(llvm::StringRef given, llvm::StringRef directory) const {
  llvm::SmallString<256> absolute(given);
  path::make_absolute(directory, absolute);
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
  return llvm::Error::success();
}

llvm::Error ExternalCompiler::buildModules() {
  const bool isGcc = build_.unit.compiler.family == Family::Gcc;
  std::string map;  // Tells GCC where each module is, and where to write the unit's own.
  for (const Unit& source : llvm::concat<const Unit>(build_.imported, llvm::ArrayRef(build_.unit)))
    if (!source.importedAs.empty())
      map += text("{0} {1}\n", source.importedAs, output(fileOfModule(source.importedAs)));
  if (llvm::Error error = writeFile(output("modules.map"), map)) return error;
  // Clang remarks on a module's code only if it was asked to when the module was built.
  for (const Unit& source : build_.imported)
    if (auto ran = isGcc ? compile(source, {"-w", "-c", "-fmodule-only"}, "module.o")
                         : compile(source, {"-w", "-Rpass=coro-", "--precompile"}, fileOfModule(source.importedAs));
        !ran)
      return ran.takeError();
  return llvm::Error::success();
}

Arguments ExternalCompiler::flagsFor(const Unit& unit) const {
  Arguments flags = flagsWithoutModuleFiles(unit);
  Arguments first;
  // A precompiled header may be stale, and hides its coroutines. None is used once a token has been seen.
  if (!unit.isInModule) first = {"-include", output("first.h")};
  if (unit.isInModule || !build_.imported.empty())
    llvm::append_range(first, unit.compiler.family == Family::Gcc
                                  ? Arguments{"-fmodules-ts", "-fmodule-mapper=" + output("modules.map")}
                                  : Arguments{"-fprebuilt-module-path=" + scratch_.directory()});
  for (std::size_t at = 0; at < flags.size() && !build_.overlay.empty(); ++at)
    for (const llvm::StringRef option : {"-I", "-iquote", "-include"}) {
      if (!llvm::StringRef(flags[at]).starts_with(option)) continue;
      const bool separate = flags[at] == option && at + 1 < flags.size();
      const std::string copy = mirrored(separate ? flags[++at] : flags[at].substr(option.size()), unit.directory);
      if (option != "-include")
        first.insert(first.end(), {option.str(), copy});
      else if (separate && fs::exists(copy))
        flags[at] = copy;
      break;
    }
  flags.insert(flags.begin(), first.begin(), first.end());
  return flags;
}

std::string ExternalCompiler::sourcePath(llvm::StringRef printed) const {
  printed.consume_front(output("tree"));
  return realPath(printed, build_.unit.directory);
}

llvm::Expected<std::string> ExternalCompiler::run(const Arguments& extra, bool withWarnings) {
  Arguments flags = extra;
  llvm::append_range(flags, withWarnings ? build_.unit.warnings : Arguments{"-w"});
  return compile(build_.unit, flags, "unit.o");
}

llvm::Expected<std::string> ExternalCompiler::compile(const Unit& unit, const Arguments& extra,
                                                      const std::string& object) {
  Arguments flags = flagsFor(unit);
  llvm::append_range(flags, extra);
  flags.insert(flags.end(), {"-MD", "-MF", output("unit.d"), "-MT", "unit", "-o", output(object)});
  const bool isGcc = unit.compiler.family == Family::Gcc;
  if (isGcc && (unit.isInModule || !build_.imported.empty())) flags.emplace_back("-Mno-modules");
  const std::string copy = mirrored(unit.spelling, unit.directory);
  llvm::Expected<std::string> printed = runProgram(
      commandOf(unit.compiler, flags, isGcc ? "c++" : languageOf(unit), fs::exists(copy) ? copy : unit.spelling),
      unit.directory);
  // It may have been killed, or have run out of disk, and its exit status does not tell that from an error in the code.
  if (!printed) recordMishap(build_.inputs);
  Arguments read;
  std::string stale;
  for (const std::string& file : prerequisitesOf(llvm::expectedToOptional(readFile(output("unit.d"))).value_or(""))) {
    llvm::StringRef spelled = file;
    // A system header is not mirrored, and an editor may have changed one.
    if (!spelled.consume_front(output("tree")) && build_.overlay.contains(realPath(spelled, unit.directory)))
      stale = spelled;
    if (!isUnder(spelled, scratch_.directory())) read.push_back(spelled.str());
  }
  recordIncludes(unit, read, build_.inputs);
  if (printed && !stale.empty()) return failure("{0} can read {1} only as it is saved", unit.compiler.program, stale);
  return printed;
}

}  // namespace corosize
