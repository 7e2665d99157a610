// One coroutine as the fixes see it: its analyses, its text, and where each name is mentioned.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "model/usage.h"
#include "project/unit.h"
#include "worker/frame/join.h"
#include "worker/frontend/outline.h"
#include "worker/frontend/variation.h"
#include "worker/lifetime/describe.h"
#include "worker/lifetime/estimate.h"
#include "worker/tweaks/text.h"
#include "worker/uses/callees.h"

namespace corosize {

/// A proof has none.
using Doubts = std::vector<Reason>;

/// One way to write a fix. It is safe if nothing is in doubt.
struct Variant {
  std::string title;
  std::vector<Edit> edits;
  Doubts doubts;
  bool shares = false;  ///< The object stays in the frame, and may share its slot.
  Cost cost;
};
using Variants = std::vector<Variant>;

constexpr const char* kNoInline = "() __attribute__((noinline))";

/// What the fixes of one unit share.
struct FixContext {
  FixContext(Callees& callees, clang::Preprocessor& preprocessor, FrameModel model, const Unit& unit,
             const Usage& usage);

  const Naming& naming;
  const clang::Preprocessor& preprocessor;
  const FrameModel model;
  const bool avoidsShadowing;  ///< The project warns about a name that hides another.
  const bool hasTailCalls;     ///< A symmetric transfer takes no stack.
  const Usage& usage;
  Callees& callees;
  Variation variation;
  EffectTable effects{&variation};
};

class Subject {
 public:
  /// The coroutine's body must not come from a macro.
  Subject(const Analysis& analysis, const SourceFrame& frame, llvm::ArrayRef<Placement> placements,
          FixContext& fixContext);

  const Analysis& analysis;
  const SourceFrame& frame;
  const FrameModel model;
  const Naming& naming;
  const Outline outline;
  const SourceText text;
  const Span body;
  const bool avoidsShadowing;
  const bool hasTailCalls;
  const Usage& usage;
  Callees& callees;
  const llvm::ArrayRef<Placement> placements;
  Variation& variation;
  const std::vector<VaryingCode>& varying;
  const PointerFlow flow;  ///< Unlike that of `analysis`, it holds for other builds too.

  const Object& object(unsigned index) const { return analysis.body.objects[index]; }
  std::optional<unsigned> objectOf(const clang::VarDecl& variable) const;
  unsigned lineOf(unsigned offset) const { return naming.locate(text.at(offset)).line; }

  /// How many measured frames waited on this line.
  std::uint64_t waitingOn(unsigned line) const { return usage.waitingOn({definition().file, line}); }

  /// How often a profile has this line run, if there is one. The error says that this is too often for an allocation:
  /// a tenth as often as the coroutine's busiest await.
  llvm::Expected<std::uint64_t> coldRunsOn(unsigned line) const;

  /// One level of indentation, as the body has it.
  const std::string& step() const { return step_; }

  /// Where a variable may be meant, ascending: also under sizeof, in macros and in code that is not compiled.
  std::vector<unsigned> mentionsOf(const clang::VarDecl& variable) const;

  /// How often a word is written or expanded in `span`, whatever it means there. "#" stands for a directive.
  std::size_t count(llvm::StringRef word, Span span) const;

  /// Whether the text means the same when it is moved or repeated, which a `__COUNTER__` does not.
  bool canMove(Span span) const { return count("__COUNTER__", span) == 0; }

  /// Whether the frame gives the object enough bytes for a fix to be about it.
  bool isLarge(unsigned object) const;

  /// Whether a pointer in the object `holder` can lead to the object `target`.
  bool reaches(unsigned holder, unsigned target) const;
  bool reaches(const clang::Expr& value, unsigned target) const;

  /// The call by which the coroutine is likeliest to run another on top of itself.
  const NestedCall& activation() const;

 private:
  Location definition() const { return naming.locate(analysis.body.function->getLocation()); }
  void noteNames(const clang::Stmt* stmt, llvm::DenseSet<const clang::Stmt*>& seen);

  std::string step_ = "  ";
  llvm::DenseMap<const clang::VarDecl*, unsigned> objects_;
  llvm::DenseMap<const clang::Decl*, std::vector<unsigned>> references_;
  llvm::DenseSet<unsigned> resolved_;  ///< Offsets of words whose meaning the syntax tree gives.
  llvm::StringMap<std::vector<unsigned>> words_;
  mutable llvm::DenseMap<unsigned, Places> reached_;
  mutable std::optional<NestedCall> activation_;
};

}  // namespace corosize
