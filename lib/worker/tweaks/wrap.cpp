#include "worker/tweaks/wrap.h"

#include "support/error.h"
#include "worker/tweaks/carry.h"
#include "worker/tweaks/jumps.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/stack.h"

namespace corosize {

using namespace clang;

llvm::Expected<Variant> wrapInBraces(const Subject& subject, const Enclosure& enclosure) {
  Wrapper wrapper{.open = "{", .close = "}"};
  if (llvm::Error error = hoistCarried(enclosure, subject, wrapper)) return error;
  return Variant{.edits = editsOf(wrapper, enclosure, subject)};
}

llvm::Expected<Variant> wrapInLambda(const Subject& subject, Enclosure enclosure, bool noInline) {
  const Range& range = enclosure.range;
  Variant variant;
  const std::optional<Precomputed>& precomputed = enclosure.precomputed;
  std::vector<const Stmt*> code = range.statements();
  if (precomputed) code.push_back(precomputed->expr);
  if (llvm::any_of(code, containsSuspension)) return refusal(Code::SuspensionWithinUses);
  if (llvm::Error error = proveLambda(subject, code).moveInto(variant.doubts)) return error;
  if (subject.count("decltype", range.span()) != 0)
    variant.doubts.push_back(reason(Code::SeenByDecltype, subject.lineOf(range.span().begin)));
  requireNoNesting(subject, code, {range.span().begin, precomputed ? precomputed->moved.end : range.span().end},
                   enclosure.move ? std::optional(enclosure.move->object) : std::nullopt, variant.doubts);

  Wrapper wrapper{.close = "}();"};
  const bool jumps = !exitsOf(range).empty();
  if (precomputed && jumps) return refusal(Code::JumpBeforeSplit);
  if (precomputed) {
    wrapper.open = text("const auto {0} = ", precomputed->name);
    wrapper.last = {text("return {0};", subject.text[precomputed->moved])};
  }
  if (jumps)
    if (llvm::Error error = returnJumps(enclosure, subject, wrapper)) return error;
  std::string type;
  if (llvm::Error error = jumps || precomputed ? hoistCarried(enclosure, subject, wrapper)
                                               : returnCarried(enclosure, subject, wrapper).moveInto(type))
    return error;
  wrapper.open += text("[&]{0}{1} ",
                       noInline       ? kNoInline
                       : type.empty() ? ""
                                      : "()",
                       type.empty() ? "" : " -> " + type) +
                  "{";

  // Braces that hold just these statements become the lambda's.
  const Block& block = range.block;
  if (wrapper.open.starts_with("[&]") && wrapper.hoisted.empty() && !jumps && !enclosure.move && range.first == 0 &&
      range.end == block.spans.size() && !block.isLabelled(0) &&
      isa_and_nonnull<CompoundStmt>(subject.outline[block.stmt].parent))
    variant.edits = {subject.text.edit(block.whole, wrapper.open + subject.text[block.whole].substr(1).str() + "();")};
  else
    variant.edits = editsOf(wrapper, enclosure, subject);
  if (precomputed) variant.edits.push_back(subject.text.edit(precomputed->moved, precomputed->name));
  return variant;
}

}  // namespace corosize
