// Results go to standard output or to -o; progress, warnings and errors go to standard error.
#pragma once

#include <llvm/Support/Error.h>

#include <functional>

#include "driver/jobs.h"
#include "render/style.h"

namespace corosize {

constexpr int kClean = 0;
constexpr int kFindings = 1;
constexpr int kTrouble = 2;

/// For a result that goes to `output` ("" for standard output). `colour` is the value of --color.
Style styleFor(const std::string& output, const std::string& colour);

/// A full disk or a closed pipe is an error. A file is replaced whole or not at all.
llvm::Error writeResult(const std::string& output, llvm::StringRef result);

/// Writes the result, and names each unit that failed. The exit status is `status`, unless one did.
llvm::Expected<int> finish(const std::string& output, llvm::StringRef result, const Report& report,
                           int status = kClean);

/// Complains of each built file that lacks sizes, and returns whether there is one.
bool reportUnreadSizes(const Report& report);

/// Off a terminal it is a line now and then.
void showProgress(RunOptions& run);

void warn(const std::string& message);
void inform(const std::string& message);
void complain(const std::string& message);

}  // namespace corosize
