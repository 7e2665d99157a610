// Changes that shrink a frame.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/bytes.h"
#include "model/location.h"

namespace corosize {

/// Replaces `length` bytes at `offset` of `begin.file`, which are those from `begin` up to `end`. Columns count bytes.
struct Edit {
  Location begin;
  Location end;
  unsigned offset = 0;
  unsigned length = 0;
  std::string original;
  std::string replacement;

  bool operator==(const Edit&) const = default;
};

enum class Safety {
  Safe,    ///< Proved to keep behaviour.
  Unsafe,  ///< See the doubts.
  Heap,    ///< Keeps behaviour, and adds an allocation.
};

/// Edits that were applied in memory and measured.
struct Fix {
  std::string title;
  Safety safety = Safety::Safe;
  std::vector<std::string> doubts;
  Bytes sizeBefore = 0;
  Bytes sizeAfter = 0;
  std::vector<Edit> edits;  ///< Sorted; they do not overlap.
};

/// A message about a place.
struct Note {
  Location location;
  std::string message;
};

/// An untried way to take one object out of a frame. It passes between processes, and is in no report.
struct Proposal {
  std::string title;
  Safety safety = Safety::Safe;
  std::vector<std::string> doubts;
  Bytes bytes = 0;                          ///< What it hopes to save.
  std::vector<std::vector<Edit>> variants;  ///< The plainest first.
};

}  // namespace corosize
