// Building and running a test's program, whose figures are the truth.
#pragma once

#include <map>

#include "harness/workspace.h"

namespace corosize::test {

/// The Clang that corosize is linked with, as a word for the shell.
inline const std::string kClang = "'" COROSIZE_CLANG "'";

/// Another release.
inline const std::string kOtherClang = "'" COROSIZE_OTHER_CLANG "'";

/// Builds `arguments` with `compiler` and -std=c++20, and runs the result. Both must succeed.
Ran buildAndRun(const Workspace& workspace, const std::string& compiler, const std::string& arguments);

/// The words of each line of `output` that starts with `first`, after that word.
std::vector<std::vector<std::string>> linesOf(const std::string& output, const std::string& first);

/// What the only coroutine in Clang's textual IR asks of `operator new`: the truth for a target that cannot run here.
Bytes allocatedIn(llvm::StringRef ir);

/// From lines of the form "size NAME BYTES".
std::map<std::string, Bytes> sizesIn(const std::string& output);

}  // namespace corosize::test
