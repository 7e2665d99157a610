// An id is "name~definition", with "~layout" after it where one definition has several frames. Lines, sizes and ranks
// change from one report to the next, so it rests on those only where nothing else tells two apart.
#include "render/html_links.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <nlohmann/json.hpp>
#include <set>

#include "model/identity.h"
#include "support/error.h"
#include "support/inputs.h"
#include "support/names.h"

namespace corosize {
namespace {

constexpr std::size_t kLabelBytes = 42;

std::string briefHash(llvm::StringRef words) { return hashContents(words).substr(0, 10); }

/// The words of its lines up to `last`; or its place, if the file is not at hand.
std::string textOf(const Coroutine& coroutine, unsigned last, Sources& sources) {
  std::string words;
  for (unsigned number = coroutine.location.line; number <= last; ++number) {
    const std::optional<llvm::StringRef> line = sources.line(coroutine.location.file, number);
    if (!line) return text("{0}:{1}", coroutine.location.line, coroutine.location.column);
    llvm::copy_if(*line, std::back_inserter(words), [](char c) { return !llvm::isSpace(c); });
  }
  return words;
}

}  // namespace

PageIndex::PageIndex(const Report& report, Sources& sources) {
  std::vector<llvm::StringRef> names;
  for (const Coroutine& coroutine : report.coroutines)
    if (coroutine.listed) {
      positions_[&coroutine] = entries_.size();
      // The lambdas of a function share a name, and their symbols only count them, so their text must tell.
      entries_.push_back(
          {.coroutine = &coroutine,
           .id = text("{0}\n{1}\n{2}", coroutine.location.file, coroutine.name,
                      isLambda(coroutine.name) ? textOf(coroutine, coroutine.location.line, sources) : "")});
      names.emplace_back(coroutine.name);
    }
  for (const auto [entry, name] : llvm::zip(entries_, tellApart(names))) entry.label = name.within(kLabelBytes);

  // Adds to the ids that are the same for coroutines which `differ` tells apart.
  const auto refine = [&](const auto& differ, const auto& addition) {
    std::map<std::string, std::set<std::string>> kinds;
    for (const Entry& entry : entries_) kinds[entry.id].insert(differ(*entry.coroutine));
    for (Entry& entry : entries_)
      if (kinds[entry.id].size() > 1) entry.id += addition(*entry.coroutine);
  };
  const auto place = [](const Coroutine& c) { return text("{0}:{1}", c.location.line, c.location.column); };
  const auto itself = [&](const Coroutine& c) { return std::to_string(positions_[&c]); };
  refine(place, [&](const Coroutine& c) { return textOf(c, std::max(c.endLine, c.location.line), sources); });
  refine(place, place);
  for (Entry& entry : entries_) {
    std::string name = shorten(bareName(entry.coroutine->name), kLabelBytes);
    llvm::replace(name, '~', '-');
    entry.id = name + "~" + briefHash(entry.id);
  }
  // An instantiation for a lambda has that lambda's number in its symbol, which the next report may give to another.
  refine(itself, [](const Coroutine& c) {
    const bool isNumbered = mentionsLambda(c.name);
    return "~" + briefHash((isNumbered ? text("{0} {1}", c.size, c.chain.peakBytes) : c.symbol) +
                           (c.units.empty() ? "" : c.units.front()));
  });
  refine(itself, [](const Coroutine& c) {
    return briefHash(c.toolchain.compiler + c.toolchain.target + c.toolchain.optimization);
  });
  refine(itself, itself);
}

Json PageIndex::mention(const Coroutine* coroutine, llvm::StringRef name) const {
  const auto found = positions_.find(coroutine);
  if (found == positions_.end()) return {{"label", shorten(name, kLabelBytes)}};
  return {{"label", entries_[found->second].label}, {"listed", found->second}};
}

}  // namespace corosize
