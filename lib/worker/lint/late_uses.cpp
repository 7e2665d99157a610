#include "worker/lint/late_uses.h"

#include "support/error.h"
#include "worker/lint/loans.h"

namespace corosize {

using namespace clang;

namespace {

void addLateUse(unsigned parameter, const std::string& name, Paths::Test isUse, Paths::Test ends,
                const FunctionDecl& coroutine, const Paths& paths, std::vector<LateUse>& uses) {
  const Stmt* first = nullptr;
  forEachEvaluated(writtenBodyOf(coroutine), [&](const Stmt& stmt) {
    if (!first && isUse(stmt)) first = &stmt;
  });
  if (!first) return;
  const auto used = [&](const Stmt& use) {
    const std::string what = !name.empty()           ? name
                             : isa<CXXThisExpr>(use) ? "this"
                                                     : paths.naming().excerpt(use.getSourceRange());
    return paths.noteAt(use, text("`{0}` is used here, after the suspension", what));
  };
  if (const std::vector<Crossing> found = paths.crossings({.ends = ends, .isUse = isUse}); !found.empty())
    uses.push_back({parameter, paths.noteAt(*found[0].suspension, "the coroutine suspends here"), used(*found[0].use)});
  else if (paths.isLazy())
    uses.push_back({parameter,
                    {paths.naming().locate(coroutine.getLocation()), "the coroutine suspends before its body"},
                    used(*first),
                    /*isAtStart=*/true});
}

/// The locals that refer to what the caller has lent, with the parameter that each comes from.
llvm::DenseMap<const VarDecl*, unsigned> aliasesIn(const FunctionDecl& coroutine, Callees& callees) {
  llvm::DenseMap<const VarDecl*, unsigned> aliases;
  for (const Stmt* stmt : callees.outlineOf(coroutine).order())
    if (const auto* declaration = dyn_cast<DeclStmt>(stmt))
      for (const Decl* decl : declaration->decls())
        if (const auto* local = dyn_cast<VarDecl>(decl); local && local->hasLocalStorage() && local->getInit())
          if (const auto parameter =
                  parameterWith(referentOf(*local->getInit(), local->getType(), coroutine, callees), coroutine))
            aliases[local] = *parameter;
  return aliases;
}

std::vector<LateUse> ownUses(const FunctionDecl& coroutine, const Paths& paths, Callees& callees) {
  std::vector<LateUse> uses;
  const auto aliases = aliasesIn(coroutine, callees);
  const auto isAlias = [&](const Stmt& stmt, unsigned parameter) {
    return aliases.contains(variableIn(&stmt)) && aliases.lookup(variableIn(&stmt)) == parameter;
  };
  const auto* method = dyn_cast<CXXMethodDecl>(&coroutine);
  const bool hasOwnObject = method && method->isExplicitObjectMemberFunction();
  const ParmVarDecl* self = hasOwnObject ? coroutine.getParamDecl(0) : nullptr;
  const auto usesObject = [&](const Stmt& stmt) {
    const auto* name = dyn_cast<DeclRefExpr>(&stmt);
    return isa<CXXThisExpr>(stmt) || isAlias(stmt, 0) ||
           (name && (name->getDecl() == self || (name->refersToEnclosingVariableOrCapture() && !name->isNonOdrUse())));
  };
  if (method && method->isInstance() && (!self || self->getType()->isReferenceType()))
    addLateUse(0, "", usesObject, {}, coroutine, paths, uses);
  for (const auto [index, parameter] : llvm::enumerate(coroutine.parameters().drop_front(hasOwnObject ? 1 : 0))) {
    if (!parameter->getType()->isReferenceType() && !isView(parameter->getType())) continue;
    const auto assigns = [&](const Stmt& stmt) { return repoints(stmt, *parameter); };
    const auto isUse = [&](const Stmt& stmt) { return variableIn(&stmt) == parameter || isAlias(stmt, index + 1); };
    addLateUse(index + 1, parameter->getNameAsString(), isUse, assigns, coroutine, paths, uses);
  }
  return uses;
}

}  // namespace

std::vector<LateUse> findLateUses(const FunctionDecl& function, const Paths* paths, const LintContext& context) {
  // A caller in this unit looks into a plain function for itself.
  if (!paths &&
      (!function.isExternallyVisible() || function.isInlined() || !context.tasks.isTask(function.getReturnType())))
    return {};
  std::vector<LateUse> uses = paths ? ownUses(function, *paths, context.callees) : std::vector<LateUse>();
  if (paths && paths->isLazy()) return uses;  // Its start is a suspension.
  for (const Loan& loan : loansThrough(function, context)) {
    const auto isOwn = [&](const LateUse& use) { return use.parameter == loan.parameter && use.callee.empty(); };
    if (llvm::none_of(uses, isOwn))
      uses.push_back({loan.parameter, loan.notes.front(), {}, false, context.symbolOf(*loan.coroutine), loan.lent});
  }
  return uses;
}

}  // namespace corosize
