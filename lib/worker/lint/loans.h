// What does a call lend to a task, and does that task outlive it?
#pragma once

#include "worker/lint/source_rule.h"
#include "worker/tasks/ownership.h"
#include "worker/uses/referent.h"

namespace corosize {

/// What a task is given a reference to, by a call of its coroutine or of plain functions that lead there.
struct Loan {
  unsigned parameter = 0;                          ///< Of the function that is called, numbered as in LateUse.
  const clang::FunctionDecl* coroutine = nullptr;  ///< Or a function that returns a task, and has no body here.
  unsigned lent = 0;                               ///< Its parameter.
  std::vector<Note> notes;                         ///< On the way there.
  bool isLetGo = false;                            ///< A function on the way lets the task go, and returns none.
  const clang::FunctionDecl* taker = nullptr;      ///< As in Hazard.
  bool startsAtOnce = false;
};

class Lending {
 public:
  /// Those that each call of the function makes.
  const std::vector<Loan>& loansOf(const clang::FunctionDecl& function, const LintContext& context);

 private:
  std::map<const clang::FunctionDecl*, std::vector<Loan>> loans_;
};

/// What the function's body lends on of what it is lent, to a task that it awaits, returns or lets go.
std::vector<Loan> loansThrough(const clang::FunctionDecl& function, const LintContext& context);

/// The parameter through which the function's caller owns `referent`. A lambda's captures are part of its closure.
std::optional<unsigned> parameterWith(Referent referent, const clang::FunctionDecl& function);

/// What the call gives for a parameter, numbered as in LateUse, and the type that it is taken as.
std::pair<const clang::Expr*, clang::QualType> argumentFor(const clang::CallExpr& call, unsigned parameter,
                                                           const clang::ASTContext& ast);
Referent lentBy(const clang::CallExpr& call, unsigned parameter, const clang::FunctionDecl& caller, Callees& callees);

/// What becomes of the task of one call.
class Fate {
 public:
  /// `isLetGo` as in Loan.
  Fate(const LintContext& context, const clang::FunctionDecl& function, const clang::CallExpr& call,
       bool isLetGo = false);

  /// What becomes of it, if it outlives this temporary or variable. Anything else is taken to end with the function.
  std::optional<Note> outlives(const clang::Expr& referent) const;

  llvm::ArrayRef<const clang::Stmt*> awaits() const { return task_.awaits; }

  /// Whether nothing in the function owns it or waits for it.
  bool isLetGo() const { return task_.detached && task_.awaits.empty() && !task_.mayBeFinished; }

  /// The calls that it is given to.
  llvm::ArrayRef<const clang::Stmt*> receivers() const { return task_.receivers; }

  /// Adds what the function that takes the task may do with it.
  Loan withTaker(Loan loan) const;

 private:
  bool mayWait(const clang::Stmt& stmt) const;
  bool mayBeJoined(unsigned birth, unsigned death) const;
  bool endsTasks(clang::QualType type) const;
  Note noteAt(const clang::Stmt& where, const char* words) const;

  const LintContext& context_;
  const clang::FunctionDecl& function_;
  const clang::CallExpr& call_;
  const Outline& outline_;
  Ownership task_;
};

/// Whether it is a temporary, or a variable that ends with a call of the function.
bool isLocalTo(const clang::Expr& referent, const clang::FunctionDecl& function);

/// The hazard of a loan, with no place and no message.
Hazard hazardOf(const Loan& loan, const LintContext& context);

}  // namespace corosize
