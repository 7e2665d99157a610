#include "render/format.h"
#include "support/table.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {

llvm::ArrayRef<const Format*> formats() {
  static const Format* const all[] = {
#include "Format.inc"
  };
  return all;
}

const Format& formatNamed(llvm::StringRef name) {
  return **llvm::find_if(formats(), [&](const Format* format) { return format->name == name; });
}

}  // namespace corosize
