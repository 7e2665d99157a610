#include "worker/tasks/custody.h"

#include "worker/frontend/outline.h"

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMaxDepth = 8;

bool isTakenBy(const Invocation& call, const Stmt* argument, unsigned depth);

class Custody {
 public:
  Custody(const FunctionDecl& definition, unsigned depth) : outline_(definition), depth_(depth) {}

  /// `holder` is a parameter or a local variable, or null for `this`.
  bool leaves(const ValueDecl* holder) {
    if (!followed_.insert(holder).second) return false;
    if (holder) return llvm::any_of(outline_.usesOf(holder), [&](const Expr* use) { return leavesFrom(use); });
    return llvm::any_of(outline_.order(),
                        [&](const Stmt* stmt) { return isa<CXXThisExpr>(stmt) && leavesFrom(cast<Expr>(stmt)); });
  }

 private:
  /// `at` is the task, a part of it, or a new object that it has been moved into.
  bool leavesFrom(const Expr* at) {
    for (bool moved = false;;) {
      const Stmt* parent = outline_[at].parent;
      const auto* expr = dyn_cast_or_null<Expr>(parent);
      if (const auto* declaration = dyn_cast_or_null<DeclStmt>(parent))
        return llvm::any_of(declaration->decls(), [&](const Decl* decl) {
          const auto* variable = dyn_cast<VarDecl>(decl);
          return variable && variable->getInit() == at && (variable->hasLocalStorage() ? leaves(variable) : moved);
        });
      if (!expr) return moved && (!parent || isa<ReturnStmt, CoreturnStmt>(parent));
      if (isa<CoroutineSuspendExpr>(expr) || (!moved && at->getType().isConstQualified())) return false;
      if (const auto* binary = dyn_cast<BinaryOperator>(expr))
        return binary->isAssignmentOp() && (moved || binary->getLHS() == at);
      if (isa<CXXNewExpr, LambdaExpr>(expr)) return true;

      const auto* member = dyn_cast<MemberExpr>(at);
      if (const auto call = invocationOf(*expr); call && !isIdentity(call->named)) {
        const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(call->named);
        const FunctionDecl* definition = call->callee ? call->callee->getDefinition() : nullptr;
        const Stmt* argument = member && isa<CXXMethodDecl>(member->getMemberDecl()) ? member->getBase() : at;
        if (constructor && constructor->isCopyOrMoveConstructor()) {
          if (constructor->isTrivial() && !moved) return false;  // A copy of its handle.
        } else if (definition && coroutineBodyOf(*definition)) {
          if (!expr->getType().isDestructedType()) return true;  // A coroutine that nothing owns is a root.
        } else {
          return isTakenBy(*call, argument, depth_ + 1);
        }
        moved = true;
      } else if (const auto* cast = dyn_cast<CastExpr>(expr); cast && cast->getCastKind() == CK_LValueToRValue) {
        return false;
      }
      at = expr;
    }
  }

  const Outline outline_;
  unsigned depth_;
  llvm::DenseSet<const ValueDecl*> followed_;
};

bool isTakenBy(const Invocation& call, const Stmt* argument, unsigned depth) {
  const FunctionDecl* definition = call.callee ? call.callee->getDefinition() : nullptr;
  const auto* found = llvm::find(call.arguments, argument);
  if (!definition || found == call.arguments.end()) return true;
  const auto* method = dyn_cast<CXXMethodDecl>(definition);
  const bool isObject = call.hasObject && found == call.arguments.begin();
  if (isObject && method && method->isConst()) return false;
  const unsigned index = found - call.arguments.begin() - call.hasObject;
  if (depth > kMaxDepth || isStandard(*definition) || definition->isDefaulted() ||
      (!isObject && index >= definition->getNumParams()))
    return true;
  return Custody(*definition, depth).leaves(isObject ? nullptr : definition->getParamDecl(index));
}

}  // namespace

bool takesAway(const Invocation& call, const Stmt* argument) { return !blocks(call) && isTakenBy(call, argument, 0); }

bool mayRunGivenTask(const FunctionDecl& definition, TaskTypes& tasks) {
  return llvm::any_of(definition.parameters(), [&](const ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    if (type->isLValueReferenceType() || !tasks.canOwn(type.getNonReferenceType())) return false;
    bool waits = false;
    forEachEvaluated(definition.getBody(), [&](const Stmt& part) {
      const auto call = invocationOf(part);
      // Whatever its name, any function but the standard's may run the queue that the task has gone to.
      waits = waits || (call && (blocks(*call) || (isa<CallExpr>(part) && !(call->named && isStandard(*call->named)))));
    });
    return waits || !Custody(definition, 0).leaves(parameter);
  });
}

bool blocks(const Invocation& call) {
  const bool isObject = call.named && call.named->getOverloadedOperator() == OO_Call;  // folly's blockingWait is one.
  const llvm::StringRef name = identifierOf(isObject ? dyn_cast<NamedDecl>(call.named->getDeclContext()) : call.named);
  if (name == "get")
    return identifierOf(dyn_cast<NamedDecl>(call.named->getDeclContext())).contains_insensitive("future");
  const bool waits =
      name.contains_insensitive("await") ? name.starts_with_insensitive("sync") : name.contains_insensitive("wait");
  return (waits && !name.starts_with_insensitive("async")) || llvm::is_contained({"join", "acquire", "block_on"}, name);
}

}  // namespace corosize
