// Take an expression's temporaries or arguments out of the frame.
//
//   co_await sleep(hash(load()));   =>   const auto hash_result = hash(load());
//                                        co_await sleep(hash_result);
//   post(Message{});                =>   [&] { post(Message{}); }();
//   Link link(Options(id));         =>   Link link = [&] { return Link(Options(id)); }();
#include "worker/tweaks/expression.h"
#include "worker/tweaks/tweak.h"

namespace corosize {
namespace {

bool isIdleTemporary(const Subject& subject, const Placement& placement) {
  return placement.object && !isLocal(subject, placement) &&
         subject.frame.objects[*placement.object].need <= Need::Destructor;
}

llvm::Expected<Variants> isolateTemporary(const Subject& subject, const Placement& placement) {
  return isolate(subject.outline[subject.object(*placement.object).expr].parent, /*mustNotInline=*/false, subject);
}

}  // namespace

extern const Tweak kIsolateTemporary{isIdleTemporary, isolateTemporary};

}  // namespace corosize
