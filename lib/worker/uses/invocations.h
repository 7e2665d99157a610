// Which functions does a piece of code run? The compiler adds many that no statement shows.
#pragma once

#include "worker/frontend/syntax.h"

namespace corosize {

using InvocationVisitor = llvm::function_ref<void(const Invocation&)>;
using CodeVisitor = llvm::function_ref<void(const clang::Stmt*)>;

/// Gives `visit` what `stmt` itself calls, apart from its operands: also destructors, allocation functions and
/// clean-ups. Gives `hidden` the code that it runs and that is none of its operands, such as an awaiter's steps.
void forEachInvocation(const clang::Stmt& stmt, InvocationVisitor visit, CodeVisitor hidden);

/// The same for a plain function: its initialisers and its body, and a destructor's members and bases.
void forEachInvocation(const clang::FunctionDecl& definition, InvocationVisitor visit, CodeVisitor code);

/// Of the type or of its elements; null if that is trivial.
const clang::CXXDestructorDecl* destructorOf(clang::QualType type);

}  // namespace corosize
