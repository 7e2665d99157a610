#include "worker/tweaks/later.h"

#include <clang/AST/ASTContext.h>

#include <clang/AST/Attr.h>

#include "support/error.h"
#include "worker/pointers/library_types.h"
#include "worker/tweaks/proof.h"

namespace corosize {

using namespace clang;

namespace {

/// Whether the variable starts out the same whenever it is made, and nothing can see it being made.
bool startsInert(const VarDecl& variable) {
  ASTContext& ast = variable.getASTContext();
  const Expr* init = withoutWrappers(variable.getInit());
  if (variable.getType()->isReferenceType() || !destructorOnlyFrees(variable.getType()) ||
      variable.hasAttr<CleanupAttr>())
    return false;
  if (!init || init->isConstantInitializer(ast, /*ForRef=*/false)) return true;
  const auto* construction = dyn_cast<CXXConstructExpr>(init);
  const CXXRecordDecl* record = construction ? construction->getConstructor()->getParent() : nullptr;
  // A stream or a regular expression copies the global locale of the moment.
  if (record && isStandard(*record) && isPlain(variable.getType()) && !identifierOf(record).contains("stream") &&
      !identifierOf(record).contains("regex"))
    return llvm::all_of(construction->arguments(), [&](const Expr* argument) {
      return isa<CXXDefaultArgExpr>(argument) || isa<StringLiteral>(argument->IgnoreImplicit()) ||
             (argument->IgnoreImplicit()->getType()->isArithmeticType() && argument->isEvaluatable(ast) &&
              argument->isPRValue());
    });
  return init->isEvaluatable(ast) && !variable.getType()->isScalarType();
}

/// The block within `statement` that holds every mention and runs at most once for each run of `statement`.
const CompoundStmt* innerBlock(const Stmt* statement, Span mentions, const Subject& subject) {
  const auto span = statement ? subject.text.exactSpan(statement->getSourceRange()) : std::nullopt;
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement))
    return span && span->contains(mentions.begin) && span->contains(mentions.end) && !block->body_empty() ? block
                                                                                                          : nullptr;
  const auto* branch = dyn_cast_or_null<IfStmt>(statement);
  if (!branch || branch->getInit() || branch->getConditionVariable()) return nullptr;
  const CompoundStmt* first = innerBlock(branch->getThen(), mentions, subject);
  return first ? first : innerBlock(branch->getElse(), mentions, subject);
}

/// The body of a loop whose head declares none of the names in `declared`.
const Stmt* bodyOfLoop(const Stmt* statement, Span declared, const Subject& subject) {
  const Stmt* body = isa<ForStmt>(statement)           ? cast<ForStmt>(statement)->getBody()
                     : isa<WhileStmt>(statement)       ? cast<WhileStmt>(statement)->getBody()
                     : isa<CXXForRangeStmt>(statement) ? cast<CXXForRangeStmt>(statement)->getBody()
                                                       : nullptr;
  for (const Stmt* part : evaluatedChildren(*statement))
    if (const auto* declaration = dyn_cast<DeclStmt>(part))
      for (const Decl* decl : declaration->decls())
        if (subject.count(identifierOf(dyn_cast<NamedDecl>(decl)), declared) != 0) return nullptr;
  return body;
}

/// Checks the statements that the declaration, written at `declared`, would pass.
llvm::Error pass(const Range& passed, Span declared, const Subject& subject, Move& move) {
  if (passed.first == passed.end) return llvm::Error::success();
  for (const Decl* decl : passed.declarations()) {
    const auto* variable = dyn_cast<VarDecl>(decl);
    if (!variable || isa<DecompositionDecl>(decl) || subject.count(identifierOf(variable), declared) != 0)
      return refusal(Code::NameMayChangeMeaning, subject.naming.locate(decl->getLocation()).line);
    move.endsSooner = move.endsSooner || variable->getType().isDestructedType() ||
                      subject.analysis.body.function->isTemplateInstantiation() ||
                      variable->getType()->isReferenceType() || variable->hasAttrs();
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Move> planMove(const Subject& subject, unsigned object, bool intoLoops) {
  const VarDecl& variable = *subject.object(object).variable;
  const auto* declaration = dyn_cast_or_null<DeclStmt>(subject.outline.declarationOf(&variable));
  if (!declaration || !declaration->isSingleDecl()) return refusal(Code::SharedDeclaration);
  if (!startsInert(variable)) return refusal(Code::InitialiserCannotMove);
  Move move{.object = object};
  if (llvm::Error error = blockAround(*declaration, subject).moveInto(move.block)) return error;
  unsigned from = llvm::find(move.block.statements, declaration) - move.block.statements.begin();
  if (from == move.block.statements.size() || move.block.isLabelled(from)) return refusal(Code::DeclaredInStatement);
  if (llvm::Error error = requireSingleEntry({move.block, from, from + 1}, subject)) return error;
  const Span declared = move.block.spans[from++];
  if (!subject.canMove(declared)) return refusal(Code::UsesCounter);
  std::vector<unsigned> mentions = subject.mentionsOf(variable);
  std::erase_if(mentions, [&](unsigned offset) { return offset < declared.end || !move.block.whole.contains(offset); });
  if (mentions.empty()) return refusal(Code::Unused);

  for (bool entered = false;; from = 0, entered = move.endsSooner = true) {
    const Block& block = move.block;
    move.before = block.indexAt(mentions.front());
    if (move.before == block.spans.size()) return refusal(Code::MentionedInLeftOutCode);
    // A label further on could be reached from before the new place, or lead back to it.
    if (llvm::Error error = requireNoLabel({block, from, static_cast<unsigned>(block.spans.size())}, subject))
      return error;
    if (llvm::Error error = pass({block, from, move.before}, declared, subject, move)) return error;
    const Stmt* user = block.statements[move.before];
    const Stmt* body = intoLoops && startsBlank(&variable) ? bodyOfLoop(user, declared, subject) : nullptr;
    const CompoundStmt* inner = innerBlock(body ? body : user, {mentions.front(), mentions.back()}, subject);
    move.entersLoop = move.entersLoop || (body && inner);
    if (!inner && !entered && move.before == from) return refusal(Code::UsedAcross);
    if (!inner) break;
    if (llvm::Error error = requireSingleEntry({block, move.before, move.before + 1}, subject)) return error;
    if (llvm::Error error = blockAround(*inner->body_front(), subject).moveInto(move.block)) return error;
  }
  const Span target = move.block.spans[move.before];
  if (subject.count("#", {declared.begin, target.end}) != 0) return refusal(Code::DirectiveBeforeUse);
  if (move.before > 0 && target.begin < move.block.spans[move.before - 1].end) return refusal(Code::FirstUseInMacro);

  requireSameInEveryBuild(subject, declared, /*rewritten=*/true, move.doubts);
  // An exit before the new place skips the destructor, which may do more in another build.
  if (const auto place = subject.flow.placeOf(&variable); place && variable.getType().isDestructedType() &&
                                                          !isPlain(variable.getType()) &&
                                                          subject.flow.escapeOf(*place).kind != Escape::None)
    move.doubts.push_back(reason(Code::DestructorMayDiffer, variable.getName()));
  if (subject.variation.differs(variable.getType())) move.doubts.emplace_back(Code::DeclarationMayDiffer);
  // What it passes could hold a label or a destructor in another build.
  requireSameInEveryBuild(subject, {declared.end, target.begin}, /*rewritten=*/false, move.doubts);
  const SourceText& code = subject.text;
  const std::optional<Span> lines = code.ownLines(declared);
  const llvm::StringRef indent = code.indentationAt(target.begin);
  const Span removed =
      lines ? code.withCommentsAbove(*lines) : Span{declared.begin, declared.end + (code.whole()[declared.end] == ' ')};
  move.removal = code.edit(removed, "");
  move.bare = code[declared];
  move.lines = lines ? SourceText::reindent(code[removed], code.indentationAt(declared.begin), indent)
                     : (indent + move.bare + code.newline()).str();
  return move;
}

llvm::Expected<Variant> declareLater(const Subject& subject, const Move& move) {
  const SourceText& code = subject.text;
  const unsigned target = move.block.spans[move.before].begin;
  Variant variant{
      .title = text("declare `{0}` on line {1}", subject.frame.objects[move.object].name, subject.lineOf(target)),
      .edits = {move.removal}};
  const auto declaredBefore = [&](unsigned holder) {
    const VarDecl* variable = subject.object(holder).variable;
    return variable && code.offsetOf(variable->getLocation()) < target;
  };
  if (move.endsSooner) {
    if (llvm::Error error = proveEarlyEnd(subject, {move.object}, declaredBefore).moveInto(variant.doubts))
      return error;
    crossCheck(subject, move.object, {move.origin(), {target, move.block.whole.end}}, variant.doubts);
  }
  llvm::append_range(variant.doubts, move.doubts);
  const unsigned lineStart = target - code.indentationAt(target).size();
  if (code.whole()[lineStart - 1] == '\n') {
    const unsigned above =
        std::max(code.withCommentsAbove({lineStart, lineStart}).begin, move.removal.offset + move.removal.length);
    variant.edits.push_back(code.edit({above, above}, move.lines));
  } else {
    variant.edits.push_back(
        code.edit({target, target}, move.lines.find("//") == std::string::npos
                                        ? move.bare + " "
                                        : (llvm::StringRef(move.lines).ltrim() + code.indentationAt(target)).str()));
  }
  return variant;
}

}  // namespace corosize
