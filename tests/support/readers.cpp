#include "support/readers.h"

#include <cstdlib>

#include "chain/graph.h"
#include "check/baseline.h"
#include "layout/gcc.h"
#include "layout/other_clang.h"
#include "model/json.h"
#include "report/changes.h"
#include "report/diagnostics.h"
#include "report/explain.h"
#include "report/github.h"
#include "report/gitlab.h"
#include "report/html.h"
#include "report/sarif.h"
#include "report/table.h"
#include "report/validation.h"

namespace corosize::test {
namespace {

const std::string kNowhere = "/nonexistent";

void require(bool condition) {
  if (!condition) std::abort();
}

bool everyUnit(const std::string&) { return true; }

/// Something for a baseline or a measurement to meet.
Report oneFrame() {
  return {{{.symbol = "_Z1fv",
            .name = "f()",
            .location = {"a.cpp", 1, 1},
            .size = 2048,
            .slots = {{0, 2048, {{.name = "buf", .size = 2048, .cause = Cause::InScope}}}}}}};
}

Policy strictPolicy(const Report& report) {
  return llvm::cantFail(Policy::load(report, kNowhere, {.maxFrame = 0, .maxChain = 0}, "/dev/null"));
}

bool readReport(llvm::StringRef contents) {
  std::optional<Report> read = llvm::expectedToOptional(parseReport(contents));
  if (!read) return false;
  require(llvm::expectedToOptional(unpackReport(packReport(*read))).has_value());
  Report report = merge({std::move(*read)});
  computeChains(report);
  printCoroutines(report, {}, {});
  printTypes(report, {}, {});
  for (const Coroutine& coroutine : report.coroutines) printExplanation(report, coroutine, false, {});

  const Verdicts verdicts = check(report, strictPolicy(report));
  require(llvm::expectedToOptional(parseBaseline(printBaseline(updateBaseline({}, report, everyUnit, verdicts))))
              .has_value());
  report.findings = collectFindings(report, verdicts);
  Sources sources(kNowhere);
  printDiagnostics(report.findings, sources, {});
  renderSarif(report, sources);
  renderGithub(report);
  renderGitlab(report);
  renderHtml(report, sources);

  require(diff(report, report).changes.empty());
  const Report other = oneFrame();
  const Diff changes = diff(other, report);
  printChanges(changes, {});
  renderChangesAsMarkdown(changes);
  renderChangesAsJson(changes);
  return true;
}

bool readBaseline(llvm::StringRef contents) {
  const std::optional<Baseline> baseline = llvm::expectedToOptional(parseBaseline(contents));
  if (!baseline) return false;
  const std::string printed = printBaseline(*baseline);
  require(printBaseline(llvm::cantFail(parseBaseline(printed))) == printed);
  const Report report = oneFrame();
  const Policy policy = strictPolicy(report);
  Verdicts verdicts = check(report, policy);
  llvm::consumeError(applyBaseline(*baseline, report, policy, everyUnit, verdicts).takeError());
  return true;
}

bool readMeasurement(llvm::StringRef contents) {
  const std::optional<Measurement> measurement = llvm::expectedToOptional(parseMeasurement(contents));
  if (!measurement) return false;
  const Report report = oneFrame();
  const Validation validation = validate(report, *measurement);
  printValidation(validation, {});
  renderValidationAsJson(validation);
  return true;
}

bool readConfig(llvm::StringRef contents) {
  const std::optional<Config> config = llvm::expectedToOptional(parseConfig(contents, "c.yaml"));
  if (!config) return false;
  for (const Pattern& pattern : config->exclude) pattern.matchesPath("tests/net/a_test.cpp");
  for (const Pattern& pattern : config->neverSuspends) pattern.matchesName("lib::Poll<int>::next(char *) const");
  return true;
}

bool readCompilerOutput(llvm::StringRef contents) {
  return parseGccDump(contents).frames.size() + parseClangOutput(contents).frames.size() > 0;
}

}  // namespace

const std::map<std::string, bool (*)(llvm::StringRef)> kReaders{{"report", readReport},
                                                                {"baseline", readBaseline},
                                                                {"measurement", readMeasurement},
                                                                {"config", readConfig},
                                                                {"compiler", readCompilerOutput}};

}  // namespace corosize::test
