// Put it on the heap. The object lives as long as before, and each run of its declaration costs an allocation.
//
//   Parser parser(limits);   =>   const std::unique_ptr<Parser> parser_storage(new Parser(limits));
//                                 auto& parser = *parser_storage;
#include <clang/AST/ASTContext.h>
#include <clang/Basic/TargetInfo.h>

#include "support/error.h"
#include "worker/pointers/library_types.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/tweak.h"
#include "worker/tweaks/wrapper.h"

namespace corosize {

using namespace clang;

namespace {

/// Whether `new` and `unique_ptr` make and destroy it as its declaration did.
llvm::Error requireHeapWorks(const VarDecl& variable, const Subject& subject) {
  const ASTContext& ast = subject.naming.ast();
  const QualType type = variable.getType();
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (hasOwnAllocator(record)) return refusal(Code::OwnOperatorNew);
  if (record && !record->hasTrivialDestructor() &&
      !record->getDestructor()->getType()->castAs<FunctionProtoType>()->isNothrow())
    return refusal(Code::DestructorMayThrow);
  if (subject.variation.differs(type, {"operator", "new"}) || subject.variation.differs(type, {"noexcept", "false"}))
    return refusal(Code::DeclarationMayDiffer);
  const unsigned natural = ast.getTypeAlign(type.getCanonicalType());
  if (ast.getTypeAlign(type) > natural ||
      (natural > ast.getTargetInfo().getNewAlign() && !ast.getLangOpts().AlignedAllocation))
    return refusal(Code::AlignmentLost);
  if (coroutineBodyOf(*subject.analysis.body.function)->getReturnStmtOnAllocFailure())
    return refusal(Code::ReportsFailedAllocation);
  return llvm::Error::success();
}

/// A reference is not moved from by co_return or throw, and decltype sees another type.
llvm::Error requireReferenceWorks(const VarDecl& variable, const Subject& subject) {
  const auto uses = subject.outline.usesOf(&variable);
  for (const unsigned offset : subject.mentionsOf(variable)) {
    Doubts doubts;
    requireSameInEveryBuild(subject, {offset, offset + 1}, /*rewritten=*/false, doubts);
    if (!doubts.empty() && subject.count("co_return", subject.body) + subject.count("throw", subject.body) != 0)
      return refusal(doubts.front());
    // From the last semicolon, so that a macro, a decltype(auto) variable and a lambda's return type all count.
    const llvm::StringRef before = subject.text.whole().take_front(offset);
    const Span statement{static_cast<unsigned>(before.rfind(';') + 1), offset + 1};
    if (subject.count("decltype", statement) + subject.count("__decltype", statement) != 0 ||
        (before.substr(subject.body.begin).contains("decltype(auto)") && before.rtrim().ends_with("return")))
      return refusal(Code::SeenByDecltype, subject.lineOf(offset));
  }
  for (const DeclRefExpr* use : uses)
    if (const auto* moved = dyn_cast_or_null<ImplicitCastExpr>(subject.outline[use].parent); moved && moved->isXValue())
      return refusal(Code::MovedFrom, subject.naming.locate(use->getLocation()).line);
  for (const Object& object : subject.analysis.body.objects)
    if (const auto* bound = dyn_cast_or_null<MaterializeTemporaryExpr>(object.expr);
        bound && bound->getExtendingDecl() == &variable)
      return refusal(Code::KeepsTemporary);
  return llvm::Error::success();
}

bool isLargeVariable(const Subject& subject, const Placement& placement) {
  constexpr Bytes kLeast = 256;
  return isLocal(subject, placement) && subject.object(*placement.object).variable && placement.occupant.size >= kLeast;
}

llvm::Expected<Variants> moveToHeap(const Subject& subject, const Placement& placement) {
  const VarDecl& variable = *subject.object(*placement.object).variable;
  const SourceText& code = subject.text;
  const auto* declaration = dyn_cast_or_null<DeclStmt>(subject.outline.declarationOf(&variable));
  const auto whole = declaration ? code.exactSpan(declaration->getSourceRange()) : std::nullopt;
  const auto name = code.exactSpan({variable.getLocation(), variable.getLocation()});
  if (!whole || !name || !declaration->isSingleDecl() || isa<DecompositionDecl>(variable) || variable.hasAttrs() ||
      variable.isConstexpr() || !isa_and_nonnull<CompoundStmt>(subject.outline[declaration].parent) ||
      containsSuspension(declaration))
    return refusal(Code::NotPlainDeclaration);
  Doubts doubts;
  requireSameInEveryBuild(subject, *whole, /*rewritten=*/true, doubts);
  if (!doubts.empty() || !subject.canMove(*whole)) return refusal(Code::DeclarationMayDiffer);
  if (llvm::Error error = requireHeapWorks(variable, subject)) return error;
  if (llvm::Error error = requireReferenceWorks(variable, subject)) return error;
  const std::string owner = variable.getName().str() + "_storage";
  if (subject.count(owner, {0, ~0U}) != 0) return refusal(Code::NameTaken, owner);
  if (subject.count(variable.getName(), *whole) > 1) return refusal(Code::NotPlainDeclaration);

  const llvm::StringRef type = code[{whole->begin, name->begin}].trim();
  const bool isDeduced = variable.getType()->getContainedDeducedType() != nullptr;
  if (type.contains("decltype")) return refusal(Code::NotPlainDeclaration);
  const std::string gap = code.ownLines(*whole) ? (code.newline() + code.indentationAt(whole->begin)).str() : " ";
  llvm::StringRef rest = code[{name->end, whole->end - 1}].trim();
  std::string made;
  if (variable.getType()->isArrayType()) {
    const llvm::StringRef bounds = rest.take_until([](char c) { return c == '=' || c == '{'; }).rtrim();
    const llvm::StringRef value = rest.drop_front(bounds.size()).ltrim("= ");
    if (bounds.starts_with("[]") || !bounds.ends_with("]")) return refusal(Code::SizeNotStated);
    // An array of one array, so that the reference has the old type and sizeof gives the old size.
    made = text("const std::unique_ptr<{0}[]{1}> {2}(new {0}[1]{1}{3});{4}auto& {5} = {2}[0];", type, bounds, owner,
                value.empty() ? "" : "{" + value.str() + "}", gap, variable.getName());
  } else {
    // `T x = value` differs from `T x(value)` only if the value is not already a T.
    const bool copies = rest.consume_front("=");
    rest = rest.ltrim();
    const Expr* value = variable.getInit() ? variable.getInit()->IgnoreUnlessSpelledInSource() : nullptr;
    if (copies && !rest.starts_with("{") &&
        !(value->isPRValue() && ASTContext::hasSameUnqualifiedType(value->getType(), variable.getType())))
      return refusal(Code::InitialiserConverts);
    const std::string creation =
        text("new {0}{1}", type, copies && !rest.starts_with("{") ? "(" + rest.str() + ")" : rest.str());
    // A deduced type is deduced again, by `new`, and the owner takes it from there.
    made = isDeduced ? text(
                           "auto& {0} = *{1};{2}const std::unique_ptr<std::remove_reference_t<decltype({0})>> "
                           "{3}(std::addressof({0}));",
                           variable.getName(), creation, gap, owner)
                     : text("const std::unique_ptr<{0}> {1}({2});{3}auto& {4} = *{1};", type, owner, creation, gap,
                            variable.getName());
  }
  Variant variant{.title = text("put `{0}` on the heap: the same lifetime, and one more allocation{1}{2}",
                                variable.getName(),
                                subject.outline[declaration].loop ? " in each iteration of its loop" : "",
                                subject.naming.ast().getLangOpts().CXXExceptions
                                    ? ""
                                    : ", whose failure ends the program, since this build has no exceptions")};
  if (auto line = include("memory", subject)) variant.edits.push_back(std::move(*line));
  variant.edits.push_back(code.edit(*whole, made));
  return Variants{std::move(variant)};
}

}  // namespace

extern const Tweak kMoveToHeap{isLargeVariable, moveToHeap, /*usesHeap=*/true};

}  // namespace corosize
