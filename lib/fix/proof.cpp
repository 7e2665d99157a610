#include "fix/proof.h"

#include <clang/AST/Attr.h>

#include "model/error.h"
#include "source/library_types.h"

namespace corosize {

using namespace clang;

namespace {

/// A function that never returns reports a failed assertion, where a changed function name does no harm.
bool feedsAssertion(const Stmt* stmt, const Outline& outline) {
  for (; isa_and_nonnull<Expr>(stmt); stmt = outline[stmt].parent)
    if (const auto call = invocationOf(*stmt);
        call && call->callee && identifierOf(call->callee).contains("assert") && call->callee->isNoReturn())
      return true;
  return false;
}

bool namesItsFunction(const Stmt& stmt) {
  const auto* place = dyn_cast<SourceLocExpr>(&stmt);
  return isa<PredefinedExpr>(stmt) ||
         (place && llvm::is_contained(
                       {SourceLocIdentKind::Function, SourceLocIdentKind::FuncSig, SourceLocIdentKind::SourceLocStruct},
                       place->getIdentKind()));
}

}  // namespace

llvm::Expected<std::vector<std::string>> proveEarlyEnd(const Subject& subject, llvm::ArrayRef<unsigned> objects,
                                                       llvm::function_ref<bool(unsigned)> survives) {
  std::vector<std::string> doubts;
  for (const unsigned index : objects) {
    const Object& object = subject.object(index);
    const std::string& name = subject.frame.objects[index].name;
    if (object.type->isReferenceType()) continue;
    for (unsigned holder = 0; holder < subject.frame.objects.size(); ++holder)
      if (!llvm::is_contained(objects, holder) && survives(holder) && subject.reaches(holder, index))
        return failure("`{0}` may still point to `{1}`", subject.frame.objects[holder].name, name);
    const auto place = subject.analysis.flow.placeOf(object.key());
    const Escape escape = place ? subject.analysis.flow.escapeOf(*place) : Escape{};
    const std::string escaped = text("the address of `{0}` is {1}", name, describeEscape(escape, subject.naming));
    if (escape.kind == Escape::Stored) return failure("{0}", escaped);
    if (escape.kind == Escape::Opaque) doubts.push_back(escaped);
    if (!destructorOnlyFrees(object.type) || (object.variable && object.variable->hasAttr<CleanupAttr>()))
      doubts.push_back(text("the destructor of `{0}` would run sooner, and does more than free memory", name));
  }
  return doubts;
}

bool isOnlyFilled(const Subject& subject, const VarDecl& variable, Span span) {
  const auto fills = [&](const Stmt* use) {
    const Stmt* at = subject.outline[use].parent;
    while (isa_and_nonnull<MemberExpr, ImplicitCastExpr>(at)) at = subject.outline[at].parent;
    const auto call = at ? invocationOf(*at) : std::nullopt;
    if (!call || !call->callee || !call->hasObject || !call->arguments.front() || !isStandard(*call->callee) ||
        call->arguments.front()->IgnoreImpCasts() != use)
      return false;
    at = subject.outline[at].parent;
    if (isa_and_nonnull<ExprWithCleanups>(at)) at = subject.outline[at].parent;
    return isa_and_nonnull<CompoundStmt, IfStmt, ForStmt, CXXForRangeStmt, WhileStmt>(at) &&
           (llvm::is_contained({OO_Equal, OO_PlusEqual}, call->callee->getOverloadedOperator()) ||
            llvm::is_contained({"append", "assign", "push_back", "emplace_back", "reserve", "resize", "clear"},
                               identifierOf(call->callee)));
  };
  std::ptrdiff_t mentions =
      llvm::count_if(subject.mentionsOf(variable), [&](unsigned at) { return span.contains(at); });
  for (const DeclRefExpr* use : subject.outline.usesOf(&variable)) {
    const auto offset = subject.text.offsetOf(use->getLocation());
    if (offset && !span.contains(*offset)) continue;
    if (!fills(use)) return false;
    --mentions;
  }
  return mentions <= 0;
}

llvm::Expected<std::vector<std::string>> proveLambda(const Subject& subject, llvm::ArrayRef<const Stmt*> code) {
  std::vector<std::string> doubts;
  std::string obstacle;
  for (const Stmt* statement : code)
    forEachEvaluated(statement, [&](const Stmt& stmt) {
      const auto call = invocationOf(stmt);
      const llvm::StringRef callee = identifierOf(call ? call->callee : nullptr);
      const auto* thrown = dyn_cast<CXXThrowExpr>(&stmt);
      if (isa<CoroutineSuspendExpr>(stmt)) obstacle = "a lambda cannot hold the suspension that lies within its uses";
      if (isa<IndirectGotoStmt, AddrLabelExpr>(stmt) || (isa<GCCAsmStmt>(stmt) && cast<GCCAsmStmt>(stmt).isAsmGoto()))
        obstacle = "a computed jump cannot move into a lambda";
      if (callee.ends_with("alloca") || callee.contains("alloca_with") || callee.ends_with("setjmp") ||
          callee.ends_with("frame_address") || callee.starts_with("__builtin_coro"))
        obstacle = text("`{0}` depends on the function that calls it", callee);
      if (namesItsFunction(stmt) && !feedsAssertion(&stmt, subject.outline) && doubts.empty())
        doubts.emplace_back("`__func__` or a source location would name the lambda instead");
      if (thrown && thrown->isThrownVariableInScope() && !isPlain(thrown->getSubExpr()->getType()))
        doubts.emplace_back("a thrown variable might be copied instead of moved");
    });
  if (!obstacle.empty()) return failure("{0}", obstacle);
  return doubts;
}

}  // namespace corosize
