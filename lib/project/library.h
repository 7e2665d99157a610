// The `library` table: what corosize cannot see for itself about the coroutine libraries that a project uses.
//
// library.yaml has the entries that are shipped, and a configuration adds to them in the same form.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

#include "project/pattern.h"

namespace corosize {

struct Library {
  using List = std::vector<Pattern>;

  List tasks;               ///< Awaiting one is like calling a function.
  List awaitables;          ///< They resume whichever coroutine awaits them, and do nothing else with it.
  List checksCancellation;  ///< Task types that throw when one is awaited after a cancellation.
  List effectFree;          ///< Functions that only describe work, so that nobody misses a call of one.
  List spawns;              ///< Functions that take a task away and run it.
  List waits;               ///< Functions that return only when their task, or other tasks, have ended.
  List continuations;       ///< Functions that call their argument once, later, and then destroy it.
  List counted;             ///< Smart pointers that share their object, and bases of classes that count their owners.
  List guards;              ///< Types and functions that keep other code from ending or changing things.
  List flatContainers;      ///< Containers that move their elements as they grow.

  static constexpr std::pair<const char*, List Library::*> kLists[] = {
      {"tasks", &Library::tasks},
      {"awaitables", &Library::awaitables},
      {"checks-cancellation", &Library::checksCancellation},
      {"effect-free", &Library::effectFree},
      {"spawns", &Library::spawns},
      {"waits", &Library::waits},
      {"continuations", &Library::continuations},
      {"counted", &Library::counted},
      {"guards", &Library::guards},
      {"flat-containers", &Library::flatContainers}};

  void add(const Library& more);
  bool includes(const Library& other) const;

  /// Equal for two tables only if they say the same.
  std::string spelling() const;
};

const std::shared_ptr<const Library>& shippedLibrary();

bool isListed(llvm::ArrayRef<Pattern> list, llvm::StringRef name);

}  // namespace corosize
