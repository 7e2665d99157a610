// Which plain functions start a coroutine that they do not hand back?
//
//   void wait() { run(child()); }    // its caller's chain lacks that frame
//   void post() { spawn(child()); }  // a new root, which counts only if an awaiter makes it and may wait for it
#pragma once

#include <llvm/ADT/SetVector.h>

#include <array>
#include <map>

#include "worker/frontend/syntax.h"
#include "worker/tasks/tasks.h"
#include "worker/uses/callees.h"

namespace corosize {

class Starters {
 public:
  Starters(TaskTypes& tasks, Callees& callees, const Definitions& definitions)
      : tasks_(tasks), callees_(callees), definitions_(definitions) {}

  /// Whether `stmt` itself, apart from its operands, runs a plain function that leads to such a start, or takes the
  /// address of one, or makes a task in code that the compiler adds. Only bodies in this unit are seen.
  bool startsCoroutine(const clang::Stmt& stmt);

  /// What a unit cannot see for itself.
  struct Outside {
    std::vector<const clang::FunctionDecl*> functions;       ///< Another unit defines or may override these.
    std::vector<const clang::FunctionDecl*> pointerCallers;  ///< These call through a pointer.
  };

  /// What `statements` of `function` lead to.
  Outside outsideCallees(llvm::ArrayRef<const clang::Stmt*> statements, const clang::FunctionDecl& function);

  /// The same two questions, of a whole plain function.
  bool leadsToStart(const clang::FunctionDecl& definition);
  Outside outsideCallees(const clang::FunctionDecl& definition);

 private:
  using Functions = llvm::SmallVector<const clang::FunctionDecl*, 2>;
  struct Summary {
    bool starts = false;
    bool spawns = false;
    bool callsPointer = false;
    Functions callees;
    Functions overriders;
    Functions deleters;  ///< The destructors that it runs of objects other than its own.
    Functions virtuals;  ///< What it calls that other units may override.
  };
  /// A function, and whether a virtual call leads to it.
  using Visit = llvm::PointerIntPair<const clang::FunctionDecl*, 1, bool>;
  using Visits = llvm::SetVector<Visit>;

  bool makesTask(const clang::Stmt& stmt);
  void addDispatch(const clang::FunctionDecl& method, Functions& targets, Summary& summary) const;
  void addCallees(const clang::Stmt& stmt, Summary& summary);
  void addThreadLocals(const clang::ValueDecl& named, Summary& summary);
  void addImplicit(const clang::Stmt* code, Summary& summary);
  Summary summarize(const clang::FunctionDecl& definition);
  const Summary& summaryOf(const clang::FunctionDecl& definition);
  static void addVisits(const Summary& summary, bool isDispatched, Visits& visits);
  bool anyStarts(Visits visits, bool countsRoots);
  Outside outsideBehind(const Summary& summary, const clang::FunctionDecl& function);

  TaskTypes& tasks_;
  Callees& callees_;
  const Definitions& definitions_;
  std::map<const clang::FunctionDecl*, Summary> summaries_;
  std::array<llvm::DenseSet<Visit>, 2> innocent_;  ///< What leads to no start; and to no root either.
  bool inThreadLocals_ = false;
  unsigned unfinished_ = 0;  ///< Summaries, from which nothing may be concluded for good.
};

/// Whether it is the project's own, and other units can name it.
bool isShared(const clang::FunctionDecl& function);

/// Whether another unit defines it, and it may start a coroutine there. The C and C++ libraries and our runtime start
/// none.
bool isOutside(const clang::FunctionDecl& function);

/// Whether it calls a function of a system header or of our runtime. One that takes a task away may wrap it in others.
bool isLibraryCall(const clang::Stmt* call);

/// Leaves out the `f` of each `f()`, which is no use of its address.
std::vector<const clang::Stmt*> withoutCalleeNames(std::vector<const clang::Stmt*> statements);

}  // namespace corosize
