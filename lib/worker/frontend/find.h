#pragma once

#include <llvm/ADT/MapVector.h>

#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
class VarDecl;
}  // namespace clang

namespace corosize {

struct Definitions {
  std::vector<const clang::FunctionDecl*> coroutines;  ///< Each instantiation, and each lambda.
  std::vector<const clang::FunctionDecl*> templates;   ///< Coroutines that have no instantiation here.
  std::vector<const clang::FunctionDecl*> exported;    ///< Plain functions that another unit may call without a body.
  std::vector<const clang::FunctionDecl*> own;         ///< Plain functions outside system headers.
  std::vector<const clang::VarDecl*>
      threadLocals;  ///< Those outside functions, which the first use of any initialises.
  /// For the first declaration of each virtual function, all that a call of it can reach.
  llvm::MapVector<const clang::FunctionDecl*, std::vector<const clang::FunctionDecl*>> overriders;
};

/// In an order that depends only on the order of the declarations.
Definitions findDefinitions(const clang::ASTContext& ast);

}  // namespace corosize
