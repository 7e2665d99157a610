#include "project/pattern.h"

#include <llvm/Support/Path.h>

#include "support/error.h"
#include "support/names.h"

namespace corosize {

llvm::Expected<Pattern> Pattern::create(llvm::StringRef spelling) {
  constexpr std::size_t kMaxAlternatives = 64;
  Pattern pattern;
  pattern.spelling_ = std::make_shared<const std::string>(llvm::sys::path::remove_leading_dotslash(spelling).trim('/'));
  if (pattern.spelling_->empty()) return failure("'{0}' matches nothing; write \"*\" for everything", spelling);
  auto glob = llvm::GlobPattern::create(*pattern.spelling_, kMaxAlternatives);
  if (!glob) return failure("'{0}' is not a pattern: {1}", spelling, llvm::toString(glob.takeError()));
  pattern.glob_ = std::move(*glob);
  return pattern;
}

bool Pattern::matchesName(llvm::StringRef name) const {
  return name == *spelling_ || glob_.match(name) || glob_.match(shorten(name, name.size())) ||
         glob_.match(shorten(bareName(name), name.size()));
}

bool Pattern::matchesPath(llvm::StringRef path) const {
  for (path = path.ltrim('/'); !path.empty(); path = llvm::sys::path::parent_path(path))
    // With a slash before it, so that "**/tests" matches at the top too.
    if (glob_.match(path) || glob_.match("/" + path.str())) return true;
  return false;
}

}  // namespace corosize
