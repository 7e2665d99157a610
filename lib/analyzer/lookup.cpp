#include <llvm/ADT/STLExtras.h>

#include <set>

#include <llvm/ADT/SmallVectorExtras.h>
#include "analyzer/analyzer.h"
#include "support/error.h"
#include "support/files.h"
#include "support/names.h"

namespace corosize {
namespace {

using Matches = std::vector<const Coroutine*>;

Matches select(const Report& report, llvm::function_ref<bool(const Coroutine&)> fits) {
  Matches matches;
  for (const bool listed : {true, false})
    if (matches.empty())
      for (const Coroutine& coroutine : report.coroutines)
        if (coroutine.listed == listed && fits(coroutine)) matches.push_back(&coroutine);
  return matches;
}

bool endsWithPart(llvm::StringRef whole, llvm::StringRef end, llvm::StringRef separator) {
  return whole.consume_back(end) && (whole.empty() || whole.ends_with(separator));
}

Matches byPlace(const Report& report, llvm::StringRef file, unsigned line, unsigned column, const std::string& root) {
  const std::string exact = relativeTo(root, realPath(file));
  Matches matches = select(report, [&](const Coroutine& c) {
    return (c.location.file == exact || endsWithPart(c.location.file, file, "/")) && c.location.line <= line &&
           line <= std::max(c.endLine, c.location.line) &&
           (column == 0 || (c.location.line == line && c.location.column == column));
  });
  // A line inside a lambda means the lambda.
  const Matches all = matches;
  std::erase_if(matches, [&](const Coroutine* outer) {
    return llvm::any_of(all, [&](const Coroutine* c) {
      return c->location.file == outer->location.file && c->location.line > outer->location.line;
    });
  });
  return matches;
}

Matches byName(const Report& report, llvm::StringRef query) {
  Matches matches = select(report, [&](const Coroutine& c) { return c.symbol == query || c.name == query; });
  if (matches.empty()) matches = select(report, [&](const Coroutine& c) { return bareName(c.name) == query; });
  if (matches.empty())
    matches = select(report, [&](const Coroutine& c) {
      const llvm::StringRef name = c.name;
      return endsWithPart(bareName(name), query, "::") || endsWithPart(name, query, "::") ||
             endsWithPart(name.take_front(name.rfind('(')), query, "::");
    });
  // As the table has shortened it, or some other list.
  if (matches.empty()) {
    const Matches all = select(report, [](const Coroutine&) { return true; });
    for (const auto [coroutine, name] : llvm::zip(
             all, tellApart(llvm::map_to_vector(all, [](const Coroutine* c) { return llvm::StringRef(c->name); }))))
      if (name.within(query.size()) == query) matches.push_back(coroutine);
  }
  if (matches.empty())
    matches = select(report, [&](const Coroutine& c) { return shorten(c.name, query.size()) == query; });
  if (matches.empty()) matches = select(report, [&](const Coroutine& c) { return shortensTo(c.name, query); });
  return matches;
}

std::string listOf(const Matches& matches) {
  constexpr std::size_t kMost = 20;
  std::string lines;
  std::set<Location> shown;
  for (const Coroutine* c : matches)
    if (shown.insert(c->location).second && shown.size() <= kMost)
      lines += text("\n  {0}:{1}:{2}  {3}  {4}{5} B", c->location.file, c->location.line, c->location.column,
                    shorten(c->name, 70), c->approximate ? "~" : "", c->size);
  return shown.size() > kMost ? text("{0}\n  and {1} more", lines, shown.size() - kMost) : lines;
}

}  // namespace

llvm::Expected<Matches> Analyzer::lookUp(llvm::StringRef query) const {
  llvm::StringRef file = query;
  unsigned line = 0;
  unsigned column = 0;
  for (unsigned number = 0; column == 0 && !file.rsplit(':').second.getAsInteger(10, number);
       file = file.rsplit(':').first)
    column = std::exchange(line, number);
  const Matches matches = line != 0 ? byPlace(report, file, line, column, root) : byName(report, query);

  if (llvm::any_of(matches, [&](const Coroutine* c) { return c->location != matches.front()->location; }))
    return failure("'{0}' can mean several coroutines; give one of these places instead:{1}", query, listOf(matches));
  if (!matches.empty()) return matches;
  for (const Skipped& skipped : report.skipped)
    if (skipped.kind != SkippedKind::Unit &&
        (line != 0 ? skipped.location.line == line && endsWithPart(skipped.location.file, file, "/")
                   : endsWithPart(bareName(skipped.name), query, "::")))
      return failure("{0} has no frame: {1}", skipped.name, request_.word(skipped.reason));
  const Matches near = select(report, [&](const Coroutine& c) {
    const std::string bare = bareName(c.name);
    return line != 0 ? endsWithPart(c.location.file, file, "/")
                     : llvm::StringRef(bare).contains_insensitive(query) ||
                           query.edit_distance(bare.substr(bare.rfind(':') + 1), true, 3) <= 2;
  });
  return failure("no coroutine matches '{0}'; {1}{2}", query,
                 near.empty() ? "`corosize report --all` lists them" : "these are close:", listOf(near));
}

}  // namespace corosize
