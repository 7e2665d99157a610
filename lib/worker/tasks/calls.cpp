#include "worker/tasks/calls.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <set>

#include "worker/tasks/contract.h"
#include "worker/tasks/ownership.h"

namespace corosize {

using namespace clang;

namespace {

/// Whether a task that no call here has made can have come from anywhere but the parameters.
bool comesFromParameters(const Expr& operand, const Outline& outline, unsigned depth = 0) {
  bool fromParameters = false;
  forEachEvaluated(&operand, [&](const Stmt& part) {
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (isa<CXXThisExpr>(part) || isa_and_nonnull<ParmVarDecl>(variable) ||
        (name && name->refersToEnclosingVariableOrCapture()))
      fromParameters = true;
    else if (variable && variable->getInit() && outline.declarationOf(variable) && depth < 8)
      fromParameters = fromParameters || comesFromParameters(*variable->getInit(), outline, depth + 1);
  });
  return fromParameters;
}

/// The call or lambda that gets write access to the variable of `use`, unless it is the standard library's.
const Expr* writerOf(const DeclRefExpr& use, const Outline& outline) {
  for (const Expr* at = &use; !at->getType().isConstQualified();) {
    const auto* parent = dyn_cast_or_null<Expr>(outline[at].parent);
    if (!parent || isa<LambdaExpr>(parent)) return parent;
    if (const auto call = invocationOf(*parent))
      return at->isXValue() || (call->named && isStandard(*call->named)) ? nullptr : parent;
    if (!isa<ImplicitCastExpr, ParenExpr, MemberExpr, UnaryOperator>(parent)) break;
    at = parent;
  }
  return nullptr;
}

/// Each local container of tasks with its first writer, other than one of `sites` or a call that takes a site's task.
llvm::MapVector<const ValueDecl*, const Expr*> filledByOthers(llvm::ArrayRef<const Expr*> sites, const Outline& outline,
                                                              TaskTypes& tasks) {
  llvm::DenseSet<const Stmt*> accounted(sites.begin(), sites.end());
  for (const Expr* site : sites) {
    const Stmt* taker = outline[site].parent;
    while (isa_and_nonnull<Expr>(taker) && !isa<CallExpr>(taker)) taker = outline[taker].parent;
    accounted.insert(taker);
  }
  llvm::MapVector<const ValueDecl*, const Expr*> writers;
  for (const Stmt* stmt : outline.order()) {
    const auto* use = dyn_cast<DeclRefExpr>(stmt);
    if (!use || !outline.declarationOf(use->getDecl()) || !tasks.canOwn(use->getDecl()->getType()) ||
        tasks.isTask(use->getType()))
      continue;
    if (const Expr* writer = writerOf(*use, outline); writer && !accounted.contains(writer))
      writers.try_emplace(use->getDecl(), writer);
  }
  return writers;
}

std::vector<Moment> momentsOf(const std::vector<Ownership>& owners, const Outline& outline, bool isCoroutine) {
  std::set<unsigned> times;
  for (const Ownership& owner : owners) {
    if (owner.detached && !owner.stored) continue;
    if (!owner.awaitedAtOnce) times.insert(owner.from);
    for (const Stmt* await : owner.awaits) times.insert(outline[await].end);
  }
  std::vector<Moment> moments;
  for (const unsigned time : times) {
    Moment moment;
    for (const auto [index, owner] : llvm::enumerate(owners)) {
      if ((owner.detached && !owner.stored) || time < owner.from || time > owner.until) continue;
      const bool awaited = llvm::any_of(owner.awaits, [&](const Stmt* await) { return outline[await].end == time; });
      // What a plain function returns runs whenever its caller awaits it.
      (awaited || owner.started || !isCoroutine ? moment.running : moment.idle).push_back(index);
    }
    moments.push_back(std::move(moment));
  }
  return moments;
}

/// Keeps only the arms that lead to a call.
void adoptArms(const Outline& outline, Calls& calls) {
  const std::vector<Arm>& arms = outline.arms();
  // A jump into an arm runs it after another.
  if (llvm::any_of(outline.order(), [&](const Stmt* stmt) { return isa<LabelStmt>(stmt) && outline[stmt].arm != 0; }))
    for (Call& call : calls.sites) call.arm = 0;
  std::vector<unsigned> numbers(arms.size());
  for (const Call& call : calls.sites)
    for (unsigned arm = call.arm; arm != 0 && numbers[arm] == 0; arm = arms[arm].parent) numbers[arm] = 1;
  for (unsigned arm = 1; arm < arms.size(); ++arm) {
    if (numbers[arm] == 0) continue;
    if (calls.arms.empty()) calls.arms.emplace_back();
    numbers[arm] = calls.arms.size();
    calls.arms.push_back({numbers[arms[arm].parent], arms[arm].branch});
  }
  for (Call& call : calls.sites) call.arm = numbers[call.arm];
}

}  // namespace

CallFinder::CallFinder(const Naming& naming, const Definitions& definitions, Mangler symbolOf, bool acrossUnits)
    : naming_(naming),
      definitions_(definitions),
      symbolOf_(std::move(symbolOf)),
      acrossUnits_(acrossUnits),
      tasks_(naming.ast(), definitions) {}

/// To say that a type lacks the attribute is to suggest it, which corrupts memory if a frame can outlive its task.
Reason CallFinder::whyNotElided(const Expr& site, const FunctionDecl& caller, const Ownership& ownership) {
  const auto lacks = [&](const FunctionDecl& coroutine, Code ifSafe, Code ifNot) {
    const auto [at, isNew] = outliving_.try_emplace(coroutine.getReturnType()->getAsCXXRecordDecl());
    if (isNew) at->second = whyFrameMayOutliveTask(coroutine);
    return at->second.empty() ? ifSafe : because(ifNot, at->second);
  };
  const FunctionDecl* callee = invocationOf(site)->callee->getDefinition();
  const CXXRecordDecl* task = site.getType()->getAsCXXRecordDecl();
  if (!callee) return Code::DefinedElsewhere;
  if (!coroutineBodyOf(*callee)) return Code::ThroughPlainFunction;
  if (!task || !task->hasAttr<CoroAwaitElidableAttr>())
    return lacks(*callee, Code::TaskNotElidable, Code::UnsafeToElide);
  if (isa<CallExpr>(site) && cast<CallExpr>(site).isCoroElideSafe()) return Code::OptimiserDeclined;
  if (!ownership.awaitedAtOnce || ownership.started || !coroutineBodyOf(caller)) return Code::NotAwaitedAtOnce;
  return lacks(caller, Code::CallerNotElidable, Code::CallerUnsafeToElide);
}

std::optional<Call> CallFinder::siteAt(const Expr& expr) {
  const auto call = invocationOf(expr);
  if (!call) return std::nullopt;
  const FunctionDecl* definition = call->callee ? call->callee->getDefinition() : nullptr;
  if (!definition || !coroutineBodyOf(*definition)) {
    if (!expr.isPRValue() || !tasks_.canOwn(expr.getType())) return std::nullopt;
    const bool constructs = isa<CXXConstructExpr>(expr);
    // The standard library starts no coroutine of its own accord, though it may call a function that does.
    if (constructs && isStandard(*call->callee)) return std::nullopt;
    if (constructs && !definition) {
      const auto& constructor = *cast<CXXConstructorDecl>(call->callee);
      if (constructor.isCopyOrMoveConstructor() || constructor.isTrivial() || tasks_.isTask(expr.getType()))
        return std::nullopt;
      return Call{.kind = CallKind::Unknown, .name = naming_.function(constructor), .reason = Code::UnseenConstructor};
    }
    const bool wrapped = call->named && isStandard(*call->named) && call->named->getOverloadedOperator() == OO_Call;
    if (!call->callee ||
        (wrapped && llvm::is_contained({"function", "move_only_function", "copyable_function", "function_ref"},
                                       identifierOf(dyn_cast<NamedDecl>(call->named->getDeclContext())))))
      return Call{.kind = CallKind::Unknown,
                  .name = naming_.excerpt(expr.getSourceRange()),
                  .reason = call->named && !wrapped ? Code::VirtualCall : Code::ThroughPointer};
    if (definition && !forwards(*definition)) return std::nullopt;
  }
  return Call{.callee = symbolOf_(*call->callee), .name = naming_.function(*call->callee)};
}

/// The operand of a co_await if that is a task, or else a task that it is given: `co_await timeout(task)`.
const Expr* CallFinder::taskBehind(const Expr& operand) {
  if (tasks_.canOwn(operand.getType())) return &operand;
  const Expr* task = nullptr;
  forEachEvaluated(&operand, [&](const Stmt& part) {
    if (const auto* expr = dyn_cast<Expr>(&part); expr && !task && expr->isLValue() && tasks_.isTask(expr->getType()))
      task = expr;
  });
  return task;
}

Calls CallFinder::callsOf(const FunctionDecl& definition) {
  const Outline outline(definition);
  Calls calls;
  std::vector<Ownership> owners;
  llvm::DenseSet<const Stmt*> resolved;  // Awaits and calls that get a task made here.
  std::map<unsigned, Location> suspensions;
  for (const Stmt* stmt : outline.order())
    if (const auto* suspension = dyn_cast<CoroutineSuspendExpr>(stmt))
      suspensions[outline[stmt].end] = naming_.locate(suspension->getKeywordLoc());
  const auto add = [&](Call call, const Stmt& where, Ownership ownership) {
    for (auto at = suspensions.lower_bound(ownership.from); at != suspensions.end() && at->first <= ownership.until;)
      call.across.push_back((at++)->second);
    call.location = naming_.locate(isa<Expr>(where) ? cast<Expr>(where).getExprLoc() : where.getBeginLoc());
    call.arm = outline[&where].arm;
    call.awaited = !ownership.awaits.empty();
    call.atOnce = ownership.awaitedAtOnce;
    call.many = ownership.many;
    calls.sites.push_back(std::move(call));
    owners.push_back(std::move(ownership));
  };

  const auto addUnknown = [&](const Stmt& where, Reason why) {
    const unsigned time = outline[&where].end;
    add({.kind = CallKind::Unknown, .name = naming_.excerpt(where.getSourceRange()), .reason = std::move(why)}, where,
        {.from = time, .until = time, .awaitedAtOnce = true});
  };

  std::vector<const Expr*> exprs;
  llvm::SetVector<const Expr*> hiders;
  llvm::DenseSet<const Stmt*> accounted;  // The calls that make a task, or take one away to be a root.
  for (const Stmt* stmt : outline.order()) {
    const auto* expr = dyn_cast<Expr>(stmt);
    std::optional<Call> call = expr ? siteAt(*expr) : std::nullopt;
    if (!call) continue;
    Ownership ownership = followTask(*expr, outline, tasks_);
    resolved.insert_range(ownership.awaits);
    resolved.insert_range(ownership.receivers);
    accounted.insert(expr);
    if (ownership.detached) accounted.insert_range(ownership.receivers);
    if (ownership.hider) hiders.insert(ownership.hider);
    if (ownership.detached) call->kind = CallKind::Detached;
    if (call->kind == CallKind::Allocated) call->reason = whyNotElided(*expr, definition, ownership);
    add(std::move(*call), *expr, std::move(ownership));
    exprs.push_back(expr);
  }
  for (const auto [call, expr] : llvm::zip(calls.sites, exprs)) call.lends = resolved.contains(expr);

  for (const Stmt* stmt : outline.order()) {
    const auto* await = dyn_cast<CoawaitExpr>(stmt);
    const Expr* task = await && !resolved.contains(await) ? taskBehind(*await->getOperand()) : nullptr;
    if (!task) continue;
    const bool passedIn = comesFromParameters(*task, outline);
    add({.kind = passedIn ? CallKind::PassedIn : CallKind::Unknown,
         .name = naming_.excerpt(task->getSourceRange()),
         .reason = passedIn ? Code::PassedIn : Code::MadeElsewhere},
        *await, {.from = outline[await].end, .until = outline[await].end, .awaitedAtOnce = true, .awaits = {await}});
  }
  // A local container that other code can fill holds frames which no call here makes.
  if (coroutineBodyOf(definition))
    for (const auto& [container, writer] : filledByOthers(exprs, outline, tasks_))
      addUnknown(*writer, reason(Code::MayFillContainer, container->getNameAsString()));
  for (const Expr* hider : hiders) addUnknown(*hider, Code::MayKeepTask);
  std::vector<const Stmt*> others = withoutCalleeNames(outline.order());
  std::erase_if(others, [&](const Stmt* stmt) { return accounted.contains(stmt); });
  for (const Stmt* stmt : others)
    if (starters_.startsCoroutine(*stmt)) addUnknown(*stmt, Code::RunsStarter);
  if (acrossUnits_) calls.outside = symbolsOf(starters_.outsideCallees(others));
  // A frame that it is given by value is its own to keep, whether it awaits that or not.
  const auto isPassedIn = [](const Call& call) { return call.kind == CallKind::PassedIn; };
  for (const ParmVarDecl* parameter : definition.parameters())
    if (coroutineBodyOf(definition) && tasks_.canOwn(parameter->getType()) && llvm::none_of(calls.sites, isPassedIn)) {
      calls.sites.push_back({.kind = CallKind::PassedIn,
                             .name = parameter->getNameAsString(),
                             .location = naming_.locate(parameter->getLocation()),
                             .reason = Code::PassedIn});
    }
  calls.moments = momentsOf(owners, outline, coroutineBodyOf(definition) != nullptr);
  adoptArms(outline, calls);
  return calls;
}

bool CallFinder::forwards(const FunctionDecl& definition, bool evenIfEmpty) {
  // True while it is being worked out, so that a cycle of plain functions is kept.
  if (const auto [at, isNew] = forwarding_.try_emplace(&definition, true); !isNew) return at->second;
  Calls calls = callsOf(definition);
  const auto* method = dyn_cast<CXXMethodDecl>(&definition);
  const bool passesOn = (method && method->isInstance() && tasks_.canOwn(method->getFunctionObjectParameterType())) ||
                        llvm::any_of(definition.parameters(), [&](const ParmVarDecl* p) {
                          return tasks_.canOwn(p->getType().getNonReferenceType());
                        });
  if (calls.sites.empty() && evenIfEmpty && !passesOn && tasks_.isTask(definition.getReturnType())) {
    calls.sites = {{.kind = CallKind::Unknown,
                    .name = naming_.function(definition),
                    .location = naming_.locate(definition.getLocation()),
                    .reason = Code::ReturnsOthersTask}};
    calls.moments = {{.running = {0}}};
  }
  if (calls.sites.empty() && !evenIfEmpty) return forwarding_[&definition] = false;
  addForwarder(definition, std::move(calls));
  return true;
}

std::vector<std::string> CallFinder::symbolsOf(llvm::ArrayRef<const FunctionDecl*> functions) const {
  std::set<std::string> symbols;
  for (const FunctionDecl* function : functions) symbols.insert(symbolOf_(*function));
  return {symbols.begin(), symbols.end()};
}

void CallFinder::addForwarder(const FunctionDecl& definition, Calls calls) {
  forwarders_.push_back({.symbol = symbolOf_(definition),
                         .name = naming_.function(definition),
                         .location = naming_.locate(definition.getLocation()),
                         .internal = !definition.isExternallyVisible(),
                         .calls = std::move(calls)});
}

/// Tells other units whether a function that returns no task starts one, or runs functions that may.
void CallFinder::describePlain(const FunctionDecl& definition) {
  if (starters_.leadsToStart(definition))
    addForwarder(definition, {.sites = {{.kind = CallKind::Unknown,
                                         .name = naming_.function(definition),
                                         .location = naming_.locate(definition.getLocation()),
                                         .reason = Code::StartsCoroutine}}});
  else if (std::vector<std::string> outside = symbolsOf(starters_.outsideCallees(definition)); !outside.empty())
    addForwarder(definition, {.outside = std::move(outside)});
}

std::vector<Forwarder> CallFinder::takeForwarders() {
  for (const FunctionDecl* function : definitions_.exported) {
    if (!tasks_.canOwn(function->getReturnType())) {
      if (acrossUnits_ && !forwarding_.lookup(function)) describePlain(*function);
      continue;
    }
    if (!forwarding_.lookup(function)) forwarding_.erase(function);
    forwards(*function, /*evenIfEmpty=*/true);
  }
  return std::exchange(forwarders_, {});
}

std::vector<const FunctionDecl*> coroutinesOnOwnChains(const Naming& naming, const Definitions& definitions) {
  const SourceManager& sources = naming.ast().getSourceManager();
  llvm::SetVector<const FunctionDecl*> reached;
  for (const FunctionDecl* coroutine : definitions.coroutines)
    if (!sources.isInSystemHeader(sources.getFileLoc(coroutine->getLocation())) ||
        !isDiscardableGVALinkage(naming.ast().GetGVALinkageForFunction(coroutine)))
      reached.insert(coroutine);
  // The finder asks for the symbol of each function that it finds to be called.
  CallFinder finder(
      naming, definitions,
      [&](const FunctionDecl& callee) {
        if (const FunctionDecl* definition = callee.getDefinition(); definition && coroutineBodyOf(*definition))
          reached.insert(definition);
        return std::string();
      },
      /*acrossUnits=*/false);
  finder.takeForwarders();
  std::size_t visited = 0;
  while (visited < reached.size()) finder.callsOf(*reached[visited++]);  // Each visit may add to `reached`.
  std::vector<const FunctionDecl*> coroutines = definitions.coroutines;
  std::erase_if(coroutines, [&](const FunctionDecl* coroutine) { return !reached.contains(coroutine); });
  return coroutines;
}

}  // namespace corosize
