#include "worker/tweaks/child.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/ADT/StringExtras.h>

#include "support/error.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"
#include "worker/tweaks/carry.h"
#include "worker/tweaks/jumps.h"
#include "worker/tweaks/region.h"

namespace corosize {

using namespace clang;

namespace {

constexpr unsigned kMostLinesInLambda = 20;
constexpr std::size_t kMostParameters = 6;
constexpr llvm::StringLiteral kSuffix = "_part";

/// Where the coroutine's return type is written.
TypeLoc returnTypeOf(const Subject& subject) {
  const FunctionTypeLoc function = subject.analysis.body.function->getFunctionTypeLoc();
  return function ? function.getReturnLoc() : TypeLoc();
}

/// The type that awaiting the coroutine gives: its task's first argument, or else the number that co_return takes.
QualType resultTypeOf(const Subject& subject) {
  const FunctionDecl& function = *subject.analysis.body.function;
  const auto* task = dyn_cast_or_null<ClassTemplateSpecializationDecl>(function.getReturnType()->getAsCXXRecordDecl());
  if (!task) {
    const CXXRecordDecl* promise = coroutineBodyOf(function)->getPromiseDecl()->getType()->getAsCXXRecordDecl();
    const auto found = promise->lookup(&function.getASTContext().Idents.get("return_value"));
    const auto* taker = found.isSingleResult() ? dyn_cast<CXXMethodDecl>(found.front()) : nullptr;
    const QualType type = taker && taker->getNumParams() == 1 ? taker->getParamDecl(0)->getType() : QualType();
    return !type.isNull() && isa<BuiltinType>(type) ? type : QualType();
  }
  const TypeLoc whole = returnTypeOf(subject);
  const auto written = whole ? whole.getAsAdjusted<TemplateSpecializationTypeLoc>() : TemplateSpecializationTypeLoc();
  if (!written || written.getNumArgs() == 0) return {};
  const TemplateArgument first = written.getArgLoc(0).getArgument();
  const TemplateArgument meant = task->getTemplateArgs()[0];
  // An alias template may wrap its argument.
  const bool isWritten = subject.text.exactSpan(written.getArgLoc(0).getSourceRange()) &&
                         first.getKind() == TemplateArgument::Type && meant.getKind() == TemplateArgument::Type &&
                         ASTContext::hasSameType(first.getAsType(), meant.getAsType());
  return isWritten ? first.getAsType() : QualType();
}

bool takesValues(const Subject& subject) {
  return !isa_and_nonnull<CoreturnStmt>(coroutineBodyOf(*subject.analysis.body.function)->getFallthroughHandler());
}

/// The operand of a co_return, with std::move if that is what co_return does to it.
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

bool alwaysReturns(const Stmt* stmt) {
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(stmt))
    return !block->body_empty() && alwaysReturns(block->body_back());
  const auto* branch = dyn_cast_or_null<IfStmt>(stmt);
  return branch ? alwaysReturns(branch->getThen()) && alwaysReturns(branch->getElse())
                : isa_and_nonnull<CoreturnStmt>(stmt);
}

/// Whether moving a value, and destroying what is left, runs no code of the program's.
bool movesUnseen(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->isTriviallyCopyable()) return true;
  if (isStandard(*record))
    return hasEntries(*record) || identifierOf(record) == "shared_ptr" ||
           llvm::all_of(templateTypes(record), movesUnseen);
  return record->hasSimpleMoveConstructor() && !record->hasUserDeclaredDestructor() &&
         llvm::all_of(record->bases(), [](const CXXBaseSpecifier& base) { return movesUnseen(base.getType()); }) &&
         llvm::all_of(record->fields(), [](const FieldDecl* field) { return movesUnseen(field->getType()); });
}

/// Whether the parent's promise gets from the child just what this co_return gave it. The value must be of the
/// result's own type, or be turned into that: a promise may take other types for errors.
bool passesUnchanged(const Stmt* exit, const Subject& subject) {
  const auto* leaving = dyn_cast<CoreturnStmt>(exit);
  const auto call = leaving ? invocationOf(*leaving->getPromiseCall()->IgnoreImplicit()) : std::nullopt;
  const QualType result = resultTypeOf(subject);
  return call && call->arguments.size() == 2 && !result.isNull() && !result->isReferenceType() && movesUnseen(result) &&
         (ASTContext::hasSameUnqualifiedType(call->arguments[1]->getType(), result) ||
          (call->named->getPrimaryTemplate() && call->arguments[1]->getType()->isArithmeticType() &&
           result->isArithmeticType() && onlyStores(*leaving)));
}

/// The child's result is the parent's: `co_return co_await child();`
llvm::Error passResult(const Range& range, const Subject& subject, Wrapper& wrapper) {
  wrapper.open = "co_return co_await ";
  for (const Stmt* exit : exitsOf(range)) {
    const auto& leaving = *cast<CoreturnStmt>(exit);
    // A variable of the parent is no longer the returning function's own, so it must be moved in so many words.
    const auto* name = dyn_cast<DeclRefExpr>(leaving.getOperand()->IgnoreUnlessSpelledInSource()->IgnoreParens());
    if (!name || subject.text.offsetOf(name->getDecl()->getLocation()) >= range.span().begin ||
        !name->getType()->isRecordType())
      continue;
    const auto operand = movedOperand(leaving, subject);
    if (!operand) return refusal(Code::CannotReturnValue, subject.naming.locate(exit->getBeginLoc()).line);
    wrapper.inside.push_back(subject.text.edit(*subject.text.statementSpan(*exit), "co_return " + *operand + ";"));
  }
  return llvm::Error::success();
}

/// Fills in all of the wrapper but the call, and gives the child's return type.
llvm::Expected<std::string> planResult(Enclosure& enclosure, const Subject& subject, Wrapper& wrapper) {
  const Range& range = enclosure.range;
  const TypeLoc written = returnTypeOf(subject);
  const auto whole = written ? subject.text.exactSpan(written.getSourceRange()) : std::nullopt;
  if (!whole) return refusal(Code::TaskTypeNotWritten);
  std::string type = subject.text[*whole].str();
  std::string leave = "co_return;";
  if (passesResult(range, subject)) {
    if (llvm::Error error = passResult(range, subject, wrapper)) return error;
    return type;
  }
  if (takesValues(subject)) {
    if (resultTypeOf(subject).isNull()) return refusal(Code::TaskTypeNotWritten);
    if (const auto task = written.getAsAdjusted<TemplateSpecializationTypeLoc>())
      type = subject.text.edited(
          *whole, {subject.text.edit(*subject.text.exactSpan(task.getArgLoc(0).getSourceRange()), "void")});
    else
      leave = "co_return {};";
    // So that it does not compile unless that type can end in this way.
    if (!isa<CoreturnStmt, BreakStmt, ContinueStmt, GotoStmt>(range.statements().back())) wrapper.last = {leave};
  }
  wrapper.open = "co_await ";
  if (llvm::Error error = carryJumps(enclosure, leave, subject, wrapper)) return error;
  return type;
}

/// `Parser& parser`, or `auto& parser` where the type is not written or is the coroutine's own.
std::optional<std::string> parameterFor(const VarDecl& variable, const Subject& subject) {
  if (isa<DecompositionDecl>(variable) || variable.isUsableInConstantExpressions(variable.getASTContext()))
    return std::nullopt;
  const auto start = subject.text.exactSpan({variable.getBeginLoc(), variable.getLocation()});
  llvm::StringRef type = start ? subject.text[*start].drop_back(variable.getName().size()).rtrim("& ") : "";
  const auto* declaration = dyn_cast_or_null<DeclStmt>(subject.outline.declarationOf(&variable));
  if (type.empty() || type.find_first_of("(/[\n") != llvm::StringRef::npos || variable.getType()->isArrayType() ||
      variable.getType()->getContainedDeducedType() || (declaration && !declaration->isSingleDecl()) ||
      variable.getTypeSpecEndLoc().isMacroID() || subject.text.offsetOf(variable.getTypeSpecEndLoc()) >= start->end)
    type = "auto";
  return text("{0}& {1}", type, variable.getName());
}

/// Whether a function just above the coroutine sees every name as `span` does, but for the coroutine's variables.
bool canStandAbove(Span span, const Subject& subject) {
  const FunctionDecl& function = *subject.analysis.body.function;
  if (function.isTemplateInstantiation() || function.getTemplatedKind() != FunctionDecl::TK_NonTemplate ||
      function.isOutOfLine() || function.getFriendObjectKind() != Decl::FOK_None || function.hasAttrs() ||
      function.getParentFunctionOrMethod() || function.isExternC() || identifierOf(&function).empty() ||
      function.hasCXXExplicitFunctionObjectParameter() || subject.count(function.getName(), span) != 0 ||
      subject.count("#", {0, span.begin}) != 0)
    return false;
  return llvm::none_of(subject.outline.order(), [&](const Stmt* stmt) {
    const auto* declaration = dyn_cast<DeclStmt>(stmt);
    return declaration && subject.text.offsetOf(stmt->getBeginLoc()) < span.begin &&
           llvm::any_of(
               declaration->decls(),
               [](const Decl* decl) { return !isa<VarDecl>(decl) || !cast<VarDecl>(decl)->hasLocalStorage(); });
  });
}

std::optional<Variant> writeFunction(const std::string& type, Wrapper wrapper, const Enclosure& enclosure,
                                     const Subject& subject) {
  const SourceText& code = subject.text;
  const FunctionDecl& function = *subject.analysis.body.function;
  const Span span = enclosure.range.span();
  const auto lines = code.ownLines(span);
  const auto start = code.offsetOf(function.getBeginLoc());
  if (!lines || !start || code[*lines].count('\n') <= kMostLinesInLambda || !canStandAbove(span, subject) ||
      !wrapper.hoisted.empty() || !wrapper.headers.empty())
    return std::nullopt;
  // It goes after an empty line or the start of a scope, so that no attribute or template head is parted from its
  // function.
  const unsigned lineStart = code.whole().rfind('\n', *start) + 1;
  const unsigned top = code.withCommentsAbove({lineStart, lineStart}).begin;
  const llvm::StringRef above = code.whole().take_front(top);
  if (code[{lineStart, *start}].find_first_of(";{}") != llvm::StringRef::npos ||
      !(above.empty() || above.rtrim().ends_with("}") || above.rtrim().ends_with(";") || above.rtrim().ends_with("{") ||
        above.rtrim().ends_with(":") || above.rtrim(" \t\r").drop_back().rtrim(" \t\r").ends_with("\n")))
    return std::nullopt;

  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const unsigned index : capturedBy(span, subject)) {
    const VarDecl& variable = *subject.object(index).variable;
    // A variable whose scope has ended may share its name with one that is meant.
    const Stmt* scope = subject.outline[subject.outline.declarationOf(&variable)].parent;
    if (scope && subject.text.offsetOf(scope->getEndLoc()) < span.begin) continue;
    const auto parameter = parameterFor(variable, subject);
    if (!parameter || llvm::is_contained(arguments, variable.getName())) return std::nullopt;
    parameters.push_back(*parameter);
    arguments.push_back(variable.getNameAsString());
  }
  for (const llvm::StringRef flag : wrapper.flags) {
    arguments.push_back(flag.split(' ').second.split(' ').first.str());
    parameters.push_back("bool& " + arguments.back());
  }
  const std::string name =
      text("{0}{1}{2}", function.getName(), kSuffix, subject.lineOf(span.begin) - subject.lineOf(*start));
  if (parameters.size() > kMostParameters || code.whole().contains(name)) return std::nullopt;

  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const char* linkage = method ? (method->isStatic() ? "static " : "") : function.isInlined() ? "inline " : "static ";
  const std::string indent = code.indentationAt(*start).str();
  const Span moved = code.withCommentsAbove(*lines);
  std::string definition =
      text("{0}__attribute__((noinline)) {1}{2} {3}({4}){5} {{{6}", indent, linkage, type, name,
           llvm::join(parameters, ", "), method && method->isConst() ? " const" : "", code.newline());
  definition +=
      SourceText::reindent(code.edited(moved, wrapper.inside), code.indentationAt(span.begin), indent + subject.step());
  for (const std::string& last : wrapper.last)
    definition += text("{0}{1}{2}{3}", indent, subject.step(), last, code.newline());
  definition += text("{0}}{1}{1}", indent, code.newline());

  wrapper.open += text("{0}({1});", name, llvm::join(arguments, ", "));
  wrapper.inside = {code.edit(moved, "")};
  wrapper.last.clear();
  Variant variant{.edits = editsOf(wrapper, enclosure, subject)};
  variant.edits.push_back(code.edit({top, top}, definition));
  return variant;
}

}  // namespace

bool isChild(const FunctionDecl* function) {
  return function && function->hasAttr<NoInlineAttr>() && coroutineBodyOf(*function) &&
         (isLambdaCallOperator(function) || identifierOf(function).rtrim("0123456789").ends_with(kSuffix));
}

bool passesResult(const Range& range, const Subject& subject) {
  return takesValues(subject) && alwaysReturns(range.statements().back()) &&
         llvm::all_of(exitsOf(range), [&](const Stmt* exit) { return passesUnchanged(exit, subject); });
}

llvm::Expected<Variants> writeChild(const Subject& subject, Enclosure enclosure) {
  Wrapper wrapper;
  auto type = planResult(enclosure, subject, wrapper);
  if (!type) return type.takeError();
  if (llvm::Error error = hoistCarried(enclosure, subject, wrapper)) return error;
  Variants variants;
  if (auto named = writeFunction(*type, wrapper, enclosure, subject)) variants.push_back(std::move(*named));
  wrapper.open += text("[&]{0} -> {1} {{", kNoInline, *type);
  wrapper.close = "}();";
  variants.push_back({.edits = editsOf(wrapper, enclosure, subject)});
  return variants;
}

}  // namespace corosize
