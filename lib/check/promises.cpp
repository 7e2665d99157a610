#include "check/promises.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/Sequence.h>
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxFrameNotes = 5;

/// The largest part that is new. Else the smallest that grew, since what holds it has grown with it.
const Member* culpritAmong(llvm::ArrayRef<Member> parts, const std::map<std::string, Bytes>& before) {
  const Member* added = nullptr;
  const Member* grown = nullptr;
  for (const Member& part : parts) {
    const auto old = before.find(part.path);
    if (old == before.end() && (!added || part.size > added->size)) added = &part;
    if (old != before.end() && part.size > old->second && (!grown || part.size <= grown->size)) grown = &part;
  }
  return added ? added : grown;
}

/// An elided child brings its own promise along.
bool grewByPromise(const BaselineEntry& entry, const Coroutine& coroutine) {
  std::vector<ObjectChange> changes = objectChanges(entry.frame, coroutine);
  std::erase_if(changes, [](const ObjectChange& c) { return c.after <= c.before || c.cause == Cause::ChildFrame; });
  return changes.size() == 1 && changes.front().cause == Cause::Promise;
}

}  // namespace

llvm::ArrayRef<Member> partsOfPromise(const Coroutine& coroutine, const Report& report) {
  const Occupant* promise = promiseOf(coroutine);
  for (const Anatomy& anatomy : report.anatomies)
    if (promise && !anatomy.parts.empty() && anatomy.size == promise->size && anatomy.type == promise->type)
      return anatomy.parts;
  return {};
}

void blamePromises(const std::map<std::string, Bytes>& members, const Report& report,
                   llvm::ArrayRef<const BaselineEntry*> entries, Verdicts& verdicts) {
  const auto isAboutFrame = [](const Finding& finding) { return finding.rule == kLargeFrame.text.id; };
  std::map<Location, std::pair<const Member*, std::vector<std::size_t>>> groups;
  for (const auto [index, coroutine, entry, findings] :
       llvm::zip(llvm::seq(entries.size()), report.coroutines, entries, verdicts)) {
    if (members.empty() || !entry || llvm::none_of(findings, isAboutFrame) || !grewByPromise(*entry, coroutine))
      continue;
    if (const Member* culprit = culpritAmong(partsOfPromise(coroutine, report), members))
      groups.try_emplace(culprit->location, culprit, 0).first->second.second.push_back(index);
  }
  for (const auto& [location, group] : groups) {
    const auto& [member, frames] = group;
    const auto old = members.find(member->path);
    Bytes growth = 0;
    Finding finding = findingFor(report.coroutines[frames.front()], "");
    for (const std::size_t index : frames) {
      const Coroutine& coroutine = report.coroutines[index];
      const Bytes before = entries[index]->frame.size;
      growth += coroutine.size - std::min(before, coroutine.size);
      std::erase_if(verdicts[index], isAboutFrame);
      if (finding.notes.size() < kMaxFrameNotes)
        finding.notes.push_back(
            {coroutine.location, text("the frame of {0} grew from {1} B to {2}", quotedName(coroutine.name), before,
                                      describeSize(coroutine.size, coroutine))});
    }
    if (frames.size() > kMaxFrameNotes)
      finding.notes.push_back({{}, text("and {0} more", frames.size() - kMaxFrameNotes)});
    finding.rule = kLargeFrame.text.id;
    finding.location = location;
    finding.message = text("{0}; it is in the promise, so {1} grew by {2} B in all",
                           describe({member->path, old == members.end() ? 0 : old->second, member->size}),
                           counted(frames.size(), "frame"), growth);
    finding.isShared = true;
    verdicts[frames.front()].push_back(std::move(finding));
  }
}

}  // namespace corosize
