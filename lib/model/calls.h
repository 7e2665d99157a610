// The frames that one function starts, and the chain that they add up to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/location.h"
#include "model/reason.h"
#include "support/bytes.h"

namespace corosize {

enum class CallKind {
  Allocated,  ///< The callee's frame is an allocation of its own.
  Elided,     ///< The callee's frame lies inside the caller's.
  Detached,   ///< The task is given away, and is a new root.
  PassedIn,   ///< A task that the caller made, and counts.
  Unknown,    ///< Which coroutine runs is decided at run time.
};

/// How the functions that a call may reach are known.
enum class Dispatch {
  Direct,      ///< It is `callee`.
  Internal,    ///< A virtual call on a class that other units cannot derive from.
  Open,        ///< A virtual call, which code that is not analysed may override too.
  Closed,      ///< The same, when the user says that there is no such code.
  Configured,  ///< The configuration names them.
};

/// A function that a call passes to its callee. Parameters count from 1.
struct Binding {
  unsigned parameter = 0;
  std::string function;  ///< Its symbol,
  unsigned from = 0;     ///< or the caller's own parameter that holds it.
};

struct Call {
  CallKind kind = CallKind::Allocated;
  std::string callee;  ///< Its symbol.
  std::string name;
  Location location;
  Reason reason;                          ///< Why it is not elided, or not known.
  unsigned arm = 0;                       ///< Index into Calls::arms.
  bool awaited = false;                   ///< It is the operand of a co_await, at once or through a variable.
  bool atOnce = false;                    ///< It is awaited in the expression that makes it.
  bool lends = false;                     ///< Its arguments include tasks that are counted here.
  bool foreign = false;                   ///< They may include tasks that neither this function nor its caller counts.
  bool many = false;                      ///< An unknown number of these can be alive.
  std::optional<std::uint64_t> elements;  ///< It runs once for each element of an array of this size.
  Dispatch dispatch = Dispatch::Direct;
  std::vector<std::string> candidates;  ///< The symbols that it may reach, unless it is direct.
  unsigned parameter = 0;               ///< It calls the function that this parameter holds.
  std::vector<Binding> bindings;
  std::string declaredIn;  ///< The file that declares a callee which this unit does not define.
  // Only in a build whose symmetric transfers are no tail calls:
  unsigned loop = 0;     ///< The line of a loop that awaits it, and that need not suspend by itself.
  bool certain = false;  ///< It is awaited on every pass through that loop, or else through the function.
  /// The suspensions at which the task exists. Only the analysis of its own unit has them: they are not saved.
  std::vector<Location> across;
};

/// One way through an `if`, `switch` or `?:`. Arms of one branch exclude each other. Arm 0 is the whole body, and
/// an arm comes after its parent.
struct Arm {
  unsigned parent = 0;
  unsigned branch = 0;
};

/// Calls whose frames exist together. An idle task has been made and is not running, so it holds only its own frame.
struct Moment {
  std::vector<unsigned> running;
  std::vector<unsigned> idle;
};

/// A call of a plain function in another unit. It becomes a Call if that turns out to start a coroutine.
struct Run {
  std::string callee;
  Location location;
  Moment beside;
};

constexpr char kPointerCall = '*';

struct Calls {
  std::vector<Call> sites;
  std::vector<Arm> arms;
  std::vector<Moment> moments;
  std::vector<Run> runs;
  /// The symbols, sorted, of the plain functions in other units that it runs in other ways. One that starts with
  /// kPointerCall is of a function that calls through a pointer, and stands for whatever that may reach.
  std::vector<std::string> outside;
  bool waits = false;  ///< It cannot finish without suspending. As for Call::certain, not every build says.
};

/// A plain function that returns a task, or may start some. It has no frame.
struct Forwarder {
  std::string symbol;
  std::string name;
  Location location;
  bool internal = false;  ///< Other units cannot call it.
  std::vector<std::string> units;
  Calls calls;
  bool consumes = false;  ///< It is the project's own, and both starts a coroutine and destroys it.
  bool finishes = false;  ///< A task that it is given to own may have ended when it returns.
};

/// A function that a virtual call of `method` may reach. Both are symbols.
struct Overrider {
  std::string method;
  std::string symbol;

  auto operator<=>(const Overrider&) const = default;
};

enum class Bound { Complete, AtLeast, Recursive };

struct Chain {
  Bytes peakBytes = 0;
  std::uint64_t allocations = 0;
  Bound bound = Bound::Complete;
  std::vector<Reason> unknown;     ///< The first few things that make the bound "at-least".
  std::vector<std::string> cycle;  ///< The first few coroutines of the recursion.
  Bytes bytesPerLevel = 0;
  bool approximate = false;        ///< One of its frames is.
  std::vector<std::string> lacks;  ///< The first few files that declare callees which no analysed unit defines.
  std::vector<Reason> notes;
};

}  // namespace corosize
