// Which types hold a coroutine's frame? They are recognised by their make-up, not by a library's name.
#pragma once

#include <clang/AST/Type.h>
#include <llvm/ADT/DenseSet.h>

#include "worker/frontend/find.h"

namespace corosize {

/// Its class template, or else its class; null for any other type.
const clang::Decl* familyOf(clang::QualType type);

class TaskTypes {
 public:
  TaskTypes(const clang::ASTContext& ast, const Definitions& definitions);

  /// A coroutine can return it: it has a promise_type, or std::coroutine_traits gives it one.
  bool isTask(clang::QualType type) const;

  /// Whether the frames of such tasks destroy themselves, so that they run on when a task is dropped.
  bool endsByItself(clang::QualType type) const { return selfEnding_.contains(familyOf(type)); }

  /// A task, a class that destroys a typed coroutine handle, or anything that contains one of these.
  bool canOwn(clang::QualType type);

  /// Whether an argument for this parameter hands a task over for good.
  bool isOwnedBy(const clang::ParmVarDecl& parameter) {
    return !parameter.getType()->isLValueReferenceType() && canOwn(parameter.getType().getNonReferenceType());
  }

  /// A std::shared_ptr to a task, or a class with such a member.
  bool shares(clang::QualType type);

  /// Whether tasks can be got from it: it owns some, or is a pointer, view, adaptor or closure that leads to some.
  bool leadsToTasks(clang::QualType type);

  /// Whether a parameter of this type stands for tasks, and not for an object that happens to have some.
  bool passesTasks(clang::QualType type);

 private:
  llvm::DenseSet<const clang::Decl*> families_;  ///< Classes and class templates.
  llvm::DenseSet<const clang::Decl*> selfEnding_;
  llvm::DenseMap<const clang::Decl*, bool> owners_;
};

}  // namespace corosize
