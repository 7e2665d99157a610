#include "worker/lint/closures.h"

#include <clang/AST/ASTLambda.h>

#include "support/error.h"
#include "worker/lint/loans.h"
#include "worker/pointers/library_types.h"
#include "worker/uses/mentions.h"

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMaxSteps = 64;

using End = std::optional<ClosureEnd>;

bool isCalled(const Use& use) {
  return use.isObject() && use.call.named && use.call.named->getOverloadedOperator() == OO_Call;
}

class Journey {
 public:
  explicit Journey(const Spot& spot) : spot_(spot), callees_(spot.callees) {}

  /// `closure` is the closure, or something that it has become a part of.
  End follow(const Expr& closure, const FunctionDecl& function) {
    if (++steps_ > kMaxSteps) return {};
    const Use use = useOf(closure, callees_.outlineOf(function));
    if (use.kind == Use::Bound) return use.variable->hasLocalStorage() ? follow(*use.variable, function) : End();
    if (use.kind == Use::Enclosed) return enclosed(use, function);
    if (use.kind == Use::Passed) return passed(use, closure, function);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function); constructor && !use.user)
      for (const CXXCtorInitializer* initializer : constructor->inits())
        if (initializer->getInit() == use.expr && initializer->getMember())
          return handler(*initializer->getMember(), {});
    return {};
  }

 private:
  End follow(const ValueDecl& variable, const FunctionDecl& function) {
    for (const DeclRefExpr* name : callees_.outlineOf(function).usesOf(&variable))
      if (End end = follow(*name, function)) return end;
    return {};
  }

  End endAt(const Stmt& where, std::string words, bool isReplaced = false) const {
    return ClosureEnd{{spot_.naming.locate(where.getBeginLoc()), std::move(words)}, isReplaced};
  }

  /// Another lambda takes its place, if that only calls it and does not wait.
  End enclosed(const Use& use, const FunctionDecl& function) {
    if (isa<CXXNewExpr>(use.user)) return {};
    if (const auto* carrier = dyn_cast<LambdaExpr>(use.user)) {
      const CXXMethodDecl* body = carrier->getCallOperator();
      const auto* capture =
          carrier->capture_begin() + (llvm::find(carrier->capture_inits(), use.expr) - carrier->capture_init_begin());
      if (carrier->isGenericLambda() || coroutineBodyOf(*body) || capture->getCaptureKind() != LCK_ByCopy) return {};
      const Outline& outline = callees_.outlineOf(*body);
      const auto isLeft = [&](const DeclRefExpr* name) {
        const Use inner = useOf(*name, outline);
        return isCalled(inner) && isLeftRunning({body, cast<Expr>(inner.user)});
      };
      const auto names = outline.usesOf(capture->getCapturedVar());
      if (names.empty() || !llvm::all_of(names, isLeft)) return {};
    }
    return follow(*cast<Expr>(use.user), function);
  }

  End passed(const Use& use, const Expr& closure, const FunctionDecl& function) {
    const FunctionDecl* named = use.call.named;
    const auto& user = *cast<Expr>(use.user);
    if (!named || callees_.isListed(callees_.library.spawns, named)) return {};
    if (use.isObject()) return isCalled(use) ? called(cast<CallExpr>(user), closure, function) : End();
    if (callees_.isListed(callees_.library.continuations, named))
      return endAt(user,
                   text("`{0}` destroys the closure as soon as its call returns, which is at the first suspension",
                        identifierOf(named)));
    const auto* method = dyn_cast<CXXMethodDecl>(named);
    const CXXRecordDecl* record = method ? method->getParent() : nullptr;
    const bool erases = record && !record->isLambda() &&
                        record->hasMemberName(spot_.naming.ast().DeclarationNames.getCXXOperatorName(OO_Call));
    if (isa<CXXConstructorDecl>(named) && isView(user.getType()) && steps_ == 1 &&
        referentOf(user, user.getType(), function, callees_).expr == use.expr)
      return borrowed(user);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(named);
        constructor && (erases || constructor->isCopyOrMoveConstructor())) {
      if (erases) erased_ = record;
      return follow(user, function);
    }
    const Expr* object = use.call.hasObject ? use.call.arguments.front() : nullptr;
    if (object &&
        (named->getOverloadedOperator() == OO_Equal || storageOf(object->getType(), callees_) != Storage::None)) {
      if (erases) erased_ = record;
      return stored(*object, {&function, &user});
    }
    const FunctionDecl* definition = plainBodyOf(use.call.callee);
    const unsigned number = use.index - use.call.hasObject;
    if (!definition || isStandard(*definition) || number >= definition->getNumParams()) return {};
    way_.push_back(definition);
    End end = follow(*definition->getParamDecl(number), *definition);
    way_.pop_back();
    return end;
  }

  /// A wrapper that only refers to the temporary is sound while its statement waits.
  End borrowed(const Expr& wrapper) {
    for (const Stmt* at = &wrapper; isa_and_nonnull<Expr>(at); at = spot_.outline[at].parent)
      if (isa<CoawaitExpr>(at) || callees_.waits(*at) == Answer::Yes) return {};
    return endAt(wrapper, "this keeps only a reference to the closure, and the statement does not wait for the task");
  }

  /// The rule sees a direct call in the project's code by itself.
  End called(const CallExpr& call, const Expr& closure, const FunctionDecl& function) {
    const VarDecl* holder = variableIn(&closure);
    if ((!erased_ && !isInSystemHeader(function)) || !holder || holder->getType()->isReferenceType()) return {};
    const std::optional<Note> note = Fate(spot_, function, call).outlives(closure);
    return note ? endAt(call, text("the closure is called here, and `{0}` ends before the task", holder->getName()))
                : End();
  }

  /// Whether the call returns to code that neither awaits its task nor blocks.
  bool isLeftRunning(const Mention& call) {
    const Outline& outline = callees_.outlineOf(*call.function);
    if (call.expr->getType()->isVoidType()) return true;
    const Ownership task = followTask(*call.expr, outline, spot_.tasks, callees_);
    return task.awaits.empty() && !task.mayBeFinished && llvm::none_of(task.receivers, [&](const Stmt* receiver) {
             return callees_.waits(*receiver) == Answer::Yes;
           });
  }

  End stored(const Expr& destination, const Mention& store) {
    if (const VarDecl* local = variableIn(destination.IgnoreParenImpCasts());
        local && local->isLocalVarDecl() && !local->getType()->isReferenceType() &&
        storageOf(local->getType(), callees_) == Storage::None)
      return follow(*local, *store.function);
    Place place = placeOf(destination, callees_);
    if (storageOf(destination.getType(), callees_) != Storage::None) return queue(place, destination.getType());
    if (place.depth-- != 0) return queue(place, {});
    const auto* member = dyn_cast<MemberExpr>(destination.IgnoreParenImpCasts());
    const ValueDecl* named = member ? member->getMemberDecl() : place.root;
    return named ? handler(*named, {store.function, destination.IgnoreParenImpCasts()}) : End();
  }

  End queue(const Place& container, QualType type) {
    const Types elements = type.isNull() ? Types() : templateTypes(type->getAsCXXRecordDecl());
    const CXXRecordDecl* erased = erased_ || elements.empty() ? erased_ : elements.front()->getAsCXXRecordDecl();
    if (!erased || !container.root) return {};
    const llvm::ArrayRef<Mention> calls = spot_.mentions.callsOf(*erased);
    const auto isDropped = [&](const Mention& call) {
      return isLeftRunning(call) && !spot_.tasks.isTask(call.function->getReturnType());
    };
    const auto letsGo = [&](const Mention& call) {
      return Fate(spot_, *call.function, *cast<CallExpr>(call.expr)).isLetGo();
    };
    if (calls.empty() || !llvm::all_of(calls, [&](const Mention& call) { return isDropped(call) || letsGo(call); }))
      return {};
    for (const Change& change : spot_.mentions.changesOf(container))
      if (change.removes)
        return endAt(*change.expr,
                     text("the closure goes into `{0}`, and is removed here whether or not its task has ended",
                          container.root->getName()));
    return withOwner(*container.root);
  }

  End withOwner(const ValueDecl& member) {
    const auto* owner = isa<FieldDecl>(member) ? dyn_cast<CXXRecordDecl>(member.getDeclContext()) : nullptr;
    const Change* end = owner ? spot_.mentions.endOf(*owner) : nullptr;
    return end ? endAt(*end->expr,
                       text("the closure is stored in `{0}`, whose object can be destroyed here", member.getName()),
                       true)
               : End();
  }

  /// The local object whose member is named, or null.
  const ValueDecl* localOwnerIn(const Mention& mention) const {
    const auto* variable = dyn_cast_or_null<VarDecl>(mention.expr ? rootVariable(mention.expr) : nullptr);
    return variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() ? variable : nullptr;
  }

  /// Whether this lambda, or another, can come the same way again.
  bool comesAgain() const {
    const auto isRepeated = [&](const Mention& call) { return callees_.outlineOf(*call.function)[call.expr].loop; };
    return spot_.outline[&spot_.stmt].loop || llvm::any_of(way_, [&](const FunctionDecl* function) {
             const llvm::ArrayRef<Mention> calls = spot_.mentions.of(*function);
             std::set<const ValueDecl*> owners;
             const auto isSecond = [&](const Mention& call) { return !owners.insert(localOwnerIn(call)).second; };
             return !function->isMain() && !isLambdaCallOperator(function) && !spot_.mentions.isSetUp(*function) &&
                    (calls.empty() || llvm::any_of(calls, isRepeated) || llvm::any_of(calls, isSecond));
           });
  }

  End handler(const ValueDecl& named, const Mention& store) {
    const Stmt* replacement = nullptr;
    bool isCalledInPlace = false;
    bool isTakenOut = false;
    for (const Mention& mention : spot_.mentions.of(named)) {
      const Use use = useOf(*mention.expr, callees_.outlineOf(*mention.function));
      const ValueDecl* owner = localOwnerIn(mention);
      if (use.kind != Use::Passed || mention.expr == store.expr ||
          (owner && localOwnerIn(store) && owner != localOwnerIn(store)))
        continue;
      isCalledInPlace = isCalledInPlace || isCalled(use);
      isTakenOut = isTakenOut || !use.isObject();
      if (use.isObject() && assignmentIn(use.user).left && !spot_.mentions.isSetUp(*mention.function) && !replacement)
        replacement = use.user;
    }
    if (!replacement && store.expr && !localOwnerIn(store) && comesAgain()) replacement = store.expr;
    // Whoever calls a copy keeps that alive.
    if (isTakenOut && !isCalledInPlace) return {};
    if (!replacement)
      return erased_ && llvm::all_of(spot_.mentions.callsOf(*erased_),
                                     [&](const Mention& call) { return isLeftRunning(call); })
                 ? withOwner(named)
                 : End();
    return endAt(*replacement, text("the closure is stored in `{0}`, which can be replaced here", named.getName()),
                 true);
  }

  const Spot& spot_;
  Callees& callees_;
  std::vector<const FunctionDecl*> way_{&spot_.function};  ///< The functions that it has passed through.
  const CXXRecordDecl* erased_ = nullptr;                  ///< The last class that hides its type.
  unsigned steps_ = 0;
};

}  // namespace

std::optional<ClosureEnd> endOf(const LambdaExpr& lambda, const Spot& spot) {
  return Journey(spot).follow(lambda, spot.function);
}

}  // namespace corosize
