#include "worker/tweaks/carry.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

#include "support/error.h"
#include "worker/pointers/library_types.h"
#include "worker/tweaks/proof.h"

namespace corosize {

using namespace clang;

namespace {

constexpr const char* kInnerSuffix = "_result";

/// The parts of `TYPE name = value;` or `TYPE name;`.
struct Parts {
  Span whole;
  Span name;
  std::optional<Span> value;
  llvm::StringRef type;  ///< Without a leading `const` that applies to the variable itself.
};

std::optional<Parts> partsOf(const VarDecl& variable, const Subject& subject) {
  const SourceText& code = subject.text;
  const auto* declaration = dyn_cast_or_null<DeclStmt>(subject.outline.declarationOf(&variable));
  const auto whole =
      declaration && declaration->isSingleDecl() ? code.exactSpan(declaration->getSourceRange()) : std::nullopt;
  const auto name = code.exactSpan({variable.getLocation(), variable.getLocation()});
  if (!whole || !name || variable.hasAttrs() || isa<DecompositionDecl>(variable) ||
      variable.getType()->isReferenceType() || variable.getType()->isArrayType() ||
      variable.getType().isVolatileQualified() || variable.isUsableInConstantExpressions(variable.getASTContext()))
    return std::nullopt;
  Parts parts{*whole, *name, std::nullopt, code[{whole->begin, name->begin}].trim()};
  llvm::StringRef rest = code[{name->end, whole->end - 1}].ltrim();
  if (rest.consume_front("=") && !rest.ltrim().starts_with("{"))
    parts.value = Span{static_cast<unsigned>(rest.ltrim().begin() - code.whole().begin()), whole->end - 1};
  else if (!code[{name->end, whole->end - 1}].trim().empty())
    return std::nullopt;
  if (variable.getType().isConstQualified() &&
      (variable.getType()->isPointerType() || !parts.type.consume_front("const ")))
    parts.type = "";
  if (parts.type.find_first_of("/(") != llvm::StringRef::npos || parts.type.contains("constexpr")) parts.type = "";
  return parts;
}

/// Once the variable is declared in front of the range, its name must not hide another within it.
bool hidesAnother(const VarDecl& variable, const Enclosure& enclosure, const Subject& subject) {
  const llvm::StringRef name = identifierOf(&variable);
  const Move* move = enclosure.move;
  return subject.count(name, {enclosure.range.span().begin, *subject.text.offsetOf(variable.getLocation())}) != 0 ||
         (move && subject.count(name, {move->removal.offset, move->removal.offset + move->removal.length}) != 0);
}

/// `int x = a, y = b;` becomes `int x, y;` in front and `x = a, y = b;` in place.
bool hoistTogether(const DeclStmt& declaration, const VarDecl& variable, const Enclosure& enclosure,
                   const Subject& subject, Wrapper& wrapper) {
  std::vector<llvm::StringRef> names;
  for (const Decl* decl : declaration.decls()) {
    const auto* each = dyn_cast<VarDecl>(decl);
    if (!each || !each->getType()->isArithmeticType() || each->getType().hasQualifiers() ||
        each->getType()->getContainedDeducedType() || each->hasAttrs() || !each->hasInit() ||
        each->getInitStyle() != VarDecl::CInit || isa<InitListExpr>(each->getInit()->IgnoreImplicit()) ||
        each->getLocation().isMacroID() || hidesAnother(*each, enclosure, subject))
      return false;
    // The assignments are one expression, in which a temporary would outlast the initialisers after it.
    bool destroys = false;
    forEachEvaluated(each->getInit(),
                     [&](const Stmt& part) { destroys = destroys || isa<CXXBindTemporaryExpr>(part); });
    if (destroys) return false;
    names.push_back(each->getName());
  }
  const auto start = subject.text.exactSpan({declaration.getBeginLoc(), (*declaration.decl_begin())->getLocation()});
  const auto first = llvm::find_if(
      enclosure.carried, [&](const VarDecl* other) { return subject.outline.declarationOf(other) == &declaration; });
  if (!start || subject.text[*start].contains('(')) return false;
  if (*first != &variable) return true;
  const Span type{start->begin, static_cast<unsigned>(start->end - names.front().size())};
  wrapper.hoisted.push_back(subject.text[type].str() + llvm::join(names, ", ") + ";");
  wrapper.inside.push_back(subject.text.edit(type, ""));
  return true;
}

/// `int n = f();` becomes `int n;` in front and `n = f();` in place. That takes a type which is spelled, and no
/// `const`.
bool hoist(const VarDecl& variable, const Enclosure& enclosure, const Subject& subject, Wrapper& wrapper) {
  const auto& declaration = *cast<DeclStmt>(subject.outline.declarationOf(&variable));
  if (!isFixed(declaration, subject)) return false;
  if (!declaration.isSingleDecl()) return hoistTogether(declaration, variable, enclosure, subject, wrapper);
  const auto parts = partsOf(variable, subject);
  if (!parts || parts->type.empty() || variable.getType()->getContainedDeducedType() ||
      variable.getType().isConstQualified() || !variable.getType()->isScalarType() ||
      hidesAnother(variable, enclosure, subject))
    return false;
  const llvm::StringRef space = subject.text.whole()[parts->name.begin - 1] == ' ' ? " " : "";
  wrapper.hoisted.push_back((parts->type + space + subject.text[parts->name] + ";").str());
  const std::optional<Span> lines = subject.text.ownLines(parts->whole);
  const bool alone = lines && subject.text[*lines].trim() == subject.text[parts->whole] &&
                     subject.text.ownLines(enclosure.range.span());
  wrapper.inside.push_back(subject.text.edit(parts->value ? Span{parts->whole.begin, parts->name.begin}
                                             : alone      ? *lines
                                                          : parts->whole,
                                             ""));
  return true;
}

/// The name that `variable` has inside the lambda whose result takes its name.
std::string innerName(const VarDecl& variable, Span range, const Subject& subject, Wrapper& wrapper) {
  std::string name = variable.getNameAsString();
  std::string renamed = name + kInnerSuffix;
  if (!subject.avoidsShadowing || subject.count(renamed, subject.body) != 0) return name;
  std::set<unsigned> offsets;
  std::vector<SourceLocation> places{variable.getLocation()};
  for (const DeclRefExpr* use : subject.outline.usesOf(&variable)) places.push_back(use->getLocation());
  for (const SourceLocation place : places)
    if (const auto offset = subject.text.offsetOf(place);
        place.isFileID() && offset && range.contains(*offset) && subject.text.whole().substr(*offset).starts_with(name))
      offsets.insert(*offset);
  // Any other mention, such as one in a macro or an inner lambda, would be left behind.
  if (subject.count(name, range) != offsets.size()) return name;
  for (const unsigned offset : offsets)
    wrapper.inside.push_back(subject.text.edit({offset, static_cast<unsigned>(offset + name.size())}, renamed));
  return renamed;
}

/// Whether the code can see the variable as bytes, of which a copy need not keep those between the members.
bool showsPadding(const VarDecl& variable, const Subject& subject) {
  const CXXRecordDecl* record = variable.getType()->getAsCXXRecordDecl();
  if (!record || !record->isTriviallyCopyable() ||
      variable.getASTContext().hasUniqueObjectRepresentations(variable.getType()))
    return false;
  if (isStandard(*record)) return identifierOf(record) == "array";
  return llvm::any_of(subject.outline.usesOf(&variable), [&](const Expr* use) {
    const auto* member = dyn_cast_or_null<MemberExpr>(subject.outline[use].parent);
    return !member || !member->getType()->isScalarType();
  });
}

/// Returns the lambda's return type, or "" to have it deduced.
std::optional<std::string> returnVariable(const VarDecl& variable, const Enclosure& enclosure, const Subject& subject,
                                          Wrapper& wrapper) {
  const auto index = subject.objectOf(variable);
  const QualType type = variable.getType();
  if (!index || !cast<DeclStmt>(subject.outline.declarationOf(&variable))->isSingleDecl() ||
      hidesAnother(variable, enclosure, subject) || subject.reaches(*index, *index))
    return std::nullopt;
  const SourceText& code = subject.text;
  const auto parts = partsOf(variable, subject);
  if (parts && parts->value && parts->whole.end == enclosure.range.span().end &&
      subject.count(identifierOf(&variable), *parts->value) == 0) {
    // The lambda's result initialises the variable in place, as the initialiser did.
    const Expr* value = variable.getInit()->IgnoreUnlessSpelledInSource();
    // `auto` deduces what the lambda does. Other types are repeated, unless every build gives the value that type.
    const bool isAuto = isa<AutoType>(type.getTypePtr());
    const bool same = isAuto || (isFixed(*subject.outline.declarationOf(&variable), subject) &&
                                 (ASTContext::hasSameUnqualifiedType(value->getType(), type) ||
                                  (type->isArithmeticType() && value->getType()->isArithmeticType())));
    const bool spelled = !parts->type.empty() && !type->getContainedDeducedType() &&
                         isFixed(*subject.outline.declarationOf(&variable), subject);
    // `return name;` moves where the declaration copied, which can pick another conversion.
    const bool copiesAlike = isPlain(type) && (!value->getType()->isRecordType() ||
                                               ASTContext::hasSameUnqualifiedType(value->getType(), type));
    if ((value->isPRValue() || copiesAlike) && (same || spelled) && !code[parts->whole].contains("decltype")) {
      wrapper.open = code[{parts->whole.begin, parts->value->begin}].rtrim().str() + " ";
      wrapper.inside.push_back(code.edit({parts->whole.begin, parts->value->begin}, "return "));
      return same ? "" : parts->type.str();
    }
  }

  // Otherwise it is built inside and moved out, which changes its address.
  const auto doubts = llvm::expectedToOptional(proveEarlyEnd(subject, {*index}, [](unsigned) { return true; }));
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const bool moves = isPlain(type) || (record && record->isTriviallyCopyable());
  const bool unseen =
      (doubts && doubts->empty()) || (isPlain(type) && isOnlyFilled(subject, variable, enclosure.range.span()));
  if (!unseen || !moves || showsPadding(variable, subject) ||
      !isFixed(*subject.outline.declarationOf(&variable), subject) || type->isArrayType() || type->isReferenceType() ||
      type.isVolatileQualified() || variable.hasAttrs() || isa<DecompositionDecl>(variable) ||
      variable.isUsableInConstantExpressions(variable.getASTContext()))
    return std::nullopt;
  wrapper.open = text("{0}auto {1} = ", type.isConstQualified() ? "const " : "", variable.getName());
  wrapper.last = {text("return {0};", innerName(variable, enclosure.range.span(), subject, wrapper))};
  return "";
}

/// `const auto [a, b] = [&] { ...; return std::tuple(a, b); }();`, for scalars that have no second name.
bool returnTogether(llvm::ArrayRef<const VarDecl*> variables, const Enclosure& enclosure, const Subject& subject,
                    Wrapper& wrapper) {
  const bool isConst = variables.front()->getType().isConstQualified();
  const auto fits = [&](const VarDecl* variable) {
    return variable->getType().isConstQualified() == isConst && variable->hasInit() && !variable->hasAttrs() &&
           isNeverAliased(subject, *variable) && !hidesAnother(*variable, enclosure, subject) &&
           !variable->isUsableInConstantExpressions(variable->getASTContext()) &&
           isFixed(*subject.outline.declarationOf(variable), subject);
  };
  if (!llvm::all_of(variables, fits)) return false;
  std::vector<std::string> outer;
  std::vector<std::string> inner;
  for (const VarDecl* variable : variables) {
    outer.push_back(variable->getNameAsString());
    inner.push_back(innerName(*variable, enclosure.range.span(), subject, wrapper));
  }
  wrapper.open = text("{0}auto [{1}] = ", isConst ? "const " : "", llvm::join(outer, ", "));
  wrapper.last = {text("return std::tuple({0});", llvm::join(inner, ", "))};
  wrapper.headers.emplace_back("tuple");
  return true;
}

llvm::Error cannotCarry(const VarDecl& variable) { return refusal(Code::CannotCarry, variable.getNameAsString()); }

}  // namespace

bool isFixed(const Stmt& statement, const Subject& subject) {
  const auto span = subject.text.statementSpan(statement);
  Doubts doubts;
  if (span) requireSameInEveryBuild(subject, *span, /*rewritten=*/true, doubts);
  return span && doubts.empty() && subject.canMove(*span);
}

bool isCarriedAs(const NamedDecl& inner, const NamedDecl& outer) {
  llvm::StringRef rest = identifierOf(&inner);
  return isa<VarDecl>(inner) && rest.consume_front(identifierOf(&outer)) && (rest.empty() || rest == kInnerSuffix);
}

llvm::Error hoistCarried(const Enclosure& enclosure, const Subject& subject, Wrapper& wrapper) {
  for (const VarDecl* variable : enclosure.carried)
    if (!hoist(*variable, enclosure, subject, wrapper)) return cannotCarry(*variable);
  return llvm::Error::success();
}

llvm::Expected<std::string> returnCarried(const Enclosure& enclosure, const Subject& subject, Wrapper& wrapper) {
  std::vector<const VarDecl*> results;
  llvm::copy_if(enclosure.carried, std::back_inserter(results), [&](const VarDecl* variable) {
    Wrapper unused;
    return !hoist(*variable, enclosure, subject, unused);
  });
  // Where all can be hoisted, a last declaration still reads better as the result.
  if (results.empty() && !enclosure.carried.empty() &&
      subject.outline.declarationOf(enclosure.carried.back()) == enclosure.range.statements().back())
    results = {enclosure.carried.back()};

  std::optional<std::string> type;
  if (results.size() == 1) type = returnVariable(*results.front(), enclosure, subject, wrapper);
  if (results.size() > 1 && returnTogether(results, enclosure, subject, wrapper)) type = "";
  for (const VarDecl* variable : enclosure.carried)
    if (!(type && llvm::is_contained(results, variable)) && !hoist(*variable, enclosure, subject, wrapper))
      return cannotCarry(*variable);
  return type.value_or("");
}

}  // namespace corosize
