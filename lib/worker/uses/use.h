// What does the code do with an object, at one place where it is mentioned?
//
//   size = text.length;             Read, of a part
//   send(std::move(text));          Passed, as an rvalue
//   const char* first = &text[0];   Passed to operator[], whose result is in turn Bound
//
// Fixes, chains and rules all ask here. What a callee does with an argument is the next question, for callees.h.
#pragma once

#include "worker/frontend/outline.h"
#include "worker/frontend/syntax.h"

namespace corosize {

struct Use {
  enum Kind {
    Unused,
    Read,      ///< Its value is loaded, tested or compared.
    Written,   ///< It is assigned to, or stepped.
    Passed,    ///< It is the argument `index` of `call`.
    Bound,     ///< It initialises `variable`.
    Stored,    ///< It is the right side of a built-in assignment.
    Enclosed,  ///< It becomes part of a closure, of a list in braces, or of what `new` makes.
    Returned,  ///< Or it initialises a member, and has no `user`.
    Awaited,
    Unknown,  ///< Anything may happen to it.
  };

  Kind kind = Unknown;
  const clang::Expr* expr = nullptr;  ///< The object, a part of it or its address, as `user` gets that.
  const clang::Stmt* user = nullptr;
  const clang::FieldDecl* member = nullptr;  ///< The member of the object in which that part lies.
  Invocation call;
  unsigned index = 0;
  const clang::VarDecl* variable = nullptr;

  bool isObject() const { return kind == Passed && call.hasObject && index == 0; }

  /// Whether the types allow `user` to change the object.
  bool canChange() const;

  /// The pointer that is read from the object, or null. Its use is a use of what the object points to.
  const clang::Expr* loadedPointer() const;
};

/// `expr` is an object or a pointer to one. Members, elements, casts, `*`, `&`, `?:` and std::move are looked through.
Use useOf(const clang::Expr& expr, const Outline& outline);

/// The same, and on through the pointers that are loaded on the way: `*node->next = 0` writes what `node` leads to.
Use useBehind(const clang::Expr& expr, const Outline& outline);

}  // namespace corosize
