#include "render/changes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "model/spelling.h"
#include "render/columns.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxObjects = 4;

std::string toolchainsOf(const Diff::Side& side) {
  std::vector<std::string> names;
  names.reserve(side.toolchains.size());
  for (const Toolchain& toolchain : side.toolchains) names.push_back(describe(toolchain));
  return names.empty() ? "no coroutines" : llvm::join(names, ", ");
}

std::string chainChange(const Change& change) {
  if (!change.before || !change.after || change.before->basis == Basis::Binary || change.after->basis == Basis::Binary)
    return "";
  const Chain& was = change.before->chain;
  const Chain& now = change.after->chain;
  // It tells nothing more if the chain moved just as the frame did.
  if (was.peakBytes - change.before->size == now.peakBytes - change.after->size && was.allocations == now.allocations)
    return "";
  return text("chain {0} B -> {1} B, allocations {2} -> {3}", chainText(was, change.before->approximate),
              chainText(now, change.after->approximate), was.allocations, now.allocations);
}

}  // namespace

std::string delta(Bytes before, Bytes after) {
  if (before == after) return "0";
  return after > before ? text("+{0}", after - before) : text("-{0}", before - after);
}

Bytes sizeOf(const Coroutine* coroutine) { return coroutine ? coroutine->size : 0; }

std::string sizeCell(const Coroutine* coroutine) { return coroutine ? sizeText(coroutine->size, *coroutine) : ""; }

std::string describeToolchains(const Diff& diff) {
  if (diff.before.toolchains == diff.after.toolchains) return "Both are for " + toolchainsOf(diff.after) + ".";
  return text("Before: {0}. After: {1}.", toolchainsOf(diff.before), toolchainsOf(diff.after));
}

std::string summarize(const Diff& diff) {
  if (diff.changes.empty()) return text("No change in {0}.", counted(diff.unchanged, "frame"));
  std::map<ChangeKind, std::size_t> counts;
  for (const Change& change : diff.changes) ++counts[change.kind];
  std::string summary;
  for (const auto [kind, count] : counts)
    summary += text("{0} {1}, ", count, kind == ChangeKind::Chain ? "changed only in chain" : spell(kind));
  const auto total = [](const Diff::Side& side) { return text("{0}{1} B", side.approximate ? "~" : "", side.bytes); };
  return text("{0}{1} unchanged. All frames: {2} -> {3} ({4} B).", summary, diff.unchanged, total(diff.before),
              total(diff.after), delta(diff.before.bytes, diff.after.bytes));
}

std::vector<std::string> reasonsFor(const Change& change, llvm::function_ref<std::string(const std::string&)> quote) {
  std::vector<ObjectChange> objects = change.objects;
  const auto magnitude = [](const ObjectChange& o) {
    return std::max(o.before, o.after) - std::min(o.before, o.after);
  };
  llvm::stable_sort(objects, [&](auto& a, auto& b) { return magnitude(a) > magnitude(b); });
  std::vector<std::string> reasons;
  for (const ObjectChange& object : llvm::ArrayRef(objects).take_front(kMaxObjects)) {
    const std::string name = quote(abridge(object.name, 60));
    if (object.after == 0)
      reasons.push_back(text("{0} is gone ({1} B)", name, object.before));
    else if (object.before == 0)
      reasons.push_back(
          text("{0} on line {1} is new ({2} B, {3})", name, object.location.line, object.after, spell(*object.cause)));
    else
      reasons.push_back(
          text("{0} on line {1}: {2} B -> {3} B", name, object.location.line, object.before, object.after));
  }
  if (objects.size() > kMaxObjects) reasons.push_back("and " + counted(objects.size() - kMaxObjects, "smaller change"));
  if (objects.empty() && (change.kind == ChangeKind::Grew || change.kind == ChangeKind::Shrank))
    reasons.emplace_back("the same objects, laid out differently");
  if (std::string chain = chainChange(change); !chain.empty()) reasons.push_back(std::move(chain));
  if (const Call* call = newCall(change))
    reasons.push_back(
        text("{0} on line {1} is a new allocated call", quote(shorten(call->name, 60)), call->location.line));
  return reasons;
}

std::string printChanges(const Diff& diff, const Style& style) {
  std::vector<Row> rows{{{"", Tone::Bold},
                         {"before", Tone::Bold},
                         {"after", Tone::Bold},
                         {"change", Tone::Bold},
                         {"coroutine", Tone::Bold}}};
  for (const Change& change : diff.changes) {
    const Bytes before = sizeOf(change.before);
    const Bytes after = sizeOf(change.after);
    const Tone tone = after > before ? Tone::Red : after < before ? Tone::Green : Tone::Plain;
    rows.push_back({{spell(change.kind).str(), tone},
                    {sizeCell(change.before)},
                    {sizeCell(change.after)},
                    {delta(before, after), tone},
                    {shorten(change.latest().name, style.width / 2) + "  " + placeText(change.latest().location)}});
    for (const std::string& reason : reasonsFor(change, [](const std::string& name) { return "`" + name + "`"; }))
      rows.push_back({{}, {}, {}, {}, {"  " + reason}});
  }
  return (diff.changes.empty() ? "" : layOut(rows, "lrrrl", style) + "\n") + summarize(diff) + "\n" +
         printable(describeToolchains(diff)) + "\n" +
         (diff.before.approximate || diff.after.approximate ? text("{0}\n", kApproximate) : "");
}

}  // namespace corosize
