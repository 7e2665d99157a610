// How declarations, types and places are written in a report.
#pragma once

#include <clang/AST/Type.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/StringMap.h>

#include <string>

#include "model/location.h"
#include "support/bytes.h"

namespace corosize {

class Naming {
 public:
  Naming(const clang::ASTContext& ast, std::string root, std::string directory)
      : ast_(ast), root_(std::move(root)), directory_(std::move(directory)) {}

  const clang::ASTContext& ast() const { return ast_; }

  /// Where a reader sees it: at the use of a macro, not in its definition.
  Location locate(clang::SourceLocation where) const;

  /// Where debug information puts it, with no file.
  Location debugLocation(clang::SourceLocation where) const;

  /// A path as the compiler spells it, made relative to the project root.
  std::string path(llvm::StringRef spelled) const;

  /// Without aliases, so that one type has one name throughout a code base.
  std::string type(clang::QualType type) const;

  /// "ns::Server<int>::serve(Socket)", "main::(lambda)(int)". It has no line numbers.
  std::string function(const clang::FunctionDecl& function) const;

  /// "ns::Server::serve": its identifiers alone.
  static std::string bare(const clang::NamedDecl& decl);

  /// The source text on one line, cut if it is long.
  std::string excerpt(clang::SourceRange range) const;

  /// What a variable of this type takes: a pointer's size for a reference, 0 if it is not a constant.
  Bytes sizeOf(clang::QualType type) const;
  Bytes alignOf(clang::QualType type) const;

 private:
  const clang::ASTContext& ast_;
  std::string root_;
  std::string directory_;
  mutable llvm::StringMap<std::string> paths_;
};

}  // namespace corosize
