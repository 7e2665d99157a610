#include "fix/trial.h"

#include <llvm/ADT/STLExtras.h>

#include "fix/stack.h"
#include "model/edits.h"
#include "model/identity.h"
#include "support/names.h"

namespace corosize {

std::vector<std::vector<const Coroutine*>> Workbench::focusOn(const Report& report,
                                                              llvm::function_ref<bool(const Coroutine&)> wanted) {
  std::vector<std::vector<const Coroutine*>> definitions = definitionsIn(report);
  std::erase_if(definitions, [&](const std::vector<const Coroutine*>& frames) {
    return llvm::none_of(frames, [&](const Coroutine* frame) { return wanted(*frame); });
  });
  // An edit can make a lambda, or move one, so that it takes the name of another in the same function.
  const auto outermost = [](const Coroutine& c) {
    return llvm::StringRef(bareName(c.name)).split("::(lambda").first.str();
  };
  std::set<std::string> edited;
  for (const std::vector<const Coroutine*>& frames : definitions) edited.insert(outermost(*frames.front()));
  for (const Coroutine& coroutine : report.coroutines)
    if (!mentionsLambda(coroutine.name) || !edited.contains(outermost(coroutine))) ignored.insert(coroutine.name);
  for (const Coroutine& coroutine : report.coroutines) {
    if (isSourceFile(coroutine.location.file))
      readers[pathOf(coroutine.location.file)].insert(coroutine.units.begin(), coroutine.units.end());
    if (wanted(coroutine)) ignored.erase(coroutine.name);
    for (const Call& call : coroutine.calls.sites)
      if (call.kind == CallKind::Elided) ignored.erase(call.name);
  }
  for (const std::vector<const Coroutine*>& frames : definitions)
    for (const Coroutine* frame : frames) {
      ignored.erase(frame->name);
      if (frame->size >= kLeastStackMove) wereLarge.insert(frame->name);
    }
  return definitions;
}

std::vector<Proposal> Workbench::proposalsOf(const Coroutine& coroutine) const {
  std::vector<Proposal> proposals = proposalsWithin(maxStack(coroutine), coroutine);
  if (!hasEveryUnit)
    for (Proposal& proposal : proposals) doubtHeaderEdits(proposal.variants);
  return proposals;
}

void doubtHeaderEdits(llvm::MutableArrayRef<Fix> fixes) {
  const Reason doubt = Code::HeaderNotProved;
  for (Fix& fix : fixes) {
    if (llvm::all_of(fix.edits, [](const Edit& edit) { return isSourceFile(edit.begin.file); })) continue;
    fix.safety = Safety::Unsafe;
    if (!llvm::is_contained(fix.doubts, doubt)) fix.doubts.push_back(doubt);
  }
}

llvm::Expected<std::string> Workbench::contentsOf(const std::string& file) const {
  const auto changed = overlay.find(pathOf(file));
  return changed != overlay.end() ? changed->second : readFile(pathOf(file));
}

llvm::Expected<Overlay> Workbench::with(const std::vector<Edit>& edits) const {
  std::map<std::string, std::vector<Edit>> byFile;
  for (const Edit& edit : edits) byFile[edit.begin.file].push_back(edit);
  Overlay files = overlay;
  for (auto& [file, its] : byFile) {
    auto code = contentsOf(file);
    if (!code) return code.takeError();
    normalize(its);
    files[pathOf(file)] = applyEdits(*code, its);
  }
  return files;
}

Order::Order(const std::set<std::string>& names, Trial change) : change(std::move(change)) {
  for (const std::string& unit : names) units[unit] = this->change.flags;
}

llvm::Expected<Report> Workbench::measure(const std::set<std::string>& units, const Trial& change,
                                          Purpose purpose) const {
  auto reports = measure(Order(units, change), purpose);
  if (!reports) return reports.takeError();
  return std::move(reports->front());
}

llvm::Expected<std::vector<Report>> Workbench::measure(llvm::ArrayRef<Order> orders, Purpose purpose) const {
  std::vector<Job> jobs;
  std::vector<std::size_t> owners;
  for (const auto [index, order] : llvm::enumerate(orders))
    for (const Unit& unit : project.units) {
      const auto flags = order.units.find(unit.name);
      if (flags == order.units.end()) continue;
      owners.push_back(index);
      jobs.push_back({.unit = unit,
                      .purpose = purpose,
                      .overlay = order.change.files,
                      .withSystem = withSystem,
                      .ignored = ignored,
                      .wereLarge = wereLarge,
                      .usage = purpose == Purpose::Trial ? usage.after(order.change.edits) : Usage()});
      llvm::append_range(jobs.back().unit.flags, flags->second);
      std::erase_if(jobs.back().overlay, [&](const auto& file) {
        const auto known = readers.find(file.first);
        return !unit.modules && known != readers.end() && !known->second.contains(unit.name);
      });
    }
  auto outcomes = runJobs(jobs, project.root, run);
  if (!outcomes) return outcomes.takeError();
  std::vector<std::vector<Report>> parts(orders.size());
  for (auto [outcome, owner] : llvm::zip(*outcomes, owners)) parts[owner].push_back(std::move(outcome.report));
  std::vector<Report> reports;
  reports.reserve(parts.size());
  for (std::vector<Report>& its : parts) reports.push_back(merge(std::move(its)));
  return reports;
}

std::vector<std::vector<const Coroutine*>> definitionsIn(const Report& report) {
  std::map<Location, std::vector<const Coroutine*>> byPlace;
  for (const Coroutine& coroutine : report.coroutines)
    if (!coroutine.system) byPlace[coroutine.location].push_back(&coroutine);
  // A unit that takes the file for a system header proves nothing, and so stops every edit.
  for (const Coroutine& coroutine : report.coroutines)
    if (const auto found = byPlace.find(coroutine.location); coroutine.system && found != byPlace.end())
      found->second.push_back(&coroutine);
  const auto groups = llvm::make_second_range(byPlace);
  return {groups.begin(), groups.end()};
}

std::vector<const Coroutine*> successorsOf(llvm::ArrayRef<const Coroutine*> frames, llvm::ArrayRef<Edit> edits,
                                           const Report& after) {
  const auto [first, last] = linesAfter(frames.front()->location, edits);
  std::vector<const Coroutine*> nearby;
  for (const Coroutine& candidate : after.coroutines)
    if (candidate.location.line >= first && candidate.location.line <= last &&
        candidate.location.file == frames.front()->location.file)
      nearby.push_back(&candidate);

  // Where several fit equally, the largest counts, so that no saving is promised that one of them lacks.
  std::vector<const Coroutine*> successors;
  for (const Coroutine* frame : frames) {
    const Coroutine* found = successorAmong(nearby, *frame);
    if (!found || found->approximate) return {};
    successors.push_back(found);
  }
  return successors;
}

}  // namespace corosize
