// Which variable or temporary does a reference, a pointer or a view stand for, as far as the expression itself shows?
//
//   name.first   &name   name.c_str()   std::string_view(name)   std::ref(name)    all give `name`
//   pointer->first   view                                                          give nothing
#pragma once

#include "worker/frontend/syntax.h"

namespace corosize {

/// A pointer, a string view, a span, a reference wrapper or an iterator of the standard library's.
bool isView(clang::QualType type);

/// A DeclRefExpr of a variable that is no reference, a MaterializeTemporaryExpr, or the call behind `errno`; or null.
/// `type` is that of the reference or view that `value` initialises.
const clang::Expr* referentOf(const clang::Expr& value, clang::QualType type);

struct Assignment {
  const clang::Expr* left = nullptr;
  const clang::Expr* right = nullptr;
};

/// Nulls unless it is a plain or overloaded `=`.
Assignment assignmentIn(const clang::Stmt* stmt);

/// Whether it makes a pointer or a view refer to something else. Assigning to a reference does not.
bool repoints(const clang::Stmt& stmt, const clang::VarDecl& holder);

/// The variable of which `expr` is a member or an element, or null.
const clang::ValueDecl* rootVariable(const clang::Expr* expr);

/// The variable or member through which `expr` reaches an object, by whatever pointers.
const clang::ValueDecl* originOf(const clang::Expr* expr);

/// Null unless it names a variable.
const clang::VarDecl* variableIn(const clang::Stmt* stmt);

}  // namespace corosize
