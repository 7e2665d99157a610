#include "source/flow.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

namespace corosize {

using namespace clang;

namespace {

Places only(unsigned place) {
  Places places;
  places.set(place);
  return places;
}

bool isOutside(unsigned place) { return place == Effects::Global || place == Effects::Opaque; }

bool isObjectValue(const Expr& expr) {
  return expr.isPRValue() && (expr.getType()->isRecordType() || expr.getType()->isArrayType());
}

}  // namespace

/// Applies the function's statements to the graph until nothing changes.
class FlowBuilder {
 public:
  FlowBuilder(const FunctionDecl& function, EffectTable& table, PointerFlow& flow)
      : function_(function), method_(dyn_cast<CXXMethodDecl>(&function)), table_(table), flow_(flow) {}

  void run() {
    const unsigned object = method_ && !method_->isExplicitObjectMemberFunction() &&
                            (method_->isInstance() || method_->getOverloadedOperator() >= OO_Call);
    const unsigned count = object + function_.getNumParams();
    flow_.firstLocal_ = Effects::direct(count);
    flow_.nodes_.resize(flow_.firstLocal_);
    for (unsigned index = 0; index < count; ++index) {
      flow_.nodes_[Effects::direct(index)].contents = flow_.nodes_[Effects::deep(index)].contents =
          only(Effects::deep(index));
      if (index < object) continue;
      const ParmVarDecl* parameter = function_.getParamDecl(index - object);
      if (parameter->getType()->isArithmeticType()) continue;
      if (!parameter->getType()->isRecordType())
        store(variable(*parameter), only(Effects::direct(index)));
      else if (coroutineBodyOf(function_))  // It works on a copy.
        store(variable(*parameter), only(Effects::deep(index)));
      else
        flow_.places_[parameter] = Effects::direct(index);
    }
    do {
      changed_ = false;
      specialMembers();
      statement(writtenBodyOf(function_));
    } while (changed_);
    markEscapes();
  }

 private:
  Places place(const void* key, QualType type = {}) {
    const auto [at, isNew] = flow_.places_.try_emplace(key, flow_.nodes_.size());
    if (isNew) flow_.nodes_.push_back({.type = type});
    return only(at->second);
  }

  /// A place that an expression needs besides the one that bears its own address as key.
  Places spare(const Stmt& stmt, unsigned which, QualType type = {}) {
    return place(reinterpret_cast<const char*>(&stmt) + 1 + which, type);
  }

  Places variable(const VarDecl& declared) {
    if (declared.isNRVOVariable() && !coroutineBodyOf(function_)) return only(Effects::Result);
    Places places = place(&declared, declared.getType());
    flow_.nodes_[places.find_first()].variable = &declared;
    return places;
  }

  Places load(const Places& holders) const {
    Places values;
    for (const unsigned holder : holders) values |= isOutside(holder) ? only(holder) : flow_.nodes_[holder].contents;
    return values;
  }

  /// No pointer fits in it, even as bytes.
  bool isNarrowNumber(QualType type) const {
    const ASTContext& ast = function_.getASTContext();
    return !type.isNull() && type->isArithmeticType() && ast.getTypeSize(type) < ast.getTypeSize(ast.VoidPtrTy);
  }

  void store(const Places& holders, const Places& values, bool assumed = false) {
    if (values.empty()) return;
    for (const unsigned holder : holders) {
      PointerFlow::Node& node = flow_.nodes_[holder];
      if ((assumed && !table_.mayBorrow(node.type)) || isNarrowNumber(node.type)) continue;
      if (flow_.belongsToCaller(holder) && values.test(Effects::behind(holder))) node.relinked = true;
      if (node.contents.contains(values)) continue;
      if (holder < flow_.firstLocal_ && holder != Effects::Result)
        for (const unsigned value : values) exits_.try_emplace({holder == Effects::Opaque, value}, current_);
      node.contents |= values;
      changed_ = true;
    }
  }

  void lose(const Places& values) { store(only(Effects::Opaque), values); }

  /// A stored escape is the better explanation, so those go first.
  void markEscapes() {
    for (const auto& [exit, where] : exits_)
      for (const unsigned reached : flow_.reach(only(exit.second)))
        if (Escape& escape = flow_.nodes_[reached].escape; escape.kind == Escape::None)
          escape = {exit.first ? Escape::Opaque : Escape::Stored, where};
  }

  void specialMembers() {
    const Places self = only(Effects::direct(0));
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function_))
      for (const CXXCtorInitializer* initializer : constructor->inits()) initialize(self, initializer->getInit());
    if (!isa<CXXDestructorDecl>(function_)) return;
    for (const FieldDecl* field : method_->getParent()->fields()) destroy(self, field->getType());
    for (const CXXBaseSpecifier& base : method_->getParent()->bases()) destroy(self, base.getType());
  }

  void statement(const Stmt* stmt) {
    if (!stmt) return;
    if (const auto* expr = dyn_cast<Expr>(stmt)) {
      evaluate(expr);
    } else if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) {
      for (const Decl* decl : declaration->decls()) declare(dyn_cast<VarDecl>(decl));
    } else if (const auto* exit = dyn_cast<ReturnStmt>(stmt)) {
      initialize(only(Effects::Result), exit->getRetValue());
    } else if (isa<AsmStmt>(stmt)) {
      for (const Stmt* operand : stmt->children()) lose(evaluate(cast<Expr>(operand)));
    } else {
      if (const auto* handler = dyn_cast<CXXCatchStmt>(stmt); handler && handler->getExceptionDecl())
        store(variable(*handler->getExceptionDecl()), only(Effects::Opaque));
      for (const Stmt* child : evaluatedChildren(*stmt)) statement(child);
    }
  }

  void declare(const VarDecl* declared) {
    if (!declared) return;
    const Places where = declared->hasLocalStorage() ? variable(*declared) : only(Effects::Global);
    const llvm::SaveAndRestore<const Stmt*> current(current_, declared->getInit());
    initialize(where, declared->getInit());
    destroy(where, declared->getType());
    if (declared->hasAttr<CleanupAttr>()) lose(where);
    if (const auto* bindings = dyn_cast<DecompositionDecl>(declared))
      for (const BindingDecl* binding : bindings->flat_bindings()) declare(binding->getHoldingVar());
  }

  void destroy(const Places& objects, QualType type) {
    const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || record->hasTrivialDestructor() || !record->getDestructor()) return;
    const Invocation call{record->getDestructor(), record->getDestructor(), true, {nullptr}};
    apply(table_.of(call), {objects}, {}, place(record));
  }

  /// Makes `holders` hold the value of `expr`, which a class type builds in place.
  void initialize(const Places& holders, const Expr* expr) {
    if (!expr) return;
    if (!isObjectValue(*expr)) return store(holders, evaluate(expr));
    expr = withoutWrappers(expr);
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(expr)) return initialize(holders, suspend(*await));
    if (const auto call = invocationOf(*expr)) return invoke(*expr, *call, holders);
    if (const auto* choice = dyn_cast<ConditionalOperator>(expr)) {
      evaluate(choice->getCond());
      initialize(holders, choice->getTrueExpr());
      initialize(holders, choice->getFalseExpr());
    } else if (const auto* comma = dyn_cast<BinaryOperator>(expr); comma && comma->isCommaOp()) {
      evaluate(comma->getLHS());
      initialize(holders, comma->getRHS());
    } else if (isa<InitListExpr, CXXParenListInitExpr, LambdaExpr, CXXStdInitializerListExpr, ImplicitValueInitExpr,
                   StringLiteral>(expr)) {
      for (const Stmt* part : evaluatedChildren(*expr)) {
        const llvm::SaveAndRestore building(building_, isa<CXXDefaultInitExpr>(part) ? &holders : building_);
        initialize(holders, cast<Expr>(part));
      }
    } else if (const auto* copy = dyn_cast<ArrayInitLoopExpr>(expr)) {
      evaluate(copy->getCommonExpr()->getSourceExpr());
      initialize(holders, copy->getSubExpr());
    } else {
      // An inherited constructor passes on parameters that the tree does not mention.
      if (isa<CXXInheritedCtorInitExpr>(expr))
        for (unsigned at = Effects::FirstArgument; at < flow_.firstLocal_; ++at) lose(only(at));
      store(holders, flow_.reach(unknownExpression(*expr)));
      lose(holders);
    }
  }

  Places evaluate(const Expr* expr) {
    Places targets;
    if (isObjectValue(*expr)) {
      targets = place(expr, expr->getType());
      initialize(targets, expr);
      destroy(targets, expr->getType());
    } else {
      targets = scalarOrPlace(*expr);
    }
    flow_.targets_[expr] = targets;
    return targets;
  }

  Places scalarOrPlace(const Expr& expr) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&expr)) return named(*name);
    if (isa<CXXThisExpr>(expr)) return building_ ? *building_ : inLambda() ? captures() : only(Effects::direct(0));
    if (const auto* shared = dyn_cast<OpaqueValueExpr>(&expr)) return flow_.targetsOf(shared->getSourceExpr());
    if (const auto* conversion = dyn_cast<CastExpr>(&expr)) return converted(*conversion);
    if (const auto* binary = dyn_cast<BinaryOperator>(&expr)) return combined(*binary);
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(&expr)) return evaluate(suspend(*await));
    if (const auto* member = dyn_cast<MemberExpr>(&expr)) {
      const Places base = evaluate(member->getBase());
      if (isa<VarDecl>(member->getMemberDecl())) return only(Effects::Global);
      // A union can show a pointer as a number.
      if (const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
          field && field->getParent()->isUnion() && !table_.mayBorrow(field->getType()) &&
          llvm::any_of(field->getParent()->fields(),
                       [&](const FieldDecl* other) { return table_.mayBorrow(other->getType()); }))
        lose(load(base));
      return member->getMemberDecl()->getType()->isReferenceType() ? load(base) : base;
    }
    if (isa<MaterializeTemporaryExpr, CompoundLiteralExpr>(expr)) {
      Places held = place(&expr, expr.getType());
      initialize(held, cast<Expr>(*expr.child_begin()));
      destroy(held, expr.getType());
      return held;
    }
    if (const auto call = invocationOf(expr)) {
      const Places result = spare(expr, 0, expr.isGLValue() ? QualType() : expr.getType());
      invoke(expr, *call, result);
      return load(result);
    }
    if (const auto* allocation = dyn_cast<CXXNewExpr>(&expr)) return allocated(*allocation);
    if (const auto* release = dyn_cast<CXXDeleteExpr>(&expr)) {
      const Places objects = evaluate(release->getArgument());
      if (!release->getDestroyedType().isNull()) destroy(objects, release->getDestroyedType());
      return {};
    }
    if (isa<CXXThrowExpr, StmtExpr, AtomicExpr, VAArgExpr, BlockExpr>(expr)) return unknownExpression(expr);

    // Parentheses, `*`, `&`, `[]`, `?:` and the like lead to what their operands lead to.
    Places targets;
    for (const Stmt* child : evaluatedChildren(expr)) targets |= evaluate(cast<Expr>(child));
    const auto* step = dyn_cast<UnaryOperator>(&expr);
    if (step && step->isPostfix()) targets = load(targets);
    return expr.isGLValue() || table_.mayBorrow(expr.getType()) ? targets : Places();
  }

  Places unknownExpression(const Expr& expr) {
    const llvm::SaveAndRestore<const Stmt*> current(current_, &expr);
    Places targets = only(Effects::Opaque);
    for (const Stmt* child : evaluatedChildren(expr)) {
      statement(child);
      const auto* block = dyn_cast<CompoundStmt>(child);
      targets |= flow_.targetsOf(block && !block->body_empty() ? block->body_back() : child);
    }
    lose(targets);
    return targets;
  }

  bool inLambda() const { return method_ && method_->getParent()->isLambda(); }
  Places captures() const { return flow_.reach(only(Effects::direct(0))); }

  Places named(const DeclRefExpr& name) {
    const auto* declared = dyn_cast<VarDecl>(name.getDecl());
    const auto* binding = dyn_cast<BindingDecl>(name.getDecl());
    if (!declared && !binding) return {};
    if (declared && !declared->hasLocalStorage()) return only(Effects::Global);
    if (inLambda() && name.refersToEnclosingVariableOrCapture()) return captures();
    if (binding) return binding->getBinding() ? evaluate(binding->getBinding()) : only(Effects::Opaque);
    if (!declared->getType()->isReferenceType()) return variable(*declared);
    return load(variable(*declared));
  }

  Places converted(const CastExpr& conversion) {
    Places from = evaluate(conversion.getSubExpr());
    const llvm::SaveAndRestore<const Stmt*> current(current_, &conversion);
    switch (conversion.getCastKind()) {
      case CK_LValueToRValue: return table_.mayBorrow(conversion.getType()) ? load(from) : Places();
      case CK_IntegralToPointer: return only(Effects::Opaque);
      case CK_PointerToIntegral: lose(from); return {};
      case CK_LValueToRValueBitCast: lose(load(from)); return only(Effects::Opaque);
      case CK_BitCast:
      case CK_LValueBitCast:
        // Seen as bytes, an object's pointers can be copied without our noticing.
        if (isa<ExplicitCastExpr>(conversion)) lose(load(from));
        return from;
      default: return conversion.isGLValue() || table_.mayBorrow(conversion.getType()) ? from : Places();
    }
  }

  Places combined(const BinaryOperator& binary) {
    Places right = evaluate(binary.getRHS());
    Places left = evaluate(binary.getLHS());
    const llvm::SaveAndRestore<const Stmt*> current(current_, &binary);
    if (binary.getOpcode() == BO_Assign) store(left, right);
    if (binary.isAssignmentOp() || binary.isPtrMemOp()) return left;
    if (binary.isCommaOp()) return right;
    return binary.getType()->isPointerType() ? left | right : Places();
  }

  Places allocated(const CXXNewExpr& allocation) {
    Places memory = spare(allocation, 0);
    for (const Expr* placement : allocation.placement_arguments()) memory |= evaluate(placement);
    if (const auto count = allocation.getArraySize(); count && *count) evaluate(*count);
    const FunctionDecl* allocator = allocation.getOperatorNew();
    if (allocator && !allocator->isReplaceableGlobalAllocationFunction() &&
        !allocator->isReservedGlobalPlacementOperator())
      lose(memory);
    initialize(memory, allocation.getInitializer());
    // Pointers that are built in storage of another type can be copied as bytes.
    for (const Expr* placement : allocation.placement_arguments())
      if (const QualType storage = placement->IgnoreParenCasts()->getType();
          (storage->isPointerType() || storage->isArrayType()) &&
          !ASTContext::hasSameUnqualifiedType(QualType(storage->getPointeeOrArrayElementType(), 0),
                                              allocation.getAllocatedType()))
        lose(load(memory));
    return memory;
  }

  /// Whatever an awaiter reaches is handed to whoever resumes the coroutine. Returns the call of await_resume().
  const Expr* suspend(const CoroutineSuspendExpr& await) {
    const Places awaiter = evaluate(await.getCommonExpr());
    const llvm::SaveAndRestore<const Stmt*> current(current_, &await);
    lose(awaiter);
    store(awaiter, only(Effects::Opaque), /*assumed=*/true);
    return await.getResumeExpr();
  }

  void invoke(const Expr& expr, const Invocation& call, const Places& result) {
    llvm::SmallVector<Places, 4> arguments;
    for (const Expr* argument : call.arguments) arguments.push_back(argument ? evaluate(argument) : result);
    const llvm::SaveAndRestore<const Stmt*> current(current_, &expr);
    if (const auto* plain = dyn_cast<CallExpr>(&expr); plain && !call.named) evaluate(plain->getCallee());
    // The promise is reached from outside, through the coroutine's handle.
    if (call.hasObject && !arguments.empty() && call.arguments.front())
      if (const auto* name = dyn_cast<DeclRefExpr>(call.arguments.front()->IgnoreImpCasts());
          name && name->getDecl()->isImplicit() && identifierOf(name->getDecl()) == "__promise")
        arguments.front() = only(Effects::Opaque);
    apply(table_.of(call), arguments, result, spare(expr, 1));
  }

  void apply(const Effects& effects, llvm::ArrayRef<Places> arguments, const Places& result, const Places& fresh) {
    if (effects.edges.empty()) return;
    llvm::SmallVector<Places, 12> actual{only(Effects::Global), only(Effects::Opaque), result, fresh};
    for (const Places& argument : arguments) actual.append({argument, flow_.reach(load(argument))});
    for (const Effects::Edge& edge : effects.edges)
      if (edge.holder < actual.size() && edge.target < actual.size())
        store(actual[edge.holder], actual[edge.target], edge.assumed);
  }

  const FunctionDecl& function_;
  const CXXMethodDecl* method_;
  EffectTable& table_;
  PointerFlow& flow_;
  bool changed_ = false;
  const Stmt* current_ = nullptr;
  const Places* building_ = nullptr;  ///< What `this` means in an aggregate's default member initialiser.
  std::map<std::pair<bool, unsigned>, const Stmt*> exits_;  ///< (is opaque, place) -> where it first left.
};

PointerFlow::PointerFlow(const FunctionDecl& function, EffectTable& table) {
  FlowBuilder(function, table, *this).run();
}

std::optional<unsigned> PointerFlow::placeOf(const void* key) const {
  const auto found = places_.find(key);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

const Places& PointerFlow::targetsOf(const Stmt* expr) const {
  static const Places none;
  const auto found = targets_.find(expr);
  return found == targets_.end() ? none : found->second;
}

Places PointerFlow::reach(Places from) const {
  llvm::SmallVector<unsigned, 16> work;
  for (const unsigned place : from) work.push_back(place);
  while (!work.empty()) {
    const unsigned place = work.pop_back_val();
    if (isOutside(place)) continue;
    for (const unsigned next : nodes_[place].contents)
      if (from.test_and_set(next)) work.push_back(next);
  }
  return from;
}

Escape PointerFlow::escapeOf(unsigned place) const { return nodes_[place].escape; }

// The function's own memory that a caller can still reach becomes the one place Fresh.
Effects PointerFlow::summary() const {
  Effects effects;
  Places fresh;
  const auto addEdges = [&](unsigned holder, const Places& contents) {
    bool holdsFresh = false;
    for (const unsigned target : contents) {
      const bool given = holder >= Effects::FirstArgument && target == Effects::behind(holder);
      if (target >= firstLocal_)
        holdsFresh = true;
      else if (given ? nodes_[holder].relinked : !(isOutside(holder) && isOutside(target)))
        effects.edges.push_back({holder, target, /*assumed=*/given});
    }
    if (holdsFresh && !isOutside(holder)) effects.edges.push_back({holder, Effects::Fresh});
  };
  for (unsigned holder = 0; holder < firstLocal_; ++holder) {
    Places contents = nodes_[holder].contents;
    Places own;
    for (const unsigned target : contents)
      if (target >= firstLocal_) own.set(target);
    // What leaves the function takes all that it points to along.
    if (isOutside(holder))
      contents |= reach(own);
    else
      fresh |= reach(own);
    addEdges(holder, contents);
  }
  Places behindFresh;
  for (const unsigned place : fresh) {
    if (place < firstLocal_) continue;
    behindFresh |= nodes_[place].contents;
    if (nodes_[place].escape.kind != Escape::None && behindFresh.test_and_set(Effects::Opaque))
      effects.edges.push_back({Effects::Opaque, Effects::Fresh});
  }
  addEdges(Effects::Fresh, behindFresh);
  return effects;
}

}  // namespace corosize
