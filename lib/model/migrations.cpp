#include "model/migrations.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

/// Up to e0af336, a hazard had only the edits of its fix, and only two rules had any.
void describeFixes(Lint& lint) {
  for (Hazard& hazard : llvm::concat<Hazard>(lint.hazards, lint.suspects)) {
    const bool isNeedless = hazard.rule == "needless-coroutine";
    hazard.savesFrame = hazard.savesFrame || isNeedless;
    if (hazard.fix.edits.empty() || !hazard.fix.title.empty()) continue;
    hazard.fix.title = isNeedless ? "return the task; review this, since its promise may do more than pass it on"
                                  : "spend budget on each turn";
    hazard.fix.safety = isNeedless ? Safety::Unsafe : Safety::Safe;
  }
}

}  // namespace

Code codeOfOldNote(llvm::StringRef sentence) {
  if (sentence.starts_with("approximate: ")) return Code::RoundedSize;
  if (sentence.starts_with("approximate"))
    return sentence.ends_with("nothing uses it") ? Code::NotEmitted : Code::CompilerFailed;
  return sentence.starts_with("measured without link-time") ? Code::WithoutLto : Code::Unclassified;
}

void migrate(Report& report) { llvm::for_each(report.coroutines, describeFixes); }

}  // namespace corosize
