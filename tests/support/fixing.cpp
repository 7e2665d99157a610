#include "support/fixing.h"

namespace corosize::test {

Fixed fix(const std::string& source, const std::string& options, const std::string& flags) {
  const Workspace workspace;
  workspace.write("prelude.hpp", testdata("generated.hpp") + "void opaque(const void*);\n");
  workspace.write("a.cpp", source);
  std::string said = workspace.output("corosize fix a.cpp --max-frame 150 " + options +
                                      " -- -std=c++20 -O2 -include prelude.hpp " + flags);
  const std::string code = workspace.read("a.cpp");
  return {code == source ? "" : code, std::move(said)};
}

}  // namespace corosize::test
