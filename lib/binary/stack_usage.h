// How much of the thread's stack does each function take? Only a compiler's back end knows.
#pragma once

#include <map>

#include "model/fix.h"
#include "project/external.h"

namespace corosize {

/// By symbol. For a coroutine, the larger of its start and its resumption. A function with no bound is left out.
using StackUsage = std::map<std::string, Bytes>;

/// Reads what Clang writes for -fstack-usage, or GCC for -fcallgraph-info=su.
llvm::Expected<StackUsage> readStackUsage(const std::string& path, Family family);

/// Compiles the whole unit with its own compiler.
llvm::Expected<StackUsage> askForStackUsage(const Build& build);

/// Whether `function` is the symbol of one that is local to the function `outer`, as its lambdas are.
bool isLocalTo(llvm::StringRef function, llvm::StringRef outer);

StackUse stackUseOf(const std::string& symbol, const StackUsage& usage);

}  // namespace corosize
