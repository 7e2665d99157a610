#include "worker/tweaks/proof.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

#include "support/error.h"
#include "worker/pointers/c_library.h"
#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

bool feedsAssertion(const Stmt* stmt, const Outline& outline) {
  for (; isa_and_nonnull<Expr>(stmt); stmt = outline[stmt].parent)
    if (isFailedAssertion(*stmt)) return true;
  return false;
}

/// `alloca`, `setjmp`, and any function of the compiler's that is not known to do the same in a lambda.
bool dependsOnCaller(const FunctionDecl& callee) {
  const Builtin::Context& builtins = callee.getASTContext().BuiltinInfo;
  const unsigned id = callee.getBuiltinID();
  if (id == 0 || callee.hasAttr<ReturnsTwiceAttr>()) return callee.hasAttr<ReturnsTwiceAttr>();
  return llvm::StringRef(builtins.getName(id)).contains("alloca") ||
         !(builtins.isLibFunction(id) || builtins.isPredefinedLibFunction(id) || builtins.isConst(id) ||
           builtins.isPure(id) || builtins.isConstantEvaluated(id) || builtins.hasCustomTypechecking(id) ||
           callee.isNoReturn());
}

/// Also in the default arguments of the functions by which an await waits.
void forEachMoved(const Stmt* code, llvm::function_ref<void(const Stmt&)> visit) {
  forEachEvaluated(code, [&](const Stmt& stmt) {
    visit(stmt);
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&stmt))
      for (const Expr* step : {await->getReadyExpr(), await->getSuspendExpr(), await->getResumeExpr()})
        forEachEvaluated(step, [&](const Stmt& part) {
          if (isa<CXXDefaultArgExpr>(part)) forEachEvaluated(&part, visit);
        });
  });
}

void doubtVaryingCode(const Subject& subject, Span span, Doubts& doubts,
                      llvm::function_ref<bool(const VaryingCode&)> matters) {
  for (const VaryingCode& code : subject.varying) {
    if (code.end <= span.begin || span.end <= code.begin || !matters(code) ||
        (code.kind == VaryingCode::Directive && code.begin < span.begin && span.end <= code.end))
      continue;
    doubts.push_back(reason(code.kind == VaryingCode::Dependent ? Code::DependsOnArguments
                            : code.kind == VaryingCode::Macro   ? Code::MacroMayDiffer
                                                                : Code::CodeLeftOut,
                            subject.lineOf(code.begin)));
    return;
  }
}

}  // namespace

bool namesItsFunction(const Stmt& stmt) {
  const auto* place = dyn_cast<SourceLocExpr>(&stmt);
  return isa<PredefinedExpr>(stmt) ||
         (place && llvm::is_contained(
                       {SourceLocIdentKind::Function, SourceLocIdentKind::FuncSig, SourceLocIdentKind::SourceLocStruct},
                       place->getIdentKind()));
}

bool isFailedAssertion(const Stmt& stmt) {
  const auto call = invocationOf(stmt);
  return call && call->callee && identifierOf(call->callee) == "__assert_fail" && isKnownCFunction(*call->callee);
}

void requireKnownKinds(const Subject& subject, llvm::ArrayRef<const Stmt*> code, Doubts& doubts) {
  const Stmt* unknown = nullptr;
  for (const Stmt* statement : code)
    forEachEvaluated(statement, [&](const Stmt& stmt) { unknown = unknown || isKnownKind(stmt) ? unknown : &stmt; });
  if (unknown) doubts.push_back(reason(Code::UnknownConstruct, subject.naming.locate(unknown->getBeginLoc()).line));
}

llvm::Expected<Doubts> proveEarlyEnd(const Subject& subject, llvm::ArrayRef<unsigned> objects,
                                     llvm::function_ref<bool(unsigned)> survives) {
  Doubts doubts;
  for (const unsigned index : objects) {
    const Object& object = subject.object(index);
    const std::string& name = subject.frame.objects[index].name;
    if (object.type->isReferenceType()) continue;
    for (unsigned holder = 0; holder < subject.frame.objects.size(); ++holder)
      if (!llvm::is_contained(objects, holder) && survives(holder) && subject.reaches(holder, index))
        return refusal(Code::StillPointedTo, subject.frame.objects[holder].name, name);
    const auto place = subject.flow.placeOf(object.key());
    const Escape escape = place ? subject.flow.escapeOf(*place) : Escape{};
    const Reason escaped = because(reason(Code::AddressOf, name), describeEscape(escape, subject.naming));
    if (escape.kind == Escape::Stored) return refusal(escaped);
    if (escape.kind != Escape::None) doubts.push_back(escaped);
    if (!destructorOnlyFrees(object.type) || (object.variable && object.variable->hasAttr<CleanupAttr>()))
      doubts.push_back(reason(Code::DestructorRunsSooner, name));
  }
  return doubts;
}

void crossCheck(const Subject& subject, llvm::ArrayRef<unsigned> objects, llvm::ArrayRef<Span> scope, Doubts& doubts) {
  const auto isInside = [&](const Location& where) {
    return where.line == 0 || llvm::any_of(scope, [&](Span span) {
             const Location begin = subject.naming.debugLocation(subject.text.at(span.begin));
             const Location end = subject.naming.debugLocation(subject.text.at(span.end));
             return where.column == 0 ? begin.line <= where.line && where.line <= end.line
                                      : begin <= where && where <= end;
           });
  };
  for (const Placement& placement : subject.placements) {
    if (!placement.object || !llvm::is_contained(objects, *placement.object)) continue;
    const bool hasDestructor = subject.object(*placement.object).type.isDestructedType();
    const auto contradicts = llvm::find_if(placement.accesses, [&](const Access& access) {
      return access.kind == Access::Publishes ||
             (!isInside(access.where) && !(access.kind == Access::Destroys && hasDestructor));
    });
    if (contradicts != placement.accesses.end())
      doubts.push_back(reason(contradicts->kind == Access::Publishes ? Code::WitnessSeesStore : Code::WitnessSeesUse,
                              placement.occupant.name, contradicts->where.line));
  }
}

void requireSameInEveryBuild(const Subject& subject, Span span, bool rewritten, Doubts& doubts) {
  doubtVaryingCode(subject, span, doubts,
                   [&](const VaryingCode& code) { return rewritten || code.kind != VaryingCode::Dependent; });
}

void requireMovableInEveryBuild(const Subject& subject, Span span, Doubts& doubts) {
  doubtVaryingCode(subject, span, doubts, [](const VaryingCode& code) {
    const auto has = [&](llvm::StringRef list) {
      return llvm::any_of(code.words.keys(), [&](llvm::StringRef word) { return listed(list, word); });
    };
    return code.kind != VaryingCode::Dependent &&
           (has(" co_await co_yield co_return break continue goto case default alloca setjmp ") ||
            (has(" __func__ __FUNCTION__ __PRETTY_FUNCTION__ __builtin_FUNCTION source_location ") &&
             !has(" assert ")));
  });
}

bool isNeverAliased(const Subject& subject, const VarDecl& variable) {
  const auto endsHere = [&](const Stmt* name) {
    // `n = 1` and `++n` are names for `n` too.
    for (const Stmt* parent = subject.outline[name].parent; isa_and_nonnull<Expr>(parent);
         name = parent, parent = subject.outline[parent].parent) {
      if (const auto* conversion = dyn_cast<CastExpr>(parent); conversion && conversion->isPRValue())
        return llvm::is_contained({CK_LValueToRValue, CK_ToVoid}, conversion->getCastKind());
      const auto* step = dyn_cast<UnaryOperator>(parent);
      const auto* assignment = dyn_cast<BinaryOperator>(parent);
      if (step && step->isPostfix()) return true;
      if (!isa<ParenExpr, FullExpr>(parent) && !(step && step->isPrefix()) &&
          !(assignment && assignment->isAssignmentOp()))
        return false;
    }
    return !isa_and_nonnull<DeclStmt, AsmStmt>(subject.outline[name].parent);
  };
  const auto uses = subject.outline.usesOf(&variable);
  return variable.getType()->isScalarType() && !variable.getType().isVolatileQualified() &&
         subject.mentionsOf(variable).size() <= uses.size() && llvm::all_of(uses, endsHere);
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

llvm::Expected<Doubts> proveLambda(const Subject& subject, llvm::ArrayRef<const Stmt*> code) {
  Doubts doubts;
  Reason obstacle;
  for (const Stmt* statement : code)
    forEachMoved(statement, [&](const Stmt& stmt) {
      const auto call = invocationOf(stmt);
      const auto* thrown = dyn_cast<CXXThrowExpr>(&stmt);
      if (isa<IndirectGotoStmt, AddrLabelExpr>(stmt) || (isa<GCCAsmStmt>(stmt) && cast<GCCAsmStmt>(stmt).isAsmGoto()))
        obstacle = Code::ComputedJump;
      if (call && call->callee && dependsOnCaller(*call->callee))
        obstacle = reason(Code::DependsOnCaller, identifierOf(call->callee));
      if (namesItsFunction(stmt) && !feedsAssertion(&stmt, subject.outline) && doubts.empty())
        doubts.emplace_back(Code::NamesTheLambda);
      if (thrown && thrown->isThrownVariableInScope() && !isPlain(thrown->getSubExpr()->getType()))
        doubts.emplace_back(Code::ThrowMayCopy);
    });
  if (!obstacle.empty()) return refusal(obstacle);
  // A target, a section or a sanitizer's exemption holds for the coroutine's own code only.
  for (const Attr* attribute : subject.analysis.body.function->attrs())
    if (!attribute->isImplicit() &&
        !isa<AnnotateAttr, WarnUnusedResultAttr, UnusedAttr, UsedAttr, DeprecatedAttr, OverrideAttr, FinalAttr,
             NoInlineAttr, AlwaysInlineAttr, HotAttr, ColdAttr, VisibilityAttr, AbiTagAttr, NonNullAttr,
             CoroWrapperAttr, CoroDisableLifetimeBoundAttr>(attribute))
      doubts.push_back(reason(Code::LosesAttribute, attribute->getSpelling()));
  return doubts;
}

}  // namespace corosize
