// Is there a way through a coroutine from one place, through a suspension, to another?
#pragma once

#include "worker/lifetime/describe.h"

namespace corosize {

struct Crossing {
  const clang::CoroutineSuspendExpr* suspension = nullptr;
  const clang::Stmt* use = nullptr;
};

class Paths {
 public:
  using Test = llvm::function_ref<bool(const clang::Stmt&)>;
  struct Query {
    const clang::Stmt* from = nullptr;         ///< It starts after this; or after the declaration of
    const clang::VarDecl* declared = nullptr;  ///< this; or else at the start of the body.
    const clang::VarDecl* within = nullptr;    ///< It ends with this one's lifetime,
    Test ends;                                 ///< or here.
    Test isUse;                                ///< Without it, the suspension is enough.
    Test counts;                               ///< Which suspensions do, if not all.
    Test shields;                              ///< After a suspension, no use beyond this counts.
  };

  Paths(const Analysis& analysis, const Naming& naming);

  /// One for each kind of thing that is awaited, up to a few. An await that cannot suspend is none.
  std::vector<Crossing> crossings(const Query& query) const;

  bool isAliveAt(const clang::VarDecl& local, const clang::Stmt& suspension) const;

  /// Whether it suspends before its body.
  bool isLazy() const;

  Note noteAt(const clang::Stmt& where, std::string message) const;
  const Naming& naming() const { return naming_; }

 private:
  using Position = std::pair<const clang::CFGBlock*, std::size_t>;

  /// Visits each element that can follow `start`, and goes on past those for which `visit` returns true.
  void walk(Position start, llvm::function_ref<bool(const clang::Stmt&, Position next)> visit) const;

  /// What a scope guard that is alive at this suspension has captured, and will use as it ends.
  const clang::Stmt* deferredUse(unsigned suspension, Test isUse) const;

  const Analysis& analysis_;
  const Naming& naming_;
  llvm::DenseMap<const void*, Position> after_;  ///< By statement, and by declared variable.
};

/// Whether it has a lambda for its destructor to call.
bool isScopeGuard(const clang::VarDecl& variable);

bool canSuspend(const clang::CoroutineSuspendExpr& await, const clang::ASTContext& ast);

/// The expression that makes an operand's value.
const clang::Expr* valueIn(const clang::Expr& operand);

Awaited awaitedAs(const clang::Expr& operand, const Naming& naming);

}  // namespace corosize
