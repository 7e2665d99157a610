#include "worker/lint/paths.h"

#include <set>

#include "worker/pointers/library_types.h"
#include "worker/uses/invocations.h"

namespace corosize {

using namespace clang;

namespace {

constexpr std::size_t kMaxCrossings = 4;

bool declinesToSuspend(const CoroutineSuspendExpr& await, const ASTContext& ast) {
  const auto call = invocationOf(*await.getSuspendExpr()->IgnoreImplicit());
  const auto* body = dyn_cast_or_null<CompoundStmt>(call && call->callee ? call->callee->getBody() : nullptr);
  const auto* only = body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  bool suspends = true;
  return only && only->getRetValue() && only->getRetValue()->getType()->isBooleanType() &&
         only->getRetValue()->EvaluateAsBooleanCondition(suspends, ast) && !suspends;
}

}  // namespace

bool canSuspend(const CoroutineSuspendExpr& await, const ASTContext& ast) {
  return constantReadiness(await, ast) != true && !declinesToSuspend(await, ast);
}

const Expr* valueIn(const Expr& operand) {
  const Expr* value = withoutWrappers(&operand);
  while (const auto* held = dyn_cast<MaterializeTemporaryExpr>(value)) value = withoutWrappers(held->getSubExpr());
  return value;
}

Awaited awaitedAs(const Expr& operand, const Naming& naming) {
  const Expr* value = valueIn(operand);
  const auto call = isa<CallExpr>(value) ? invocationOf(*value) : std::nullopt;
  return {call && call->named ? naming.function(*call->named) : "", naming.type(value->getType().getUnqualifiedType())};
}

Paths::Paths(const Analysis& analysis, const Naming& naming) : analysis_(analysis), naming_(naming) {
  if (!analysis.control.cfg) return;
  for (const CFGBlock* block : *analysis.control.cfg)
    for (const auto [index, element] : llvm::enumerate(*block)) {
      const std::optional<CFGStmt> statement = element.getAs<CFGStmt>();
      if (!statement) continue;
      after_[statement->getStmt()] = {block, index + 1};
      if (const auto* declaration = dyn_cast<DeclStmt>(statement->getStmt()))
        for (const Decl* decl : declaration->decls()) after_[decl] = {block, index + 1};
    }
}

void Paths::walk(Position start, llvm::function_ref<bool(const Stmt&, Position)> visit) const {
  llvm::DenseSet<const CFGBlock*> seen;
  std::vector<Position> work{start};
  for (std::size_t next = 0; next < work.size(); ++next) {
    auto [block, index] = work[next];
    for (; index < block->size(); ++index)
      if (const auto statement = (*block)[index].getAs<CFGStmt>();
          statement && !visit(*statement->getStmt(), {block, index + 1}))
        break;
    if (index < block->size()) continue;
    for (const CFGBlock* successor : block->succs())
      if (successor && seen.insert(successor).second) work.emplace_back(successor, 0);
    for (const CFGBlock* handler : analysis_.control.handlers[block->getBlockID()])
      if (seen.insert(handler).second) work.emplace_back(handler, 0);
  }
}

std::vector<Crossing> Paths::crossings(const Query& query) const {
  const CFG* graph = analysis_.control.cfg.get();
  const void* origin = query.from ? static_cast<const void*>(query.from) : static_cast<const Decl*>(query.declared);
  if (!graph || (origin && !after_.contains(origin))) return {};
  const std::vector<Object>& objects = analysis_.body.objects;
  const auto owner = query.within ? llvm::find_if(objects, [&](const Object& o) { return o.variable == query.within; })
                                  : objects.end();
  if (query.within && (owner == objects.end() || owner->alive.empty())) return {};
  const auto ends = [&](const Stmt& stmt) {
    const auto* declaration = dyn_cast<DeclStmt>(&stmt);
    const auto suspension = analysis_.control.suspensions.find(&stmt);
    if (suspension != analysis_.control.suspensions.end())
      return query.within && !llvm::binary_search(owner->alive, suspension->second);
    return (declaration && llvm::is_contained(declaration->decls(), query.within)) || (query.ends && query.ends(stmt));
  };

  std::vector<Crossing> found;
  std::set<Awaited> kinds;
  walk(origin ? after_.lookup(origin) : Position(&graph->getEntry(), 0), [&](const Stmt& stmt, Position next) {
    if (found.size() == kMaxCrossings || ends(stmt)) return false;
    const auto index = analysis_.control.suspensions.find(&stmt);
    if (index == analysis_.control.suspensions.end()) return true;
    Crossing crossing{analysis_.body.suspensions[index->second]};
    if (!canSuspend(*crossing.suspension, naming_.ast()) || (query.counts && !query.counts(*crossing.suspension)))
      return true;
    Awaited kind = awaitedAs(*crossing.suspension->getOperand(), naming_);
    if (kinds.contains(kind)) return true;
    if (query.isUse)
      walk(next, [&](const Stmt& later, Position) {
        if (!crossing.use && query.isUse(later)) crossing.use = &later;
        return !crossing.use && !ends(later) && !(query.shields && query.shields(later));
      });
    if (query.isUse && !crossing.use) crossing.use = deferredUse(index->second, query.isUse);
    if (query.isUse && !crossing.use) return true;
    kinds.insert(std::move(kind));
    found.push_back(crossing);
    return true;
  });
  return found;
}

const Stmt* Paths::deferredUse(unsigned suspension, Test isUse) const {
  const Stmt* use = nullptr;
  for (const Object& object : analysis_.body.objects)
    if (object.variable && llvm::binary_search(object.alive, suspension) && isScopeGuard(*object.variable))
      forEachEvaluated(object.variable->getInit(), [&](const Stmt& part) {
        if (const auto* lambda = dyn_cast<LambdaExpr>(&part))
          for (const Expr* captured : lambda->capture_inits())
            use = !use && captured && isUse(*captured) ? captured : use;
      });
  return use;
}

bool isScopeGuard(const VarDecl& variable) {
  const CXXDestructorDecl* destructor = destructorOf(variable.getType());
  const auto isClosure = [](QualType type) {
    return type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->isLambda();
  };
  return destructor && destructor->isUserProvided() && llvm::any_of(templateTypes(destructor->getParent()), isClosure);
}

bool Paths::isAliveAt(const VarDecl& local, const Stmt& suspension) const {
  const unsigned index = llvm::find(analysis_.body.suspensions, &suspension) - analysis_.body.suspensions.begin();
  return llvm::any_of(analysis_.body.objects, [&](const Object& object) {
    return object.variable == &local && llvm::binary_search(object.alive, index);
  });
}

bool Paths::isLazy() const {
  const CoroutineSuspendExpr* initial = analysis_.body.suspensions.front();
  return initial && constantReadiness(*initial, naming_.ast()) == false && canSuspend(*initial, naming_.ast());
}

Note Paths::noteAt(const Stmt& where, std::string message) const {
  const auto* suspension = dyn_cast<CoroutineSuspendExpr>(&where);
  return {naming_.locate(suspension ? suspension->getKeywordLoc() : where.getBeginLoc()), std::move(message)};
}

}  // namespace corosize
