#include "model/fix.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace corosize {

void addDoubt(const Reason& doubt, std::vector<Reason>& doubts) {
  const auto lacking = llvm::find_if(doubts, [](const Reason& known) { return known.code() == Code::NotInLibrary; });
  if (doubt.code() != Code::NotInLibrary || lacking == doubts.end()) {
    if (!llvm::is_contained(doubts, doubt)) doubts.insert(lacking, doubt);
    return;
  }
  for (auto [list, more] : llvm::zip(lacking->clauses.back().facts, doubt.clauses.back().facts))
    for (const llvm::StringRef item : llvm::split(more, ", "))
      if (!item.empty() && !llvm::is_contained(llvm::split(list, ", "), item))
        list += (list.empty() ? "" : ", ") + item.str();
}

bool lacksOnlyEntries(const Proposal& proposal) {
  return llvm::all_of(proposal.variants, [](const Fix& fix) {
    return fix.doubts.size() == 1 && fix.doubts.front().code() == Code::NotInLibrary;
  });
}

}  // namespace corosize
