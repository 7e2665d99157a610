#include "binary/symbols.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <set>

namespace corosize {
namespace {

using Words = std::multiset<std::string>;

/// The pairs of neighbouring words in a symbol's demangled name. A lambda stands as its number within its function,
/// which is "'lambda'", "'lambda0'", ... for GCC and "$_0", "$_1", ... for Clang.
Words wordsOf(const std::string& symbol) {
  const std::string name = llvm::demangle(symbol);
  llvm::SmallVector<llvm::StringRef> pieces;
  llvm::SplitString(name, pieces, " :<>(),'");
  Words words;
  // LLVM cannot demangle every generic lambda, and the letters of its symbol still tell its instantiations apart.
  for (std::size_t at = 0; at < symbol.size() && symbol.starts_with("_ZZ"); ++at) words.insert(symbol.substr(at, 3));
  std::string previous;
  for (llvm::StringRef piece : pieces) {
    std::string word = piece.str();
    unsigned number = 0;
    if (piece.consume_front("lambda") && (piece.empty() || !piece.getAsInteger(10, number)))
      word = "$_" + std::to_string(piece.empty() ? 0 : number + 1);
    words.insert(std::exchange(previous, word) + " " + word);
  }
  return words;
}

std::size_t distance(const Words& a, const Words& b) {
  std::vector<llvm::StringRef> different;
  std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(different));
  return different.size();
}

}  // namespace

std::vector<std::string> pairSymbols(llvm::ArrayRef<Definition> coroutines, const Layouts& theirs) {
  std::vector<std::string> symbols(coroutines.size());
  std::set<std::string> taken;
  for (auto [coroutine, symbol] : llvm::zip(coroutines, symbols))
    if (theirs.frames.contains(coroutine.symbol)) taken.insert(symbol = coroutine.symbol);

  std::multimap<Location, std::pair<const std::string*, Words>> free;
  for (const auto& [symbol, layout] : theirs.frames)
    if (!taken.contains(symbol))
      free.emplace(Location{layout.location.file, layout.location.line}, std::pair(&symbol, wordsOf(symbol)));

  // A compiler places a frame at its coroutine's first or last line. The closest names pair up first.
  std::set<std::tuple<bool, std::size_t, std::size_t, std::string>> pairs;
  for (const auto [index, coroutine] : llvm::enumerate(coroutines)) {
    if (!symbols[index].empty()) continue;
    const Words words = wordsOf(coroutine.symbol);
    const Location& start = coroutine.location;
    for (auto at = free.lower_bound({start.file, start.line});
         at != free.end() && at->first <= Location{start.file, coroutine.endLine}; ++at)
      pairs.emplace(at->first.line != start.line && at->first.line != coroutine.endLine,
                    distance(words, at->second.second), index, *at->second.first);
  }
  // Of one that GCC 12 does not emit we have only the name, which must then be much the same.
  for (const auto& [place, frame] : free)
    for (std::size_t index = 0; place.line == 0 && index < coroutines.size(); ++index)
      if (const std::size_t apart =
              symbols[index].empty() ? distance(wordsOf(coroutines[index].symbol), frame.second) : ~std::size_t{0};
          apart <= frame.second.size() * 2 / 3)
        pairs.emplace(true, apart, index, *frame.first);
  for (const auto& [inside, difference, index, symbol] : pairs)
    if (symbols[index].empty() && taken.insert(symbol).second) symbols[index] = symbol;
  return symbols;
}

Part partNamed(llvm::StringRef symbol) {
  // On Windows, each handler and clean-up of a function is a function too, with its parent's name inside its own.
  if (symbol.starts_with("?catch$") || symbol.starts_with("?dtor$") || symbol.contains("__ehhandler$"))
    return {symbol, Part::Other};
  constexpr llvm::StringLiteral kFrame = ".Frame";
  const llvm::StringRef base = symbol.split('.').first;
  const llvm::StringRef suffix = symbol.drop_front(base.size());
  const Part::Kind kind = suffix.contains(".destroy")                               ? Part::Destroy
                          : suffix.contains(".cleanup")                             ? Part::Cleanup
                          : suffix.contains(".resume") || suffix.contains(".actor") ? Part::Resume
                                                                                    : Part::Other;
  // Digits in a name can pass for a length, so a mangled name goes first.
  for (const llvm::StringRef start : {"_Z", ""})
    for (std::size_t length = base.size(); suffix.starts_with_insensitive(kFrame) && length-- > 1;)
      if (base.take_back(length).starts_with(start) &&
          base.drop_back(length).ends_with(std::to_string(length + kFrame.size())))
        return {base.take_back(length), kind};
  return {base, kind};
}

}  // namespace corosize
