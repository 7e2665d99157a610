#include "worker/frontend/find.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

#include "worker/frontend/syntax.h"

namespace corosize {

using namespace clang;

namespace {

/// That of a class template is instantiated wherever an object of the class is made.
bool isOverrider(const CXXMethodDecl& method) {
  return method.isCanonicalDecl() && method.isVirtual() && !method.isPureVirtual() && !method.isDeleted() &&
         !method.isDependentContext() &&
         (method.getTemplateSpecializationKind() != TSK_ImplicitInstantiation || method.isDefined() || method.isUsed());
}

/// Whether it is imported, and only the unit of its own module compiles it.
bool isLeftToItsModule(const FunctionDecl& function) {
  return function.isInAnotherModuleUnit() &&
         !((function.isInlined() || function.isTemplateInstantiation()) && function.isUsed());
}

/// Walks declarations and never statements, which is many times cheaper. A lambda's class is a declaration in the
/// function that holds it.
struct Finder {
  void visit(const Decl* decl) {
    if (!decl || decl->isInvalidDecl()) return;
    if (const auto* befriended = dyn_cast<FriendDecl>(decl)) return visit(befriended->getFriendDecl());
    if (const auto* functions = dyn_cast<FunctionTemplateDecl>(decl)) return visitTemplate(*functions);
    if (const auto* classes = dyn_cast<ClassTemplateDecl>(decl)) return visitTemplate(*classes);
    if (const auto* variable = dyn_cast<VarDecl>(decl); variable && variable->getTLSKind() == VarDecl::TLS_Dynamic &&
                                                        !variable->isStaticLocal() && !variable->isTemplated())
      found.threadLocals.push_back(variable);
    const auto* function = dyn_cast<FunctionDecl>(decl);
    if (const auto* method = dyn_cast<CXXMethodDecl>(decl); method && isOverrider(*method))
      addOverrider(*method, *method);
    const auto* scope = dyn_cast<DeclContext>(decl);
    if (!scope || (function && !function->doesThisDeclarationHaveABody()) || !seen.insert(decl).second) return;
    if (function && isLeftToItsModule(*function)) return;
    if (function) classify(*function);
    for (const Decl* member : scope->decls()) visit(member);
  }

  template <class Template>
  void visitTemplate(const Template& declared) {
    visit(declared.getTemplatedDecl());
    if (!seen.insert(declared.getCanonicalDecl()).second) return;
    for (const auto* specialization : declared.specializations())
      for (const auto* redeclaration : specialization->redecls()) visit(redeclaration);
  }

  void addOverrider(const CXXMethodDecl& method, const CXXMethodDecl& overrider) {
    std::vector<const FunctionDecl*>& overriders = found.overriders[method.getCanonicalDecl()];
    if (llvm::is_contained(overriders, &overrider)) return;
    overriders.push_back(&overrider);
    for (const CXXMethodDecl* base : method.overridden_methods()) addOverrider(*base, overrider);
  }

  void classify(const FunctionDecl& function) {
    if (coroutineBodyOf(function))
      return (function.isDependentContext() ? found.templates : found.coroutines).push_back(&function);
    if (function.isDependentContext()) return;
    if (!function.isInlined() && function.getTemplateSpecializationKind() != TSK_ImplicitInstantiation &&
        function.isExternallyVisible())
      found.exported.push_back(&function);
    if (!function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation()))
      found.own.push_back(&function);
  }

  Definitions found;
  llvm::DenseSet<const Decl*> seen;
};

}  // namespace

Definitions findDefinitions(const ASTContext& ast) {
  Finder finder;
  finder.visit(ast.getTranslationUnitDecl());
  llvm::DenseSet<SourceLocation> instantiated;
  for (const FunctionDecl* coroutine : finder.found.coroutines) instantiated.insert(coroutine->getLocation());
  std::erase_if(finder.found.templates,
                [&](const FunctionDecl* t) { return !instantiated.insert(t->getLocation()).second; });
  return std::move(finder.found);
}

}  // namespace corosize
