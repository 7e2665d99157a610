// One member of a promise grows every frame of its task type. That is one finding, at the member.
#pragma once

#include "check/baseline.h"

namespace corosize {

/// Empty if the report does not have them.
llvm::ArrayRef<Member> partsOfPromise(const Coroutine& coroutine, const Report& report);

/// Joins the findings of the frames that have grown by their promise alone. `members` are the baseline's, and `entries`
/// has one for each coroutine, or null.
void blamePromises(const std::map<std::string, Bytes>& members, const Report& report,
                   llvm::ArrayRef<const BaselineEntry*> entries, Verdicts& verdicts);

}  // namespace corosize
