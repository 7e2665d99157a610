#include "worker/frontend/variation.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>

#include "worker/frontend/dependence.h"
#include "worker/frontend/words.h"

namespace corosize {

using namespace clang;

namespace {

bool dropsArgument(const MacroInfo& macro) {
  return llvm::any_of(macro.params(), [&](const IdentifierInfo* parameter) {
    return llvm::none_of(macro.tokens(), [&](const Token& token) { return token.getIdentifierInfo() == parameter; });
  });
}

/// Also those in lambdas. In an instantiation, Clang leaves an empty block with the branch's range.
void findDiscarded(const Stmt* stmt, const ASTContext& ast, std::vector<SourceRange>& ranges) {
  if (!stmt) return;
  if (const auto* branch = dyn_cast<IfStmt>(stmt); branch && branch->isConstexpr()) {
    const std::optional<const Stmt*> taken = branch->getNondiscardedCase(ast);
    for (const Stmt* arm : {branch->getThen(), branch->getElse()})
      if (arm && taken != arm) ranges.push_back(arm->getSourceRange());
  }
  if (const auto* await = dyn_cast<CoroutineSuspendExpr>(stmt)) return findDiscarded(await->getOperand(), ast, ranges);
  for (const Stmt* child : stmt->children()) findDiscarded(child, ast, ranges);
}

/// Whether it is written in a file of the project's.
bool isOwn(SourceLocation where, const SourceManager& sources) {
  where = sources.getExpansionLoc(where);
  return where.isValid() && !sources.isInSystemHeader(where) && sources.getFileEntryRefForID(sources.getFileID(where));
}

Directives::Extent offsetsOf(SourceRange range, const SourceManager& sources) {
  range = sources.getExpansionRange(range).getAsRange();
  return {sources.getFileOffset(range.getBegin()), sources.getFileOffset(range.getEnd()) + 1};
}

/// The types of a class's bases and members. Of a library's, its arguments stand for them.
llvm::SmallVector<QualType> partsOf(const CXXRecordDecl& record, const SourceManager& sources) {
  llvm::SmallVector<QualType> parts;
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
      !isOwn(record.getLocation(), sources)) {
    for (const TemplateArgument& argument :
         instance ? instance->getTemplateArgs().asArray() : ArrayRef<TemplateArgument>())
      for (const TemplateArgument& one :
           argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : ArrayRef(argument))
        if (one.getKind() == TemplateArgument::Type) parts.push_back(one.getAsType());
    return parts;
  }
  for (const CXXBaseSpecifier& base : record.bases()) parts.push_back(base.getType());
  for (const FieldDecl* field : record.fields()) parts.push_back(field->getType());
  return parts;
}

/// Whether `test` holds for the type, or for that of one of its parts at any depth.
bool anyPart(QualType type, const SourceManager& sources,
             llvm::function_ref<bool(QualType, const CXXRecordDecl*)> test) {
  llvm::SmallSetVector<QualType, 8> work;
  work.insert(type);
  for (std::size_t next = 0; next < work.size(); ++next) {
    const CXXRecordDecl* record = work[next]->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    record = record ? record->getDefinition() : nullptr;
    if (test(work[next], record)) return true;
    if (record) work.insert_range(partsOf(*record, sources));
  }
  return false;
}

/// The token after the macro's use, which goes on to the end of its statement or head: `LOG(INFO) << line;`
std::size_t endOfUse(llvm::ArrayRef<Token> tokens, std::size_t at) {
  for (int depth = 0; at < tokens.size() && (depth > 0 || !tokens[at].isOneOf(tok::semi, tok::l_brace)); ++at)
    depth += int{tokens[at].is(tok::l_paren)} - int{tokens[at].is(tok::r_paren)};
  return at;
}

}  // namespace

const Directives& Variation::scan(FileID file) {
  const auto [at, isNew] = files_.try_emplace(file);
  if (!isNew) return at->second;
  at->second = readDirectives(file, preprocessor_);
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (!counted_.insert(sources.getBufferData(file).data()).second) return at->second;
  for (const auto& [offset, name, words, asked, isAlone] : at->second.defines) {
    const SourceLocation where = sources.getComposedLoc(file, offset);
    const bool conditional = isConditional(where);
    Definitions& definitions = definitions_[name];
    ++definitions.count;
    definitions.conditional |= conditional;
    definitions.inProject |= !sources.isInSystemHeader(where);
    definitions.words.insert_range(words);
  }
  return at->second;
}

void Variation::scanProject() {
  if (std::exchange(scannedProject_, true)) return;
  const SourceManager& sources = preprocessor_.getSourceManager();
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); ++index)
    if (const SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
        entry.isFile() && entry.getFile().getContentCache().OrigEntry &&
        !SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      scan(sources.getFileID(SourceLocation::getFromRawEncoding(entry.getOffset())));
}

bool Variation::isConditional(SourceLocation where) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  for (; where.isValid() && sources.getFileEntryRefForID(sources.getFileID(where));
       where = sources.getIncludeLoc(sources.getFileID(where))) {
    const auto [file, offset] = sources.getDecomposedLoc(where);
    if (llvm::any_of(scan(file).conditions,
                     [&](const auto& span) { return span.first < offset && offset < span.second; }))
      return true;
  }
  return false;
}

bool Variation::canDiffer(llvm::StringRef name, SourceLocation use) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  const auto known = preprocessor_.getIdentifierTable().find(name);
  const MacroInfo* macro = known == preprocessor_.getIdentifierTable().end()
                               ? nullptr
                               : preprocessor_.getMacroDefinitionAtLoc(known->second, use).getMacroInfo();
  if (macro && dropsArgument(*macro)) return true;
  const SourceLocation defined = macro ? macro->getDefinitionLoc() : SourceLocation();
  if (defined.isValid() && sources.isWrittenInCommandLineFile(defined))
    return llvm::any_of(macro->tokens(), [](const Token& token) { return token.getIdentifierInfo(); });
  // A system's constants and short names mean the same everywhere, and an `assert` that is on has nothing left out.
  const bool isSystem = defined.isValid() && sources.isInSystemHeader(defined);
  if (isSystem && (macro->isObjectLike() || name == "assert" || name.starts_with("__"))) return false;
  if (isSystem && sources.getFileEntryRefForID(sources.getFileID(defined))) scan(sources.getFileID(defined));
  const auto found = definitions_.find(name);
  return found != definitions_.end() && !found->second.words.empty() &&
         (found->second.count > 1 || (found->second.conditional && !isSystem)) && (macro || found->second.inProject);
}

void Variation::addWords(llvm::StringRef name, llvm::StringSet<>& words) const {
  if (words.contains(name)) return;
  llvm::StringSet<> compiled;
  addWithExpansions(name, preprocessor_, compiled);
  words.insert(name);
  for (const llvm::StringRef word : compiled.keys()) addWords(word, words);
  if (const auto found = definitions_.find(name); found != definitions_.end())
    for (const llvm::StringRef word : found->second.words.keys()) addWords(word, words);
}

// A template of a source file has all its instantiations there, unless a condition can add one.
bool Variation::mayHaveOtherInstances(const FunctionDecl& pattern) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (!sources.isInMainFile(sources.getFileLoc(pattern.getLocation())) ||
      !scan(sources.getMainFileID()).conditions.empty())
    return true;
  return sources.getBufferData(sources.getMainFileID()).contains("if constexpr");
}

std::vector<VaryingCode> Variation::within(SourceRange whole, llvm::ArrayRef<SourceRange> discarded,
                                           bool trustsAssert) {
  scanProject();
  const SourceManager& sources = preprocessor_.getSourceManager();
  const auto [first, last] = offsetsOf(whole, sources);
  const SourceLocation start = sources.getExpansionLoc(whole.getBegin());
  std::vector<Token> tokens;
  forEachToken(preprocessor_, start, last, [&](const Token& token) { tokens.push_back(token); });

  std::vector<VaryingCode> all;
  const auto offsetOf = [&](const Token& token) { return sources.getFileOffset(token.getLocation()); };
  const auto add = [&](VaryingCode::Kind kind, Directives::Extent extent) {
    VaryingCode& code = all.emplace_back(VaryingCode{kind, extent.first, extent.second});
    for (auto token = llvm::partition_point(tokens, [&](const Token& t) { return offsetOf(t) < code.begin; });
         token != tokens.end() && offsetOf(*token) < code.end; ++token)
      if (token->is(tok::raw_identifier)) addWords(token->getRawIdentifier(), code.words);
  };
  for (const Directives::Extent& condition : scan(sources.getFileID(start)).conditions)
    if (condition.first > first && condition.first < last) add(VaryingCode::Directive, condition);
  for (const SourceRange range : discarded) add(VaryingCode::Discarded, offsetsOf(range, sources));
  for (const auto [index, token] : llvm::enumerate(tokens)) {
    if (token.isNot(tok::raw_identifier) || (trustsAssert && token.getRawIdentifier() == "assert")) continue;
    llvm::StringSet<> expanded;
    addWithExpansions(token.getRawIdentifier(), preprocessor_, expanded);
    if (llvm::any_of(expanded.keys(), [&](llvm::StringRef word) { return canDiffer(word, token.getLocation()); }))
      add(VaryingCode::Macro, {offsetOf(token), offsetOf(tokens[endOfUse(tokens, index + 1) - 1]) + 1});
  }
  return all;
}

const std::vector<VaryingCode>& Variation::in(const FunctionDecl& definition) {
  const auto [at, isNew] = found_.try_emplace(&definition);
  const SourceManager& sources = preprocessor_.getSourceManager();
  const Stmt* body = writtenBodyOf(definition);
  if (!isNew || !body || definition.isDefaulted() || !isOwn(body->getBeginLoc(), sources)) return at->second;

  SourceRange whole = body->getSourceRange();
  if (isa<CXXConstructorDecl>(definition) && definition.getTypeSourceInfo())
    whole.setBegin(definition.getTypeSpecEndLoc());
  std::vector<SourceRange> discarded;
  findDiscarded(body, definition.getASTContext(), discarded);
  // A callee's assertions are taken at their word, that they change nothing.
  const bool isCoroutine = coroutineBodyOf(definition) != nullptr;
  at->second = within(whole, discarded, /*trustsAssert=*/!isCoroutine);

  if (const FunctionDecl* pattern = isCoroutine ? definition.getTemplateInstantiationPattern() : nullptr;
      pattern && mayHaveOtherInstances(*pattern))
    for (const DependentCode& code : findDependentCode(*pattern)) {
      const auto [begin, end] = offsetsOf(code.range, sources);
      at->second.push_back({VaryingCode::Dependent, begin, end, code.exposed});
    }
  return at->second;
}

const std::vector<VaryingCode>& Variation::in(const CXXRecordDecl& record) {
  const CXXRecordDecl* pattern = record.getTemplateInstantiationPattern();
  const CXXRecordDecl& written = pattern ? *pattern : record;
  const auto [at, isNew] = found_.try_emplace(&written);
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (!isNew || written.isLambda() || !isOwn(written.getLocation(), sources)) return at->second;
  at->second = within(written.getSourceRange(), {}, /*trustsAssert=*/true);
  for (const Decl* member : written.decls())
    if (const FunctionDecl* function = member->getAsFunction();
        function && !function->isImplicit() && function->doesThisDeclarationHaveABody() && function->getBody()) {
      const auto [begin, end] = offsetsOf(function->getBody()->getSourceRange(), sources);
      std::erase_if(at->second, [&](const VaryingCode& code) { return begin < code.begin && code.begin < end; });
    }
  return at->second;
}

bool Variation::isRedeclared(const NamedDecl& decl) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  return llvm::any_of(decl.redecls(), [&](const Decl* declared) {
    if (!isOwn(declared->getLocation(), sources)) return false;
    const auto [file, offset] = sources.getDecomposedExpansionLoc(declared->getLocation());
    const auto& names = scan(file).declared;
    const auto found = names.find(
        decl.getDeclName().getNameKind() == DeclarationName::CXXOperatorName ? "operator" : identifierOf(&decl));
    return found != names.end() && llvm::any_of(found->second, [&](const Directives::Extent& arm) {
             return offset < arm.first || offset > arm.second;
           });
  });
}

bool Variation::differs(QualType type, llvm::ArrayRef<llvm::StringRef> words) {
  const auto counts = [&](const VaryingCode& code) {
    return llvm::all_of(words, [&](llvm::StringRef word) { return code.words.contains(word); });
  };
  return anyPart(type, preprocessor_.getSourceManager(), [&](QualType part, const CXXRecordDecl* record) {
    if (record && llvm::any_of(in(*record), counts)) return true;
    for (; const auto* alias = words.empty() ? part->getAs<TypedefType>() : nullptr; part = alias->desugar())
      if (isRedeclared(*alias->getDecl())) return true;
    return words.empty() && record && isRedeclared(*record);
  });
}

/// In its type, which has the bounds of an array and the arguments of a template.
bool Variation::hasVaryingConstant(const DeclaratorDecl& decl) {
  const SourceManager& sources = preprocessor_.getSourceManager();
  if (!decl.getTypeSourceInfo() || !isOwn(decl.getLocation(), sources)) return false;
  const SourceRange type = decl.getTypeSourceInfo()->getTypeLoc().getSourceRange();
  if (type.isInvalid()) return false;
  llvm::StringSet<> words;
  forEachToken(preprocessor_, sources.getExpansionLoc(type.getBegin()), offsetsOf(type, sources).second,
               [&](const Token& token) {
                 if (token.is(tok::raw_identifier)) addWords(token.getRawIdentifier(), words);
               });
  return llvm::any_of(words.keys(), [&](llvm::StringRef word) {
    const auto found = definitions_.find(word);
    return found != definitions_.end() && found->second.inProject &&
           (found->second.count > 1 || found->second.conditional);
  });
}

bool Variation::sizeDiffers(const VarDecl& variable, const FunctionDecl& coroutine) {
  scanProject();
  const FunctionDecl* pattern = coroutine.getTemplateInstantiationPattern();
  bool depends = false;
  forEachEvaluated(pattern && mayHaveOtherInstances(*pattern) ? writtenBodyOf(*pattern) : nullptr,
                   [&](const Stmt& stmt) {
                     if (const auto* declaration = dyn_cast<DeclStmt>(&stmt))
                       for (const Decl* decl : declaration->decls())
                         depends |= decl->getLocation() == variable.getLocation() && isa<VarDecl>(decl) &&
                                    cast<VarDecl>(decl)->getType()->isDependentSizedArrayType();
                   });
  return depends || hasVaryingConstant(variable) ||
         anyPart(variable.getType(), preprocessor_.getSourceManager(), [&](QualType, const CXXRecordDecl* record) {
           return record &&
                  llvm::any_of(record->fields(), [&](const FieldDecl* field) { return hasVaryingConstant(*field); });
         });
}

}  // namespace corosize
