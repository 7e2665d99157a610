// One source file with the compiler and flags that build it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "project/library.h"
#include "support/files.h"
#include "support/process.h"

namespace corosize {

enum class Family {
  Ours,   ///< The Clang that corosize is linked with: lowering in process gives its sizes.
  Clang,  ///< Another version.
  Gcc,
};

struct Compiler {
  Family family = Family::Ours;
  std::string program;
  std::string version;   ///< "gcc 12.2.0"
  std::string target;    ///< Empty for our Clang, whose driver works it out.
  Arguments parseFlags;  ///< Make our parser see what it sees: its target, language standard and system headers.
  std::string problem;   ///< Why it cannot be run. Its sizes are then approximate.
  Arguments launcher;    ///< What must precede `program` to run it as the build does: `env CPATH=x`.
  Arguments ownFlags;    ///< Those of the unit's flags whose values our parser would reject.
  std::string identity;  ///< Changes when it, or a script round it, is replaced.
  bool takesMsvcSyntax = false;
  bool wrapped = false;  ///< It is ours behind a script or a launcher, so only it can say what a command means.
};

struct Unit;

/// The sources of C++ modules, by the name under which each is imported: "net", "net:socket".
using Modules = std::multimap<std::string, Unit>;

struct Unit {
  std::string directory;
  std::string file;      ///< The real path.
  std::string spelling;  ///< The path as the command gives it, which is what __FILE__ and `#include "..."` see.
  std::string name;      ///< Relative to the project root.
  Arguments flags;       ///< Without the compiler, the input and anything that writes a file.
  Arguments warnings;    ///< The warning flags, which `flags` lacks. Only fixes heed them.
  std::string object;    ///< The real path of what the command makes; "" if it is not the build's own.
  bool linkTimeOptimization = false;
  bool namedByUser = false;
  bool isInModule = false;  ///< It has a module declaration, before which nothing may be included.
  std::string importedAs;   ///< Its name in `Modules`, if other units can import it.
  std::map<std::string, std::string> moduleFiles;  ///< Where the build keeps each module, and under "" this object.
  std::shared_ptr<const Modules> modules;          ///< Those of the whole database; null if no unit seems to use any.
  Compiler compiler;
  std::string problem;                                        ///< Why it cannot be analysed.
  std::shared_ptr<const Library> library = shippedLibrary();  ///< The same for all units of a project.
};

struct Project {
  std::string root;
  std::vector<Unit> units;  ///< Sorted by name.
  std::vector<std::string> warnings;
  Overlay unsaved;  ///< What an editor has in place of these files.
};

}  // namespace corosize
