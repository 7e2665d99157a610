// What a compiler says of a frame, before the source is consulted.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/code.h"
#include "model/location.h"
#include "support/bytes.h"

namespace corosize {

/// Storage as Clang's code generator first made it, before any optimisation. Locations in this file are those of
/// the debug information: they have absolute paths and obey #line.
struct Origin {
  std::string function;  ///< The symbol of the function that declares it.
  std::string name;      ///< "buf", "ref.tmp7", "agg.tmp"
  Bytes size = 0;
  Location location;
};

/// What LLVM's lifetime markers say of an object at the moment the frame is built.
enum class Markers {
  None,     ///< It has none, so it counts as alive throughout.
  Span,     ///< A suspension lies between a start and an end.
  Reenter,  ///< None does, but a loop that suspends starts it again.
  Clear,    ///< Neither: only LLVM's limit on its search keeps it.
};

/// A block with no way out, at which paths meet that end no lifetime.
enum class DeadEnd { None, Throw, Terminate };

/// What the optimised code does with an object, through any pointer that LLVM can trace to it.
struct Access {
  enum Kind {
    Uses,
    Destroys,   ///< Within a destructor, the object's own or another's.
    Publishes,  ///< Stores its address in a global or in the caller's memory.
  };
  Kind kind = Uses;
  Location where;  ///< In the coroutine's own text, with no file. Line 0 is unknown.

  auto operator<=>(const Access&) const = default;
};

struct Resident {
  enum class Kind {
    Header,
    Promise,
    Storage,  ///< An object, or a piece of one.
    Spill,    ///< A register value.
    Child,    ///< An elided frame.
    Named,    ///< A member of a debug type, known by its name alone.
  };
  Kind kind = Kind::Storage;
  std::string name;  ///< For a child, its symbol.
  std::string type;
  Bytes size = 0;
  Location location;
  std::vector<unsigned> origins;   ///< Indices into Layouts::origins. A spill can hold several variables' value.
  std::optional<unsigned> object;  ///< Instead of origins, an index into the source model's objects.
  std::optional<Location> call;    ///< The call in the coroutine that it was inlined through.
  std::string callee;              ///< The function called there.
  Markers markers = Markers::None;
  DeadEnd deadEnd = DeadEnd::None;  ///< One that is reached while it is alive.
  std::vector<Access> accesses;
};

/// With no residents, nothing says what the bytes are.
struct Field {
  Bytes offset = 0;
  Bytes size = 0;
  std::vector<Resident> residents;
};

/// What the optimiser made of one chance to elide a frame.
struct Elision {
  std::string child;
  Location call;                 ///< Another Clang does not say.
  std::optional<Code> obstacle;  ///< None if it took the chance.
};

struct Layout {
  Bytes size = 0;
  Bytes align = 0;
  bool allocates = true;
  bool rounded = false;         ///< The size may include padding up to the alignment, which is not allocated.
  bool gapsAreUnknown = false;  ///< Otherwise the bytes between fields are padding.
  std::vector<Field> fields;    ///< By offset. There are none if the compiler gave only the size.
  Location location;            ///< Of the coroutine, where an external compiler gives it.
  /// By the index that the frame holds there. GCC gives no places, and numbers them in the order of the code.
  std::map<unsigned, Location> suspensions;
};

struct Layouts {
  std::map<std::string, Layout> frames;  ///< By symbol.
  std::vector<Origin> origins;           ///< Those of one function are adjacent, in the order of the code.
  /// By the symbol of the caller, which may be a plain function. Ours has an entry for each that it optimised.
  std::map<std::string, std::vector<Elision>> elisions;
  std::map<std::string, Bytes> stacks;  ///< What each function takes of the thread's stack, for those that were asked.
};

}  // namespace corosize
