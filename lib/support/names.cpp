#include "support/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>

namespace corosize {
namespace {

constexpr std::size_t kMaxKept = 8;

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c); }

/// A word, or a piece of punctuation.
struct Token {
  llvm::StringRef text;
  unsigned part = 0;   ///< "a::b<c::d>(e)" has the parts "a::" and "b<c::d>(e)".
  unsigned group = 0;  ///< Which outermost pair of brackets it is in, or one of. They count from 1.
  char bracket = 0;    ///< What opens that pair.
  int angles = 0;      ///< How many pairs of each kind are around it.
  int parentheses = 0;
  bool qualifies = false;  ///< A namespace within brackets, or its "::".
  bool isHead = true;      ///< It is in no brackets, and is no qualifier after the parameters.

  bool isInner() const { return angles + parentheses != 0; }
  bool isWord() const {
    return (isNameCharacter(text.front()) && text != "typename") || llvm::is_contained({"&", "*", "(lambda)"}, text);
  }
};
using Tokens = std::vector<Token>;

llvm::StringRef firstTokenOf(llvm::StringRef rest) {
  for (const llvm::StringRef word : {"(anonymous namespace)", "(lambda)", "operator()", "operator<=>", "operator<<",
                                     "operator>>", "operator<", "operator>", "operator->", "->", "::"})
    if (rest.starts_with(word)) return rest.take_front(word.size());
  return isNameCharacter(rest.front()) ? rest.take_while(isNameCharacter) : rest.take_front();
}

Tokens tokensOf(llvm::StringRef name) {
  Tokens tokens;
  Token next;
  for (unsigned groups = 0; !name.empty(); name = name.drop_front(next.text.size())) {
    next.text = firstTokenOf(name);
    if (!next.isInner()) {
      const bool opens = next.text == "<" || next.text == "(";
      next.group = opens ? ++groups : 0;
      next.bracket = opens ? next.text.front() : '\0';
    }
    next.isHead = next.group == 0 && (next.isHead || !llvm::is_contained({" ", "const", "&"}, next.text));
    next.angles -= next.text == ">" && next.angles > 0;
    next.parentheses -= next.text == ")" && next.parentheses > 0;
    const bool qualifies = next.text == "::" && next.isInner() && isNameCharacter(tokens.back().text.back());
    if (qualifies) tokens.back().qualifies = true;
    tokens.emplace_back(next).qualifies = qualifies;
    next.part += next.text == "::" && !next.isInner();
    next.angles += next.text == "<";
    next.parentheses += next.text == "(";
  }
  return tokens;
}

/// A lambda goes by the name of the function around it.
unsigned ownPartOf(const Tokens& tokens) {
  unsigned own = 0;
  for (const auto [before, token] : llvm::zip(tokens, llvm::drop_begin(tokens, !tokens.empty())))
    if (token.part != before.part && !llvm::is_contained({"(lambda)", "operator()", "{", "'"}, token.text) &&
        !token.text.starts_with("$_"))
      own = token.part;
  return own;
}

std::string withUsualAliases(llvm::StringRef name) {
  std::string result = name.str();
  const auto replaceAll = [&](llvm::StringRef from, llvm::StringRef to) {
    for (std::size_t at = 0; (at = result.find(from, at)) != std::string::npos; at += to.size())
      result.replace(at, from.size(), to);
  };
  replaceAll("(anonymous namespace)::", "");
  for (const std::string alias : {"string", "string_view", "ostringstream", "istringstream", "stringstream"})
    replaceAll("std::basic_" + alias + "<char>", "std::" + alias);
  return result;
}

/// A name with more left out at each step.
class Shortener {
 public:
  Shortener(llvm::StringRef name, llvm::ArrayRef<unsigned> kept)
      : tokens_(tokensOf(name)), kept_(kept), own_(ownPartOf(tokens_)) {}

  /// How far it may go: to "Class<...>::function(...)", to "Class::function", or to "function".
  enum Least : unsigned { kBrackets = 0, kClass = 2, kOwnName = 3 };

  std::string within(std::size_t width, Least least) const {
    std::string result;
    for (unsigned step = 1; step <= lastOfNamespaces() + least; ++step)
      if (result = after(step); result.size() <= width) break;
    return result;
  }

 private:
  enum : unsigned { kNested = 1, kQualifiers, kArguments, kParameters };

  unsigned lastOfNamespaces() const { return kParameters + std::max(own_, 1U) - 1; }

  /// A word is shown with the name of its part, and within its brackets. A `const` is shown after the parameters.
  static bool isNeededBy(const Token& token, const Token& kept) {
    if (token.isInner() || token.part != kept.part) return &token == &kept || (kept.qualifies && &token == &kept + 1);
    return token.isHead || (!kept.isHead && (token.group == kept.group || (kept.group == 0 && token.bracket == '(')));
  }

  std::string after(unsigned step) const {
    const unsigned last = lastOfNamespaces();
    std::string result;
    bool inBrackets = false;
    const auto leaveOut = [&](llvm::StringRef mark) { result += llvm::StringRef(result).ends_with(mark) ? "" : mark; };
    for (const Token& token : tokens_) {
      const bool isKept = llvm::any_of(kept_, [&](unsigned index) { return isNeededBy(token, tokens_[index]); });
      const bool inScope = token.part < own_ && step > (token.part + 1 < own_ ? kParameters + token.part : last + 2);
      const bool isLastList = token.bracket != '<' && token.part == tokens_.back().part;
      if (!token.isInner()) {
        const bool isShown = isKept || (!inScope && (token.isHead || step <= last + isLastList));
        if (isShown) result += token.text;
        if (!isShown && token.text == "::" && !result.empty()) leaveOut("...::");
        inBrackets = isShown;
      } else if (isKept || (inBrackets && (!token.qualifies || step < kQualifiers))) {
        const bool isElided =
            token.angles > (step >= kArguments ? 0 : 1) || (token.parentheses > 0 && step >= kParameters);
        if (isElided && !isKept)
          leaveOut("...");
        else
          result += token.text;
      }
    }
    return result;
  }

  Tokens tokens_;
  llvm::ArrayRef<unsigned> kept_;
  unsigned own_;
};

/// A name's words by their indices, in the order in which they tell it from one with the same own name: its scopes
/// from the innermost, its arguments, and their namespaces. An empty word ends each list of arguments.
struct Namesake {
  ListedName* name = nullptr;
  using Word = std::pair<char, llvm::StringRef>;  ///< With the bracket that it is in.
  std::vector<std::pair<Word, unsigned>> words;
};

void keepDifferences(std::vector<const Namesake*> group) {
  for (std::size_t at = 0; group.size() > 1; ++at) {
    std::map<Namesake::Word, std::vector<const Namesake*>> branches;
    for (const Namesake* one : group)
      branches[at < one->words.size() ? one->words[at].first : Namesake::Word()].push_back(one);
    const bool areArguments = llvm::all_of(llvm::make_first_range(branches), [&](const Namesake::Word& word) {
      return word.first != 0 && word.first == branches.begin()->first.first && !word.second.empty();
    });
    const bool differ = branches.size() > 1;
    branches.erase(Namesake::Word());
    group.clear();
    for (const auto& [word, its] : branches)
      if (its.size() > group.size()) group = its;
    for (const auto& [word, its] : branches) {
      // The argument that most have goes unsaid, or else each of many instantiations would collect many words.
      const bool isLargest = its.front() == group.front();
      const bool isSaid = differ && !word.second.empty() && !(isLargest && areArguments && its.size() > 2);
      for (const Namesake* one : its)
        if (isSaid && one->name->kept.size() < kMaxKept) one->name->kept.push_back(one->words[at].second);
      if (!isLargest) keepDifferences(its);
    }
  }
}

}  // namespace

std::string ListedName::within(std::size_t width) const {
  return whole.size() <= width ? whole : Shortener(whole, kept).within(width, Shortener::kClass);
}

std::string shorten(llvm::StringRef name, std::size_t width) {
  const std::string whole = withUsualAliases(name);
  return whole.size() <= width ? whole : Shortener(whole, {}).within(width, Shortener::kOwnName);
}

std::string abridge(llvm::StringRef words, std::size_t width) {
  const std::string whole = withUsualAliases(words);
  std::string result = whole.size() <= width ? whole : Shortener(whole, {}).within(width, Shortener::kBrackets);
  if (result.size() <= width) return result;
  std::size_t cut = width < 3 ? 0 : width - 3;
  while (cut > 0 && (result[cut] & 0xC0) == 0x80) --cut;  // Not inside a UTF-8 character.
  return llvm::StringRef(result).take_front(cut).rtrim('.').str() + "...";
}

std::vector<ListedName> tellApart(llvm::ArrayRef<llvm::StringRef> names) {
  std::vector<ListedName> listed;
  listed.reserve(names.size());
  std::map<std::string, std::vector<ListedName*>> byShortest;
  for (const llvm::StringRef name : names) {
    ListedName& one = listed.emplace_back(withUsualAliases(name));
    byShortest[one.within(0)].push_back(&one);
  }
  for (const auto& [shortest, its] : byShortest) {
    std::vector<Namesake> namesakes;
    for (ListedName* name : its) {
      const Tokens tokens = tokensOf(name->whole);
      Namesake& namesake = namesakes.emplace_back(name);
      for (const auto [index, token] : llvm::enumerate(tokens)) {
        const bool closes = !token.isInner() && (token.text == ">" || token.text == ")");
        if (token.isWord() || closes)
          namesake.words.emplace_back(Namesake::Word(token.bracket, closes ? "" : token.text), index);
      }
      const auto rank = [&](const auto& word) {
        const Token& token = tokens[word.second];
        return std::tuple(token.qualifies, token.group != 0, ~token.part);
      };
      llvm::stable_sort(namesake.words, [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    }
    std::vector<const Namesake*> group;
    llvm::append_range(group, llvm::make_pointer_range(namesakes));
    keepDifferences(std::move(group));
  }
  return listed;
}

bool shortensTo(llvm::StringRef name, llvm::StringRef shortened) {
  if (shorten(name, 0) != shorten(shortened, 0)) return false;
  const std::string whole = withUsualAliases(name);
  const Tokens tokens = tokensOf(whole);
  auto next = tokens.begin();
  return llvm::all_of(tokensOf(shortened), [&](const Token& token) {
    if (!token.isWord()) return true;
    next = std::find_if(next, tokens.end(),
                        [&](const Token& t) { return t.text == token.text && t.bracket == token.bracket; });
    if (next == tokens.end()) return false;
    ++next;
    return true;
  });
}

std::string bareName(llvm::StringRef name) {
  std::string result;
  for (const Token& token : tokensOf(name))
    if (token.text == "const" && token.group == 0 && result.ends_with(' '))
      result.pop_back();
    else if (token.group == 0)
      result += token.text;
  return llvm::StringRef(result).rtrim("& ").str();
}

std::string someOf(llvm::ArrayRef<std::string> names) {
  constexpr std::size_t kMaxNamed = 3;
  std::vector<std::string> words;
  for (const std::string& name : names.take_front(kMaxNamed)) words.push_back("`" + shorten(name, 60) + "`");
  if (names.size() > kMaxNamed) words.push_back(std::to_string(names.size() - kMaxNamed) + " more");
  if (words.size() < 2) return llvm::join(words, "");
  return llvm::join(llvm::ArrayRef(words).drop_back(), ", ") + " and " + words.back();
}

std::string counted(std::size_t count, llvm::StringRef noun) {
  return std::to_string(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

}  // namespace corosize
