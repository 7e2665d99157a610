#include "worker/frontend/screen.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/DependencyDirectivesScanner.h>
#include <clang/Lex/Preprocessor.h>

#include "worker/frontend/parse.h"
#include "worker/frontend/words.h"

namespace corosize {

using namespace clang;

namespace {

constexpr llvm::StringLiteral kKeywords[] = {"co_await", "co_yield", "co_return"};

class Directives : public DependencyDirectivesGetter {
 public:
  explicit Directives(SourceManager& sources) : sources_(sources) {}

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager&) override { return nullptr; }

  std::optional<ArrayRef<dependency_directives_scan::Directive>> operator()(FileEntryRef file) override {
    const auto [at, isNew] = scanned_.try_emplace(&file.getFileEntry());
    Scan& scan = at->second;
    if (const auto code = isNew ? sources_.getMemoryBufferForFileOrNone(file) : std::nullopt)
      scan.succeeded = !scanSourceForDependencyDirectives(code->getBuffer(), scan.tokens, scan.directives);
    return scan.succeeded ? std::optional(ArrayRef(scan.directives)) : std::nullopt;
  }

 private:
  struct Scan {
    SmallVector<dependency_directives_scan::Token, 0> tokens;
    SmallVector<dependency_directives_scan::Directive, 0> directives;
    bool succeeded = false;
  };
  SourceManager& sources_;
  std::map<const FileEntry*, Scan> scanned_;
};

/// Finds each `name(...) ... {` of one file. Another unit can call what a header defines only if it is an overrider.
class DefinitionFinder {
 public:
  DefinitionFinder(bool isHeader, llvm::StringSet<>& found) : isHeader_(isHeader), found_(found) {}

  void see(const Token& token) {
    const llvm::StringRef word = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (token.is(tok::l_paren) && depth_++ == 0 && !previous_.empty()) names_.push_back(previous_);
    if (token.is(tok::r_paren) && depth_ != 0) --depth_;
    if (word == "operator") names_.push_back(word);
    overrides_ = overrides_ || word == "override" || word == "final";
    if ((token.is(tok::l_brace) || word == "default") && (!isHeader_ || overrides_)) found_.insert_range(names_);
    if (token.isOneOf(tok::l_brace, tok::r_brace, tok::semi)) {
      names_.clear();
      depth_ = 0;
      overrides_ = false;
    }
    previous_ = word;
  }

 private:
  bool isHeader_;
  llvm::StringSet<>& found_;
  llvm::SmallVector<llvm::StringRef> names_;
  llvm::StringRef previous_;
  unsigned depth_ = 0;
  bool overrides_ = false;
};

class Screen : public PreprocessorFrontendAction {
 public:
  using IsOwn = std::function<bool(llvm::StringRef systemHeader)>;

  /// With no `isOwn`, it only runs the directives.
  explicit Screen(IsOwn isOwn) : isOwn_(std::move(isOwn)) {}

  Screening result;

 private:
  void ExecuteAction() override {
    Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    SourceManager& sources = preprocessor.getSourceManager();
    preprocessor.setDependencyDirectivesGetter(directives_.emplace(sources));
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    preprocessor.LexTokensUntilEOF();
    if (!isOwn_) return;

    // No coroutine compiles without std::coroutine_traits, and no task type does without a promise.
    bool knowsCoroutines = false;
    llvm::StringSet<> words;
    llvm::StringSet<> defined;
    llvm::DenseSet<const void*> seen;
    for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index) {
      const SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
      if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry ||
          !seen.insert(&entry.getFile().getContentCache()).second)
        continue;
      const SourceLocation start = SourceLocation::getFromRawEncoding(entry.getOffset());
      const llvm::StringRef code = sources.getBufferData(sources.getFileID(start));
      knowsCoroutines = knowsCoroutines || code.contains("coroutine_traits") || code.contains("promise_type");
      const llvm::StringRef path = entry.getFile().getName();
      if (SrcMgr::isSystem(entry.getFile().getFileCharacteristic()) && !isOwn_(path)) continue;
      DefinitionFinder definitions(!isSourceFile(path), defined);
      forEachToken(preprocessor, start, code.size(), [&](const Token& token) {
        definitions.see(token);
        if (token.is(tok::raw_identifier)) addWithExpansions(token.getRawIdentifier(), preprocessor, words);
      });
    }

    // "co_" may be pasted into a keyword, and a module may bring any template.
    const bool hasKeyword = llvm::any_of(kKeywords, [&](llvm::StringRef keyword) { return words.contains(keyword); });
    if (hasKeyword || words.contains("co_") || words.contains("import")) return;
    result.verdict =
        knowsCoroutines && preprocessor.getLangOpts().Coroutines ? Screening::OnlySystem : Screening::Nothing;
    for (const llvm::StringRef word : defined.keys()) result.names += word.str() + "{ ";
    if (result.verdict == Screening::Nothing) return;
    for (const llvm::StringRef word : words.keys()) result.names += word.str() + " ";
  }

  IsOwn isOwn_;
  std::optional<Directives> directives_;
};

std::optional<Screening> scan(const Unit& unit, const std::string& root, Screen::IsOwn isOwn, Inputs& inputs) {
  const Overlay none;
  std::vector<Unit> imported;
  auto frontEnd = llvm::expectedToOptional(FrontEnd::create({unit, root, none, inputs, imported}));
  Screen screen(std::move(isOwn));
  if (!frontEnd || llvm::errorToBool(frontEnd->run(screen))) return std::nullopt;
  return screen.result;
}

}  // namespace

Screening screenUnit(const Unit& unit, const std::string& root, bool withVendored, Inputs& inputs) {
  const std::string code = llvm::expectedToOptional(readFile(unit.file)).value_or("");
  if (unit.isInModule ||
      llvm::any_of(kKeywords, [&](llvm::StringRef keyword) { return llvm::StringRef(code).contains(keyword); }))
    return {};
  const auto isOwn = [&](llvm::StringRef path) {
    return withVendored && isUnder(realPath(path, unit.directory), root);
  };
  return scan(unit, root, isOwn, inputs).value_or(Screening());
}

bool scanUnit(const Unit& unit, const std::string& root, Inputs& inputs) {
  return scan(unit, root, nullptr, inputs).has_value();
}

}  // namespace corosize
