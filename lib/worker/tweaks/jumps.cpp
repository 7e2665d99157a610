#include "worker/tweaks/jumps.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/ADT/MapVector.h>

#include "support/error.h"
#include "worker/tweaks/carry.h"

namespace corosize {

using namespace clang;

namespace {

const Expr* operandOf(const Stmt* exit) {
  return isa<CoreturnStmt>(exit) ? cast<CoreturnStmt>(exit)->getOperand() : nullptr;
}

/// `co_return value;` at the end becomes `co_return [&] { ...; return value; }();`.
bool returnOperand(const CoreturnStmt& exit, const Range& range, const Subject& subject, Wrapper& wrapper) {
  const auto* call =
      dyn_cast_or_null<CallExpr>(exit.getPromiseCall() ? exit.getPromiseCall()->IgnoreImplicit() : nullptr);
  const auto keyword = subject.text.exactSpan({exit.getKeywordLoc(), exit.getKeywordLoc()});
  if (&exit != range.statements().back() || !keyword || !exit.getOperand() || !call || call->getNumArgs() != 1)
    return false;
  const Expr* value = exit.getOperand()->IgnoreUnlessSpelledInSource();
  const bool isLoaded = call->getArg(0)->isPRValue() && call->getArg(0)->getType()->isArithmeticType() &&
                        value->getType()->isArithmeticType();
  if (!(value->isPRValue() || isLoaded) || !isFixed(exit, subject) || isa<InitListExpr>(value) ||
      subject.text.whole().substr(keyword->end).ltrim().starts_with("{"))
    return false;
  // A conversion would run once the lambda's objects have ended, so it must not be from what can point to them.
  const QualType type = value->getType();
  if (!type->isArithmeticType() && !type->isEnumeralType() &&
      !ASTContext::hasSameUnqualifiedType(type, call->getArg(0)->getType()))
    return false;
  for (unsigned index = 0; index < subject.frame.objects.size(); ++index)
    if (subject.object(index).expr != call->getArg(0) && subject.reaches(*call->getArg(0), index)) return false;
  wrapper.open = "co_return ";
  wrapper.inside.push_back(subject.text.edit(*keyword, "return"));
  return true;
}

/// Whether the jump does the same wherever it is written.
bool isRepeatable(const Stmt* exit, const Subject& subject) {
  bool isConstant = true;
  forEachEvaluated(operandOf(exit), [&](const Stmt& part) {
    const auto* name = dyn_cast<DeclRefExpr>(&part);
    isConstant = isConstant &&
                 !isa<CallExpr, CXXConstructExpr, CXXThisExpr, LambdaExpr, StmtExpr, CoroutineSuspendExpr>(part) &&
                 (!name || (isa<EnumConstantDecl>(name->getDecl()) && !name->getDecl()->getParentFunctionOrMethod()));
  });
  return isConstant && subject.canMove(*subject.text.statementSpan(*exit));
}

llvm::Error requireWritten(llvm::ArrayRef<const Stmt*> exits, const Subject& subject) {
  for (const Stmt* exit : exits)
    if (!subject.text.statementSpan(*exit) || exit->getBeginLoc().isMacroID())
      return refusal(Code::MacroJumps, subject.naming.locate(exit->getBeginLoc()).line);
  return llvm::Error::success();
}

/// A handler within the range can take over from a jump that is under way. Its flag would stay set.
bool mayBeUndone(const Stmt* exit, const Range& range, const Subject& subject) {
  bool isGuarded = false;
  for (const Stmt* at = exit; at && at != range.block.stmt; at = subject.outline[at].parent)
    isGuarded |= isa<CXXTryStmt>(at);
  return isGuarded && llvm::any_of(subject.analysis.body.objects, [&](const Object& object) {
           const CXXRecordDecl* record = object.type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
           const CXXDestructorDecl* destructor =
               record && object.type.isDestructedType() ? record->getDestructor() : nullptr;
           const auto* type = destructor ? destructor->getType()->castAs<FunctionProtoType>() : nullptr;
           return type && (isUnresolvedExceptionSpec(type->getExceptionSpecType()) || !type->isNothrow());
         });
}

/// Replaces a jump with two statements.
Edit replace(const Stmt& exit, const std::string& first, llvm::StringRef second, const Subject& subject) {
  const SourceText& code = subject.text;
  const Span span = *code.statementSpan(exit);
  if (!isa_and_nonnull<CompoundStmt>(subject.outline[&exit].parent))
    return code.edit(span, text("{{ {0} {1} }", first, second));
  const std::string gap = code.ownLines(span) ? (code.newline() + code.indentationAt(span.begin)).str() : " ";
  return code.edit(span, first + gap + second.str());
}

/// Whether an optional of the result type can hand the value on, with no step that the program could see.
bool passesThroughOptional(const CoreturnStmt& exit, const ResultType& result, const Subject& subject) {
  const Expr* value = exit.getOperand()->IgnoreUnlessSpelledInSource();
  const QualType type = value->getType();
  if (const auto* pair = dyn_cast<BinaryOperator>(value); type.isNull() || (pair && pair->isCommaOp())) return false;
  for (const auto [index, object] : llvm::enumerate(subject.analysis.body.objects))
    if (const auto* name = dyn_cast<DeclRefExpr>(value); object.variable && !type->isArithmeticType() &&
                                                         !(name && name->getDecl() == object.variable) &&
                                                         subject.reaches(*value, index))
      return false;
  const CXXRecordDecl* record = result.type->getAsCXXRecordDecl();
  return isFixed(exit, subject) && !result.type->isReferenceType() &&
         (isPlain(result.type) || record->isTriviallyCopyable()) &&
         (ASTContext::hasSameUnqualifiedType(type, result.type) ||
          (type->isArithmeticType() && result.type->isArithmeticType()));
}

}  // namespace

bool endsTheBody(const Range& range, const Subject& subject) {
  if (range.end != range.block.spans.size()) return false;
  for (const Stmt* at = range.block.stmt; const Stmt* parent = subject.outline[at].parent; at = parent)
    if (const auto* block = dyn_cast<CompoundStmt>(parent); block ? block->body_back() != at : !isa<IfStmt>(parent))
      return false;
  return true;
}

TypeLoc returnTypeOf(const Subject& subject) {
  const FunctionTypeLoc function = subject.analysis.body.function->getFunctionTypeLoc();
  return function ? function.getReturnLoc() : TypeLoc();
}

std::optional<ResultType> resultTypeOf(const Subject& subject) {
  const FunctionDecl& function = *subject.analysis.body.function;
  const auto* task = dyn_cast_or_null<ClassTemplateSpecializationDecl>(function.getReturnType()->getAsCXXRecordDecl());
  if (!task) {
    const CXXRecordDecl* promise = coroutineBodyOf(function)->getPromiseDecl()->getType()->getAsCXXRecordDecl();
    const auto found = promise->lookup(&function.getASTContext().Idents.get("return_value"));
    const auto* taker = found.isSingleResult() ? dyn_cast<CXXMethodDecl>(found.front()) : nullptr;
    const QualType type = taker && taker->getNumParams() == 1 ? taker->getParamDecl(0)->getType() : QualType();
    if (type.isNull() || !isa<BuiltinType>(type)) return std::nullopt;
    return ResultType{type, subject.naming.type(type.getUnqualifiedType())};
  }
  const TypeLoc whole = returnTypeOf(subject);
  const auto written = whole ? whole.getAsAdjusted<TemplateSpecializationTypeLoc>() : TemplateSpecializationTypeLoc();
  if (!written || written.getNumArgs() == 0) return std::nullopt;
  const TemplateArgument first = written.getArgLoc(0).getArgument();
  const TemplateArgument meant = task->getTemplateArgs()[0];
  const auto span = subject.text.exactSpan(written.getArgLoc(0).getSourceRange());
  // An alias template may wrap its argument.
  if (!span || first.getKind() != TemplateArgument::Type || meant.getKind() != TemplateArgument::Type ||
      !ASTContext::hasSameType(first.getAsType(), meant.getAsType()))
    return std::nullopt;
  return ResultType{first.getAsType(), subject.text[*span].str()};
}

std::optional<std::string> movedOperand(const CoreturnStmt& exit, const Subject& subject) {
  const auto span = subject.text.statementSpan(exit);
  llvm::StringRef written = span ? subject.text[*span] : "";
  if (!written.consume_front("co_return") || !written.consume_back(";") || written.contains("//")) return std::nullopt;
  const auto* name = dyn_cast<DeclRefExpr>(exit.getOperand()->IgnoreUnlessSpelledInSource()->IgnoreParens());
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  const bool moves = variable && subject.objectOf(*variable) && !variable->getType()->isLValueReferenceType() &&
                     variable->getType().getNonReferenceType()->isRecordType();
  return moves ? text("std::move({0})", written.trim()) : written.trim().str();
}

llvm::Error carryJumps(const Range& range, llvm::StringRef leave, const Subject& subject, Wrapper& wrapper) {
  const std::vector<const Stmt*> exits = exitsOf(range);
  if (llvm::Error error = requireWritten(exits, subject)) return error;
  std::map<std::string, std::string> variables;  // By the jump that follows the call.
  std::map<std::string, unsigned> uses;
  const auto variableFor = [&](const std::string& jump, const std::string& stem) {
    const auto [at, isNew] = variables.try_emplace(jump);
    if (isNew) at->second = freshName(++uses[stem] == 1 ? stem : text("{0}_{1}", stem, uses[stem]), subject);
    return std::pair(at->second, isNew);
  };

  for (const Stmt* exit : exits) {
    const Span span = *subject.text.statementSpan(*exit);
    if (mayBeUndone(exit, range, subject)) return refusal(Code::JumpMayBeUndone, subject.lineOf(span.begin));
    if (isa<CoreturnStmt>(exit) && !operandOf(exit) && endsTheBody(range, subject)) {
      wrapper.inside.push_back(subject.text.edit(span, leave.str()));
    } else if (isRepeatable(exit, subject)) {
      const std::string jump = subject.text[span].str();
      const auto [flag, isNew] = variableFor(jump, isa<BreakStmt>(exit)      ? "should_break"
                                                   : isa<ContinueStmt>(exit) ? "should_continue"
                                                   : isa<GotoStmt>(exit)     ? "should_jump"
                                                                             : "should_return");
      if (isNew) wrapper.flags.push_back(text("bool {0} = false;", flag));
      if (isNew) wrapper.after.push_back(text("if ({0}) {1}", flag, jump));
      wrapper.inside.push_back(replace(*exit, flag + " = true;", leave, subject));
    } else {
      const auto* leaving = dyn_cast<CoreturnStmt>(exit);
      const auto result = leaving ? resultTypeOf(subject) : std::nullopt;
      const auto operand =
          result && passesThroughOptional(*leaving, *result, subject) ? movedOperand(*leaving, subject) : std::nullopt;
      if (!operand || llvm::StringRef(*operand).starts_with("{"))
        return refusal(Code::CannotReturnValue, subject.lineOf(span.begin));
      const auto [name, isNew] = variableFor("", "result");
      if (isNew) wrapper.flags.push_back(text("std::optional<{0}> {1};", result->spelling, name));
      if (isNew) wrapper.after.push_back(text("if ({0}) co_return std::move(*{0});", name));
      if (isNew) wrapper.headers.emplace_back("optional");
      wrapper.inside.push_back(replace(*exit, text("{0}.emplace({1});", name, *operand), leave, subject));
    }
  }
  return llvm::Error::success();
}

llvm::Error returnJumps(const Range& range, const Subject& subject, Wrapper& wrapper) {
  const std::vector<const Stmt*> exits = exitsOf(range);
  if (exits.size() == 1 && isa<CoreturnStmt>(exits[0]) &&
      returnOperand(*cast<CoreturnStmt>(exits[0]), range, subject, wrapper))
    return llvm::Error::success();
  if (llvm::Error error = requireWritten(exits, subject)) return error;
  // Jumps that are all written alike become `return true;`.
  const llvm::StringRef jump = subject.text[*subject.text.statementSpan(*exits[0])];
  const bool alike = llvm::all_of(exits, [&](const Stmt* exit) {
    return isRepeatable(exit, subject) && subject.text[*subject.text.statementSpan(*exit)] == jump;
  });
  if (!alike || (isa<CoreturnStmt>(exits[0]) && !operandOf(exits[0]) && endsTheBody(range, subject)))
    return carryJumps(range, "return;", subject, wrapper);
  for (const Stmt* exit : exits)
    wrapper.inside.push_back(subject.text.edit(*subject.text.statementSpan(*exit), "return true;"));
  wrapper.open = "if (";
  wrapper.last = {"return false;"};
  wrapper.close = "}()) " + jump.str();
  return llvm::Error::success();
}

}  // namespace corosize
