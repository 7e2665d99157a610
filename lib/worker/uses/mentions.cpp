#include "worker/uses/mentions.h"

#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

const CXXRecordDecl* selfDeletedBy(const Stmt* stmt) {
  const auto* deletion = dyn_cast<CXXDeleteExpr>(stmt);
  const auto* self = deletion ? dyn_cast<CXXThisExpr>(deletion->getArgument()->IgnoreParenCasts()) : nullptr;
  return self ? self->getType()->getPointeeCXXRecordDecl() : nullptr;
}

const Mentions::Index& Mentions::index() {
  if (index_) return *index_;
  index_.emplace();
  for (const FunctionDecl* function :
       llvm::concat<const FunctionDecl* const>(definitions_.own, definitions_.coroutines))
    if (function->getBody() && !function->isDefaulted() && !isInSystemHeader(*function))
      for (const Stmt* stmt : callees_.outlineOf(*function).order())
        if (const auto* expr = dyn_cast<Expr>(stmt)) add(*expr, *function);
  // The constructor of a registration changes the registry of another object, which is in use.
  for (auto& entry : index_->changes)
    std::erase_if(entry.second, [&](const Change& change) {
      return isa<FieldDecl>(entry.first.root) &&
             entry.first.root->getDeclContext() == change.function->getDeclContext() && isSetUp(*change.function);
    });
  return *index_;
}

void Mentions::add(const Expr& expr, const FunctionDecl& function) {
  const Decl* named = nullptr;
  if (const auto* name = dyn_cast<DeclRefExpr>(&expr)) named = name->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(&expr)) named = member->getMemberDecl();
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&expr); call && call->getOperator() == OO_Call)
    named = call->getArg(0)->IgnoreImpCasts()->getType()->getAsCXXRecordDecl();
  if (named && !(isa<VarDecl>(named) && cast<VarDecl>(named)->hasLocalStorage()))
    index_->named[named->getCanonicalDecl()].push_back({&function, &expr});
  if (const std::optional<Change> change = changeBy(expr, function, callees_))
    index_->changes[change->container].push_back(*change);

  if (const CXXRecordDecl* deleted = selfDeletedBy(&expr)) index_->counted.insert(deleted->getCanonicalDecl());
  const CXXRecordDecl* record = expr.getType().isNull() ? nullptr : expr.getType()->getAsCXXRecordDecl();
  if (!record || !index_->classes.insert(record).second || !isListed(callees_.library.counted, Naming::bare(*record)))
    return;
  const Types types = templateTypes(record);
  if (const CXXRecordDecl* target = types.empty() ? nullptr : types.front()->getAsCXXRecordDecl())
    index_->counted.insert(target->getCanonicalDecl());
}

bool Mentions::isCounted(const CXXRecordDecl& record) {
  return index().counted.contains(record.getCanonicalDecl()) ||
         isListed(callees_.library.counted, Naming::bare(record)) ||
         (record.hasDefinition() && llvm::any_of(record.bases(), [&](const CXXBaseSpecifier& base) {
            return isCounted(*base.getType()->getAsCXXRecordDecl());
          }));
}

const Change* Mentions::endOf(const CXXRecordDecl& record) {
  const auto isOwned = [&](QualType type) {
    const CXXRecordDecl* owner = type->getAsCXXRecordDecl();
    const auto isIt = [&](QualType target) { return declaresSameEntity(target->getAsCXXRecordDecl(), &record); };
    return isIt(type) ||
           (type.isDestructedType() && identifierOf(owner) != "weak_ptr" && llvm::any_of(templateTypes(owner), isIt));
  };
  const SourceManager& sources = callees_.naming.ast().getSourceManager();
  const Change* first = nullptr;
  for (const auto& [container, changes] : index().changes)
    for (const Change& change : changes)
      if (const CXXRecordDecl* type = change.type->getAsCXXRecordDecl();
          change.removes && !isIdentity(invocationOf(*change.expr)->named) &&
          llvm::any_of(templateTypes(type), isOwned) &&
          (!first || sources.isBeforeInTranslationUnit(change.expr->getBeginLoc(), first->expr->getBeginLoc())))
        first = &change;
  return first;
}

bool Mentions::isSetUp(const FunctionDecl& function, unsigned depth) {
  constexpr unsigned kMaxDepth = 3;
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (!method || depth == kMaxDepth) return false;
  const auto isOwnSetUp = [&](const Mention& call) {
    const auto* caller = dyn_cast<CXXMethodDecl>(call.function);
    return caller && caller->getParent() == method->getParent() && isSetUp(*caller, depth + 1);
  };
  return isa<CXXConstructorDecl, CXXDestructorDecl>(method) ||
         (!of(function).empty() && llvm::all_of(of(function), isOwnSetUp));
}

}  // namespace corosize
