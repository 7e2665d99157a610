#include "worker/lint/late_uses.h"

#include "support/error.h"
#include "worker/uses/referent.h"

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
    return paths.noteAt(use, text("`{0}` is used after that", what));
  };
  if (const std::vector<Crossing> found = paths.crossings({.ends = ends, .isUse = isUse}); !found.empty())
    uses.push_back({parameter, paths.noteAt(*found[0].suspension, "the coroutine suspends here"), used(*found[0].use)});
  else if (paths.isLazy())
    uses.push_back({parameter,
                    {paths.naming().locate(coroutine.getLocation()), "the coroutine suspends before its body"},
                    used(*first),
                    /*isAtStart=*/true});
}

}  // namespace

std::vector<LateUse> findLateUses(const FunctionDecl& coroutine, const Paths& paths) {
  std::vector<LateUse> uses;
  const auto* method = dyn_cast<CXXMethodDecl>(&coroutine);
  const bool hasOwnObject = method && method->isExplicitObjectMemberFunction();
  const ParmVarDecl* self = hasOwnObject ? coroutine.getParamDecl(0) : nullptr;
  const auto usesObject = [&](const Stmt& stmt) {
    const auto* name = dyn_cast<DeclRefExpr>(&stmt);
    return isa<CXXThisExpr>(stmt) ||
           (name && (name->getDecl() == self || (name->refersToEnclosingVariableOrCapture() && !name->isNonOdrUse())));
  };
  if (method && method->isInstance() && (!self || self->getType()->isReferenceType()))
    addLateUse(0, "", usesObject, {}, coroutine, paths, uses);
  for (const auto [index, parameter] : llvm::enumerate(coroutine.parameters().drop_front(hasOwnObject ? 1 : 0))) {
    if (!parameter->getType()->isReferenceType() && !isView(parameter->getType())) continue;
    const auto assigns = [&](const Stmt& stmt) { return repoints(stmt, *parameter); };
    addLateUse(
        index + 1, parameter->getNameAsString(), [&](const Stmt& stmt) { return variableIn(&stmt) == parameter; },
        assigns, coroutine, paths, uses);
  }
  return uses;
}

}  // namespace corosize
