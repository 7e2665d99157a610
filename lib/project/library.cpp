#include "project/library.h"

#include <llvm/ADT/STLExtras.h>

#include "project/config.h"
#include "support/error.h"

namespace corosize {

void Library::add(const Library& more) {
  for (const auto& [key, list] : kLists) llvm::append_range(this->*list, more.*list);
}

bool Library::includes(const Library& other) const {
  return llvm::all_of(kLists, [&](const auto& entry) {
    return llvm::all_of(other.*entry.second, [&](const Pattern& pattern) {
      return llvm::any_of(this->*entry.second,
                          [&](const Pattern& own) { return own.spelling() == pattern.spelling(); });
    });
  });
}

std::string Library::spelling() const {
  std::string words;
  for (const auto& [key, list] : kLists)
    for (const Pattern& pattern : this->*list) words += text("{0}: {1}\n", key, pattern.spelling());
  return words;
}

const std::shared_ptr<const Library>& shippedLibrary() {
  constexpr llvm::StringLiteral kFile =
#include "library.inc"
      ;
  static const auto shipped =
      std::make_shared<const Library>(llvm::cantFail(parseConfig(kFile, "library.yaml", {})).library);
  return shipped;
}

bool isListed(llvm::ArrayRef<Pattern> list, llvm::StringRef name) {
  return llvm::any_of(list, [&](const Pattern& pattern) { return pattern.matchesName(name); });
}

}  // namespace corosize
