#include "render/wording.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

constexpr llvm::StringRef kSentences[] = {
#define REASON(Name, sentence) sentence,
#include "model/reasons.def"
#undef REASON
};

std::string fillGap(llvm::StringRef gap, llvm::ArrayRef<std::string> facts) {
  const std::size_t number = gap.front() - '0';
  std::string fact = number < facts.size() ? facts[number] : "";
  if (!gap.contains('?')) return fact;
  const auto [test, choices] = gap.split('?');
  const auto [yes, no] = choices.split('|');
  if (test.contains('=') ? fact != test.split('=').second : fact.empty()) return no.str();
  return yes.contains('#') ? (yes.split('#').first + fact + yes.split('#').second).str() : yes.str();
}

std::string word(const Clause& clause, const std::string& following) {
  if (!clause.saved.empty()) return clause.saved;
  std::vector<std::string> facts = clause.facts;
  facts.push_back(following);
  std::string words;
  llvm::StringRef rest = kSentences[static_cast<std::size_t>(clause.code)];
  for (; rest.contains('{'); rest = rest.split('}').second)
    words += rest.split('{').first.str() + fillGap(rest.split('{').second.split('}').first, facts);
  return words + rest.str();
}

}  // namespace

std::string word(const Reason& reason) {
  std::string words;
  for (const Clause& clause : llvm::reverse(reason.clauses)) words = word(clause, words);
  return words;
}

std::string wordAll(llvm::ArrayRef<Reason> reasons, llvm::StringRef separator) {
  std::string words;
  for (const Reason& reason : reasons) words += (words.empty() ? "" : separator.str()) + word(reason);
  return words;
}

}  // namespace corosize
