// What does a function do when it is called, and what does it do with an argument?
//
// An entry in the `library` table decides, or else the body. With neither the answer is a doubt. A name decides
// nothing.
#pragma once

#include <map>

#include "project/library.h"
#include "worker/frontend/naming.h"
#include "worker/uses/use.h"

namespace corosize {

/// Can the code run another coroutine before it returns, as `void unlock() { waiters.pop().resume(); }` does?
enum class Nesting {
  None,      ///< Every function that it can reach has been read.
  Unseen,    ///< It reaches a function whose body is in another unit, and nothing worse.
  Possible,  ///< It resumes, destroys or starts a coroutine, calls through a pointer, or reaches too much to read.
};

struct NestedCall {
  Nesting nesting = Nesting::None;
  const clang::Stmt* where = nullptr;           ///< In the code that was asked about,
  const clang::FunctionDecl* callee = nullptr;  ///< and what it names there, if anything.
};

enum class Answer { No, Perhaps, Yes };

class Callees {
 public:
  Callees(const Naming& naming, const Library& library) : naming(naming), library(library) {}

  /// A call operator also goes by the name of its class.
  bool isListed(const Library::List& list, const clang::FunctionDecl* function);

  const Outline& outlineOf(const clang::FunctionDecl& definition);

  /// Whether `holds` is true of the function, or of one that it is seen to call, at any depth. It does not look
  /// into the functions of `opaque`.
  Answer reaches(const clang::FunctionDecl* function, llvm::function_ref<bool(const clang::FunctionDecl&)> holds,
                 const Library::List& opaque = {});

  /// The worst call in `code`, those of destructors and awaiters included.
  NestedCall nestingIn(llvm::ArrayRef<const clang::Stmt*> code);

  /// The same for all that a coroutine does from its start to its end. Handing over by symmetric transfer is no call.
  NestedCall nestingOfActivation(const clang::FunctionDecl& coroutine);

  /// Whether the call holds the thread until other tasks have run: it blocks, or resumes coroutines in a loop.
  Answer waits(const Invocation& call);
  Answer waits(const clang::Stmt& stmt);  ///< A loop that spins may wait too.

  /// Whether nothing rules out that the call runs a coroutine, or waits for one.
  bool mayRunOthers(const Invocation& call);

  /// Whether a task that is `argument` of the call outlives the call.
  ///
  ///   int wait(Task t) { t.handle.resume(); return 0; }          No: it ends with the parameter
  ///   void spawn(Task t) { queue.push(std::move(t)); }           Yes
  ///   void finish(Task t) { spawn(std::move(t)); elsewhere(); }  Perhaps: that call may run the queue
  Answer takesAway(const Invocation& call, const clang::Expr* argument);
  Answer takesAway(const clang::FunctionDecl& definition, const clang::ParmVarDecl& parameter);

  /// Whether the use may change the object. A reference that a function with a body only reads changes nothing.
  bool changes(const Use& use);

  const Naming& naming;
  const Library& library;

 private:
  /// What a function does itself, and what is still to be read.
  struct Summary {
    Nesting nesting = Nesting::None;
    bool spins = false;
    std::vector<const clang::FunctionDecl*> callees;
    std::vector<const clang::FunctionDecl*> repeated;  ///< Those of them that it calls in a loop with a condition.
    std::optional<Nesting> worst;  ///< These three take in all that it reaches, and are filled in on demand.
    std::optional<bool> waits, mayRunOthers;
  };

  Summary& summaryOf(const clang::FunctionDecl& function);
  Nesting nestingOf(const clang::FunctionDecl& function);
  Answer custodyOf(const clang::FunctionDecl& definition, const clang::ValueDecl* holder);
  Answer custodyFrom(const clang::Expr& task, const clang::FunctionDecl& definition);

  std::map<const clang::FunctionDecl*, Summary> summaries_;
  std::map<const clang::FunctionDecl*, Outline> outlines_;
  llvm::DenseMap<const clang::FunctionDecl*, std::string> names_;
  llvm::DenseMap<const clang::Decl*, Answer> custodies_;  ///< By variable, and by method for its object.
  llvm::DenseMap<const clang::Decl*, bool> changed_;      ///< By parameter.
};

/// Whether a call of the coroutine returns before any of its body has run.
bool startsSuspended(const clang::FunctionDecl& coroutine);

/// Whether it is the compiler's own function for resuming a coroutine.
bool resumes(const clang::FunctionDecl& function);

/// The call operator of std::function or the like.
bool isErasedCall(const clang::FunctionDecl& function);

bool isInSystemHeader(const clang::FunctionDecl& function);

/// Null unless it is a plain function with a body here.
const clang::FunctionDecl* plainBodyOf(const clang::FunctionDecl* function);

}  // namespace corosize
