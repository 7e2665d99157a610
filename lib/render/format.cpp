#include "render/format.h"

#include <llvm/ADT/STLExtras.h>

#include "support/table.h"

namespace corosize {

llvm::ArrayRef<const Format*> formats() {
  static const Format* const all[] = {
      COROSIZE_ENTRY(Format, kText),      //
      COROSIZE_ENTRY(Format, kMarkdown),  //
      COROSIZE_ENTRY(Format, kJson),      //
      COROSIZE_ENTRY(Format, kHtml),      //
      COROSIZE_ENTRY(Format, kSarif),     //
      COROSIZE_ENTRY(Format, kGithub),    //
      COROSIZE_ENTRY(Format, kGitlab),    //
      COROSIZE_ENTRY(Format, kHeader),    //
      COROSIZE_ENTRY(Format, kFolded),    //
      COROSIZE_ENTRY(Format, kPprof),     //
  };
  return all;
}

const Format& formatNamed(llvm::StringRef name) {
  return **llvm::find_if(formats(), [&](const Format* format) { return format->name == name; });
}

}  // namespace corosize
