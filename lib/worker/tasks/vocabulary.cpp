#include "worker/tasks/vocabulary.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/ADT/SetVector.h>

namespace corosize {

using namespace clang;

namespace {

/// Enough for the layers of a task library, and far short of the whole program.
constexpr std::size_t kMaxFunctions = 200;

/// The class as it is written, which for an instantiation is its template.
const CXXRecordDecl* writtenClass(const CXXRecordDecl* record) {
  const CXXRecordDecl* pattern = record ? record->getTemplateInstantiationPattern() : nullptr;
  if (const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
      instance && !pattern && !instance->hasDefinition())
    pattern = instance->getSpecializedTemplate()->getTemplatedDecl();
  return pattern ? pattern->getDefinition() : record ? record->getDefinition() : nullptr;
}

const CXXRecordDecl* classOf(QualType type) {
  type = type.getNonReferenceType();
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) return record;
  const auto* dependent = type->getAs<TemplateSpecializationType>();
  const auto* declared =
      dyn_cast_or_null<ClassTemplateDecl>(dependent ? dependent->getTemplateName().getAsTemplateDecl() : nullptr);
  return declared ? declared->getTemplatedDecl() : nullptr;
}

const Stmt* bodyOf(const FunctionDecl& function) {
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return function.hasBody() || !pattern ? function.getBody() : pattern->getBody();
}

struct FunctionFinder : DynamicRecursiveASTVisitor {
  bool TraverseDecl(Decl* decl) override {
    const auto* record = dyn_cast_or_null<CXXRecordDecl>(decl);
    if (record && writtenClass(record) == except) return true;
    if (record && !record->isThisDeclarationADefinition()) classes.insert(record->getDefinition());
    return DynamicRecursiveASTVisitor::TraverseDecl(decl);
  }

  bool VisitCXXRecordDecl(CXXRecordDecl* record) override {
    if (record->isThisDeclarationADefinition())
      for (const CXXBaseSpecifier& base : record->bases()) classes.insert(writtenClass(classOf(base.getType())));
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    found.push_back(function);
    if (function->getOverloadedOperator() != OO_Coawait) return true;
    classes.insert(writtenClass(classOf(function->getReturnType())));
    // Its result may be `auto`, and not deduced yet.
    forEachEvaluated(function->getBody(), [&](const Stmt& stmt) {
      if (const auto* exit = dyn_cast<ReturnStmt>(&stmt); exit && exit->getRetValue())
        classes.insert(writtenClass(classOf(exit->getRetValue()->getType())));
    });
    return true;
  }

  const CXXRecordDecl* except = nullptr;
  llvm::SetVector<const CXXRecordDecl*> classes;
  Functions found;
};

struct NameFinder : DynamicRecursiveASTVisitor {
  void note(const NamedDecl* decl) {
    names.insert(identifierOf(decl));
    if (const FunctionDecl* function = decl->getAsFunction(); function && !isStandard(*function)) {
      work.insert(function);
      const auto* method = dyn_cast<CXXMethodDecl>(function);
      if ((!bodyOf(*function) && !function->isNoReturn() && !function->isDefaulted() && !function->isDeleted() &&
           !identifierOf(function).starts_with("__builtin")) ||
          (method && method->isVirtual() && !isa<CXXDestructorDecl>(method)))
        names.insert(kUnseen);
    }
    const auto* variable = dyn_cast<VarDecl>(decl);
    if (variable && variable->hasGlobalStorage() && !variable->getType().isConstQualified()) names.insert(kGlobal);
    if (isa<FieldDecl>(decl) && fields.insert(identifierOf(decl)).second && fields.size() > 1)
      names.insert(kSeveralFields);
  }

  void note(DeclarationName unresolved) {
    names.insert(unresolved.getAsString());
    for (const FunctionDecl* function : own)
      if (function->getDeclName() == unresolved) work.insert(function);
  }

  bool VisitStmt(Stmt* stmt) override {
    if (isa<IfStmt, SwitchStmt, AbstractConditionalOperator, CXXCatchStmt>(stmt)) names.insert(kChoice);
    return true;
  }

  bool VisitExpr(Expr* expr) override {
    if (const auto* construction = dyn_cast<CXXConstructExpr>(expr)) note(construction->getConstructor());
    if (auto* initial = dyn_cast<CXXDefaultInitExpr>(expr)) TraverseStmt(initial->getExpr());
    if (const auto* pair = dyn_cast<BinaryOperator>(expr);
        pair && pair->getOpcode() == BO_LAnd && !isa<StringLiteral>(pair->getRHS()->IgnoreParenImpCasts()))
      names.insert(kBoth);
    if (const auto* name = dyn_cast<DeclRefExpr>(expr)) note(name->getDecl());
    if (const auto* member = dyn_cast<MemberExpr>(expr)) note(member->getMemberDecl());
    if (const auto* member = dyn_cast<CXXDependentScopeMemberExpr>(expr)) note(member->getMember());
    if (const auto* name = dyn_cast<DependentScopeDeclRefExpr>(expr)) note(name->getDeclName());
    if (const auto* overloads = dyn_cast<OverloadExpr>(expr)) {
      note(overloads->getName());
      for (const NamedDecl* candidate : overloads->decls()) note(candidate->getUnderlyingDecl());
    }
    if (isa<CXXThrowExpr, CXXThisExpr>(expr)) names.insert(isa<CXXThisExpr>(expr) ? "this" : "throw");
    return true;
  }

  void noteDestructor(QualType type) {
    const CXXRecordDecl* record = type->isReferenceType() ? nullptr : type->getAsCXXRecordDecl();
    if (record && record->hasDefinition() && record->getDestructor()) note(record->getDestructor());
  }

  llvm::ArrayRef<const FunctionDecl*> own;
  llvm::SetVector<const FunctionDecl*> work;
  llvm::StringSet<> names;
  llvm::StringSet<> fields;
};

}  // namespace

Functions functionsWithin(const CXXRecordDecl* record, const CXXRecordDecl* except) {
  FunctionFinder finder;
  finder.except = writtenClass(except);
  finder.classes.insert(writtenClass(record));
  if (record && record->hasDefinition())
    record->forallBases([&](const CXXRecordDecl* base) { return finder.classes.insert(writtenClass(base)), true; });
  for (std::size_t next = 0; next < finder.classes.size(); ++next)  // Each may add to them.
    finder.TraverseDecl(const_cast<CXXRecordDecl*>(finder.classes[next]));
  return std::move(finder.found);
}

llvm::StringSet<> vocabularyOf(const FunctionDecl* function, llvm::ArrayRef<const FunctionDecl*> own) {
  NameFinder finder;
  finder.own = own;
  if (function) finder.work.insert(function);
  for (std::size_t next = 0; next < std::min(finder.work.size(), kMaxFunctions); ++next) {
    const FunctionDecl& one = *finder.work[next];
    finder.TraverseStmt(const_cast<Stmt*>(bodyOf(one)));
    if (const auto* constructor = dyn_cast_or_null<CXXConstructorDecl>(one.getDefinition()))
      for (const CXXCtorInitializer* initialiser : constructor->inits()) finder.TraverseStmt(initialiser->getInit());
    const auto* destructor = dyn_cast<CXXDestructorDecl>(&one);
    if (!destructor) continue;
    for (const FieldDecl* field : destructor->getParent()->fields()) finder.noteDestructor(field->getType());
    for (const CXXBaseSpecifier& base : destructor->getParent()->bases()) finder.noteDestructor(base.getType());
  }
  finder.names.erase("");  // Constructors and operators.
  return std::move(finder.names);
}

}  // namespace corosize
