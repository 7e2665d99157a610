#include "worker/tweaks/jumps.h"

#include <clang/AST/ASTContext.h>

#include "support/error.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"
#include "worker/tweaks/carry.h"

namespace corosize {

using namespace clang;

namespace {

const Expr* operandOf(const Stmt* exit) {
  return isa<CoreturnStmt>(exit) ? cast<CoreturnStmt>(exit)->getOperand() : nullptr;
}

/// The statements around `exit` that lie within the range, innermost first.
std::vector<const Stmt*> pathTo(const Stmt* exit, const Range& range, const Subject& subject) {
  std::vector<const Stmt*> path;
  for (const Stmt* at = exit; at && at != range.block.stmt; at = subject.outline[at].parent) path.push_back(at);
  return path;
}

bool mayThrowFromDestructor(const Object& object) {
  const CXXRecordDecl* record = object.type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor = record && object.type.isDestructedType() ? record->getDestructor() : nullptr;
  const auto* type = destructor ? destructor->getType()->castAs<FunctionProtoType>() : nullptr;
  return type && (isUnresolvedExceptionSpec(type->getExceptionSpecType()) || !type->isNothrow());
}

/// Whether the jump does the same when it is made after the range. The numbers that it names are carried out.
llvm::Error requireDeferrable(const Stmt* exit, Enclosure& enclosure, const Subject& subject) {
  const Range& range = enclosure.range;
  const unsigned line = subject.naming.locate(exit->getBeginLoc()).line;
  const auto span = subject.text.statementSpan(*exit);
  if (!span || exit->getBeginLoc().isMacroID()) return refusal(Code::MacroJumps, line);
  // A handler within the range can take over from a jump that is under way. Its flag would stay set.
  const bool isGuarded = llvm::any_of(pathTo(exit, range, subject), llvm::IsaPred<CXXTryStmt>);
  if (isGuarded && llvm::any_of(subject.analysis.body.objects, mayThrowFromDestructor))
    return refusal(Code::JumpMayBeUndone, line);
  const auto* leaving = dyn_cast<CoreturnStmt>(exit);
  if (!leaving) return llvm::Error::success();
  if (containsSuspension(exit) || !subject.canMove(*span) ||
      (isGuarded && !(hasConstantOperand(*leaving) && onlyStores(*leaving))) ||
      (!hasConstantOperand(*leaving) && !isFixed(*exit, subject)))
    return refusal(Code::CannotReturnValue, line);

  for (const auto [index, object] : llvm::enumerate(subject.analysis.body.objects)) {
    const VarDecl* variable = object.variable;
    const auto declared = variable ? subject.text.offsetOf(variable->getLocation()) : std::nullopt;
    const bool isInside = (declared && range.span().contains(*declared) && !span->contains(*declared)) ||
                          (enclosure.move && enclosure.move->object == index);
    if (!isInside || llvm::is_contained(enclosure.carried, variable) ||
        llvm::none_of(subject.mentionsOf(*variable), [&](unsigned at) { return span->contains(at); }))
      continue;
    if (!llvm::is_contained(range.declarations(), variable) ||
        !(variable->getType()->isArithmeticType() || variable->getType()->isEnumeralType()))
      return refusal(Code::CannotReturnValue, line);
    enclosure.carried.push_back(variable);
  }
  return llvm::Error::success();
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

const char* flagFor(const Stmt* exit) {
  return isa<BreakStmt>(exit)      ? "should_break"
         : isa<ContinueStmt>(exit) ? "should_continue"
         : isa<GotoStmt>(exit)     ? "should_jump"
                                   : "should_return";
}

bool fallsOffTheEnd(const Stmt* exit, const Range& range, const Subject& subject) {
  return isa<CoreturnStmt>(exit) && !operandOf(exit) && endsTheBody(range, subject);
}

}  // namespace

bool endsTheBody(const Range& range, const Subject& subject) {
  if (range.end != range.block.spans.size()) return false;
  for (const Stmt* at = range.block.stmt; const Stmt* parent = subject.outline[at].parent; at = parent)
    if (const auto* block = dyn_cast<CompoundStmt>(parent); block ? block->body_back() != at : !isa<IfStmt>(parent))
      return false;
  return true;
}

bool returnsOperand(const Range& range, const Subject& subject) {
  const auto* exit = dyn_cast<CoreturnStmt>(range.statements().back());
  const auto* call =
      dyn_cast_or_null<CallExpr>(exit && exit->getPromiseCall() ? exit->getPromiseCall()->IgnoreImplicit() : nullptr);
  const auto keyword = call ? subject.text.exactSpan(exit->getKeywordLoc()) : std::nullopt;
  if (!keyword || !exit->getOperand() || call->getNumArgs() != 1 || exitsOf(range).size() != 1) return false;
  const Expr* value = exit->getOperand()->IgnoreUnlessSpelledInSource();
  const bool isLoaded = call->getArg(0)->isPRValue() && call->getArg(0)->getType()->isArithmeticType() &&
                        value->getType()->isArithmeticType();
  if (!(value->isPRValue() || isLoaded) || !isFixed(*exit, subject) || isa<InitListExpr>(value) ||
      subject.text.whole().substr(keyword->end).ltrim().starts_with("{"))
    return false;
  // A conversion would run once the lambda's objects have ended, so it must not be from what can point to them.
  const QualType type = value->getType();
  if (!type->isArithmeticType() && !type->isEnumeralType() &&
      !ASTContext::hasSameUnqualifiedType(type, call->getArg(0)->getType()))
    return false;
  for (unsigned index = 0; index < subject.frame.objects.size(); ++index)
    if (subject.object(index).expr != call->getArg(0) && subject.reaches(*call->getArg(0), index)) return false;
  return true;
}

bool hasConstantOperand(const CoreturnStmt& exit) {
  bool isConstant = true;
  const auto check = [&](const Stmt& part) {
    if (const auto* name = dyn_cast<DeclRefExpr>(&part)) {
      isConstant &= isa<EnumConstantDecl>(name->getDecl());
    } else if (const auto* made = dyn_cast<CXXConstructExpr>(&part)) {
      const CXXRecordDecl* record = made->getConstructor()->getParent();
      isConstant &=
          isStandard(*record) && llvm::all_of(templateTypes(record), [](QualType t) { return t->isScalarType(); });
    } else {
      isConstant &=
          isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
              ImplicitCastExpr, ParenExpr, UnaryOperator, BinaryOperator, FullExpr, MaterializeTemporaryExpr>(part);
    }
  };
  forEachEvaluated(exit.getOperand(), check);
  // The promise may take it through a conversion.
  if (const auto* call =
          dyn_cast_or_null<CallExpr>(exit.getPromiseCall() ? exit.getPromiseCall()->IgnoreImplicit() : nullptr))
    for (const Expr* argument : call->arguments()) forEachEvaluated(argument, check);
  return isConstant;
}

llvm::Error carryJumps(Enclosure& enclosure, llvm::StringRef leave, const Subject& subject, Wrapper& wrapper) {
  std::map<std::string, std::string> flags;  // By the jump, where it has no value and so is the same wherever it is.
  std::map<std::string, unsigned> uses;
  for (const Stmt* exit : exitsOf(enclosure.range)) {
    if (llvm::Error error = requireDeferrable(exit, enclosure, subject)) return error;
    const Span span = *subject.text.statementSpan(*exit);
    if (fallsOffTheEnd(exit, enclosure.range, subject)) {
      wrapper.inside.push_back(subject.text.edit(span, leave.str()));
      continue;
    }
    const std::string jump = subject.text[span].str();
    std::string& flag = flags[jump];
    if (flag.empty() || operandOf(exit)) {
      const std::string stem = flagFor(exit);
      flag = freshName(++uses[stem] == 1 ? stem : text("{0}_{1}", stem, uses[stem]), subject);
      wrapper.flags.push_back(text("bool {0} = false;", flag));
      wrapper.after.push_back(text("if ({0}) {1}", flag, jump));
    }
    wrapper.inside.push_back(replace(*exit, flag + " = true;", leave, subject));
  }
  return llvm::Error::success();
}

llvm::Error returnJumps(Enclosure& enclosure, const Subject& subject, Wrapper& wrapper) {
  const Range& range = enclosure.range;
  const std::vector<const Stmt*> exits = exitsOf(range);
  if (returnsOperand(range, subject)) {
    wrapper.open = "co_return ";
    wrapper.inside.push_back(subject.text.edit(*subject.text.exactSpan(exits[0]->getBeginLoc()), "return"));
    return llvm::Error::success();
  }
  for (const Stmt* exit : exits)
    if (llvm::Error error = requireDeferrable(exit, enclosure, subject)) return error;
  // One jump, or several that are written alike and have no value, become `return true;`.
  const llvm::StringRef jump = subject.text[*subject.text.statementSpan(*exits[0])];
  const bool alike = llvm::all_of(llvm::drop_begin(exits), [&](const Stmt* exit) {
    return !operandOf(exit) && subject.text[*subject.text.statementSpan(*exit)] == jump;
  });
  if (!alike || fallsOffTheEnd(exits[0], range, subject)) return carryJumps(enclosure, "return;", subject, wrapper);
  for (const Stmt* exit : exits)
    wrapper.inside.push_back(subject.text.edit(*subject.text.statementSpan(*exit), "return true;"));
  wrapper.open = "if (";
  wrapper.last = {"return false;"};
  wrapper.close = "}()) " + jump.str();
  return llvm::Error::success();
}

}  // namespace corosize
