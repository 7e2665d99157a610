// Which source is which C++ module?
//
// A module's compiled form can be read only by the compiler that made it. So corosize leaves the build's own alone,
// and makes others from the sources, for its parser and for the unit's compiler.
#pragma once

#include "project/unit.h"

namespace corosize {

/// Reads the unit's module declaration into it. Returns whether it has one, or imports anything.
bool readModuleDeclaration(Unit& unit);

/// Reads the unit's `moduleFiles` from its whole command, which writes `output`.
void readModuleFiles(const Arguments& command, const std::string& output, Unit& unit);

/// The source of the module that `importer` gets by this name. It has a `problem` if several might be meant. `std` and
/// `std.compat` are also looked for beside the compiler's headers.
std::optional<Unit> sourceOfModule(const std::string& name, const Unit& importer);

/// The unit's flags, less those that name the build's files for modules which we make ourselves.
Arguments flagsWithoutModuleFiles(const Unit& unit);

/// As for Clang's -x.
const char* languageOf(const Unit& unit);

/// What Clang calls the file of this module, in a directory of -fprebuilt-module-path.
std::string fileOfModule(std::string name);

}  // namespace corosize
