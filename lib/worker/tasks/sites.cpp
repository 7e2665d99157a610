// The calls in one function's body that start frames, and the tasks that it awaits and does not make.
#include <clang/AST/ASTContext.h>

#include "worker/pointers/library_types.h"
#include "worker/tasks/callables.h"
#include "worker/tasks/calls.h"
#include "worker/tasks/moments.h"
#include "worker/tasks/transfer.h"

namespace corosize {

using namespace clang;

namespace {

/// Whether an await of the task that `call` makes can end while the task is still suspended, with its children.
bool mayYield(const Expr& call, const FunctionDecl* callee) {
  if (const FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
      definition && coroutineBodyOf(*definition)) {
    bool yields = false;
    forEachEvaluated(writtenBodyOf(*definition), [&](const Stmt& part) { yields = yields || isa<CoyieldExpr>(part); });
    return yields;
  }
  const CXXRecordDecl* task = call.getType()->getAsCXXRecordDecl();
  if (!task) return false;
  ASTContext& ast = task->getASTContext();
  const auto* named = task->lookup(&ast.Idents.get("promise_type")).find_first<TypeDecl>();
  const CXXRecordDecl* promise = named ? ast.getTypeDeclType(named)->getAsCXXRecordDecl() : nullptr;
  return promise && promise->hasDefinition() && promise->hasMemberName(&ast.Idents.get("yield_value"));
}

QualType typeAsPassed(const Expr& argument, const ASTContext& ast) {
  return argument.isLValue() ? ast.getLValueReferenceType(argument.getType()) : argument.getType();
}

}  // namespace

class CallFinder::Scanner {
 public:
  Scanner(CallFinder& finder, const FunctionDecl& definition)
      : finder_(finder),
        naming_(finder.naming_),
        tasks_(finder.tasks_),
        callees_(finder.callees_),
        definition_(definition),
        outline_(callees_.outlineOf(definition)),
        isCoroutine_(coroutineBodyOf(definition) != nullptr) {
    for (const Stmt* stmt : outline_.order())
      if (const auto* suspension = dyn_cast<CoroutineSuspendExpr>(stmt))
        suspensions_[outline_[stmt].end] = naming_.locate(suspension->getKeywordLoc());
  }

  Body run() && {
    for (const Stmt* stmt : outline_.order())
      if (const auto* expr = dyn_cast<Expr>(stmt))
        if (const auto call = invocationOf(*expr)) visitCall(*expr, *call);
    for (const Stmt* stmt : withoutCalleeNames(outline_.order()))
      if (!accounted_.contains(stmt)) visitOther(*stmt);
    if (isCoroutine_) visitMachinery(*coroutineBodyOf(definition_));
    // A local container that other code can fill holds frames which no call here makes.
    if (isCoroutine_)
      for (const auto& [container, writer] : filledByOthers(made_, outline_, tasks_))
        addUnfollowed(*writer, reason(Code::MayFillContainer, container->getNameAsString()));
    for (const Expr* hider : hiders_) addUnfollowed(*hider, Code::MayKeepTask);
    const bool makes = !calls_.sites.empty();

    for (const auto& [index, expr] : invocations_) describeArguments(index, *expr);
    for (const Stmt* stmt : outline_.order())
      if (const auto* await = dyn_cast<CoawaitExpr>(stmt)) visitAwait(*await);
    if (!isCoroutine_ && tasks_.canOwn(definition_.getReturnType()))
      for (const Expr* value : returnedValues(outline_)) addBorrowed({value}, *value, Code::ReturnsOthersTask);
    if (isCoroutine_) addOwnedParameters();
    if (finder_.options_.acrossUnits) addOutside();
    if (finder_.options_.transfers) describeTransfers(definition_, outline_, owners_, calls_);
    calls_.moments = momentsOf(owners_, outline_, isCoroutine_);
    adoptArms(outline_, calls_);
    return {std::move(calls_), makes, makes && contains_, consumes_};
  }

 private:
  void add(Call call, const Stmt& where, Ownership ownership) {
    for (auto at = suspensions_.lower_bound(ownership.from); at != suspensions_.end() && at->first <= ownership.until;)
      call.across.push_back((at++)->second);
    call.location = naming_.locate(isa<Expr>(where) ? cast<Expr>(where).getExprLoc() : where.getBeginLoc());
    call.arm = outline_[&where].arm;
    call.awaited = !ownership.awaits.empty();
    call.atOnce = ownership.awaitedAtOnce;
    call.many = call.many || ownership.many;
    call.elements = ownership.elements;
    calls_.sites.push_back(std::move(call));
    owners_.push_back(std::move(ownership));
  }

  /// For what takes no time beyond `where`.
  Ownership instantAt(const Stmt& where) const {
    Ownership ownership{.from = outline_[&where].end, .until = outline_[&where].end, .awaitedAtOnce = true};
    if (isa<CoawaitExpr>(where)) ownership.awaits = {&where};
    return ownership;
  }

  void addUnfollowed(const Stmt& where, Reason why) {
    contains_ = false;
    Ownership ownership = instantAt(where);
    ownership.awaits.clear();
    add({.kind = CallKind::Unknown, .name = naming_.excerpt(where.getSourceRange()), .reason = std::move(why)}, where,
        std::move(ownership));
  }

  Call callOf(const FunctionDecl& callee) {
    Call call{.callee = finder_.refer(callee), .name = naming_.function(callee)};
    if (!callee.isDefined()) call.declaredIn = naming_.locate(callee.getCanonicalDecl()->getLocation()).file;
    return call;
  }

  Call callOfPointer(const Expr& where, unsigned parameter) const {
    return {.kind = CallKind::Unknown,
            .name = naming_.excerpt(where.getSourceRange()),
            .reason = Code::ThroughPointer,
            .parameter = parameter};
  }

  Call virtualCall(const Invocation& call) {
    Call site{.callee = finder_.symbolOf_(*call.named),
              .name = naming_.function(*call.named),
              .reason = Code::VirtualCall,
              .dispatch = Dispatch::Open};
    std::set<std::string> symbols;
    for (const FunctionDecl* overrider : finder_.definitions_.overriders.lookup(call.named->getCanonicalDecl()))
      symbols.insert(finder_.refer(*overrider));
    const CXXRecordDecl* object = call.arguments.front()->getBestDynamicClassType();
    if (!call.named->isExternallyVisible() || (object && !object->isExternallyVisible())) {
      site.dispatch = Dispatch::Internal;
      site.candidates = {symbols.begin(), symbols.end()};
    }
    return site;
  }

  /// Whether a call of it leads to a frame, as far as this unit can tell.
  bool mayMake(const FunctionDecl& callee) {
    const FunctionDecl* body = plainBodyOf(&callee);
    return !body || finder_.plainBody(*body).makes;
  }

  std::optional<Call> construction(const CXXConstructExpr& expr) {
    const CXXConstructorDecl& constructor = *expr.getConstructor();
    // The standard library starts no coroutine of its own accord, though it may call a function that does.
    if (isStandard(constructor)) return std::nullopt;
    if (constructor.isDefined()) return mayMake(constructor) ? std::optional(callOf(constructor)) : std::nullopt;
    if (constructor.isCopyOrMoveConstructor() || constructor.isTrivial() || tasks_.isTask(expr.getType()))
      return std::nullopt;
    return Call{.kind = CallKind::Unknown, .name = naming_.function(constructor), .reason = Code::UnseenConstructor};
  }

  void visitCall(const Expr& expr, const Invocation& call) {
    const FunctionDecl* callee = call.callee;
    const FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
    if (!(definition && coroutineBodyOf(*definition)) && !(expr.isPRValue() && tasks_.canOwn(expr.getType()))) return;
    const Target target = call.named ? Target() : targetOf(*cast<CallExpr>(expr).getCallee(), outline_, callees_);
    if (target.function) callee = target.function;
    std::optional<Call> site;
    if (const auto* constructs = dyn_cast<CXXConstructExpr>(&expr))
      site = construction(*constructs);
    else if (!callee && call.named)
      site = virtualCall(call);
    else if (!callee || isErasedCall(*callee))
      site = callOfPointer(expr, target.parameter);
    else if (mayMake(*callee))
      site = callOf(*callee);
    if (site) {
      invocations_.emplace_back(calls_.sites.size(), &expr);
      made_.insert(&expr);
      accounted_.insert(&expr);
      site->bindings = bindingsOf(call);
      addTask(std::move(*site), expr, callee);
    }
    if (const FunctionDecl* body = plainBodyOf(callee);
        body && isa<CallExpr>(expr) && body->isTemplateInstantiation() && tasks_.isTask(expr.getType()))
      for (const Expr* argument : llvm::drop_begin(call.arguments, call.hasObject))
        addContinuations(*argument, expr, *body);
  }

  void addTask(Call site, const Expr& expr, const FunctionDecl* callee) {
    Ownership ownership = followTask(expr, outline_, tasks_, callees_);
    resolved_.insert_range(ownership.awaits);
    resolved_.insert_range(ownership.receivers);
    if (ownership.detached) accounted_.insert_range(llvm::make_filter_range(ownership.receivers, isLibraryCall));
    if (ownership.hider) hiders_.insert(ownership.hider);
    if (!ownership.awaits.empty() && mayYield(expr, callee)) ownership.started = true;
    if (callee && callee->isDefined() && callee->isWeak()) hiders_.insert(&expr);  // The linker may take another.
    if (ownership.detached) site.kind = CallKind::Detached;
    const QualType result = definition_.getReturnType();
    if (!isCoroutine_ && !tasks_.canOwn(result) && !ownership.detached && mayBeLaunched(ownership, tasks_, callees_))
      contains_ = false;
    const bool leaves = ownership.until == Ownership::kForever;
    // It may leave in a handle or a pointer. What the function computes from it is no such thing.
    if (leaves && !result->isVoidType() && !tasks_.canOwn(result) && !isInertArgument(result)) hiders_.insert(&expr);
    if (leaves && !tasks_.canOwn(result) && !isa<CXXConstructorDecl>(definition_))
      ownership.until = outline_[definition_.getBody()].end;
    if (site.kind == CallKind::Allocated && site.reason.empty()) {
      site.reason = finder_.obstacles_.at(expr, *callee, definition_, ownership);
      consumes_ = consumes_ || (site.reason.code() == Code::NotInlined && !ownership.hider);
    }
    add(std::move(site), expr, std::move(ownership));
  }

  std::vector<Binding> bindingsOf(const Invocation& call) {
    std::vector<Binding> bindings;
    for (const auto [index, argument] : llvm::enumerate(llvm::drop_begin(call.arguments, call.hasObject))) {
      const Target target =
          pointsToTaskMaker(argument->getType(), tasks_) ? targetOf(*argument, outline_, callees_) : Target();
      if (target.function || target.parameter != 0)
        bindings.push_back({static_cast<unsigned>(index + 1), target.function ? finder_.refer(*target.function) : "",
                            target.parameter});
    }
    return bindings;
  }

  /// A function that `taker` is given and is not seen to call runs, for all we know, while its task exists.
  void addContinuations(const Expr& argument, const Expr& expr, const FunctionDecl& taker) {
    const QualType type = argument.getType();
    std::vector<const FunctionDecl*> functions = taskMakingOperators(type, tasks_);
    const bool isPointer = pointsToTaskMaker(type, tasks_);
    if ((functions.empty() && !isPointer) || isCallersConcern(type) || seesToCallable(taker, type, tasks_)) return;
    const Target target = isPointer ? targetOf(argument, outline_, callees_) : Target();
    if (isPointer) functions = {target.function};
    for (const FunctionDecl* function : functions) {
      const bool isKnown = function && !isErasedCall(*function);
      if (isKnown && !mayMake(*function)) continue;
      Call site = isKnown ? callOf(*function) : callOfPointer(argument, target.parameter);
      site.many = !callees_.isListed(callees_.library.continuations, &taker);
      if (isKnown) site.reason = site.many ? Code::Continuation : Code::ThroughPlainFunction;
      addTask(std::move(site), expr, function);
    }
  }

  /// Whether this function is itself a taker of that type.
  bool isCallersConcern(QualType callable) const {
    return !isCoroutine_ && definition_.isTemplateInstantiation() && tasks_.isTask(definition_.getReturnType()) &&
           llvm::any_of(definition_.parameters(),
                        [&](const ParmVarDecl* parameter) {
                          return ASTContext::hasSameUnqualifiedType(parameter->getType().getNonReferenceType(),
                                                                    callable);
                        }) &&
           !seesToCallable(definition_, callable, tasks_);
  }

  /// Whether the compiler repeats it for the elements of an array.
  bool isForEachElement(const Stmt& stmt) const {
    for (const Stmt* at = &stmt; const Stmt* parent = outline_[at].parent; at = parent)
      if (const auto* list = dyn_cast<InitListExpr>(parent);
          (list && list->getArrayFiller() == at) || isa<ArrayInitLoopExpr>(parent) ||
          (isa<CXXConstructExpr>(parent) && cast<Expr>(parent)->getType()->isArrayType()))
        return true;
    return definition_.isDefaulted() && outline_[&stmt].loop;
  }

  /// What makes no task may still run a plain function that starts one.
  void visitOther(const Stmt& stmt) {
    const auto call = isa<CallExpr>(stmt) ? invocationOf(stmt) : std::nullopt;
    if (!isKnownKind(stmt)) return addUnfollowed(stmt, Code::SourceNotAnalysed);
    if (!finder_.starters_.startsCoroutine(stmt)) return others_.push_back(&stmt);
    const FunctionDecl* body = call ? plainBodyOf(call->callee) : nullptr;
    if (!body || body->isWeak() || !finder_.plainBody(*body).contains || isForEachElement(stmt))
      return addUnfollowed(stmt, Code::RunsStarter);
    invocations_.emplace_back(calls_.sites.size(), cast<Expr>(&stmt));
    Call site = callOf(*body);
    site.bindings = bindingsOf(*call);
    add(std::move(site), stmt, {.from = outline_[&stmt].end, .until = outline_[&stmt].end, .started = true});
  }

  /// What the compiler adds to a coroutine: its allocation, the moves of its parameters, and the calls of its promise.
  void visitMachinery(const CoroutineBodyStmt& body) {
    if (!finder_.starters_.startsCoroutine(body)) return others_.push_back(&body);
    add({.kind = CallKind::Unknown, .name = "its promise or its parameters", .reason = Code::RunsStarter},
        *body.getBody(), {.awaitedAtOnce = true});
  }

  /// Says whether the tasks that a callee gets, by themselves or inside objects, are counted.
  void describeArguments(std::size_t index, const Expr& expr) {
    if (calls_.sites[index].kind == CallKind::Detached) return;
    const Invocation call = *invocationOf(expr);
    std::vector<const Expr*> tasks;
    std::vector<const Expr*> objects;
    for (const Expr* argument : call.arguments) {
      if (!argument || !tasks_.leadsToTasks(argument->getType())) continue;
      (tasks_.passesTasks(typeAsPassed(*argument, naming_.ast())) ? tasks : objects).push_back(argument);
    }
    const Origins ofTasks = originsOf(tasks);
    const Origins ofObjects = originsOf(objects);
    // A call that only hands the caller's tasks on leaves the question to the caller.
    const bool handsOn = !resolved_.contains(&expr) && kindOf(ofTasks) == CallKind::PassedIn && !ofTasks.empty();
    if (!handsOn) addBorrowed(tasks, expr, Code::MadeElsewhere);
    Call& site = calls_.sites[index];
    site.lends = !handsOn && (resolved_.contains(&expr) || !tasks.empty());
    site.foreign = ofObjects.elsewhere || (site.lends && !ofObjects.empty());
  }

  Origins originsOf(llvm::ArrayRef<const Expr*> values) {
    return finder_.provenance_.of(values, definition_, outline_, made_);
  }

  CallKind kindOf(const Origins& origins) {
    const auto isTasks = [&](const ParmVarDecl* parameter) { return tasks_.passesTasks(parameter->getType()); };
    return !origins.elsewhere && !origins.object && llvm::all_of(origins.parameters, isTasks) ? CallKind::PassedIn
                                                                                              : CallKind::Unknown;
  }

  /// Adds an entry for the tasks in `values` that no call here makes. Returns whether there are any.
  bool addBorrowed(llvm::ArrayRef<const Expr*> values, const Expr& where, Code ifElsewhere) {
    const Origins origins = originsOf(values);
    if (origins.empty()) return false;
    const CallKind kind = kindOf(origins);
    const Expr* named = *llvm::find_if(values, [&](const Expr* value) { return !originsOf({value}).empty(); });
    add({.kind = kind,
         .name = naming_.excerpt(named->getSourceRange()),
         .reason = kind == CallKind::PassedIn ? Code::PassedIn
                   : origins.elsewhere        ? ifElsewhere
                                              : Code::TaskIsMember},
        where, instantAt(where));
    return true;
  }

  void visitAwait(const CoawaitExpr& await) {
    const Expr& operand = *await.getOperand();
    if (!tasks_.canOwn(operand.getType())) {
      // `co_await timeout(task)`
      std::vector<const Expr*> given;
      forEachEvaluated(&operand, [&](const Stmt& part) {
        if (const auto* expr = dyn_cast<Expr>(&part); expr && expr->isLValue() && tasks_.isTask(expr->getType()))
          given.push_back(expr);
      });
      if (!resolved_.contains(&await)) addBorrowed(given, await, Code::MadeElsewhere);
      return;
    }
    if (addBorrowed({&operand}, await, Code::MadeElsewhere) || resolved_.contains(&await)) return;
    const Expr* leaf = withoutWrappers(&operand);
    if (const auto call = isa<CallExpr>(leaf) ? invocationOf(*leaf) : std::nullopt;
        call && leaf->isPRValue() && plainBodyOf(call->callee)) {
      Call site = callOf(*call->callee);
      site.lends = true;
      add(std::move(site), *leaf, instantAt(await));
    }
  }

  /// A frame that it is given by value is its own to keep, whether it awaits that or not.
  void addOwnedParameters() {
    const auto isPassedIn = [](const Call& call) { return call.kind == CallKind::PassedIn; };
    for (const ParmVarDecl* parameter : definition_.parameters())
      if (tasks_.canOwn(parameter->getType()) && llvm::none_of(calls_.sites, isPassedIn))
        calls_.sites.push_back({.kind = CallKind::PassedIn,
                                .name = parameter->getNameAsString(),
                                .location = naming_.locate(parameter->getLocation()),
                                .reason = Code::PassedIn});
  }

  void addOutside() {
    std::erase_if(others_, [&](const Stmt* stmt) {
      const auto call = isa<CallExpr>(stmt) ? invocationOf(*stmt) : std::nullopt;
      if (!call || !call->callee || !isOutside(*call->callee)) return false;
      calls_.runs.push_back({finder_.symbolOf_(*call->callee), naming_.locate(cast<Expr>(stmt)->getExprLoc()),
                             momentAt(outline_[stmt].end, owners_, outline_, isCoroutine_)});
      return true;
    });
    calls_.outside = finder_.symbolsOf(finder_.starters_.outsideCallees(others_, definition_));
  }

  CallFinder& finder_;
  const Naming& naming_;
  TaskTypes& tasks_;
  Callees& callees_;
  const FunctionDecl& definition_;
  const Outline& outline_;
  const bool isCoroutine_;
  std::map<unsigned, Location> suspensions_;  ///< By time.

  Calls calls_;
  std::vector<Ownership> owners_;                                 ///< For each site.
  std::vector<std::pair<std::size_t, const Expr*>> invocations_;  ///< The sites that have arguments.
  Provenance::Made made_;
  llvm::DenseSet<const Stmt*> resolved_;   ///< Awaits and calls that get a task made here.
  llvm::DenseSet<const Stmt*> accounted_;  ///< What makes a task, or takes it away to be a root.
  llvm::SetVector<const Expr*> hiders_;
  std::vector<const Stmt*> others_;  ///< What starts nothing in this unit.
  bool contains_ = true;
  bool consumes_ = false;
};

CallFinder::Body CallFinder::scan(const FunctionDecl& definition) { return Scanner(*this, definition).run(); }

}  // namespace corosize
