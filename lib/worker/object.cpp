#include "worker/object.h"

#include <llvm/Support/Path.h>

#include "binary/built.h"
#include "project/external.h"
#include "project/flags.h"
#include "worker/frontend/screen.h"

namespace corosize {
namespace {

/// From the build's own list, if Clang has left one: GCC's omits what a precompiled header holds, and debug information
/// the headers of macros alone.
std::optional<Arguments> filesReadBy(const Unit& unit, const std::string& root) {
  llvm::SmallString<256> replaced(unit.object);
  llvm::sys::path::replace_extension(replaced, "d");
  for (const std::string& list : {unit.object + ".d", replaced.str().str()}) {
    // A list that is older than the source is an earlier build's.
    if (unit.compiler.family == Family::Gcc || modificationTime(list) < modificationTime(unit.file)) continue;
    Arguments files = prerequisitesOf(llvm::expectedToOptional(readFile(list)).value_or(""));
    std::erase_if(files, [](const std::string& word) { return word.ends_with(':'); });  // The targets of -MP.
    for (std::string& file : files) file = realPath(file, unit.directory);
    if (llvm::is_contained(files, unit.file)) return files;
  }
  Inputs inputs;
  if (!scanUnit(unit, root, inputs)) return std::nullopt;
  Arguments files;
  llvm::copy_if(llvm::make_first_range(inputs), std::back_inserter(files),
                [](const std::string& file) { return modificationTime(file).has_value(); });
  return files;
}

bool hasFreshObject(const Unit& unit, const std::string& root) {
  const auto built = modificationTime(unit.object);
  const auto isOlder = [&](const std::string& file) {
    const auto changed = modificationTime(file);
    return built && changed && *changed < *built;
  };
  const std::optional<Arguments> files = isOlder(unit.file) ? filesReadBy(unit, root) : std::nullopt;
  return files && llvm::all_of(*files, isOlder);
}

}  // namespace

std::optional<Report> readObjectOf(const Unit& unit, const std::string& root) {
  // No list of a unit's files has the sources of the modules that it imports.
  if (unit.modules || !hasFreshObject(unit, root)) return std::nullopt;
  Arguments flags = unit.flags;
  llvm::append_range(flags, unit.compiler.parseFlags);
  BuiltContext context{root, unit.directory};
  for (const std::string& directory : systemDirectories(flags))
    if (!isUnder(unit.file, realPath(directory, unit.directory)))
      context.systemDirectories.push_back(realPath(directory, unit.directory));
  std::optional<Report> report = llvm::expectedToOptional(readBuiltFile(unit.object, context));
  if (!report || anySizeUnread(*report)) return std::nullopt;
  for (Coroutine& coroutine : report->coroutines) {
    Toolchain& toolchain = coroutine.toolchain;
    const std::string level = optimizationLevel(flags);
    if (toolchain.compiler != unit.compiler.version ||
        (!toolchain.optimization.empty() && toolchain.optimization != level))
      return std::nullopt;
    toolchain.optimization = level;
    coroutine.units = {unit.name};
  }
  return report;
}

}  // namespace corosize
