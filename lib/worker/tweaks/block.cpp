#include "worker/tweaks/block.h"

#include "support/error.h"

namespace corosize {

using namespace clang;

namespace {

const Stmt* withoutLabels(const Stmt* stmt) {
  if (const auto* label = dyn_cast<LabelStmt>(stmt)) return withoutLabels(label->getSubStmt());
  const auto* label = dyn_cast<SwitchCase>(stmt);
  return label ? withoutLabels(label->getSubStmt()) : stmt;
}

bool hasEntry(const Stmt& stmt, bool inSwitch) {
  return isa<LabelStmt>(stmt) || (isa<SwitchCase>(stmt) && !inSwitch) ||
         llvm::any_of(evaluatedChildren(stmt),
                      [&](const Stmt* child) { return hasEntry(*child, inSwitch || isa<SwitchStmt>(stmt)); });
}

void collectExits(const Stmt& stmt, bool inLoop, bool inSwitch, std::vector<const Stmt*>& exits) {
  if (isa<GotoStmt, CoreturnStmt>(stmt) || (isa<ContinueStmt>(stmt) && !inLoop) ||
      (isa<BreakStmt>(stmt) && !inLoop && !inSwitch))
    exits.push_back(&stmt);
  for (const Stmt* child : evaluatedChildren(stmt))
    collectExits(*child, inLoop || isLoop(stmt), inSwitch || isa<SwitchStmt>(stmt), exits);
}

}  // namespace

unsigned Block::indexAt(unsigned offset) const {
  return llvm::partition_point(spans, [&](Span span) { return span.end <= offset; }) - spans.begin();
}

std::vector<const Decl*> Range::declarations() const {
  std::vector<const Decl*> declared;
  for (const Stmt* statement : statements())
    if (const auto* declaration = dyn_cast<DeclStmt>(statement)) llvm::append_range(declared, declaration->decls());
  return declared;
}

llvm::Expected<Block> blockAround(const Stmt& stmt, const Subject& subject) {
  const Stmt* parent = subject.outline[&stmt].parent;
  while (parent && !isa<CompoundStmt>(parent)) parent = subject.outline[parent].parent;
  return parent ? blockOf(*cast<CompoundStmt>(parent), subject) : refusal(Code::BlockInMacro);
}

llvm::Expected<Block> blockOf(const CompoundStmt& stmt, const Subject& subject) {
  const auto whole = subject.text.exactSpan(stmt.getSourceRange());
  if (!whole) return refusal(Code::BlockInMacro);
  if (isa_and_nonnull<StmtExpr>(subject.outline[&stmt].parent)) return refusal(Code::InStatementExpression);
  Block block{.stmt = &stmt, .whole = *whole};
  for (const Stmt* statement : block.stmt->body()) {
    block.statements.push_back(withoutLabels(statement));
    std::optional<Span> span = subject.text.statementSpan(*block.statements.back());
    const unsigned previous = block.spans.empty() ? whole->begin + 1 : block.spans.back().end;
    if (span && isa<NullStmt>(statement) && span->end == previous) span->begin = previous;  // The one before took it.
    if (!span) return refusal(Code::BlockIncludesFile);
    // Statements of one macro stay together, since their spans are equal.
    block.spans.push_back(*span);
  }
  return block;
}

llvm::Error requireNoLabel(const Range& range, const Subject& subject) {
  for (unsigned index = range.first; index < range.end; ++index)
    if (hasEntry(*range.block.stmt->body_begin()[index], false))
      return refusal(Code::JumpEnters, subject.lineOf(range.block.spans[index].begin));
  return llvm::Error::success();
}

llvm::Error requireSingleEntry(const Range& range, const Subject& subject) {
  const Block& block = range.block;
  if (hasEntry(*block.statements[range.first], false))
    return refusal(Code::JumpEnters, subject.lineOf(block.spans[range.first].begin));
  if (llvm::Error error = requireNoLabel({block, range.first + 1, range.end}, subject)) return error;
  for (const unsigned edge : {range.first, range.end})
    if (edge > 0 && edge < block.spans.size() && block.spans[edge].begin < block.spans[edge - 1].end)
      return refusal(Code::MacroStatements, subject.lineOf(block.spans[edge].begin));
  if (subject.count("#", range.span()) != 0) return refusal(Code::DirectiveWithinUses);
  return llvm::Error::success();
}

std::vector<const Stmt*> exitsOf(const Range& range) {
  std::vector<const Stmt*> exits;
  for (const Stmt* statement : range.statements()) collectExits(*statement, false, false, exits);
  return exits;
}

}  // namespace corosize
