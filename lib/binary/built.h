// The frames in what a build has made: an object, an archive, a shared library, a program or an optimisation record.
#pragma once

#include <llvm/Support/MemoryBufferRef.h>

#include "model/report.h"
#include "support/process.h"

namespace corosize {

struct BuiltContext {
  std::string root;
  std::string directory;        ///< Where the compiler ran, for a file that does not say.
  Arguments debugDirectories;   ///< Searched for separate debug files, before /usr/lib/debug.
  Arguments systemDirectories;  ///< Real paths, besides the usual ones.
};

/// A coroutine whose code is there and whose size is not is skipped, with Code::NoFrameType.
llvm::Expected<Report> readBuiltFile(const std::string& path, const BuiltContext& context);

/// The same for contents, whose identifier is their path.
llvm::Expected<Report> readBuilt(llvm::MemoryBufferRef file, const BuiltContext& context);

}  // namespace corosize
