// Which compiler does a command name, and what does it see?
#pragma once

#include <string>

#include "project/unit.h"

namespace corosize {

/// The Clang that corosize is linked with.
Compiler ourCompiler();

/// Where that Clang keeps its built-in headers.
std::string ourResourceDirectory();

/// Runs `program` on an empty input to learn its version, target and system headers. If it cannot or may not be
/// run, the result holds a guess from its name and the problem.
Compiler identifyCompiler(const std::string& program, const Arguments& toolchainFlags, const std::string& directory,
                          bool mayRun);

}  // namespace corosize
