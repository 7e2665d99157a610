// Small questions about the syntax tree that every analysis here asks.
#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace corosize {

using Children = llvm::SmallVector<const clang::Stmt*, 4>;

/// The children that run, each once, in the order in which Clang runs them. Leaves out `sizeof` operands, lambda
/// bodies, discarded branches and the copies that co_await keeps of its operand. Includes default arguments.
Children evaluatedChildren(const clang::Stmt& stmt);

/// Calls `visit` on `stmt` and on everything in it that runs, parents first.
void forEachEvaluated(const clang::Stmt* stmt, llvm::function_ref<void(const clang::Stmt&)> visit);

bool containsSuspension(const clang::Stmt* stmt);
bool isLoop(const clang::Stmt& stmt);

/// Null if `function` is not a coroutine.
const clang::CoroutineBodyStmt* coroutineBodyOf(const clang::FunctionDecl& function);

/// The statements that the programmer wrote.
const clang::Stmt* writtenBodyOf(const clang::FunctionDecl& function);

/// Skips parentheses, cleanups, temporary bindings and casts that leave the object as it is.
const clang::Expr* withoutWrappers(const clang::Expr* expr);

/// Any kind of call, with the object as its first argument if it has one.
struct Invocation {
  const clang::FunctionDecl* callee = nullptr;  ///< Null if that is decided at run time.
  const clang::FunctionDecl* named = nullptr;   ///< What the source names, even if it is virtual.
  bool hasObject = false;
  llvm::SmallVector<const clang::Expr*, 4> arguments;  ///< A constructor's object is null.
};
std::optional<Invocation> invocationOf(const clang::Stmt& stmt);

/// Whether its declaration leaves a variable with no value.
bool startsBlank(const clang::VarDecl* variable);

/// std::move and its kin, which return their argument.
bool isIdentity(const clang::FunctionDecl* function);

/// In namespace std, at any depth, or in a namespace of its implementation.
bool isStandard(const clang::Decl& decl);

/// In the namespace of the bundled runtime.
bool isInRuntime(const clang::Decl* decl);
bool callsRuntime(const clang::Stmt& stmt, llvm::StringRef function);

/// The plain identifier, or "" for operators, constructors and unnamed things.
llvm::StringRef identifierOf(const clang::NamedDecl* decl);

/// The await of initial_suspend() or final_suspend(), from its statement.
const clang::CoroutineSuspendExpr& implicitAwait(const clang::Stmt* stmt);

/// Whether it is a kind of node that the analyses know. They trust no other, such as OpenMP's or Objective-C's.
bool isKnownKind(const clang::Stmt& stmt);

/// What await_ready() always returns, if its body is a constant.
std::optional<bool> constantReadiness(const clang::CoroutineSuspendExpr& await, const clang::ASTContext& ast);

}  // namespace corosize
