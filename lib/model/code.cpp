#include "model/code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace corosize {
namespace {

std::string hyphenated(llvm::StringRef name) {
  return llvm::join(llvm::split(llvm::convertToSnakeFromCamelCase(name), '_'), "-");
}

const std::vector<std::string> kSpellings{
#define REASON(Name, sentence) hyphenated(#Name),
#include "model/reasons.def"
#undef REASON
};

}  // namespace

llvm::StringRef spell(Code code) {
  const auto number = static_cast<std::size_t>(code);
  return number < kSpellings.size() ? llvm::StringRef(kSpellings[number]) : "";
}

Code codeNamed(llvm::StringRef spelling) {
  const auto found = llvm::find(kSpellings, spelling);
  return found == kSpellings.end() ? Code::Unclassified : static_cast<Code>(found - kSpellings.begin());
}

}  // namespace corosize
