// What can a call do with the pointers that it is given?
#pragma once

#include <deque>
#include <vector>

#include "source/syntax.h"

namespace corosize {

/// A function's effect on pointers, as edges "holder may now point to target" between these places.
struct Effects {
  enum Place : unsigned {
    Global,  ///< Memory that outlives the call and that we saw being written.
    Opaque,  ///< Code that we cannot see, which may keep anything.
    Result,
    Fresh,  ///< Memory that the call allocates.
    FirstArgument,
  };
  /// What argument `index` points to, or the argument itself if it is a class passed by value.
  static unsigned direct(unsigned index) { return FirstArgument + 2 * index; }
  /// Everything that can be reached from there.
  static unsigned deep(unsigned index) { return direct(index) + 1; }
  /// The deep place of the argument that `place`, direct or deep, belongs to.
  static unsigned behind(unsigned place) { return place | 1; }

  struct Edge {
    unsigned holder;
    unsigned target;
    bool assumed = false;  ///< Not seen but supposed, so it does not apply to a holder whose type has no pointers.
  };
  std::vector<Edge> edges;

  void holdArgument(unsigned holder, unsigned index, bool assumed = false) {
    edges.push_back({holder, direct(index), assumed});
    edges.push_back({holder, deep(index), assumed});
  }
};

/// Effects of functions: from the standard's words for its library, from the body where there is one, and the
/// worst case otherwise.
class EffectTable {
 public:
  const Effects& of(const Invocation& call);

  /// Whether a value of this type can point to memory that it does not own.
  bool mayBorrow(clang::QualType type);

 private:
  Effects unknown(const Invocation& call);

  llvm::DenseMap<const clang::FunctionDecl*, const Effects*> known_;  ///< Null while it is being worked out.
  llvm::DenseMap<const clang::Type*, bool> borrowing_;
  std::deque<Effects> storage_;
  unsigned depth_ = 0;
};

}  // namespace corosize
