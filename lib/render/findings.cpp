#include "render/findings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <map>

#include "render/remedies.h"
#include "render/wording.h"
#include "support/error.h"

namespace corosize {

std::string describeFix(const Fix& fix, bool approximate) {
  const std::string doubts = fix.doubts.empty() ? "" : ": " + wordAll(fix.doubts, "; ");
  return fix.title + (fix.sizeBefore == 0 ? "" : ": " + resultOf(fix, approximate)) + doubts;
}

std::string describeInFull(const Finding& finding) {
  std::string words = finding.message;
  for (const Note& note : finding.notes) {
    const Location& where = note.location;
    words += "\n" + (where.line == 0 ? "" : text("{0}:{1}: ", where.file, where.line)) + note.message;
  }
  for (const Fix& fix : finding.fixes) words += "\nfix: " + describeFix(fix, finding.approximate);
  return words;
}

std::vector<std::string> fingerprintsOf(const std::vector<Finding>& findings) {
  std::map<std::string, unsigned> seen;
  std::vector<std::string> fingerprints;
  for (const Finding& finding : findings) {
    std::string identity = text("{0}\n{1}\n{2}", finding.rule, finding.definition.file, finding.coroutine);
    identity += text("\n{0}", ++seen[identity]);
    const auto hash = llvm::SHA256::hash(llvm::arrayRefFromStringRef(identity));
    fingerprints.push_back(llvm::toHex(llvm::ArrayRef(hash).take_front(16), /*LowerCase=*/true));
  }
  return fingerprints;
}

}  // namespace corosize
