// The rules that need the source. They run in the worker, and what they find goes into the report.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <functional>

#include "model/report.h"
#include "model/rules.h"

namespace clang {
class FunctionDecl;
class Stmt;
}  // namespace clang

namespace corosize {

class Callees;
class Lending;
class Mentions;
class Naming;
class Outline;
class Paths;
class TaskTypes;
struct Analysis;

/// What the functions of one unit share.
struct LintContext {
  const Naming& naming;
  Callees& callees;
  TaskTypes& tasks;
  Mentions& mentions;
  Lending& lending;
  std::function<std::string(const clang::FunctionDecl&)> symbolOf;
};

/// One statement or expression of a function.
struct Spot : LintContext {
  const clang::Stmt& stmt;
  const clang::FunctionDecl& function;
  const Outline& outline;
  const Paths* paths;  ///< Null unless it is a coroutine.
};

struct SourceRule {
  RuleText text;
  std::vector<Hazard> (*find)(const Spot& spot);  ///< It need not set Hazard::rule.
};

llvm::ArrayRef<const SourceRule*> sourceRules();

/// Adds hazards, suspects and late uses. `analysis` is null for a plain function.
void findHazards(const clang::FunctionDecl& function, const Analysis* analysis, const LintContext& context, Lint& lint);

}  // namespace corosize
