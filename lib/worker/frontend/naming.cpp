#include "worker/frontend/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include "support/files.h"
#include "support/names.h"

namespace corosize {

using namespace clang;

namespace {

PrintingPolicy policyOf(const ASTContext& ast) {
  PrintingPolicy policy = ast.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.SuppressTagKeyword = true;
  return policy;
}

std::string scopeName(const DeclContext& scope, const PrintingPolicy& policy) {
  const auto* named = dyn_cast<NamedDecl>(&scope);
  if (scope.isTranslationUnit()) return "";
  std::string outer = scopeName(*scope.getParent(), policy);
  const auto* method = dyn_cast<CXXMethodDecl>(&scope);
  const auto* record = dyn_cast<CXXRecordDecl>(&scope);
  if (!named || scope.isInlineNamespace() || (record && record->isLambda())) return outer;

  std::string name = outer.empty() ? "" : outer + "::";
  llvm::raw_string_ostream out(name);
  if (method && method->getParent()->isLambda()) {
    out << "(lambda)";
    if (const TemplateArgumentList* arguments = method->getTemplateSpecializationArgs())
      printTemplateArgumentList(out, arguments->asArray(), policy);
  } else if (isa<NamespaceDecl>(named) && !named->getDeclName()) {
    out << "(anonymous namespace)";
  } else {
    named->getNameForDiagnostic(out, policy, /*Qualified=*/false);
  }
  return name;
}

}  // namespace

Location Naming::locate(SourceLocation where) const {
  const SourceManager& sources = ast_.getSourceManager();
  if (where.isInvalid()) return {};
  const SourceLocation seen = sources.getFileLoc(where);
  const PresumedLoc place = sources.getPresumedLoc(seen, /*UseLineDirectives=*/false);
  if (place.isInvalid()) return {};
  const bool afterMark =
      place.getLine() == 1 && sources.getBufferData(sources.getFileID(seen)).starts_with("\xEF\xBB\xBF");
  return {path(place.getFilename()), place.getLine(), place.getColumn() - (afterMark && place.getColumn() > 3 ? 3 : 0)};
}

Location Naming::debugLocation(SourceLocation where) const {
  const SourceManager& sources = ast_.getSourceManager();
  const PresumedLoc place = where.isValid() ? sources.getPresumedLoc(sources.getFileLoc(where)) : PresumedLoc();
  return place.isValid() ? Location{"", place.getLine(), place.getColumn()} : Location{};
}

std::string Naming::path(llvm::StringRef spelled) const {
  if (spelled.empty() || spelled.starts_with("<")) return spelled.str();
  auto [at, isNew] = paths_.try_emplace(spelled);
  if (isNew) at->second = relativeTo(root_, realPath(spelled, directory_));
  return at->second;
}

std::string Naming::type(QualType type) const { return type.getCanonicalType().getAsString(policyOf(ast_)); }

std::string Naming::function(const FunctionDecl& function) const {
  const PrintingPolicy policy = policyOf(ast_);
  std::vector<std::string> parameters;
  for (const ParmVarDecl* parameter : function.parameters())
    parameters.push_back(parameter->getType().getAsString(policy));
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  const bool isConst = method && method->isConst() && !method->getParent()->isLambda();
  const RefQualifierKind reference = method ? method->getRefQualifier() : RQ_None;
  return scopeName(function, policy) + "(" + llvm::join(parameters, ", ") + ")" + (isConst ? " const" : "") +
         (reference == RQ_None     ? ""
          : reference == RQ_LValue ? " &"
                                   : " &&");
}

std::string Naming::bare(const NamedDecl& decl) {
  std::string name = decl.getNameAsString();
  for (const DeclContext* scope = decl.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* named = dyn_cast<NamedDecl>(scope); named && named->getIdentifier() && !scope->isInlineNamespace())
      name.insert(0, named->getName().str() + "::");
  return name;
}

std::string Naming::excerpt(SourceRange range) const {
  const SourceManager& sources = ast_.getSourceManager();
  if (range.isInvalid()) return "";
  llvm::StringRef source = Lexer::getSourceText(CharSourceRange::getTokenRange(range), sources, ast_.getLangOpts());
  if (source.empty()) source = Lexer::getSourceText(sources.getExpansionRange(range), sources, ast_.getLangOpts());
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(source.take_front(400), words);
  return abridge(llvm::join(words, " "), 60);
}

Bytes Naming::sizeOf(QualType type) const {
  if (type->isReferenceType()) type = ast_.VoidPtrTy;
  if (type->isDependentType() || type->isIncompleteType() || !type->isConstantSizeType()) return 0;
  return ast_.getTypeSizeInChars(type).getQuantity();
}

Bytes Naming::alignOf(QualType type) const {
  if (type->isReferenceType()) type = ast_.VoidPtrTy;
  return sizeOf(type) == 0 ? 1 : ast_.getTypeAlignInChars(type).getQuantity();
}

}  // namespace corosize
