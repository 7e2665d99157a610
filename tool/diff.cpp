#include "check/rule.h"
#include "commands.h"
#include "render/wording.h"
#include "support/names.h"

namespace corosize {
namespace {

struct Options {
  std::string before;
  std::string after;
  std::vector<std::string> failOn;
};

/// Complains at the line to blame if the change is of a kind to fail on.
bool fails(const Change& change, const Options& options) {
  if (!change.after) return false;
  const Coroutine& after = *change.after;
  const auto blame = [&](const char* kind, const Location& where, const std::string& what) {
    const bool isAsked = llvm::is_contained(options.failOn, kind);
    if (isAsked) complain(text("{0}: {1} {2}", placeText(where), quotedName(after.name), what));
    return isAsked;
  };
  if (const Coroutine* was = change.mayHaveBeen;
      was && blame("growth", after.location,
                   text("may be {0}, grown from {1} B to {2} B", quotedName(was->name), was->size, after.size)))
    return true;
  if (!change.before) return blame("new", after.location, text("is new, with a frame of {0} B", after.size));
  if (change.kind == ChangeKind::Grew &&
      blame("growth",
            change.objects.empty() || change.objects[0].after == 0 ? after.location : change.objects[0].location,
            text("grew from {0} B to {1} B", change.before->size, after.size)))
    return true;
  const Chain& was = change.before->chain;
  const Call* call = newCall(change);
  return chainGrew(change) &&
         blame("chains", call ? call->location : after.location,
               text("has a chain of {0} B and {1}, up from {2} B and {3}", after.chain.peakBytes,
                    counted(after.chain.allocations, "allocation"), was.peakBytes, was.allocations));
}

llvm::Expected<int> run(Input& input, const Options& options) {
  auto before = Analyzer::loadAsSaved(options.before);
  if (!before) return before.takeError();
  auto after = Analyzer::loadAsSaved(options.after);
  if (!after) return after.takeError();
  // The coroutines of a unit that failed would seem to have vanished or appeared.
  for (const auto& [path, report] : {std::tie(options.before, before->report), std::tie(options.after, after->report)})
    for (const Skipped& skipped : report.skipped)
      if (skipped.kind == SkippedKind::Unit)
        complain(text("{0} lacks {1}, so the comparison is incomplete: {2}", path, skipped.name, word(skipped.reason)));

  const Diff changes = diff(before->report, after->report);
  Sources sources(after->root);
  const std::string result = formatNamed(input.format).changes(changes, {sources, input.style()});
  if (llvm::Error error = writeResult(input.output, result)) return error;
  const bool lacksSizes = reportUnreadSizes(before->report);
  if (reportUnreadSizes(after->report) || lacksSizes || anyUnitFailed(before->report) || anyUnitFailed(after->report))
    return kTrouble;
  if (llvm::is_contained(options.failOn, "chains") &&
      llvm::any_of(llvm::concat<Coroutine>(before->report.coroutines, after->report.coroutines),
                   [](const Coroutine& c) { return c.basis == Basis::Binary; }))
    warn("a built file has no chains, so those are not compared");
  return llvm::count_if(changes.changes, [&](const Change& change) { return fails(change, options); }) != 0 ? kFindings
                                                                                                            : kClean;
}

}  // namespace

Action addDiff(CLI::App& command, Input& input) {
  const auto options = std::make_shared<Options>();
  command.add_option("OLD", options->before, "A report saved with --format json, or a built file")
      ->required()
      ->type_name("");
  command.add_option("NEW", options->after, "Another")->required()->type_name("");
  addFormatOption(command, input, formatsFor(&Format::changes));
  command.add_option("--fail-on", options->failOn, "Exit with 1 if a frame grew, a coroutine is new, or a chain grew")
      ->check(CLI::IsMember({"growth", "new", "chains"}))
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("");
  addOutputOptions(command, input);
  command.footer(
      "Example: what would -Os do?\n"
      "  corosize report -p build --format json -o old.json\n"
      "  corosize report -p build --format json -o new.json --extra-arg=-Os\n"
      "  corosize diff old.json new.json");
  return [&input, options] { return run(input, *options); };
}

}  // namespace corosize
