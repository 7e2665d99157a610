// Commands in the syntax of cl.exe and clang-cl.
//
// A unit's flags are always in GCC's syntax. An option that only MSVC's syntax has is carried among them as it is,
// behind a prefix, and only Clang's driver says what it means:
//
//   /std:c++20 /O2 /Iinclude /DX=1   ->   --cl=/std:c++20 --cl=/O2 -I include -D X=1
#pragma once

#include "project/launch.h"

namespace corosize {

constexpr llvm::StringLiteral kMsvcPrefix = "--cl=";

bool isMsvcCommand(const Launch& launch);

/// Without the options that make or use a precompiled header, or write files. `file` is the source's real path.
Arguments fromMsvcSyntax(const Arguments& words, const std::string& directory, const std::string& file);

/// For Clang's driver, whatever it is called.
Arguments toMsvcSyntax(const Arguments& flags);

}  // namespace corosize
