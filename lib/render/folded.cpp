// Async stacks for flame graphs: "root;child;leaf BYTES", with each label as a frame above the root.
// The heap that a stack holds is a frame below its leaf, for each variable.
#include <llvm/ADT/StringExtras.h>

#include "render/format.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

std::string render(const Inspection& inspection, const Context&) {
  std::map<std::string, Bytes> lines;
  for (const AsyncStack& stack : inspection.stacks) {
    std::vector<std::string> names;
    for (const auto& [key, value] : stack.labels) names.push_back(printable(text("{0}={1}", key, value)));
    for (const unsigned frame : stack.frames)
      names.push_back(printable(shorten(inspection.frames[frame].coroutine.name, 200)));
    for (std::string& name : names) llvm::replace(name, ';', ',');
    lines[llvm::join(names, ";")] += stack.bytes;
    for (const Holding& holding : stack.heap) {
      std::string name = printable("[heap] " + holding.variable);
      llvm::replace(name, ';', ',');
      lines[llvm::join(names, ";") + ";" + name] += holding.bytes;
    }
  }
  std::string folded;
  for (const auto& [names, bytes] : lines) folded += text("{0} {1}\n", names, bytes);
  return folded;
}

}  // namespace

extern const Format kFolded{.name = "folded", .inspection = render};

}  // namespace corosize
