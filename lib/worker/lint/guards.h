// What keeps other code from ending or changing things while a coroutine is suspended?
//
//   auto holder = gate.hold();           an object that is there only for its destructor
//   auto lock = co_await mutex.lock();   the same
//   co_await mutex.lock();               a lock that is taken by hand, or a call that the table lists
//   auto self = shared_from_this();      an owner of the coroutine's object
#pragma once

#include "worker/lint/paths.h"
#include "worker/lint/source_rule.h"

namespace corosize {

class Guards {
 public:
  /// With `object`, what owns an object of that class counts too.
  explicit Guards(const Spot& spot, const clang::CXXRecordDecl* object = nullptr);

  bool empty() const { return variables_.empty() && from_ == UINT_MAX; }
  bool holdAt(const clang::Stmt& suspension) const;

 private:
  const Spot& spot_;
  std::vector<const clang::VarDecl*> variables_;
  unsigned from_ = UINT_MAX;  ///< When a call has taken one.
};

/// Whether it is a class template with `object`, a relative of that, or `void` as its first argument.
bool isHandleOf(clang::QualType type, const clang::CXXRecordDecl& object);

/// Whether such a handle keeps the object alive. A weak pointer does not.
bool isOwnerOf(clang::QualType type, const clang::CXXRecordDecl& object, Callees& callees);

/// Whether it is listed, or its destructor is a library's or the project's own work.
bool mayGuard(clang::QualType type, const LintContext& context);

}  // namespace corosize
