// What each kind of statement and expression does to the graph of flow.h.
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

#include <map>

#include "worker/frontend/variation.h"
#include "worker/pointers/flow.h"
#include "worker/pointers/library_types.h"

namespace corosize {

using namespace clang;

namespace {

Places only(unsigned place) {
  Places places;
  places.set(place);
  return places;
}

/// Without the casts that only change what type of pointer it is.
const Expr* withoutPointerCasts(const Expr* expr) {
  expr = expr->IgnoreParens();
  const auto* conversion = dyn_cast<CastExpr>(expr);
  return conversion && llvm::is_contained({CK_BitCast, CK_NoOp}, conversion->getCastKind())
             ? withoutPointerCasts(conversion->getSubExpr())
             : expr;
}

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
      for (const unsigned given : {Effects::direct(index), Effects::deep(index)})
        flow_.nodes_[given].contents = flow_.nodes_[given].sure = only(Effects::deep(index));
      if (index < object) continue;
      const ParmVarDecl* parameter = function_.getParamDecl(index - object);
      if (parameter->getType()->isArithmeticType()) continue;
      // Behind a string or an error code there is no larger object that could hold a pointer.
      const QualType target = parameter->getType()->getPointeeType();
      if (const CXXRecordDecl* record = target.isNull() ? nullptr : target->getAsCXXRecordDecl();
          record && ownedElements(*record) && !table_.mayBorrow(target))
        flow_.nodes_[Effects::direct(index)].type = flow_.nodes_[Effects::deep(index)].type = target;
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
      if (table_.variation()) varyingCode(object != 0 && !inLambda());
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

  /// One place stored into one place is no guess.
  void store(const Places& holders, const Places& values) {
    store(holders, values, values.count() == 1 ? values : Places());
  }

  void store(const Places& holders, const Places& values, const Places& sure) {
    if (values.empty()) return;
    for (const unsigned holder : holders) {
      PointerFlow::Node& node = flow_.nodes_[holder];
      if (isNarrowNumber(node.type)) continue;
      if (flow_.belongsToCaller(holder) && values.test(Effects::behind(holder))) node.relinked = true;
      if (holders.count() == 1) node.sure |= sure;
      extend(holder, node.contents, values);
    }
  }

  /// A call's result is as sure as the callee makes it.
  void assign(const Places& holders, const Expr& value, const Places& values) {
    const Expr* source = value.IgnoreParenImpCasts();
    if (!isa<CallExpr>(source)) return store(holders, values);
    store(holders, values, values & flow_.nodes_[spare(*source, 0).find_first()].sure);
  }

  void extend(unsigned holder, Places& edges, const Places& values) {
    if (edges.contains(values)) return;
    const Escape::Kind kind = holder != Effects::Opaque ? Escape::Stored : varying_ ? Escape::Varying : Escape::Opaque;
    if (holder < flow_.firstLocal_ && holder != Effects::Result)
      for (const unsigned value : values) exits_.try_emplace({kind, value}, current_);
    edges |= values;
    changed_ = true;
  }

  /// Those of `places` whose types have room for a pointer.
  Places borrowers(const Places& places) {
    Places able;
    for (const unsigned place : places)
      if (table_.mayBorrow(flow_.nodes_[place].type)) able.set(place);
    return able;
  }

  void lose(const Places& values) { store(only(Effects::Opaque), values); }

  /// The surest kind of escape is the best explanation, so those go first.
  void markEscapes() {
    for (const auto& [exit, where] : llvm::reverse(exits_))
      for (const unsigned reached : flow_.reach(only(exit.second)))
        if (Escape& escape = flow_.nodes_[reached].escape; escape.kind == Escape::None) escape = {exit.first, where};
  }

  /// Code that is not compiled here may keep the variables that it names, and point them anywhere.
  void varyingCode(bool hasMembers) {
    const llvm::SaveAndRestore varying(varying_, true);
    const llvm::SaveAndRestore<const Stmt*> current(current_, nullptr);
    for (const VaryingCode& code : table_.variation()->in(function_)) {
      Places named = hasMembers ? only(Effects::direct(0)) : Places();
      for (const auto [place, node] : llvm::enumerate(flow_.nodes_))
        if (node.variable && isNamedIn(*node.variable, code.words)) named.set(place);
      for (const ParmVarDecl* parameter : function_.parameters())
        if (isNamedIn(*parameter, code.words)) named |= variable(*parameter);
      // Another build may also return something else, and a variable that is returned has no place of its own.
      if (!coroutineBodyOf(function_) && function_.getReturnType()->isRecordType()) named.set(Effects::Result);
      lose(named);
      store(borrowers(named | only(Effects::Result)), only(Effects::Opaque));
    }
  }

  static bool isNamedIn(const VarDecl& variable, const llvm::StringSet<>& words) {
    const auto isNamed = [&](const NamedDecl* name) {
      return name->getIdentifier() && words.contains(name->getName());
    };
    const auto* bindings = dyn_cast<DecompositionDecl>(&variable);
    return isNamed(&variable) || (bindings && llvm::any_of(bindings->bindings(), isNamed));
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
    } else if (!isKnownKind(*stmt)) {
      for (unsigned place = 0; place < flow_.nodes_.size(); ++place) lose(only(place));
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
    if (record && table_.variation() && table_.variation()->differs(type)) {
      const llvm::SaveAndRestore varying(varying_, true);
      lose(objects);
    }
    if (!record || !record->hasDefinition() || record->hasTrivialDestructor() || !record->getDestructor()) return;
    const Invocation call{record->getDestructor(), record->getDestructor(), true, {nullptr}};
    apply(table_.of(call), {objects}, {}, place(record));
  }

  /// Makes `holders` hold the value of `expr`, which a class type builds in place.
  void initialize(const Places& holders, const Expr* expr) {
    if (!expr) return;
    if (!isObjectValue(*expr)) return assign(holders, *expr, evaluate(expr));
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
    } else if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(expr)) {
      // It passes on parameters that the tree does not mention.
      Invocation call{inherited->getConstructor(), inherited->getConstructor(), true};
      call.arguments.resize(function_.getNumParams() + 1);
      llvm::SmallVector<Places, 4> arguments{holders};
      for (unsigned index = 1; index < call.arguments.size(); ++index)
        arguments.push_back(only(Effects::direct(index)));
      apply(table_.of(call), arguments, holders, spare(*expr, 1));
    } else {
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
      const QualType type = release->getDestroyedType();
      if (!type.isNull()) destroy(objects, type);
      // Which destructor runs may be decided at run time.
      if (const CXXRecordDecl* record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
          record && record->hasDefinition() && record->isPolymorphic())
        lose(objects);
      return {};
    }
    if (isa<CXXThrowExpr, StmtExpr, AtomicExpr, VAArgExpr>(expr) || !isKnownKind(expr)) return unknownExpression(expr);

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

  static QualType viewedAs(const Expr& expr) {
    return expr.isGLValue() || !expr.getType()->isPointerType() ? expr.getType() : expr.getType()->getPointeeType();
  }

  /// Seen as bytes, an object's pointers can be copied without our noticing. So can those that are put into bytes.
  Places reinterpreted(Places memory, QualType before, QualType after) {
    if (ASTContext::hasSameUnqualifiedType(before, after)) return memory;
    if (table_.mayBorrow(before) || table_.mayBorrow(after)) lose(load(memory));
    if (table_.mayBorrow(after)) memory.set(Effects::Opaque);
    return memory;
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
      case CK_LValueBitCast: return reinterpreted(from, viewedAs(*conversion.getSubExpr()), viewedAs(conversion));
      default: return conversion.isGLValue() || table_.mayBorrow(conversion.getType()) ? from : Places();
    }
  }

  /// Only the caller knows whether two of its pointers lead into one object.
  void subtract(const Places& left, const Places& right) {
    if (!table_.variation() || left.intersects(right)) return;
    const auto isGiven = [&](const Places& places) {
      return !places.empty() && flow_.belongsToCaller(places.find_first());
    };
    if (!isGiven(left) || !isGiven(right)) return lose(left | right);
    const Effects::Edge edge{static_cast<unsigned>(left.find_first()), static_cast<unsigned>(right.find_first()),
                             Effects::Subtracts};
    if (!llvm::is_contained(flow_.distances_.edges, edge)) flow_.distances_.edges.push_back(edge);
  }

  Places combined(const BinaryOperator& binary) {
    Places right = evaluate(binary.getRHS());
    Places left = evaluate(binary.getLHS());
    const llvm::SaveAndRestore<const Stmt*> current(current_, &binary);
    if (binary.getOpcode() == BO_Assign) assign(left, *binary.getRHS(), right);
    if (binary.getOpcode() == BO_Sub && binary.getRHS()->getType()->isPointerType()) subtract(left, right);
    if (binary.isAssignmentOp() || binary.isPtrMemOp()) return left;
    if (binary.isCommaOp()) return right;
    return binary.getType()->isPointerType() ? left | right : Places();
  }

  Places allocated(const CXXNewExpr& allocation) {
    Places memory = spare(allocation, 0);
    for (const Expr* placement : allocation.placement_arguments()) {
      const Expr* storage = withoutPointerCasts(placement);
      if (const Places at = evaluate(storage); storage->getType()->isPointerType())
        memory |= reinterpreted(at, viewedAs(*storage), allocation.getAllocatedType());
      else
        memory |= at;
    }
    if (const auto count = allocation.getArraySize(); count && *count) evaluate(*count);
    const FunctionDecl* allocator = allocation.getOperatorNew();
    if (allocator && !allocator->isReplaceableGlobalAllocationFunction() &&
        !allocator->isReservedGlobalPlacementOperator())
      lose(memory);
    initialize(memory, allocation.getInitializer());
    return memory;
  }

  /// Whatever an awaiter reaches is handed to whoever resumes the coroutine. Returns the call of await_resume().
  const Expr* suspend(const CoroutineSuspendExpr& await) {
    const Places awaiter = evaluate(await.getCommonExpr());
    const llvm::SaveAndRestore<const Stmt*> current(current_, &await);
    lose(awaiter);
    store(borrowers(awaiter), only(Effects::Opaque));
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
    llvm::SmallVector<Places, 12> sure = actual;
    for (const Places& argument : arguments) {
      actual.append({argument, flow_.reach(load(argument))});
      const bool isOne = argument.count() == 1;
      sure.append({isOne ? argument : Places(), isOne ? flow_.nodes_[argument.find_first()].sure : Places()});
    }
    for (const auto [from, to, kind] : effects.edges) {
      if (from >= actual.size() || to >= actual.size()) continue;
      if (kind == Effects::Subtracts)
        subtract(actual[from], actual[to]);
      else if (kind == Effects::HandsOver)
        for (const unsigned owner : actual[from])
          extend(owner, isOutside(owner) ? flow_.nodes_[owner].contents : flow_.nodes_[owner].heirs, actual[to]);
      else
        store(borrowers(actual[from]), actual[to],
              kind == Effects::Points && actual[from].count() == 1 ? sure[to] : Places());
    }
  }

  const FunctionDecl& function_;
  const CXXMethodDecl* method_;
  EffectTable& table_;
  PointerFlow& flow_;
  bool changed_ = false;
  const Stmt* current_ = nullptr;
  const Places* building_ = nullptr;  ///< What `this` means in an aggregate's default member initialiser.
  bool varying_ = false;
  std::map<std::pair<Escape::Kind, unsigned>, const Stmt*> exits_;  ///< How a place has left -> where it first did.
};

PointerFlow::PointerFlow(const FunctionDecl& function, EffectTable& table) {
  FlowBuilder(function, table, *this).run();
}

}  // namespace corosize
