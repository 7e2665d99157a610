#pragma once

#include <compare>
#include <string>

namespace corosize {

/// A place in a source file. The path is relative to the project root, or absolute when it lies outside.
/// Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Location&) const = default;
};

}  // namespace corosize
