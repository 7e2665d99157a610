#include "worker/tweaks/subject.h"

#include <clang/AST/ASTContext.h>

#include "project/flags.h"
#include "worker/frontend/words.h"

namespace corosize {

using namespace clang;

FixContext::FixContext(Callees& callees, Preprocessor& preprocessor, FrameModel model, const Unit& unit,
                       const Usage& usage)
    : naming(callees.naming),
      preprocessor(preprocessor),
      model(model),
      avoidsShadowing(llvm::any_of(unit.warnings,
                                   [](llvm::StringRef flag) {
                                     return flag == "-Weverything" ||
                                            (flag.contains("shadow") && !flag.starts_with("-Wno-"));
                                   })),
      hasTailCalls(model != FrameModel::Gcc || gccMakesTailCalls(unit.flags)),
      usage(usage),
      callees(callees),
      variation(preprocessor) {}

Subject::Subject(const Analysis& analysis, const SourceFrame& frame, llvm::ArrayRef<Placement> placements,
                 FixContext& fixContext)
    : analysis(analysis),
      frame(frame),
      model(fixContext.model),
      naming(fixContext.naming),
      outline(*analysis.body.function),
      text(writtenBodyOf(*analysis.body.function)->getEndLoc(), naming),
      body(text.exactSpan(writtenBodyOf(*analysis.body.function)->getSourceRange()).value_or(Span{})),
      avoidsShadowing(fixContext.avoidsShadowing),
      hasTailCalls(fixContext.hasTailCalls),
      usage(fixContext.usage),
      callees(fixContext.callees),
      placements(placements),
      variation(fixContext.variation),
      varying(fixContext.variation.in(*analysis.body.function)),
      flow(*analysis.body.function, fixContext.effects) {
  const Preprocessor& preprocessor = fixContext.preprocessor;
  for (const auto [index, object] : llvm::enumerate(analysis.body.objects))
    if (object.variable) objects_[object.variable] = index;
  const Stmt* written = writtenBodyOf(*analysis.body.function);
  llvm::DenseSet<const Stmt*> seen;
  noteNames(written, seen);

  bool isMember = false;
  forEachToken(preprocessor, text.at(body.begin), body.end, [&](const Token& token) {
    const unsigned offset = *text.offsetOf(token.getLocation());
    if (token.is(tok::hash)) words_["#"].push_back(offset);
    if (token.is(tok::raw_identifier) && !isMember) {
      llvm::StringSet<> words;
      addWithExpansions(token.getRawIdentifier(), preprocessor, words);
      if (words.size() > 1) resolved_.erase(offset);
      for (const llvm::StringRef word : words.keys()) words_[word].push_back(offset);
    }
    isMember = token.isOneOf(tok::period, tok::arrow, tok::coloncolon);
  });

  const auto* block = dyn_cast<CompoundStmt>(written);
  if (const auto first =
          block && !block->body_empty() ? text.offsetOf(block->body_front()->getBeginLoc()) : std::nullopt)
    if (llvm::StringRef inner = text.indentationAt(*first);
        inner.consume_front(text.indentationAt(body.end - 1)) && !inner.empty())
      step_ = inner;
}

void Subject::noteNames(const Stmt* stmt, llvm::DenseSet<const Stmt*>& seen) {
  if (!stmt || !seen.insert(stmt).second) return;
  if (const auto* name = dyn_cast<DeclRefExpr>(stmt))
    if (const auto offset = text.offsetOf(name->getLocation())) {
      const auto* binding = dyn_cast<BindingDecl>(name->getDecl());
      references_[binding ? binding->getDecomposedDecl() : name->getDecl()].push_back(*offset);
      if (text.whole().substr(*offset).starts_with(identifierOf(name->getDecl()))) resolved_.insert(*offset);
    }
  if (const auto* declaration = dyn_cast<DeclStmt>(stmt))
    for (const Decl* decl : declaration->decls())
      if (const auto offset = text.offsetOf(decl->getLocation()); offset && isa<VarDecl>(decl))
        resolved_.insert(*offset);
  for (const Stmt* child : stmt->children()) noteNames(child, seen);
}

std::optional<unsigned> Subject::objectOf(const VarDecl& variable) const {
  const auto found = objects_.find(&variable);
  return found == objects_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<unsigned> Subject::mentionsOf(const VarDecl& variable) const {
  std::vector<unsigned> offsets = references_.lookup(&variable);
  llvm::SmallVector<const NamedDecl*> names{&variable};
  if (const auto* bindings = dyn_cast<DecompositionDecl>(&variable)) llvm::append_range(names, bindings->bindings());
  const unsigned declared = text.offsetOf(variable.getLocation()).value_or(0);
  for (const NamedDecl* name : names)
    for (const unsigned offset : words_.lookup(identifierOf(name)))
      if (offset > declared && !resolved_.contains(offset)) offsets.push_back(offset);
  // Another definition of a macro may name it.
  for (const VaryingCode& code : varying)
    if (code.kind == VaryingCode::Macro && code.begin > declared &&
        llvm::any_of(names, [&](const NamedDecl* name) { return code.words.contains(identifierOf(name)); }) &&
        llvm::none_of(offsets, [&](unsigned at) { return Span{code.begin, code.end}.contains(at); }))
      offsets.push_back(code.begin);
  llvm::sort(offsets);
  return offsets;
}

std::size_t Subject::count(llvm::StringRef word, Span span) const {
  const auto found = words_.find(word);
  return found == words_.end()
             ? 0
             : llvm::lower_bound(found->second, span.end) - llvm::lower_bound(found->second, span.begin);
}

bool Subject::isLarge(unsigned object) const {
  return llvm::any_of(placements, [&](const Placement& placement) {
    return placement.object == object && placement.occupant.size >= leastSaving(0);
  });
}

bool Subject::reaches(unsigned holder, unsigned target) const {
  const auto from = flow.placeOf(object(holder).key());
  const auto to = flow.placeOf(object(target).key());
  if (!from || !to) return false;
  const auto [at, isNew] = reached_.try_emplace(*from);
  if (isNew) at->second = flow.reach(flow.contentsOf(*from));
  return at->second.test(*to);
}

bool Subject::reaches(const Expr& value, unsigned target) const {
  const auto to = flow.placeOf(object(target).key());
  return to && flow.reach(flow.targetsOf(&value)).test(*to);
}

llvm::Expected<std::uint64_t> Subject::coldRunsOn(unsigned line) const {
  constexpr std::uint64_t kCold = 10;
  const auto runsOn = [&](unsigned at) { return usage.runsOn({definition().file, at}, definition()).value_or(0); };
  if (runsOn(line) == kUncounted) return refusal(Code::LinesNotCounted);
  std::uint64_t busiest = 0;
  for (const auto& state : frame.states) busiest = std::max(busiest, runsOn(state.location.line));
  if (runsOn(line) != 0 && runsOn(line) * kCold >= busiest) return refusal(Code::HotPath, runsOn(line), line);
  return runsOn(line);
}

const NestedCall& Subject::activation() const {
  if (!activation_) activation_ = callees.nestingOfActivation(*analysis.body.function);
  return *activation_;
}

}  // namespace corosize
