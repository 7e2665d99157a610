#include "tune/knobs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

#include "fix/advice.h"
#include "model/edits.h"

namespace corosize {
namespace {

/// Each costs a compile of its units, and those after the first few free next to nothing.
constexpr std::size_t kMostOrders = 6;

Setting flags(std::vector<std::string> words) { return {llvm::join(words, " "), std::move(words)}; }

/// GCC lays a frame out in its front end, so no flag of its optimiser moves one. docs/measurements.md lists what else
/// was tried with Clang.
std::vector<Knob> flagKnobs(const std::vector<const Coroutine*>& frames) {
  std::set<std::string> optimized;
  for (const Coroutine* frame : frames)
    if (llvm::StringRef(frame->toolchain.compiler).contains_insensitive("clang") &&
        frame->toolchain.optimization != "-O0")
      optimized.insert(frame->units.begin(), frame->units.end());
  std::set<std::string> cold;
  for (const Coroutine* frame : frames)
    if (llvm::any_of(frame->calls.sites, [](const Call& call) { return call.reason.code() == Code::ColdCall; }))
      cold.insert(frame->units.begin(), frame->units.end());
  const std::vector units(optimized.begin(), optimized.end());
  return {{.name = "search limit",
           .settings = {flags({"-mllvm", kSearchLimitFlag})},
           .caveat = Code::InternalOption,
           .units = units},
          {.name = "elision",
           .settings = {flags({"-mllvm", "-coro-elide-branch-ratio=0"})},
           .caveat = Code::ElidesColdCalls,
           .units = {cold.begin(), cold.end()}},
          {.name = "inlining",
           .settings = {flags({"-Os"}), flags({"-fno-inline-functions"})},
           .caveat = Code::ChangesCode,
           .units = units}};
}

/// Units may see different parts of one knob: other specialisations of a task, or other instantiations of a class.
void absorb(Knob& knob, const Knob& other) {
  llvm::append_range(knob.units, other.units);
  // Where units give a macro different values, the largest is the one to lower.
  if (knob.kind == KnobKind::Macro && other.hoped > knob.hoped)
    std::tie(knob.settings, knob.caveat, knob.hoped) = std::tie(other.settings, other.caveat, other.hoped);
  if (knob.kind != KnobKind::Macro) knob.hoped += other.hoped;
  if (knob.obstacle.empty()) knob.obstacle = other.obstacle;
  if (knob.kind != KnobKind::Attribute) return;
  for (const Edit& edit : other.settings.front().edits)
    if (!conflict(edit, knob.settings.front().edits)) knob.settings.front().edits.push_back(edit);
  normalize(knob.settings.front().edits);
}

}  // namespace

std::vector<Knob> knobsOf(const Report& report, const std::vector<const Coroutine*>& frames) {
  std::set<std::string> listed;
  for (const Coroutine* frame : frames) listed.insert(frame->units.begin(), frame->units.end());
  std::vector<const Knob*> found;
  for (const Knob& knob : report.knobs)
    if (listed.contains(knob.units.front())) found.push_back(&knob);
  llvm::stable_sort(found, [](const Knob* a, const Knob* b) { return a->units < b->units; });

  std::map<std::tuple<KnobKind, std::string, Location, std::string>, Knob> distinct;
  for (const Knob* knob : found) {
    // A flag sets every macro of its name. One task type may have the attribute in some units only.
    const std::string change = knob->kind == KnobKind::Attribute ? knob->settings[0].change : "";
    const Location place = knob->kind == KnobKind::Macro && !knob->settings.empty() ? Location() : knob->location;
    const auto [at, isNew] = distinct.try_emplace({knob->kind, knob->name, place, change}, *knob);
    if (!isNew) absorb(at->second, *knob);
  }
  std::vector<Knob> knobs = flagKnobs(frames);
  llvm::append_range(knobs, llvm::make_second_range(distinct));
  std::erase_if(knobs, [](const Knob& knob) {
    return knob.units.empty() || (knob.kind == KnobKind::Attribute && knob.hoped == 0);
  });
  const auto orders = llvm::find_if(knobs, [](const Knob& knob) { return knob.kind == KnobKind::Type; });
  std::stable_sort(orders, knobs.end(), [](const Knob& a, const Knob& b) { return a.hoped > b.hoped; });
  knobs.resize(std::min(knobs.size(), (orders - knobs.begin()) + kMostOrders));
  return knobs;
}

}  // namespace corosize
