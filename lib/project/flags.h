// From a real build command to flags that are safe to run again.
#pragma once

#include <map>
#include <string>

#include "support/process.h"

namespace corosize {

struct Command {
  Arguments environment;  ///< See Launch.
  Arguments scripts;
  std::string compiler;
  bool isMsvc = false;     ///< It is in the syntax of cl.exe. Its flags are not: see msvc.h.
  bool mayImport = false;  ///< A flag says where C++ modules are, or turns them on.
  Arguments flags;
  Arguments warnings;
  std::string output;  ///< The real path after -o, or "".
  bool isCxx = false;  ///< It compiles this file, as C++, to an object: not C, CUDA, assembly or a header.
  bool linkTimeOptimization = false;
};

/// How to find the header that a precompiled header was made from.
struct Precompiled {
  std::map<std::string, std::string> headers;  ///< For those that the build makes, by real paths.
  std::string (*readHeaderName)(const std::string& path) = nullptr;
};

/// Unwraps launchers, and removes the input, the outputs and whatever else `kRules` in flags.cpp lists.
/// `file` is the real path of the source.
Command cleanCommand(const Arguments& arguments, const std::string& directory, const std::string& file,
                     const Precompiled& precompiled = {});

/// The flags that our Clang's driver knows.
Arguments flagsKnownToClang(const Arguments& flags);

/// The flags that change a compiler's target, system headers, language standard or optimisation level.
Arguments toolchainFlags(const Arguments& flags);

/// The flags that define macros, include files, or add directories of headers that are not the system's. Each is
/// two words.
Arguments preprocessorFlags(const Arguments& flags);

/// The directories that the flags add to any of the searches for headers.
Arguments includeDirectories(const Arguments& flags);

/// Those of them whose headers are the system's.
Arguments systemDirectories(const Arguments& flags);

/// Whether a flag turns on one of the checks of -fsanitize=cfi.
bool asksForCfi(const Arguments& flags);

/// Whether GCC, given these flags, turns a symmetric transfer between coroutines into a jump.
bool gccMakesTailCalls(const Arguments& flags);

/// "-O2"; "-O0" when no flag says otherwise.
std::string optimizationLevel(const Arguments& flags);

}  // namespace corosize
