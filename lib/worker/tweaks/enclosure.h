// Statements that are to get a scope of their own: how far must it reach, and may their objects end with it?
#pragma once

#include "worker/tweaks/expression.h"
#include "worker/tweaks/later.h"

namespace corosize {

struct Enclosure {
  Range range;
  std::optional<unsigned> object;              ///< The one that the fix is about.
  const Move* move = nullptr;                  ///< A declaration that joins the range at its start.
  std::vector<const clang::VarDecl*> carried;  ///< Declared in the range, and mentioned after it.
  std::optional<Precomputed> precomputed;      ///< A part of the next statement that joins the range at its end.
};

/// All that is still to come in the block but a last `break` or `continue`, so that nothing ends sooner.
Range restBeforeJump(const Block& block, unsigned first);

/// The statement after the last that mentions `variable`, or 0. What is precomputed counts for the statement before.
unsigned endOfUses(const Subject& subject, const clang::VarDecl& variable, const Enclosure& enclosure);

/// Grows the range over the uses of whatever points into it, and lists the variables that must be carried out.
llvm::Error closeOver(const Subject& subject, Enclosure& enclosure, bool carriesBystanders);

/// The doubts about braces around the range. The error says why it would surely be wrong.
llvm::Expected<Doubts> proveScope(const Subject& subject, const Enclosure& enclosure);

/// The same for a child. Unless it `passesResult`, its objects end before a co_return's value is worked out.
llvm::Expected<Doubts> proveChild(const Subject& subject, const Enclosure& enclosure, bool passesResult);

/// The same for a plain lambda, whose objects all end before a co_return that moves out of it.
llvm::Expected<Doubts> proveCall(const Subject& subject, const Enclosure& enclosure);

}  // namespace corosize
