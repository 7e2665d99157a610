// Which compiler does a command name, and what does it see?
#pragma once

#include <string>

#include "project/queries.h"
#include "project/unit.h"

namespace corosize {

/// The Clang that corosize is linked with. Its `program` is never run, and need not exist.
Compiler ourCompiler();

/// 22 for "clang 22.1.8"; 0 if it has no number.
unsigned releaseOf(llvm::StringRef version);

/// Whether it is past the newest that scripts/check-toolchains has tried.
bool isNewerThanTested(llvm::StringRef version);

/// Where that Clang keeps its built-in headers.
std::string ourResourceDirectory();

/// Runs the `named` program, behind its launcher, on an empty input to learn its version, target and system headers,
/// and what a script round it adds. If it cannot or may not be run, the result holds a guess from its name and the
/// problem.
Compiler identifyCompiler(const Compiler& named, const Arguments& toolchainFlags, const std::string& directory,
                          bool mayRun, const ParserQueries& parser);

/// Whether that answer can differ from one directory to the next.
bool dependsOnDirectory(const Arguments& launcher, const std::string& program);

/// The words that start it.
Arguments commandOf(const Compiler& compiler);

/// The whole command, in the syntax that the compiler takes. `language` is as for -x.
Arguments commandOf(const Compiler& compiler, const Arguments& flags, const char* language, const std::string& source);

/// The arguments after -cc1 in what a Clang prints for -v or -###; none if it prints no such line.
Arguments frontEndArguments(llvm::StringRef printed);

}  // namespace corosize
