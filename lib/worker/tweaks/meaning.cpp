#include "worker/tweaks/meaning.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprConcepts.h>
#include <clang/AST/ODRHash.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

#include <set>

#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"
#include "worker/tweaks/carry.h"
#include "worker/tweaks/child.h"
#include "worker/tweaks/proof.h"

namespace corosize {

using namespace clang;

namespace {

/// A hash that is the same in every parse, and does not depend on lines or on the lambdas around a declaration.
class Hash {
 public:
  Hash& add(llvm::StringRef words) {
    id_.AddString(words);
    return *this;
  }
  Hash& add(std::uint64_t number) {
    id_.AddInteger(number);
    return *this;
  }
  Hash& add(QualType type) {
    ODRHash odr;
    if (!type.isNull()) odr.AddQualType(type.getCanonicalType());
    return add(odr.CalculateHash());
  }
  Hash& add(const NamedDecl& decl) {
    ODRHash odr;
    odr.AddDecl(&decl);
    for (const DeclContext* scope = decl.getDeclContext(); scope && !scope->isFunctionOrMethod();
         scope = scope->getParent())
      if (const auto* named = dyn_cast<NamedDecl>(scope)) odr.AddDecl(named);
    const auto* function = dyn_cast<FunctionDecl>(&decl);
    if (const TemplateArgumentList* arguments = function ? function->getTemplateSpecializationArgs() : nullptr)
      for (const TemplateArgument& argument : arguments->asArray()) odr.AddTemplateArgument(argument);
    if (const auto* value = dyn_cast<ValueDecl>(&decl)) add(value->getType());
    return add(odr.CalculateHash());
  }
  std::uint32_t value() const { return id_.computeStableHash(); }

 private:
  llvm::FoldingSetNodeID id_;
};

/// The lambda of `[&] { ... }()`.
const LambdaExpr* calledInPlace(const Expr* expr) {
  const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(withoutWrappers(expr));
  return call && call->getOperator() == OO_Call ? dyn_cast<LambdaExpr>(call->getArg(0)->IgnoreImplicit()) : nullptr;
}

/// Whether building the value may leave its own address somewhere.
bool mayKeepOwnAddress(const Expr& value, EffectTable& effects) {
  bool usesThis = false;
  if (isa<CXXDefaultInitExpr>(value))
    forEachEvaluated(&value, [&](const Stmt& part) { usesThis |= isa<CXXThisExpr>(part); });
  if (usesThis) return true;
  if (!value.isPRValue() || isa<CallExpr>(value) ||
      !(value.getType()->isRecordType() || value.getType()->isArrayType()))
    return false;
  if (isa<CXXConstructExpr>(value))
    return llvm::any_of(effects.of(*invocationOf(value)).edges,
                        [](const Effects::Edge& edge) { return edge.to == Effects::direct(0); });
  return llvm::any_of(evaluatedChildren(value), [&](const Stmt* part) {
    return !isa<Expr>(part) || mayKeepOwnAddress(*cast<Expr>(part), effects);
  });
}

/// Whether it is the type of a lambda, or is made from one.
bool hasClosure(QualType type) {
  const CXXRecordDecl* record = type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
  return record && (record->isLambda() || llvm::any_of(templateTypes(record), hasClosure));
}

/// Whether `stmt` can show the name of a lambda's type, which has that of the function around it: by `typeid`, or
/// through a template that names itself.
bool showsClosure(const Stmt& stmt, llvm::DenseSet<const Decl*>& seen) {
  if (const auto* id = dyn_cast<CXXTypeidExpr>(&stmt))
    return hasClosure(id->isTypeOperand() ? id->getTypeOperandSourceInfo()->getType()
                                          : id->getExprOperand()->getType());
  const auto call = invocationOf(stmt);
  const FunctionDecl* callee = call && call->callee ? call->callee->getDefinition() : nullptr;
  if (!callee || !callee->isTemplateInstantiation() || isStandard(*callee) || isLambdaCallOperator(callee))
    return false;
  const TemplateArgumentList* given = callee->getTemplateSpecializationArgs();
  const bool getsClosure =
      llvm::any_of(call->arguments, [](const Expr* argument) { return argument && hasClosure(argument->getType()); }) ||
      (given && llvm::any_of(given->asArray(), [](const TemplateArgument& argument) {
         return argument.getKind() == TemplateArgument::Type && hasClosure(argument.getAsType());
       }));
  if (!getsClosure || !seen.insert(callee).second) return false;
  for (Children work{writtenBodyOf(*callee)}; !work.empty();) {
    const Stmt* part = work.pop_back_val();
    if (!part || isFailedAssertion(*part)) continue;
    if ((isa<PredefinedExpr, SourceLocExpr>(part) && namesItsFunction(*cast<Expr>(part))) || showsClosure(*part, seen))
      return true;
    llvm::append_range(work, evaluatedChildren(*part));
  }
  return false;
}

/// GCC's bug 106188. What a lambda captures counts as its variables.
bool meetsGccFault(const FunctionDecl& coroutine) {
  const auto* body = dyn_cast<CompoundStmt>(writtenBodyOf(coroutine));
  if (!body || llvm::any_of(body->body(), llvm::IsaPred<DeclStmt>) ||
      (isLambdaCallOperator(&coroutine) && cast<CXXMethodDecl>(coroutine).getParent()->capture_size() != 0))
    return false;
  bool meets = false;
  forEachEvaluated(body, [&](const Stmt& stmt) {
    const Stmt* condition = llvm::TypeSwitch<const Stmt*, const Stmt*>(&stmt)
                                .Case<IfStmt, SwitchStmt>([](const auto* branch) { return branch->getCond(); })
                                .Case<WhileStmt, DoStmt, ForStmt>([](const auto* loop) { return loop->getCond(); })
                                .Default(nullptr);
    meets = meets || containsSuspension(condition);
  });
  return meets;
}

class Reader {
 public:
  Reader(Callees& callees, EffectTable& effects)
      : callees_(callees), naming_(callees.naming), sources_(naming_.ast().getSourceManager()), effects_(effects) {}

  Fingerprints read(const FunctionDecl& coroutine) && {
    for (const ParmVarDecl* parameter : coroutine.parameters()) identityOf(*parameter);
    enter(coroutine);
    gather(found_);
    return std::move(found_);
  }

 private:
  void note(Aspect aspect, const Hash& hash, SourceLocation where) {
    if (!callSite_.isInvalid()) where = callSite_;
    found_.push_back({aspect, hash.value(), 1, sources_.getExpansionLineNumber(where)});
  }

  /// A macro may paste `__LINE__` into a name or a string, and an edit further up changes that.
  std::string withoutLine(llvm::StringRef words, SourceLocation where) const {
    std::string rest = words.str();
    if (sources_.isWrittenInScratchSpace(sources_.getSpellingLoc(where))) std::erase_if(rest, llvm::isDigit);
    return rest;
  }

  /// Its name, and how many of that name come before it.
  Hash identityOf(const ValueDecl& local) {
    const auto [at, isNew] = locals_.try_emplace(&local);
    // The names of a range-based loop's own variables have its depth in them.
    const std::string name = local.isImplicit() ? "" : withoutLine(identifierOf(&local), local.getLocation());
    if (isNew) at->second.add(name).add(name.empty() ? 0 : namesakes_[name]++);
    return at->second;
  }

  /// `inner` is the variable `outer` by another declaration: it is carried out of a lambda, or passed to a child.
  void identify(const ValueDecl& inner, const ValueDecl& outer) {
    const Hash identity = identityOf(outer);
    locals_[&inner] = identity;
  }

  void enter(const FunctionDecl& function) {
    const llvm::SaveAndRestore depth(depth_, depth_ + 1);
    const bool isCoroutine = coroutineBodyOf(function) && !function.isDependentContext();
    const llvm::SaveAndRestore coroutine(coroutine_, isCoroutine ? &function : coroutine_);
    if (isCoroutine && meetsGccFault(function)) note(Aspect::GccFault, {}, function.getLocation());
    visit(writtenBodyOf(function));
  }

  void visit(const Stmt* stmt) {
    if (!stmt) return;
    if (const auto* await = dyn_cast<CoroutineSuspendExpr>(stmt)) return suspend(*await);
    if (const auto* lambda = dyn_cast<LambdaExpr>(stmt)) return define(*lambda);
    if (const auto* exit = dyn_cast<CoreturnStmt>(stmt)) return leave(*exit);
    if (const auto* declaration = dyn_cast<DeclStmt>(stmt)) return declare(*declaration);
    const llvm::SaveAndRestore loops(loops_, loops_ + isLoop(*stmt));
    const llvm::SaveAndRestore handlers(handlers_, handlers_ + isa<CXXTryStmt>(stmt));
    hasLabel_ = hasLabel_ || isa<LabelStmt>(stmt);
    if (const auto* exit = dyn_cast<ReturnStmt>(stmt)) hand(exit->getRetValue());
    const auto* expr = dyn_cast<Expr>(stmt);
    if (const LambdaExpr* lambda = isa<CallExpr>(stmt) ? calledInPlace(expr) : nullptr) {
      for (const Expr* argument : llvm::drop_begin(cast<CallExpr>(stmt)->arguments())) visit(argument);
      return define(*lambda);
    }
    if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(stmt)) {
      const llvm::SaveAndRestore site(callSite_, callSite_.isValid() ? callSite_ : usedAt(*expr));
      return visit(evaluatedChildren(*stmt).front());
    }
    if (expr) describe(*expr);
    if (llvm::DenseSet<const Decl*> seen; expr && !expr->isTypeDependent() && showsClosure(*expr, seen))
      note(Aspect::FunctionName, Hash().add(depth_), expr->getExprLoc());
    if (isa<PredefinedExpr>(stmt)) return;
    const llvm::SaveAndRestore assertion(inAssertion_, inAssertion_ || isFailedAssertion(*stmt));
    for (const Stmt* child : stmt->children()) visit(child);
  }

  static SourceLocation usedAt(const Expr& given) {
    const auto* argument = dyn_cast<CXXDefaultArgExpr>(&given);
    return argument ? argument->getUsedLocation() : cast<CXXDefaultInitExpr>(given).getUsedLocation();
  }

  void describe(const Expr& expr) {
    const SourceLocation where = expr.getExprLoc();
    if (const auto* name = dyn_cast<DeclRefExpr>(&expr)) return mention(*name->getDecl(), where);
    if (const auto* member = dyn_cast<MemberExpr>(&expr)) return mention(*member->getMemberDecl(), where);
    if (const auto* made = dyn_cast<CXXConstructExpr>(&expr)) return mention(*made->getConstructor(), where);
    if (const auto* conversion = dyn_cast<CastExpr>(&expr)) {
      if (!llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_ConstructorConversion, CK_FunctionToPointerDecay},
                              conversion->getCastKind()))
        note(Aspect::Conversion, Hash().add(conversion->getCastKind()).add(expr.getType().getUnqualifiedType()), where);
    } else if (isa<PredefinedExpr, SourceLocExpr>(expr)) {
      place(expr);
    } else if (const auto* words = dyn_cast<StringLiteral>(&expr)) {
      std::string bytes = words->getBytes().str();
      for (const SourceLocation piece : llvm::make_range(words->tokloc_begin(), words->tokloc_end()))
        bytes = withoutLine(bytes, piece);
      note(Aspect::Constant, Hash().add(bytes), where);
    } else if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr,
                   CXXNoexceptExpr, TypeTraitExpr, RequiresExpr, ConceptSpecializationExpr>(expr)) {
      constant(expr);
    }
  }

  void mention(const ValueDecl& decl, SourceLocation where) {
    if (isa<VarDecl, BindingDecl>(decl) && decl.getParentFunctionOrMethod())
      return note(Aspect::Name, identityOf(decl), where);
    const auto* function = dyn_cast<FunctionDecl>(&decl);
    // A call stays in its loops and under its handlers. Only a declaration or a co_return may move past those.
    const bool stays = function && function != exit_ && !isa<CXXConstructorDecl>(function) && !isIdentity(function);
    note(!function                                        ? Aspect::Name
         : function->isTrivial() || isStandard(*function) ? Aspect::LibraryCall
                                                          : Aspect::Call,
         Hash().add(decl).add(function && isConstant_).add(stays ? loops_ : 0).add(stays ? handlers_ : 0), where);
  }

  void constant(const Expr& expr) {
    Expr::EvalResult result;
    if (expr.isValueDependent() || !expr.EvaluateAsRValue(result, naming_.ast())) return;
    const SourceLocation where = expr.getExprLoc();
    if (where.isMacroID() && sources_.isWrittenInScratchSpace(sources_.getSpellingLoc(where)) &&
        Lexer::getImmediateMacroName(where, sources_, naming_.ast().getLangOpts()) == "__LINE__")
      return line(where);
    note(Aspect::Constant, Hash().add(result.Val.getAsString(naming_.ast(), expr.getType())), where);
  }

  void line(SourceLocation where) {
    if (lines_.insert(sources_.getExpansionLineNumber(where)).second) note(Aspect::Line, {}, where);
  }

  void place(const Expr& expr) {
    if (namesItsFunction(expr) && !inAssertion_) note(Aspect::FunctionName, Hash().add(depth_), expr.getExprLoc());
    if (isa<SourceLocExpr>(expr)) line(callSite_.isValid() ? callSite_ : expr.getExprLoc());
  }

  void declare(const DeclStmt& declaration) {
    for (const Decl* decl : declaration.decls())
      if (const auto* variable = dyn_cast<VarDecl>(decl))
        declare(variable);
      else if (isa<TagDecl>(decl))  // The name of a local type has that of its function in it.
        note(Aspect::FunctionName, Hash().add(depth_), decl->getLocation());
    // A lambda can make an initialiser a constant, whose calls then never run.
    const llvm::SaveAndRestore constant(
        isConstant_, isConstant_ || llvm::any_of(declaration.decls(), [](const Decl* decl) {
                       const auto* variable = dyn_cast<VarDecl>(decl);
                       return variable && variable->hasInit() && variable->hasConstantInitialization();
                     }));
    for (const Stmt* child : declaration.children()) visit(child);
  }

  void declare(const VarDecl* variable) {
    const auto* bindings = dyn_cast<DecompositionDecl>(variable);
    llvm::SmallVector<const ValueDecl*> declared{variable};
    if (bindings) declared.assign(bindings->bindings().begin(), bindings->bindings().end());
    for (const ValueDecl* one : declared)
      note(Aspect::Name, identityOf(*one).add(one->getType().getNonReferenceType()), one->getLocation());

    // `auto text = [&] { std::string text; ...; return text; }();`
    const LambdaExpr* lambda = calledInPlace(variable->getInit());
    const CompoundStmt* body = lambda ? lambda->getCompoundStmtBody() : nullptr;
    forEachEvaluated(body ? dyn_cast_or_null<ReturnStmt>(body->body_back()) : nullptr, [&](const Stmt& part) {
      const auto* inner = dyn_cast<DeclRefExpr>(&part);
      for (const ValueDecl* outer : declared)
        if (inner && !inner->refersToEnclosingVariableOrCapture() && isCarriedAs(*inner->getDecl(), *outer))
          identify(*inner->getDecl(), *outer);
    });
  }

  void define(const LambdaExpr& lambda) {
    for (const auto [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits()))
      if (capture.isExplicit() || capture.getCaptureKind() == LCK_ByCopy) visit(value);
    enter(*lambda.getCallOperator());
  }

  /// The ABI lets a compiler copy such a class when it is returned.
  void hand(const Expr* value) {
    const CXXRecordDecl* record = value && !value->isTypeDependent() ? value->getType()->getAsCXXRecordDecl() : nullptr;
    if (record && record->canPassInRegisters() && mayKeepOwnAddress(*value, effects_))
      note(Aspect::Relocation, Hash().add(value->getType()), value->getExprLoc());
  }

  void leave(const CoreturnStmt& exit) {
    const auto call = exit.getPromiseCall() ? invocationOf(*exit.getPromiseCall()->IgnoreImplicit()) : std::nullopt;
    exit_ = call ? call->named : nullptr;
    for (const Stmt* step : evaluatedChildren(exit))
      if (exit.getOperand() && (step == exit.getOperand() || !exit.getOperand()->getType()->isVoidType()))
        visit(step);
      else
        machinery(step, nullptr, nullptr);  // Several of these may become one, and a child has its own.
  }

  void suspend(const CoroutineSuspendExpr& await) {
    const Expr* operand = await.getOperand();
    const auto call = invocationOf(*operand->IgnoreImplicit());
    if (call && isChild(call->callee)) {
      if ((loops_ != 0 || hasLabel_) && callees_.nestingIn(await.getSuspendExpr()).nesting == Nesting::Possible)
        note(Aspect::Nesting, {}, await.getKeywordLoc());
      return awaitChild(*operand->IgnoreImplicit(), *call);
    }
    visit(operand);
    Hash functions;
    for (const Stmt* step :
         {await.getCommonExpr(), await.getReadyExpr(), await.getSuspendExpr(), await.getResumeExpr()})
      machinery(step, operand, &functions);
    note(Aspect::Await, functions, await.getKeywordLoc());
  }

  void awaitChild(const Expr& operand, const Invocation& call) {
    const FunctionDecl& child = *call.callee->getDefinition();
    if (exceptionsOf(child) != exceptionsOf(*coroutine_)) note(Aspect::Exceptions, {}, operand.getExprLoc());
    if (isLambdaCallOperator(&child)) return visit(&operand);
    for (const auto [parameter, argument] : llvm::zip(child.parameters(), drop_begin(call.arguments, call.hasObject)))
      if (const auto* name = dyn_cast<DeclRefExpr>(argument->IgnoreImpCasts()))
        identify(*parameter, *name->getDecl());
      else
        visit(argument);
    if (children_.insert(&child).second) enter(child);
  }

  /// The calls that the compiler adds. A child's promise is another instantiation, so only their templates count.
  void machinery(const Stmt* stmt, const Expr* operand, Hash* functions) {
    if (!stmt || stmt == operand) return;
    if (isa<CXXDefaultArgExpr>(stmt)) return visit(stmt);
    if (const auto call = invocationOf(*stmt); call && call->named && functions && !isStandard(*call->named)) {
      const FunctionDecl* pattern = call->named->getTemplateInstantiationPattern(/*ForDefinition=*/false);
      functions->add(pattern ? *pattern : *call->named);
    }
    for (const Stmt* child : stmt->children()) machinery(child, operand, functions);
  }

  Callees& callees_;
  const Naming& naming_;
  const SourceManager& sources_;
  EffectTable& effects_;
  Fingerprints found_;
  llvm::DenseMap<const Decl*, Hash> locals_;
  llvm::StringMap<unsigned> namesakes_;
  std::set<unsigned> lines_;
  std::set<const FunctionDecl*> children_;
  const FunctionDecl* coroutine_ = nullptr;  ///< The innermost one.
  unsigned depth_ = 0;                       ///< Of lambdas and children.
  SourceLocation callSite_;                  ///< Where the default argument that is being read is used.
  bool inAssertion_ = false;
  bool isConstant_ = false;     ///< The compiler evaluates what is being read.
  bool hasLabel_ = false;       ///< A jump may lead back over it.
  unsigned loops_ = 0;          ///< Those around it,
  unsigned handlers_ = 0;       ///< and the `try` statements.
  const Decl* exit_ = nullptr;  ///< The promise's function for the co_return that is being read.
};

}  // namespace

Fingerprints meaningOf(const FunctionDecl& coroutine, Callees& callees, EffectTable& effects) {
  return Reader(callees, effects).read(coroutine);
}

}  // namespace corosize
