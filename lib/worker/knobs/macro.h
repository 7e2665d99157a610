// Which macros set the size of a type, and how does a build set them?
//
//   #ifndef SIZE              #ifdef WANTED             #ifndef OTHER
//   #define SIZE 4096         #define SIZE WANTED       #define SIZE 4096
//   #endif                    #else                     #endif
//                             #define SIZE 4096
//                             #endif
//   -DSIZE=512                -DWANTED=512              -DOTHER=512 -DSIZE=512
#pragma once

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/ADT/DenseSet.h>

#include "model/knob.h"
#include "worker/frontend/naming.h"

namespace clang {
class MacroInfo;
class Preprocessor;
}  // namespace clang

namespace corosize {

class MacroFinder : clang::DynamicRecursiveASTVisitor {
 public:
  MacroFinder(const Naming& naming, clang::Preprocessor& preprocessor) : naming_(naming), preprocessor_(preprocessor) {}

  /// Looks at array bounds and template arguments, also through aliases and constants. `written` may be null.
  void search(const clang::TypeSourceInfo* written, clang::QualType type);

  std::vector<Knob> take() { return std::move(knobs_); }

 private:
  bool VisitExpr(clang::Expr* expr) override;
  bool VisitTypedefType(clang::TypedefType* type) override;
  bool VisitUsingType(clang::UsingType* type) override;
  bool VisitTemplateSpecializationType(clang::TemplateSpecializationType* type) override;
  void follow(const clang::NamedDecl* decl);
  void note(llvm::StringRef name, const clang::MacroInfo& macro, std::int64_t value);
  std::vector<llvm::StringRef> namesThatSet(llvm::StringRef name, const clang::MacroInfo& macro) const;

  const Naming& naming_;
  clang::Preprocessor& preprocessor_;
  llvm::DenseSet<const void*> seen_;
  std::vector<Knob> knobs_;
};

}  // namespace corosize
