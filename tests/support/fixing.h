// Running `corosize fix` on a few lines of code.
#pragma once

#include "support/workspace.h"

namespace corosize::test {

struct Fixed {
  std::string code;  ///< "" if nothing changed.
  std::string said;
};

/// `source` can use testdata/generated.hpp, and `void opaque(const void*)`, which has no body.
Fixed fix(const std::string& source, const std::string& options = "", const std::string& flags = "");

}  // namespace corosize::test
