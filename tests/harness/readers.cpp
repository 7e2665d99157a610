#include "harness/readers.h"

#include <cstdlib>

#include "binary/built.h"
#include "binary/gcc.h"
#include "chain/graph.h"
#include "check/baseline.h"
#include "inspect/scan.h"
#include "model/json.h"
#include "render/explain.h"
#include "render/format.h"
#include "render/wording.h"
#include "worker/layout/other_clang.h"

namespace corosize::test {
namespace {

const std::string kNowhere = "/nonexistent";

void require(bool condition) {
  if (!condition) std::abort();
}

bool everyUnit(const std::string&) { return true; }

/// Something for a baseline or a measurement to meet.
Report oneFrame() {
  return {{{{.symbol = "_Z1fv", .name = "f()", .location = {"a.cpp", 1, 1}},
            {.size = 2048, .slots = {{0, 2048, {{.name = "buf", .size = 2048, .cause = Cause::InScope}}}}}}}};
}

Policy strictPolicy(const Report& report) {
  return llvm::cantFail(Policy::load(report, kNowhere, {.maxFrame = 0, .maxChain = 0}, "/dev/null"));
}

template <class Result>
void renderInEveryFormat(Renderer<Result> Format::* kind, const Result& result) {
  Sources sources(kNowhere);
  for (const std::string& name : formatsFor(kind)) (formatNamed(name).*kind)(result, {sources});
}

bool readReport(llvm::StringRef contents) {
  std::optional<Report> read = llvm::expectedToOptional(parseReport(contents));
  if (!read) return false;
  require(llvm::expectedToOptional(unpackReport(packReport(*read))).has_value());
  Report report = merge({std::move(*read)});
  computeChains(report);
  renderInEveryFormat(&Format::frames, report);
  printTypes(report, {}, {});
  for (const Coroutine& coroutine : report.coroutines)
    for (const bool every : {false, true}) printExplanation(report, coroutine, {.every = every}, {.width = 60});

  const Verdicts verdicts = check(report, strictPolicy(report), word);
  require(llvm::expectedToOptional(parseBaseline(printBaseline(updateBaseline(
                                       {.tracksAll = true}, report, strictPolicy(report), everyUnit, verdicts))))
              .has_value());
  report.findings = collectFindings(report, verdicts, word);
  renderInEveryFormat(&Format::findings, report);

  require(diff(report, report).changes.empty());
  const Report other = oneFrame();
  renderInEveryFormat(&Format::changes, diff(other, report));
  return true;
}

bool readBaseline(llvm::StringRef contents) {
  const std::optional<Baseline> baseline = llvm::expectedToOptional(parseBaseline(contents));
  if (!baseline) return false;
  const std::string printed = printBaseline(*baseline);
  require(printBaseline(llvm::cantFail(parseBaseline(printed))) == printed);
  const Report report = oneFrame();
  const Policy policy = strictPolicy(report);
  Verdicts verdicts = check(report, policy, word);
  llvm::consumeError(applyBaseline(*baseline, report, policy, everyUnit, word, verdicts).takeError());
  return true;
}

bool readMeasurement(llvm::StringRef contents) {
  const std::optional<Measurement> measurement = llvm::expectedToOptional(parseMeasurement(contents));
  if (!measurement) return false;
  const Report report = oneFrame();
  renderInEveryFormat(&Format::validation, validate(report, *measurement));
  Sources sources(kNowhere);
  formatNamed("html").frames(report, {.sources = sources, .measurement = &*measurement});
  return true;
}

bool readTuning(llvm::StringRef contents) {
  const std::optional<SavedTuning> tuning = llvm::expectedToOptional(parseTuning(contents));
  if (!tuning) return false;
  Sources sources(kNowhere);
  formatNamed("html").frames(oneFrame(), {.sources = sources, .tuning = &*tuning});
  return true;
}

bool readConfig(llvm::StringRef contents) {
  const std::optional<Config> config = llvm::expectedToOptional(parseConfig(contents, "c.yaml", ruleIds()));
  if (!config) return false;
  for (const Pattern& pattern : config->exclude) pattern.matchesPath("tests/net/a_test.cpp");
  for (const Pattern& pattern : config->neverSuspends) pattern.matchesName("lib::Poll<int>::next(char *) const");
  return true;
}

bool readCompilerOutput(llvm::StringRef contents) {
  return parseGccDump(contents).frames.size() + parseClangOutput(contents).frames.size() > 0;
}

bool readBinary(llvm::StringRef contents) {
  const bool isRecord = contents.starts_with("---");
  std::optional<Report> read =
      llvm::expectedToOptional(readBuilt({contents, kNowhere + (isRecord ? "/a.opt.yaml" : "/a.o")}, {kNowhere}));
  if (!read) return false;
  require(llvm::expectedToOptional(unpackReport(packReport(*read))).has_value());
  return !read->coroutines.empty();
}

/// Its program is not at hand, so the heaps are walked with nothing to look for.
bool readCore(llvm::StringRef contents) {
  const Scratch scratch = llvm::cantFail(Scratch::create());
  llvm::cantFail(writeFile(scratch / "core", contents));
  const auto memory = llvm::expectedToOptional(openCore(scratch / "core"));
  if (!memory) return false;
  const BuiltContext context{kNowhere};
  const Report report;
  Catalog catalog(context, report);
  Inspection inspection;
  require(scan(**memory, catalog, inspection).frames.empty());
  return true;
}

}  // namespace

const std::map<std::string, bool (*)(llvm::StringRef)> kReaders{
    {"report", readReport},           {"baseline", readBaseline},
    {"measurement", readMeasurement}, {"config", readConfig},
    {"compiler", readCompilerOutput}, {"binary", readBinary},
    {"tuning", readTuning},           {"core", readCore}};

}  // namespace corosize::test
