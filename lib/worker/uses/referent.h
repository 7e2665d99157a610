// Which variable or temporary does a reference, a pointer or a view stand for?
//
//   name.first   &name   name.c_str()   std::string_view(name)   std::ref(name)    all give `name`
//   *owner                                              gives `owner`, if that is its object's only smart pointer
//   view                                                gives what it was made from, unless it is assigned to
//   shared->first                                       gives nothing
#pragma once

#include "worker/uses/callees.h"

namespace corosize {

/// A pointer, one of the standard library's views, or a class that has such a member and no destructor.
bool isView(clang::QualType type);

struct Referent {
  const clang::Expr* expr = nullptr;  ///< A variable, a temporary, or the call behind `errno`; null if it is not known.
  bool isBorrowed = false;            ///< It is the caller's, and `expr` is `this` or the parameter that refers to it.
};

/// `type` is that of the reference or view that `value` initialises, in `function`.
Referent referentOf(const clang::Expr& value, clang::QualType type, const clang::FunctionDecl& function,
                    Callees& callees);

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
