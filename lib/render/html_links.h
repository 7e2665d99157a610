// How the HTML report names its coroutines.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "model/json.h"
#include "model/report.h"
#include "render/sources.h"

namespace corosize {

class PageIndex {
 public:
  PageIndex(const Report& report, Sources& sources);

  struct Entry {
    const Coroutine* coroutine = nullptr;
    std::string label;  ///< Short, and unlike that of a coroutine with another name.
    std::string id;     ///< For links. A later report gives the same coroutine the same one.
  };

  /// The listed coroutines.
  const std::vector<Entry>& entries() const { return entries_; }

  /// A label, and the coroutine's position among the entries if it has one. `coroutine` may be null.
  Json mention(const Coroutine* coroutine, llvm::StringRef name) const;

 private:
  std::vector<Entry> entries_;
  llvm::DenseMap<const Coroutine*, std::size_t> positions_;
};

}  // namespace corosize
