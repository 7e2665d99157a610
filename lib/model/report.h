// Everything that corosize knows about a code base, as plain values. docs/json.md describes each field.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/calls.h"
#include "model/fingerprint.h"
#include "model/fix.h"
#include "model/frame.h"
#include "model/knob.h"
#include "model/usage.h"

namespace corosize {

/// Where a size came from.
enum class Basis { Lowered, Compiler, Source, Binary };

/// What a size is true for. A built file may tell only the architecture, and no optimisation level.
struct Toolchain {
  std::string compiler;      ///< "clang 22.1.8"
  std::string target;        ///< "x86_64-pc-linux-gnu"
  std::string optimization;  ///< "-O2"

  auto operator<=>(const Toolchain&) const = default;
};

/// The operand of a co_await, by the names that a configuration can give it.
struct Awaited {
  std::string function;  ///< What is called for it, if anything is.
  std::string type;

  auto operator<=>(const Awaited&) const = default;
};

/// What a source rule has found. The configuration, or another unit, may yet show that it is harmless.
struct Hazard {
  std::string rule;
  Location location;
  std::string message;
  Fix fix;                      ///< There is none unless it has edits.
  bool savesFrame = false;      ///< The remedy does away with the coroutine.
  std::vector<Awaited> awaits;  ///< It is a hazard only if none of these can suspend.
  std::vector<Note> notes;
  std::optional<Awaited> crosses;  ///< It is one only if this can suspend,
  std::string heldType;            ///< only if the configuration lists this type,
  std::string callee;              ///< or only if this is the symbol of a coroutine that
  std::optional<unsigned> lent;    ///< has a late use of this parameter; or else that is lazy.
  bool startsAtOnce = false;       ///< Then a use that only follows the initial suspension does not count.
  std::string taker;     ///< It is none if this is the symbol of a function that may finish a task which it is given.
  bool ifLetGo = false;  ///< It is one only if a caller lets this coroutine's task go.
  bool letsGo = false;   ///< It is no finding, and shows that this function lets the task of `callee` go.
};

/// A coroutine uses what a parameter refers to after it has suspended.
struct LateUse {
  unsigned parameter = 0;  ///< From 1. Its object, or a lambda's closure, is 0.
  Note suspension;
  Note use;
  bool isAtStart = false;  ///< The suspension is the initial one.
  std::string callee;      ///< If set, it only lends that on, at `suspension`, to this symbol's parameter
  unsigned lent = 0;       ///< of this number.
};

/// Lines of a coroutine on which a NOLINT comment silences the rules that match a pattern.
struct Suppression {
  unsigned line = 0;
  unsigned endLine = 0;
  std::string rules;  ///< "corosize-large-*"
};

// A coroutine is put together in these stages. A function takes the stages that it needs, and returns the one that it
// adds.

/// What its declaration says.
struct Definition {
  std::string symbol;
  std::string linkName;  ///< The name that calls use, where the project's compiler mangles `symbol` otherwise.
  std::string name;
  Location location;
  unsigned endLine = 0;
  bool system = false;        ///< Defined in a system header.
  bool internal = false;      ///< Other units cannot call it.
  bool lazy = false;          ///< It always suspends before its body.
  Bytes allocatorAlign = 0;   ///< What its allocation function promises; 0 when that is not known.
  bool ownAllocator = false;  ///< That function is the promise's own.
  std::string digest;         ///< A short hash of the tokens of its body.

  /// The symbol as our own Clang mangles it.
  const std::string& ourSymbol() const { return linkName.empty() ? symbol : linkName; }
  /// Whether it is in a system header that lies under the project's root.
  bool isVendored() const { return system && !location.file.starts_with('/'); }
};

/// What one compiler makes of it, joined with the source.
struct Frame {
  Toolchain toolchain;
  Basis basis = Basis::Source;
  bool approximate = false;  ///< The project's compiler did not give this size; `notes` says why.
  std::vector<Reason> notes;
  bool allocates = true;  ///< False when the optimiser removed every suspension.
  Bytes size = 0;
  Bytes align = 0;
  Bytes estimate = 0;
  Bytes needed = 0;
  std::optional<Bytes> stack;  ///< What its start or its resumption takes of the thread's stack, if that was asked.
  std::vector<Slot> slots;
  std::vector<State> states;
};

/// What the rules need from its source, so that a saved report is checked in the same way.
struct Lint {
  std::optional<Bytes> budget;  ///< From [[clang::annotate("corosize::max_frame=N")]], or a comment.
  std::vector<Suppression> suppressions;
  std::vector<Hazard> hazards;
  std::vector<Hazard> suspects;  ///< Those of the rules that are off until they are asked for.
  std::vector<LateUse> lateUses;
};

/// Only a command that asks for fixes has these. The worker proposes, and the parent tries the proposals.
struct Remedies {
  std::vector<Proposal> proposals;
  Fingerprints fingerprints;  ///< What a trial must leave as it is.
  StackUse stackUse;          ///< Under our Clang, if it is large enough for a fix to move much there.
  bool isSplitOff = false;    ///< A split has made this coroutine.
  bool isProposed = false;    ///< Each of its units has been asked. Like the members above, that is in no report.
  std::vector<Fix> fixes;
  std::vector<Remark> refusals;  ///< Why an object has no fix.
  std::vector<Remark> advice;    ///< What would help where no edit does.
};

/// The object that a refusal is about, or "".
std::string objectOf(const Remark& refusal, Wording word);

/// The refusals, without those of objects that one of the fixes takes out of the frame in another way.
std::vector<Remark> standingRefusals(const Remedies& remedies, Wording word);

struct Coroutine : Definition, Frame, Lint, Remedies {
  std::vector<std::string> units;
  Calls calls;
  unsigned counters = 0;             ///< How many Clang's profile has for it, and
  std::vector<CountedLine> counted;  ///< the lines on which the count changes. Neither is in a report.

  // These need the whole project, and are set once the units are merged.
  bool listed = true;          ///< Otherwise it is here only because a chain passes through it.
  bool isOnlyTracked = false;  ///< It is listed while a baseline is applied, and no rule is asked about it.
  Chain chain;
  std::optional<std::uint64_t> live;       ///< How many a program held at once, if a measurement is given.
  std::optional<std::uint64_t> created;    ///< How often it was called, if a profile is given,
  std::optional<std::uint64_t> allocated;  ///< and how many of those calls allocate a frame.

  Bytes liveBytes() const { return live.value_or(0) * size; }
  Bytes allocatedBytes() const { return allocated.value_or(0) * size; }
};

/// One that is no coroutine, and in which a source rule has found something. Its definition is a name and a place,
/// and a symbol if it lends something on.
struct PlainFunction : Definition, Lint {
  Toolchain toolchain;
  std::vector<std::string> units;
};

struct Finding {
  std::string rule;  ///< "large-frame"
  Location location;
  std::string message;
  std::string symbol;     ///< The coroutine's symbol,
  std::string coroutine;  ///< its name,
  Location definition;    ///< and where it is defined.
  std::vector<Note> notes;
  std::vector<Fix> fixes;  ///< A fix that is not about size has both sizes 0.
  bool approximate = false;
  bool isShared = false;   ///< It stands for many frames, so the fixes of this coroutine would not help.
  bool lacksUnit = false;  ///< It might not be one, if the run had taken in the unit that defines a callee.
};

enum class SkippedKind {
  Unit,       ///< The unit failed, so the report is incomplete.
  Template,   ///< Never instantiated, so it has no size.
  Coroutine,  ///< The compiler gives it no frame.
};

struct Skipped {
  SkippedKind kind = SkippedKind::Unit;
  std::string name;
  Location location;
  Reason reason;
  bool system = false;

  auto operator<=>(const Skipped&) const = default;
};

struct Report {
  std::vector<Coroutine> coroutines;
  std::vector<Forwarder> forwarders;
  std::vector<Overrider> overriders;  ///< Sorted. Of every virtual function that returns a task.
  std::vector<PlainFunction> functions;
  std::vector<Finding> findings;
  std::vector<Skipped> skipped;
  std::vector<Knob> knobs;  ///< As each unit has them: one name can come up many times.
  std::vector<Anatomy> anatomies;
  std::vector<std::string>
      files;  ///< Those that one unit reads; or with a `?` in front, only finds. A merge drops them.
};

/// The occupants that set their slots' sizes, largest first, without header and padding.
std::vector<const Occupant*> largestOccupants(const Frame& frame);

/// Null if no slot shows it.
const Occupant* promiseOf(const Frame& frame);

/// The slot that says where it is suspended, or null.
const Slot* indexSlotOf(const Frame& frame);

/// Joins reports of units or shards. A frame that several lay out alike is listed once. The order of `parts` does
/// not affect the result. Chains are left as they were.
Report merge(std::vector<Report> parts);

/// Calls `visit` with each coroutine and each plain function.
void forEachFunction(Report& report, auto visit) {
  for (Coroutine& coroutine : report.coroutines) visit(coroutine);
  for (Forwarder& forwarder : report.forwarders) visit(forwarder);
}

bool anyUnitFailed(const Report& report);

/// Whether a built file has the code of a coroutine and not its size.
bool anySizeUnread(const Report& report);

/// `size` as it would read if it were rounded like the size of `frame`. So rounding never shows as a change.
Bytes roundedLike(const Frame& frame, Bytes size);

}  // namespace corosize
