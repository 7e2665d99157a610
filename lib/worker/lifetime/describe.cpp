#include "worker/lifetime/describe.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "support/inputs.h"
#include "worker/frontend/outline.h"
#include "worker/lifetime/members.h"

namespace corosize {

using namespace clang;

namespace {

std::string variableName(const VarDecl& variable) {
  if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable)) {
    std::vector<std::string> names;
    for (const BindingDecl* binding : bindings->bindings()) names.push_back(binding->getNameAsString());
    return "[" + llvm::join(names, ", ") + "]";
  }
  const llvm::StringRef name = identifierOf(&variable);
  if (variable.isImplicit() && name.starts_with("__"))
    return text("{0} of for loop", name.drop_front(2).rtrim("0123456789"));
  return name.empty() ? "(unnamed)" : name.str();
}

std::string nameOf(const Object& object, const Body& body, const Naming& naming) {
  if (object.variable) return variableName(*object.variable);
  if (!object.expr) return "this";
  if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(object.expr))
    if (const auto* extending = dyn_cast_or_null<VarDecl>(held->getExtendingDecl());
        extending && !extending->isImplicit())
      return variableName(*extending);
  if (const CoroutineBodyStmt* coroutine = coroutineBodyOf(*body.function)) {
    if (object.statement == coroutine->getInitSuspendStmt()) return "initial_suspend()";
    if (object.statement == coroutine->getFinalSuspendStmt()) return "final_suspend()";
  }
  // Calls that the compiler adds, such as await_transform, start at the keyword. The operand tells more.
  for (const unsigned index : object.kind == ObjectKind::Awaiter ? object.alive : std::vector<unsigned>())
    if (const CoroutineSuspendExpr* await = body.suspensions[index];
        await->getKeywordLoc() == object.expr->getBeginLoc())
      return naming.excerpt(await->getSourceRange());
  const std::string excerpt = naming.excerpt(object.expr->getSourceRange());
  return excerpt.empty() ? "temporary" : excerpt;
}

SourceObject describeObject(const Object& object, const Body& body, const Naming& naming) {
  SourceObject described{.kind = object.kind,
                         .name = nameOf(object, body, naming),
                         .identifier = object.variable ? identifierOf(object.variable).str()
                                       : object.expr   ? ""
                                                       : "this",
                         .isVariable = !object.expr,
                         .type = naming.type(object.type),
                         .size = naming.sizeOf(object.type),
                         .align = naming.alignOf(object.type),
                         .typeAlign = naming.alignOf(object.type),
                         .members = largestMembers(object.type, naming),
                         .alive = object.alive,
                         .reserved = object.reserved,
                         .isScalar = object.type->isScalarType() || object.type->isReferenceType(),
                         .inSuspendingLoop = object.inSuspendingLoop};
  if (object.expr) {
    described.location = naming.locate(object.expr->getBeginLoc());
    for (const SourceLocation where :
         {object.expr->getExprLoc(), withoutWrappers(object.expr)->getExprLoc(), object.expr->getBeginLoc()})
      described.debugLocations.push_back(naming.debugLocation(where));
  } else if (object.variable) {
    if (described.size != 0 && !object.type->isReferenceType())
      described.align = naming.ast().getDeclAlign(object.variable).getQuantity();
    described.statedAlign = object.variable->getMaxAlignment() / naming.ast().getCharWidth();
    described.location = naming.locate(object.variable->getLocation());
    if (object.statement) described.debugLocations.push_back(naming.debugLocation(object.statement->getBeginLoc()));
    described.debugLocations.push_back(naming.debugLocation(object.variable->getLocation()));
  }
  // A default argument such as `= {}` makes a temporary that has no place of its own.
  if (described.location.line == 0 && object.statement)
    described.location = naming.locate(object.statement->getBeginLoc());
  if (described.location.line == 0) described.location = naming.locate(body.function->getLocation());
  return described;
}

Reason describeNeed(const SourceObject& object, const Liveness& liveness, const Escape& escape,
                    const Analysis& analysis, const SourceFrame& frame, const Naming& naming) {
  std::vector<Location> uses;
  for (const SourceLocation use : liveness.uses)
    if (use.isValid()) uses.push_back(naming.locate(use));
  llvm::sort(uses);
  switch (object.need) {
    case Need::Used: {
      const auto first = llvm::find(liveness.needs, Need::Used) - liveness.needs.begin();
      // A use in the await's own operand comes before the suspension.
      const unsigned state = object.alive[first];
      const auto after = llvm::upper_bound(
          uses, state == 0 ? frame.states[0].location : naming.locate(analysis.body.suspensions[state]->getEndLoc()));
      if (!object.isVariable && object.kind != ObjectKind::Local) return Code::ExpressionGoesOn;
      if (after != uses.end()) return reason(Code::UsedAfterOn, after->line);
      if (uses.empty()) return Code::UsedAfter;
      return reason(object.inSuspendingLoop || uses.back().line == frame.states[state].location.line
                        ? Code::UsedAfterOn
                        : Code::UsedAgainInLoop,
                    uses.back().line);
    }
    case Need::Awaited: return Code::Awaited;
    case Need::Borrowed:
      if (liveness.borrower)
        return reason(liveness.borrowerIsGuess ? Code::PerhapsBorrowedBy : Code::BorrowedBy,
                      nameOf(*liveness.borrower, analysis.body, naming));
      return escape.kind == Escape::Stored ? because(Code::ItsAddress, describeEscape(escape, naming))
                                           : Code::BorrowedByPointer;
    case Need::Destructor: return Code::OnlyDestructor;
    case Need::None: break;
  }
  if (object.alive.empty() && !object.reserved.empty()) return Code::SetAsideEarly;
  if (!object.isVariable && object.kind != ObjectKind::Local) return Code::LivesToEndOfExpression;
  if (!uses.empty() && !object.alive.empty() && frame.states[object.alive.back()].location < uses.front())
    return reason(Code::NotUsedUntil, uses.front().line);
  return uses.empty() ? Code::NeverUsed : reason(Code::LastUsedOn, uses.back().line);
}

/// A loop's step runs after its body, and the awaits of one expression in an order of the compiler's.
void markReordered(const Body& body, std::vector<SourceState>& states) {
  const Outline outline(*body.function);
  std::map<unsigned, SourceState*> byExpression;
  bool awaitsInStep = false;
  for (const Stmt* stmt : outline.order()) {
    if (const auto* loop = dyn_cast<ForStmt>(stmt)) awaitsInStep = awaitsInStep || containsSuspension(loop->getInc());
  }
  for (const auto [await, state] : llvm::drop_end(llvm::drop_begin(llvm::zip_equal(body.suspensions, states)))) {
    const auto [other, isAlone] = byExpression.try_emplace(outline.fullExpressionEnd(await), &state);
    if (!isAlone || awaitsInStep) state.isInOrder = other->second->isInOrder = false;
  }
}

const FunctionDecl* allocatorOf(const CoroutineBodyStmt& body) {
  const auto* call = dyn_cast_or_null<CallExpr>(body.getAllocate() ? body.getAllocate()->IgnoreImplicit() : nullptr);
  return call ? call->getDirectCallee() : nullptr;
}

/// The `name` of `name = [] { ... }`, if the function is such a lambda.
llvm::StringRef variableOf(const FunctionDecl& function, const SourceManager& sources) {
  if (!isLambdaCallOperator(&function)) return "";
  const auto [file, offset] =
      sources.getDecomposedExpansionLoc(cast<CXXMethodDecl>(function).getParent()->getLocation());
  llvm::StringRef before = sources.getBufferData(file).take_front(offset).rtrim();
  if (!before.consume_back("=")) return "";
  before = before.rtrim();
  return before.substr(before.find_last_of(" \t\n;{(,&") + 1);
}

/// Of the tokens that are written for its body, so that neither comments nor spacing count, and of a lambda's variable.
std::string digestOf(const FunctionDecl& function) {
  const ASTContext& ast = function.getASTContext();
  const SourceManager& sources = ast.getSourceManager();
  const CharSourceRange range = sources.getExpansionRange(writtenBodyOf(function)->getSourceRange());
  const std::string code = Lexer::getSourceText(range, sources, ast.getLangOpts()).str();
  Lexer lexer(range.getBegin(), ast.getLangOpts(), code.data(), code.data(), code.data() + code.size());
  std::string tokens = variableOf(function, sources).str();
  for (Token token{}; lexer.LexFromRawLexer(token), token.isNot(tok::eof);)
    tokens.append(lexer.getBufferLocation() - token.getLength(), token.getLength()).push_back(' ');
  return hashContents(tokens).substr(0, 8);
}

/// The alignment that the frame's allocation function promises, or 0 if it is told what the frame needs.
Bytes alignmentFrom(const FunctionDecl* allocator, const ASTContext& ast) {
  if (!allocator ||
      llvm::any_of(allocator->parameters(), [](const ParmVarDecl* p) { return p->getType()->isAlignValT(); }))
    return 0;
  if (const auto* promised = allocator->getAttr<AssumeAlignedAttr>())
    return promised->getAlignment()->EvaluateKnownConstInt(ast).getZExtValue();
  return ast.getTargetInfo().getNewAlign() / ast.getCharWidth();
}

}  // namespace

Analysis::Analysis(const FunctionDecl& coroutine, EffectTable& effects)
    : body(collectObjects(coroutine)),
      control(buildControlFlow(body)),
      flow(coroutine, effects),
      liveness(computeLiveness(body, control, flow)) {}

Reason describeEscape(const Escape& escape, const Naming& naming) {
  if (escape.kind == Escape::None) return {};
  if (escape.kind == Escape::Varying) return Code::OpenToOtherBuilds;
  const std::string line = escape.where ? std::to_string(naming.locate(escape.where->getBeginLoc()).line) : "";
  const auto call = escape.where ? invocationOf(*escape.where) : std::nullopt;
  const std::string callee = call && call->named ? call->named->getNameAsString() : "";
  if (escape.kind == Escape::Stored)
    return call ? reason(Code::KeptBy, callee, line) : reason(Code::StoredOutside, line);
  return call ? reason(Code::PassedToUnknown, callee, line) : reason(Code::GivenToUnknown, line);
}

SourceFrame describeFrame(const Analysis& analysis, const Naming& naming) {
  const Body& body = analysis.body;
  const VarDecl* promise = coroutineBodyOf(*body.function)->getPromiseDecl();
  SourceFrame frame{.pointerSize = naming.sizeOf(naming.ast().VoidPtrTy),
                    .promise = describeObject({.variable = promise, .type = promise->getType()}, body, naming)};
  frame.promise.name = "promise";

  for (const auto [index, await] : llvm::enumerate(body.suspensions)) {
    const bool isLast = index + 1 == body.suspensions.size();
    frame.states.push_back({.kind = index == 0                ? StateKind::Initial
                                    : isLast                  ? StateKind::Final
                                    : isa<CoyieldExpr>(await) ? StateKind::Yield
                                                              : StateKind::Await,
                            .location = naming.locate(index == 0 ? body.function->getLocation()
                                                      : isLast   ? body.function->getEndLoc()
                                                                 : await->getKeywordLoc()),
                            .neverSuspends = await && constantReadiness(*await, naming.ast()) == true});
  }
  markReordered(body, frame.states);

  llvm::DenseMap<const Stmt*, bool> suspends;
  for (const auto [object, liveness] : llvm::zip(body.objects, analysis.liveness)) {
    SourceObject described = describeObject(object, body, naming);
    for (const auto [state, need] : llvm::zip(object.alive, liveness.needs)) {
      if (need != Need::None) described.needed.push_back(state);
      described.need = std::max(described.need, need);
    }
    const auto place = analysis.flow.placeOf(object.key());
    const Escape escape = place ? analysis.flow.escapeOf(*place) : Escape{};
    described.addressTaken = liveness.addressTaken || escape.kind != Escape::None;
    described.escapes = escape.kind != Escape::None;
    if (const auto [at, isNew] = suspends.try_emplace(object.statement); isNew)
      at->second = containsSuspension(object.statement);
    described.besideSuspension = suspends[object.statement];
    described.detail = describeNeed(described, liveness, escape, analysis, frame, naming);
    frame.objects.push_back(std::move(described));
  }
  return frame;
}

std::vector<SourceObject> describeLocals(const FunctionDecl& function, const Naming& naming) {
  const FunctionDecl* definition = nullptr;
  if (!function.hasBody(definition)) return {};
  const Body body = collectObjects(*definition);
  std::vector<SourceObject> locals;
  locals.reserve(body.objects.size());
  for (const Object& object : body.objects) locals.push_back(describeObject(object, body, naming));
  return locals;
}

Definition describeDeclaration(const FunctionDecl& function, const Naming& naming) {
  const SourceManager& sources = naming.ast().getSourceManager();
  return {.name = naming.function(function),
          .location = naming.locate(function.getLocation()),
          .endLine = naming.locate(function.getEndLoc()).line,
          .system = sources.isInSystemHeader(sources.getFileLoc(function.getLocation())),
          .internal = !function.isExternallyVisible()};
}

Definition describeCoroutine(const FunctionDecl& function, const Naming& naming) {
  const CoroutineBodyStmt& body = *coroutineBodyOf(function);
  const auto* initial = dyn_cast<CoroutineSuspendExpr>(cast<Expr>(body.getInitSuspendStmt())->IgnoreImplicit());
  Definition coroutine = describeDeclaration(function, naming);
  coroutine.lazy = initial && constantReadiness(*initial, naming.ast()) == false;
  coroutine.allocatorAlign = alignmentFrom(allocatorOf(body), naming.ast());
  coroutine.ownAllocator = isa_and_nonnull<CXXMethodDecl>(allocatorOf(body));
  coroutine.digest = digestOf(function);
  return coroutine;
}

}  // namespace corosize
