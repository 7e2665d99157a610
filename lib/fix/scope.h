// Narrow the scope: end a variable after its last use, with braces where they work and a lambda where they do not.
//
//   char line[2048];               {
//   format(line);                    char line[2048];
//   puts(line);            =>        format(line);
//   co_await ready();                puts(line);
//                                  }
//                                  co_await ready();
#pragma once

#include <llvm/Support/Error.h>

#include "fix/subject.h"

namespace corosize {

/// The plainest first. The error is the reason for refusing.
llvm::Expected<Variants> narrowScope(const Subject& subject, unsigned object);

}  // namespace corosize
