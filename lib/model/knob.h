// What shapes many frames from outside their coroutines. Knobs pass between processes, and are in no report.
#pragma once

#include "model/fix.h"
#include "model/frame.h"

namespace corosize {

enum class KnobKind { Flag, Macro, Attribute, Type };

/// One way to turn a knob.
struct Setting {
  std::string change;  ///< For people.
  std::vector<std::string> flags;
  std::vector<Edit> edits;
};

struct Knob {
  KnobKind kind = KnobKind::Flag;
  std::string name;
  Location location;
  std::vector<Setting> settings;   ///< They exclude each other.
  Reason obstacle;                 ///< Why it must not be turned, or cannot.
  Reason caveat;                   ///< What else turning it changes.
  Bytes hoped = 0;                 ///< What the source suggests that it saves. It only decides what is tried.
  std::vector<std::string> units;  ///< Those in which a frame depends on it.
};

/// The members of a promise or an awaiter, those of its bases included. Each `path` is "Class::member".
struct Anatomy {
  std::string type;
  Bytes size = 0;
  std::vector<Member> members;
  std::vector<Member> parts;  ///< For a promise: its members and theirs, at any depth, each before its own parts.
};

}  // namespace corosize
