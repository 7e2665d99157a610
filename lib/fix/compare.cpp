#include "fix/compare.h"

#include <llvm/ADT/STLExtras.h>

#include "project/compiler.h"

namespace corosize {
namespace {

Code codeOf(Aspect aspect) {
  switch (aspect) {
    case Aspect::Name: return Code::NameChanges;
    case Aspect::Call:
    case Aspect::LibraryCall:
    case Aspect::Conversion: return Code::CallChanges;
    case Aspect::Constant: return Code::ConstantChanges;
    case Aspect::Line: return Code::LinesMerge;
    case Aspect::FunctionName: return Code::NamesTheLambda;
    case Aspect::Await: return Code::AwaitChanges;
    case Aspect::Relocation: return Code::ObjectRelocates;
    case Aspect::Exceptions: return Code::ChildEndsOtherwise;
    case Aspect::Nesting: return Code::ChildStartsByCall;
    case Aspect::GccFault: return Code::GccMiscompiles;
  }
  return Code::Unclassified;
}

}  // namespace

std::optional<Remark> changeOfMeaning(llvm::ArrayRef<const Coroutine*> before, llvm::ArrayRef<const Coroutine*> after,
                                      const Fix& fix) {
  for (const auto [was, now] : llvm::zip_equal(before, after))
    for (const Fingerprint& changed : differences(was->fingerprints, now->fingerprints, fix.splits))
      if (const Code code = codeOf(changed.aspect);
          !llvm::is_contained(fix.doubts, Reason(code)) &&
          (code != Code::GccMiscompiles ||
           (was->toolchain.compiler.starts_with("gcc") && releaseOf(was->toolchain.compiler) < 13)))
        return Remark{{was->location.file, changed.line},
                      reason(code, changed.line == 0 ? "" : std::to_string(changed.line))};
  return std::nullopt;
}

}  // namespace corosize
