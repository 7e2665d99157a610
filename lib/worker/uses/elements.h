// Into which member or global container does a reference, a pointer or an iterator lead, and what invalidates it?
//
// A smart pointer or an optional counts as a container of one.
#pragma once

#include "worker/uses/callees.h"

namespace corosize {

/// A member of any object of its class, a global or a reference parameter; or what lies `depth` containers deep in
/// that.
struct Place {
  const clang::ValueDecl* root = nullptr;
  unsigned depth = 0;

  auto operator<=>(const Place&) const = default;
};

/// What adding an element does to the others.
enum class Storage {
  None,     ///< It is no container.
  Nodes,    ///< Nothing.
  Indexed,  ///< They stay where they are, and iterators to them are lost: a deque, a hash table.
  Flat,     ///< They move.
};
Storage storageOf(clang::QualType type, Callees& callees);

/// A call that adds or removes elements.
struct Change {
  Place container;
  clang::QualType type;
  const clang::FunctionDecl* function = nullptr;
  const clang::Expr* expr = nullptr;
  bool removes = false;
  bool removesOwn = false;  ///< Only the element that the same function has added.
};
std::optional<Change> changeBy(const clang::Expr& expr, const clang::FunctionDecl& function, Callees& callees);

/// How a value depends on a container.
struct Hold {
  enum Kind { Iterator, Reference, Owned };  ///< The last leads to what an element has on the heap.

  Place container;
  Storage storage = Storage::None;
  Kind kind = Reference;
  const clang::Expr* source = nullptr;  ///< The call that gives the element.

  bool isLostBy(const Change& change) const {
    if (kind != Owned && storage == Storage::Flat) return true;
    return change.removes ? !change.removesOwn : storage == Storage::Indexed && kind == Iterator;
  }
};

/// A pointer, a view or an iterator, or a pair that starts with one.
bool isCursor(clang::QualType type);

/// `type` is that of the reference or cursor that `value` initialises. The outermost container is first.
llvm::SmallVector<Hold, 2> holdsOf(const clang::Expr& value, clang::QualType type, Callees& callees);

/// The place that the lvalue names. Its root is null if that is a local, or is not known.
Place placeOf(const clang::Expr& object, Callees& callees);

}  // namespace corosize
