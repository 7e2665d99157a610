// Which coroutine of an older analysis is which of a newer one? Each step pairs those that are still single and agree
// in some respects, the surest first. What is left has appeared or vanished, and may be each other.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <functional>
#include <set>

#include "model/identity.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kMaxOthers = 64;

/// The respects in which two may agree.
constexpr unsigned kFile = 1 << 0;
constexpr unsigned kName = 1 << 1;
constexpr unsigned kBareName = 1 << 2;  ///< Without parameters and template arguments.
constexpr unsigned kSymbol = 1 << 3;
constexpr unsigned kBody = 1 << 4;
constexpr unsigned kUnit = 1 << 5;
constexpr unsigned kShape = 1 << 6;  ///< Its size, and those of its objects.
constexpr unsigned kObjectNames = 1 << 7;
constexpr unsigned kLevel = 1 << 8;  ///< Of optimisation.
constexpr unsigned kToolchain = 1 << 9;
constexpr unsigned kEvenLambdas = 1 << 10;  ///< With kSymbol.

/// When those that agree are paired.
enum class If {
  Always,
  Alone,        ///< There is one on each side.
  SameSymbols,  ///< Both sides have the same symbols, so no lambda has come or gone.
  SameShapes,   ///< Both have the same shapes, so none has grown.
  NoBodies,     ///< A side has no digests, so that nothing better is known.
  NamedApart,   ///< There is one on each side, and a built file calls it otherwise than the source does.
};

struct Step {
  unsigned respects;
  If condition;
};

constexpr unsigned kNamesake = kFile | kName;
constexpr Step kSteps[] = {
    {kNamesake | kBody | kSymbol | kUnit | kShape, If::Always},
    {kNamesake | kBody, If::SameSymbols},
    {kNamesake | kBody | kUnit | kShape, If::Always},
    {kNamesake | kBody, If::Alone},
    // Its body has changed.
    {kNamesake | kSymbol | kUnit | kShape, If::NoBodies},
    {kNamesake | kUnit | kObjectNames, If::Alone},
    {kNamesake, If::SameSymbols},
    {kNamesake, If::SameShapes},
    {kNamesake | kUnit, If::Alone},
    {kNamesake, If::Alone},
    // A built file gives it another name, or its parameters have changed.
    {kFile | kSymbol, If::SameSymbols},
    {kFile | kBareName, If::SameSymbols},
    {kFile | kBareName, If::SameShapes},
    // It has moved, or has a new name.
    {kName | kBody, If::Alone},
    {kBody, If::SameShapes},
    {kBody, If::Alone},
    {kName, If::SameSymbols},
    {kName, If::Alone},
    {kSymbol, If::SameSymbols},
    {kFile | kBareName, If::Alone},
    {kFile | kSymbol | kEvenLambdas, If::NamedApart},
};

/// Where a coroutine that has appeared is looked for among those that have vanished.
constexpr unsigned kCircles[] = {kNamesake, kName, kFile | kBareName, kBareName, kFile, 0};

/// Whether sizes of the two can be compared. A built file may not tell its level.
bool areComparable(const Snapshot& a, const Snapshot& b) {
  const std::string& level = a.toolchain.optimization;
  return level.empty() || b.toolchain.optimization.empty() || level == b.toolchain.optimization;
}

class Pairing {
 public:
  Pairing(llvm::ArrayRef<Snapshot> before, llvm::ArrayRef<Snapshot> after)
      : before_(before), after_(after), successors_(before.size()), lineages_(after.size()) {}

  std::vector<Lineage> run() && {
    for (const unsigned build : {kToolchain, kLevel, 0U})
      for (const Step& step : kSteps)
        for (auto& [key, group] : groupsBy(step.respects | build, /*ofSingles=*/true)) pair(group, step);
    addOwnLayouts();
    for (const unsigned circle : kCircles) addVanished(circle);
    return std::move(lineages_);
  }

 private:
  using Indices = std::vector<std::size_t>;
  struct Group {
    Indices before, after;
  };

  std::string keyOf(const Snapshot& one, unsigned respects) const {
    std::string key;
    const auto add = [&](unsigned respect, llvm::StringRef words) {
      if (respects & respect) key.append(words).push_back('\0');
    };
    add(kFile, one.file);
    add(kName, one.name);
    add(kBareName, respects & kBareName ? bareName(one.name) : "");
    add(kSymbol, one.id);
    add(kBody, one.digest);
    add(kUnit, one.units.empty() ? llvm::StringRef() : one.units.front());
    add(kShape, std::to_string(one.size));
    for (const auto& [name, size] : one.objects) {
      if (!hasBuilt_) add(kShape | kObjectNames, name);
      if (!hasBuilt_) add(kShape, std::to_string(size));
    }
    add(kLevel | kToolchain, one.toolchain.optimization);
    add(kToolchain, one.toolchain.compiler);
    add(kToolchain, one.toolchain.target);
    // A symbol that is not shared between files means something only in its own.
    if (respects & kSymbol && !(respects & kFile) && internal_.contains(one.id))
      add(kSymbol, llvm::sys::path::filename(one.file));
    return key;
  }

  std::map<std::string, Group> groupsBy(unsigned respects, bool ofSingles) const {
    std::map<std::string, Group> groups;
    const auto takesPart = [&](const Snapshot& one) {
      // Without a body or a name to go with it, a lambda's symbol only counts the lambdas above it.
      const bool isBySymbol = respects & kSymbol && !(respects & (kName | kEvenLambdas));
      return !(respects & kBody && one.digest.empty()) && !(isBySymbol && (one.id.empty() || isLambda(one.name)));
    };
    for (const auto [index, one] : llvm::enumerate(before_))
      if (!(ofSingles && successors_[index]) && takesPart(one)) groups[keyOf(one, respects)].before.push_back(index);
    if (groups.empty()) return groups;
    for (const auto [index, one] : llvm::enumerate(after_))
      if (!(ofSingles && lineages_[index].same) && takesPart(one)) groups[keyOf(one, respects)].after.push_back(index);
    std::erase_if(groups, [](const auto& group) { return group.second.before.empty() || group.second.after.empty(); });
    return groups;
  }

  /// The keys of `indices`, both sorted by them.
  std::vector<std::string> sortBy(unsigned respects, llvm::ArrayRef<Snapshot> all, Indices& indices) const {
    std::map<std::size_t, std::string> keys;
    for (const std::size_t index : indices) keys[index] = keyOf(all[index], respects);
    llvm::stable_sort(indices, [&](std::size_t a, std::size_t b) {
      return std::tie(keys[a], all[a].units, all[a].size) < std::tie(keys[b], all[b].units, all[b].size);
    });
    std::vector<std::string> sorted;
    for (const std::size_t index : indices) sorted.push_back(keys[index]);
    return sorted;
  }

  void pair(Group& group, Step step) {
    const Snapshot& was = before_[group.before.front()];
    const Snapshot& is = after_[group.after.front()];
    const bool hasBodies = !was.digest.empty() && !is.digest.empty();
    const bool isAlone = group.before.size() + group.after.size() == 2;
    if (step.condition == If::Alone && !isAlone) return;
    if (step.condition == If::NamedApart &&
        (!isAlone || was.isBuilt == is.isBuilt || bareName(was.name) == bareName(is.name)))
      return;
    if (step.condition == If::NoBodies && hasBodies) return;
    if (step.condition == If::SameSymbols || step.condition == If::SameShapes) {
      const unsigned respect = step.condition == If::SameSymbols ? kSymbol : kShape;
      const std::vector<std::string> old = sortBy(respect, before_, group.before);
      const std::vector<std::string> now = sortBy(respect, after_, group.after);
      // With no bodies to go by, more of them on the newer side are taken for new ones.
      if (old != now && (hasBodies || respect != kShape || !std::ranges::includes(now, old))) return;
      Indices matched;
      for (const auto [index, key] : llvm::zip_equal(group.after, now))
        if (matched.size() < old.size() && key == old[matched.size()]) matched.push_back(index);
      group.after = std::move(matched);
    }
    for (const auto [old, now] : llvm::zip(group.before, group.after)) {
      successors_[old] = now;
      lineages_[now].same = old;
    }
  }

  /// One coroutine has a snapshot for each layout that units give it, and units may come to agree or to differ. Then it
  /// may have been what any of its own units had, or if it had none of them, the largest.
  void addOwnLayouts() {
    for (auto& [key, group] : groupsBy(kFile | kSymbol, /*ofSingles=*/false)) {
      if (mentionsLambda(after_[group.after.front()].name)) continue;
      llvm::stable_sort(group.before, [&](std::size_t a, std::size_t b) { return before_[a].size < before_[b].size; });
      staying_.insert(group.before.begin(), group.before.end());
      for (const std::size_t now : group.after) {
        Lineage& lineage = lineages_[now];
        std::optional<std::size_t> largest;
        for (const std::size_t old : group.before) {
          if (old == lineage.same || !areComparable(before_[old], after_[now])) continue;
          largest = old;
          if (hasLeftFor(old, now) ||
              (hasStranger(before_[old], after_, group.after) && hasStranger(after_[now], before_, group.before)))
            lineage.others.push_back(old);
        }
        if (!lineage.same && lineage.others.empty() && largest) lineage.others = {*largest};
      }
    }
  }

  /// Whether one of its units is not among those of the other side. A unit that goes and one that comes may be one.
  static bool hasStranger(const Snapshot& one, llvm::ArrayRef<Snapshot> side, const Indices& others) {
    return llvm::any_of(one.units, [&](const std::string& unit) {
      return llvm::none_of(others, [&](std::size_t other) { return llvm::is_contained(side[other].units, unit); });
    });
  }

  /// Whether a unit that had the layout `old` has `now` in its place. One source may be built twice, and have both.
  bool hasLeftFor(std::size_t old, std::size_t now) const {
    return llvm::any_of(before_[old].units, [&](const std::string& unit) {
      const std::optional<std::size_t> successor = successors_[old];
      return llvm::is_contained(after_[now].units, unit) &&
             !(lineages_[now].same && successor && llvm::is_contained(after_[*successor].units, unit));
    });
  }

  void addVanished(unsigned circle) {
    for (auto& [key, group] : groupsBy(circle, /*ofSingles=*/true)) {
      std::erase_if(group.before, [&](std::size_t old) { return staying_.contains(old); });
      llvm::stable_sort(group.before, [&](std::size_t a, std::size_t b) { return before_[a].size < before_[b].size; });
      for (const std::size_t now : group.after) {
        Indices& others = lineages_[now].others;
        if (!others.empty()) continue;
        for (const std::size_t old : group.before)
          // A built file lacks the coroutines that nothing uses, and those have not vanished.
          if (others.size() < kMaxOthers && areComparable(before_[old], after_[now]) &&
              (before_[old].isBuilt == after_[now].isBuilt || circle & (kName | kBareName)))
            others.push_back(old);
      }
    }
  }

  std::set<std::string> internalSymbols() const {
    std::set<std::string> ids;
    for (const Snapshot& one : after_)
      if (one.isInternal && hasBuilt_) ids.insert(one.id);
    return ids;
  }

  llvm::ArrayRef<Snapshot> before_;
  llvm::ArrayRef<Snapshot> after_;
  const bool hasBuilt_ =
      llvm::any_of(before_, std::mem_fn(&Snapshot::isBuilt)) || llvm::any_of(after_, std::mem_fn(&Snapshot::isBuilt));
  const std::set<std::string> internal_ = internalSymbols();
  std::vector<std::optional<std::size_t>> successors_;
  std::vector<Lineage> lineages_;
  std::set<std::size_t> staying_;  ///< Those of `before_` whose coroutine is still there, if not with that layout.
};

}  // namespace

std::vector<Lineage> findLineages(llvm::ArrayRef<Snapshot> before, llvm::ArrayRef<Snapshot> after) {
  return Pairing(before, after).run();
}

}  // namespace corosize
