// The search for one coroutine's fix: which of its proposals work, and in which variant?
//
// All are tried together, since objects that share a slot free it only together. One whose object is still there
// afterwards moves on to its next variant, or is dropped. The last trial is exactly the fix that is offered.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "fix/trial.h"

namespace corosize {

bool isAllowed(const Proposal& proposal, llvm::ArrayRef<Safety> kinds);

class Campaign {
 public:
  /// `frames` are the instantiations and layouts of one definition. Only what all of them propose is tried.
  Campaign(std::vector<const Coroutine*> frames, llvm::function_ref<bool(const Proposal&)> allowed,
           const Workbench& bench);
  Campaign(std::vector<const Coroutine*> frames, llvm::ArrayRef<Safety> kinds, const Workbench& bench)
      : Campaign(std::move(frames), [&](const Proposal& proposal) { return isAllowed(proposal, kinds); }, bench) {}

  const std::vector<const Coroutine*>& frames() const { return frames_; }
  bool finished() const { return finished_; }

  /// The edits to try now. The sizes are not set.
  Fix trial() const;

  /// Whether every proposal was made from these contents of the file.
  bool isFor(llvm::StringRef digest) const;

  /// What the trial made of each frame, in the order of frames(). `edits` are all that were tried with it.
  void measured(llvm::ArrayRef<const Coroutine*> after, llvm::ArrayRef<Edit> edits);

  /// The trial did not compile, or changed what the code means. The remark has the line to blame, if that is known.
  void failed(const Remark& why);

  /// Once finished: the size of each frame with trial() applied. Empty if nothing worked.
  const std::vector<Bytes>& sizes() const { return sizes_; }

  /// And what each then takes of the thread's stack.
  const std::vector<StackUse>& stacks() const { return stacks_; }

  /// How many proposals are still in the running.
  std::size_t open() const { return finished_ ? 0 : entries_.size(); }

  /// Why each object that was dropped stays.
  const std::vector<Remark>& refusals() const { return refusals_; }

 private:
  struct Entry {
    Proposal proposal;
    std::size_t variant = 0;
    bool passed = false;  ///< A trial with it has compiled, and kept the meaning.
    const Fix& fix() const { return proposal.variants[variant]; }
  };
  std::vector<const Entry*> chosen() const;
  void advance(const Entry& entry, const Reason& why);
  void refuse(const Proposal& proposal, const Fix& tried, const Reason& why);
  bool isIdle(const Entry& entry, llvm::ArrayRef<const Entry*> tried, llvm::ArrayRef<Edit> edits,
              const Coroutine& after) const;
  void tidy();
  Bytes hoped() const;
  void enlistSmall(Bytes wanted);

  std::vector<const Coroutine*> frames_;
  std::vector<Bytes> leastSavings_;         ///< For each frame.
  Bytes toLimit_ = 0;                       ///< What gets every frame under a size class or its budget.
  std::vector<Entry> entries_;              ///< Largest first.
  std::vector<Entry> small_;                ///< Those that join only to reach that limit. Smallest first.
  std::size_t unproven_ = ~std::size_t{0};  ///< How many entries that have not passed a trial may have.
  bool finished_ = false;
  std::vector<Bytes> sizes_;
  std::vector<StackUse> stacks_;
  std::vector<Remark> refusals_;
};

}  // namespace corosize
