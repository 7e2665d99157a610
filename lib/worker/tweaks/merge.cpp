// Merge equal awaits at the ends of branches, whose awaiters a compiler may keep side by side.
//
//   if (found) {                         if (found) {
//     reply = page();                      reply = page();
//     co_await send(reply);              } else {
//   } else {                      =>       reply = error();
//     reply = error();                   }
//     co_await send(reply);              co_await send(reply);
//   }
#include <map>

#include "support/error.h"
#include "worker/tweaks/proof.h"
#include "worker/tweaks/region.h"
#include "worker/tweaks/tweak.h"

namespace corosize {

using namespace clang;

namespace {

/// The arms of a chain of `if` and `else`; none unless it ends in an `else`.
std::vector<const Stmt*> armsOf(const IfStmt* branch, bool& declares) {
  std::vector<const Stmt*> arms;
  for (; branch->getElse() && !branch->isConstexpr() && !branch->isConsteval();
       branch = cast<IfStmt>(branch->getElse())) {
    declares |= branch->getInit() || branch->getConditionVariable();
    arms.push_back(branch->getThen());
    if (isa<IfStmt>(branch->getElse())) continue;
    arms.push_back(branch->getElse());
    return arms;
  }
  return {};
}

const Stmt* lastOf(const Stmt* arm) {
  const auto* block = dyn_cast<CompoundStmt>(arm);
  return block && !block->body_empty() ? block->body_back() : arm;
}

/// The function whose result the statement awaits.
const FunctionDecl* awaitedIn(const Stmt* last) {
  const auto* await =
      isa<Expr>(last) ? dyn_cast<CoawaitExpr>(cast<Expr>(last)->IgnoreUnlessSpelledInSource()) : nullptr;
  const auto call = await ? invocationOf(*await->getOperand()->IgnoreImplicit()) : std::nullopt;
  return call ? call->named : nullptr;
}

/// Removes the last statement of the arm, if that may as well run after the arm's variables have ended.
std::optional<Edit> removal(const Stmt* arm, const Subject& subject) {
  const auto block =
      isa<CompoundStmt>(arm) ? llvm::expectedToOptional(blockOf(*cast<CompoundStmt>(arm), subject)) : std::nullopt;
  if (!block || block->spans.size() < 2) return std::nullopt;
  const auto last = static_cast<unsigned>(block->spans.size() - 1);
  const Span span = block->spans.back();
  if (block->isLabelled(last) || block->spans[last - 1].end > span.begin || !subject.canMove(span) ||
      subject.count("#", block->whole) != 0 || !exitsOf({*block, last, last + 1}).empty())
    return std::nullopt;
  std::vector<unsigned> ending;
  for (const Decl* decl : Range{*block, 0, last}.declarations()) {
    const auto* variable = dyn_cast<VarDecl>(decl);
    if (!variable || llvm::any_of(subject.mentionsOf(*variable), [&](unsigned at) { return span.contains(at); }))
      return std::nullopt;
  }
  for (const auto [index, object] : llvm::enumerate(subject.analysis.body.objects))
    if (object.kind == ObjectKind::Local && llvm::is_contained(block->statements, object.statement))
      ending.push_back(index);
  auto doubts = llvm::expectedToOptional(proveEarlyEnd(subject, ending, [](unsigned) { return true; }));
  if (!doubts) return std::nullopt;
  crossCheck(subject, ending, {{block->whole.begin, span.begin}}, *doubts);
  requireSameInEveryBuild(subject, block->whole, /*rewritten=*/false, *doubts);
  if (!doubts->empty()) return std::nullopt;
  const auto lines = subject.text.ownLines(span);
  return subject.text.edit(lines && subject.text[*lines].trim() == subject.text[span] ? *lines : span, "");
}

std::optional<Variant> merge(const IfStmt& branch, llvm::ArrayRef<const Stmt*> arms, const Subject& subject) {
  const SourceText& code = subject.text;
  const auto whole = code.exactSpan(branch.getSourceRange());
  const llvm::StringRef await = code[*code.statementSpan(*lastOf(arms.front()))];
  std::vector<Edit> removals;
  for (const Stmt* arm : arms) {
    auto edit = removal(arm, subject);
    if (!edit || !whole || code[*code.statementSpan(*lastOf(arm))] != await) return std::nullopt;
    removals.push_back(std::move(*edit));
  }
  const llvm::StringRef indent = code.indentationAt(whole->begin);
  const std::string gap = code.ownLines(*whole) ? (code.newline() + indent).str() : " ";
  const std::string moved =
      SourceText::reindent(await, code.indentationAt(code.statementSpan(*lastOf(arms.front()))->begin), indent);
  return Variant{.title = text("await once after the branches on {0}", linesOf(*whole, subject)),
                 .edits = {code.edit(*whole, code.edited(*whole, removals) + gap + moved)}};
}

/// The bytes of the slots that only the last statements of `arms` use.
Bytes bytesOnlyFor(llvm::ArrayRef<const Stmt*> arms, const Subject& subject) {
  std::map<unsigned, std::pair<Bytes, Bytes>> slots;  // With them, and without.
  for (const Placement& placement : subject.placements) {
    const Stmt* statement = placement.object ? subject.object(*placement.object).statement : nullptr;
    auto& [with, without] = slots[placement.slot];
    with = std::max(with, placement.occupant.size);
    if (llvm::none_of(arms, [&](const Stmt* arm) { return lastOf(arm) == statement; }))
      without = std::max(without, placement.occupant.size);
  }
  Bytes bytes = 0;
  for (const auto& [with, without] : llvm::make_second_range(slots)) bytes += with - without;
  return bytes;
}

std::vector<Offer> mergeAwaits(const Subject& subject, const llvm::BitVector&, Remedies& remedies) {
  std::vector<Offer> offers;
  for (const Stmt* stmt : subject.outline.order()) {
    const auto* branch = dyn_cast<IfStmt>(stmt);
    if (!branch || !isa_and_nonnull<CompoundStmt>(subject.outline[stmt].parent)) continue;
    bool declares = false;
    const std::vector<const Stmt*> arms = armsOf(branch, declares);
    const auto waits = [&](const Stmt* arm) {
      return isa<Expr>(lastOf(arm)) && containsSuspension(lastOf(arm)) && subject.text.statementSpan(*lastOf(arm));
    };
    if (arms.empty() || !llvm::all_of(arms, waits)) continue;
    const Bytes bytes = bytesOnlyFor(llvm::ArrayRef(arms).drop_front(), subject);
    if (bytes == 0) continue;
    const FunctionDecl* awaited = awaitedIn(lastOf(arms.front()));
    if (auto variant = declares ? std::nullopt : merge(*branch, arms, subject))
      offers.push_back({{std::move(*variant)}, {}, bytes});
    else if (bytes >= leastSaving(0) && awaited &&
             llvm::all_of(arms, [&](const Stmt* arm) { return awaitedIn(lastOf(arm)) == awaited; }))
      remedies.advice.push_back({subject.naming.locate(branch->getBeginLoc()),
                                 reason(Code::MergeAwaits, subject.naming.locate(branch->getBeginLoc()).line,
                                        awaited->getNameAsString(), bytes)});
  }
  return offers;
}

}  // namespace

extern const FrameTweak kMergeAwaits{mergeAwaits};

}  // namespace corosize
