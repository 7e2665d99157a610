// Every result as text for a terminal.
#include <llvm/ADT/STLExtras.h>

#include "render/changes.h"
#include "render/diagnostics.h"
#include "render/format.h"
#include "render/inspection.h"
#include "render/tuning.h"
#include "render/validation.h"
#include "support/names.h"

namespace corosize {
namespace {

std::string renderFrames(const Report& report, const Context& context) {
  return (context.byType ? printTypes : printCoroutines)(report, context.table, context.style);
}

std::string summarize(const Report& report, const Context& context) {
  const auto listed = llvm::count_if(report.coroutines, [](const Coroutine& c) { return c.listed; });
  const std::size_t skipped = context.skippedUnits;
  if (listed == 0 && report.findings.empty() && skipped == 0) return "No coroutines found.\n";
  std::string summary = report.findings.empty() ? "No findings" : counted(report.findings.size(), "finding");
  if (listed != 0 || skipped == 0) summary += " in " + counted(listed, "coroutine");
  if (context.accepted != 0) summary += text("; the baseline accepts {0}", counted(context.accepted, "known finding"));
  if (skipped != 0)
    summary += skipped == 1 ? "; 1 unit is unchanged since the baseline"
                            : text("; {0} units are unchanged since the baseline", skipped);
  return summary + ".\n";
}

std::string renderFindings(const Report& report, const Context& context) {
  return printDiagnostics(report.findings, context.sources, context.style) + summarize(report, context);
}

std::string renderChanges(const Diff& diff, const Context& context) { return printChanges(diff, context.style); }

std::string renderValidation(const Validation& validation, const Context& context) {
  return printValidation(validation, context.estimates, context.style);
}

std::string renderTuning(const Tuning& tuning, const Context& context) { return printTuning(tuning, context.style); }

std::string renderInspection(const Inspection& inspection, const Context& context) {
  return printInspection(inspection, context.table, context.style);
}

}  // namespace

extern const Format kText{"text",           renderFrames, renderFindings,  renderChanges,
                          renderValidation, renderTuning, renderInspection};

}  // namespace corosize
