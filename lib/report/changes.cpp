#include "report/changes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <nlohmann/json.hpp>

#include "model/error.h"
#include "model/json.h"
#include "model/names.h"
#include "model/spelling.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxObjects = 4;
constexpr std::size_t kMaxCommentBytes = 60'000;  // GitHub takes 65,536 characters.
constexpr const char* kApproximate = "~ marks a size that is approximate: the project's compiler did not give it.";

std::string delta(Bytes before, Bytes after) {
  if (before == after) return "0";
  return after > before ? text("+{0}", after - before) : text("-{0}", before - after);
}
Bytes sizeOf(const Coroutine* coroutine) { return coroutine ? coroutine->size : 0; }
std::string sizeCell(const Coroutine* coroutine) { return coroutine ? sizeText(coroutine->size, *coroutine) : ""; }

std::string toolchainsOf(const Diff::Side& side) {
  std::vector<std::string> names;
  names.reserve(side.toolchains.size());
  for (const Toolchain& toolchain : side.toolchains) names.push_back(describe(toolchain));
  return names.empty() ? "no coroutines" : llvm::join(names, ", ");
}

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

std::string chainChange(const Change& change) {
  if (!change.before || !change.after) return "";
  const Chain& was = change.before->chain;
  const Chain& now = change.after->chain;
  // It tells nothing more if the chain moved just as the frame did.
  if (was.peakBytes - change.before->size == now.peakBytes - change.after->size && was.allocations == now.allocations)
    return "";
  return text("chain {0} B -> {1} B, allocations {2} -> {3}", chainText(was, change.before->approximate),
              chainText(now, change.after->approximate), was.allocations, now.allocations);
}

/// Those that changed most, in either direction, and a line for the rest.
std::vector<std::string> reasonsFor(const Change& change, llvm::function_ref<std::string(const std::string&)> quote) {
  std::vector<ObjectChange> objects = change.objects;
  const auto magnitude = [](const ObjectChange& o) {
    return std::max(o.before, o.after) - std::min(o.before, o.after);
  };
  llvm::stable_sort(objects, [&](auto& a, auto& b) { return magnitude(a) > magnitude(b); });
  std::vector<std::string> reasons;
  for (const ObjectChange& object : llvm::ArrayRef(objects).take_front(kMaxObjects)) {
    const std::string name = quote(shorten(object.name, 60));
    if (object.after == 0)
      reasons.push_back(text("{0} is gone ({1} B)", name, object.before));
    else if (object.before == 0)
      reasons.push_back(
          text("{0} on :{1} is new ({2} B, {3})", name, object.location.line, object.after, spell(*object.cause)));
    else
      reasons.push_back(text("{0} on :{1} {2} B -> {3} B", name, object.location.line, object.before, object.after));
  }
  if (objects.size() > kMaxObjects) reasons.push_back("and " + counted(objects.size() - kMaxObjects, "smaller change"));
  if (objects.empty() && (change.kind == ChangeKind::Grew || change.kind == ChangeKind::Shrank))
    reasons.emplace_back("the same objects, laid out differently");
  if (std::string chain = chainChange(change); !chain.empty()) reasons.push_back(std::move(chain));
  return reasons;
}

/// A code span, in which nothing is markup and nobody is mentioned. Its fence is longer than any run inside it.
std::string code(const std::string& words) {
  std::string inside;
  for (const char c : printable(words)) inside += c == '|' ? "\\|" : c == '\\' ? "\\\u200b" : std::string{c};
  std::string fence = "`";
  while (inside.find(fence) != std::string::npos) fence += '`';
  return text(fence.size() > 1 || inside.empty() ? "{0} {1} {0}" : "{0}{1}{0}", fence, inside);
}

Json toJson(const Diff::Side& side) {
  Json toolchains = Json::array();
  for (const Toolchain& t : side.toolchains)
    toolchains.push_back({{"compiler", t.compiler}, {"target", t.target}, {"optimization", t.optimization}});
  return {
      {"frames", side.frames}, {"bytes", side.bytes}, {"approximate", side.approximate}, {"toolchains", toolchains}};
}

Json figuresOf(const Coroutine* c) {
  if (!c) return nullptr;
  return {{"name", c->name},
          {"size", c->size},
          {"approximate", c->approximate},
          {"chain_peak_bytes", c->chain.peakBytes},
          {"chain_allocations", c->chain.allocations}};
}

}  // namespace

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

std::string renderChangesAsMarkdown(const Diff& diff) {
  // Two tildes on a line would strike through what is between them.
  const auto escape = [](const std::string& words) {
    std::string escaped;
    for (const char c : printable(words))
      escaped += llvm::StringRef("~\\`*[]<&|@").contains(c) ? text("&#{0};", int{c}) : std::string{c};
    return escaped;
  };
  std::string comment = text("### Coroutine frames\n\n{0}\n\n", escape(summarize(diff)));
  if (!diff.changes.empty()) comment += "| | Coroutine | Before | After | Change | Why |\n|---|---|--:|--:|--:|---|\n";
  for (const auto [index, change] : llvm::enumerate(diff.changes)) {
    const std::string row = text(
        "| {0} | {1}<br>{2} | {3} | {4} | {5} | {6} |\n", spell(change.kind), code(shorten(change.latest().name, 70)),
        code(placeText(change.latest().location)), escape(sizeCell(change.before)), escape(sizeCell(change.after)),
        delta(sizeOf(change.before), sizeOf(change.after)), llvm::join(reasonsFor(change, code), "<br>"));
    if (comment.size() + row.size() > kMaxCommentBytes) {
      comment += text("\nand {0} that `corosize diff` lists in its text format.\n",
                      counted(diff.changes.size() - index, "more change"));
      break;
    }
    comment += row;
  }
  if (!diff.changes.empty()) comment += "\n";
  return comment + "Sizes are in bytes. " + escape(describeToolchains(diff).substr(0, 2000)) + "\n" +
         (diff.before.approximate || diff.after.approximate ? text("{0}\n", escape(kApproximate)) : "");
}

std::string renderChangesAsJson(const Diff& diff) {
  Json changes = Json::array();
  for (const Change& change : diff.changes) {
    Json objects = Json::array();
    for (const ObjectChange& object : change.objects) {
      Json json{{"name", object.name}, {"before", object.before}, {"after", object.after}};
      if (object.cause)
        json.update(
            {{"file", object.location.file}, {"line", object.location.line}, {"cause", spell(*object.cause).str()}});
      objects.push_back(std::move(json));
    }
    const Coroutine& latest = change.latest();
    changes.push_back({{"kind", spell(change.kind).str()},
                       {"name", latest.name},
                       {"file", latest.location.file},
                       {"line", latest.location.line},
                       {"before", figuresOf(change.before)},
                       {"after", figuresOf(change.after)},
                       {"objects", objects}});
  }
  return printDocument({{"schema_version", kDiffVersion},
                        {"before", toJson(diff.before)},
                        {"after", toJson(diff.after)},
                        {"unchanged", diff.unchanged},
                        {"changes", std::move(changes)}});
}

}  // namespace corosize
