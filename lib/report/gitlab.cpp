#include "report/gitlab.h"

#include <llvm/ADT/STLExtras.h>

#include <nlohmann/json.hpp>

#include "model/json.h"
#include "model/rules.h"
#include "report/findings.h"

namespace corosize {

std::string renderGitlab(const Report& report) {
  Json issues = Json::array();
  for (const auto [finding, fingerprint] : llvm::zip(report.findings, fingerprintsOf(report.findings)))
    issues.push_back({{"description", finding.message},
                      {"check_name", checkName(finding.rule)},
                      {"fingerprint", fingerprint},
                      {"severity", finding.rule == kOverAligned.id ? "critical" : "major"},
                      {"location", {{"path", finding.location.file}, {"lines", {{"begin", finding.location.line}}}}}});
  return printDocument(issues);
}

}  // namespace corosize
