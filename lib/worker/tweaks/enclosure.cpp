#include "worker/tweaks/enclosure.h"

#include "support/error.h"
#include "worker/pointers/library_types.h"
#include "worker/tasks/promise.h"
#include "worker/tweaks/jumps.h"
#include "worker/tweaks/proof.h"

namespace corosize {

using namespace clang;

namespace {

/// The objects that end with the enclosure: its variables but the carried ones, and temporaries bound to them.
std::vector<unsigned> endingWith(const Subject& subject, const Enclosure& enclosure, bool atAnyDepth) {
  std::vector<unsigned> ending;
  if (enclosure.move) ending.push_back(enclosure.move->object);
  const unsigned begin = subject.outline[enclosure.range.statements().front()].begin;
  const unsigned end = subject.outline[enclosure.range.statements().back()].end;
  for (const auto [index, object] : llvm::enumerate(subject.analysis.body.objects)) {
    const Outline::Node where = subject.outline[object.statement];
    if (where.begin < begin || where.end > end || llvm::is_contained(enclosure.carried, object.variable)) continue;
    const bool inBlock =
        object.kind == ObjectKind::Local && llvm::is_contained(enclosure.range.statements(), object.statement);
    if (inBlock || (atAnyDepth && (object.kind == ObjectKind::Local || isa<CoreturnStmt>(object.statement))))
      ending.push_back(index);
  }
  return ending;
}

/// A fix is about large objects. Any other that has a destructor is not its to end.
bool isBystander(const Subject& subject, const Enclosure& enclosure, unsigned object) {
  return object != enclosure.object && subject.object(object).type.isDestructedType() && !subject.isLarge(object);
}

/// Whether destructors could tell if they ran before a co_return that moves out of the range, and not after it.
bool isSeenByDestructors(const Stmt* exit, const Range& range, const Subject& subject) {
  const auto* leaving = dyn_cast<CoreturnStmt>(exit);
  return leaving && !(onlyStores(*leaving) && (hasConstantOperand(*leaving) || returnsOperand(range, subject)));
}

/// A macro that stands among the statements, and not within one, may declare a variable in another build.
bool mayDeclareMore(const Range& range, const Subject& subject) {
  return llvm::any_of(subject.varying, [&](const VaryingCode& code) {
    const auto holds = [&](Span statement) { return statement.begin < code.begin && code.end <= statement.end; };
    return range.span().overlaps({code.begin, code.end}) && llvm::none_of(range.block.spans, holds);
  });
}

llvm::Expected<Doubts> prove(const Subject& subject, const Enclosure& enclosure, bool atAnyDepth) {
  const Range& range = enclosure.range;
  const Move* move = enclosure.move;
  const bool toBlockEnd = !enclosure.precomputed && range.end >= restBeforeJump(range.block, range.first).end;
  std::vector<unsigned> ending = endingWith(subject, enclosure, atAnyDepth);
  if (toBlockEnd && !atAnyDepth) ending.resize(move && move->endsSooner ? 1 : 0);
  const Span span = range.span();
  auto doubts = proveEarlyEnd(subject, ending, [&](unsigned holder) {
    const VarDecl* variable = subject.object(holder).variable;
    return variable && (subject.text.offsetOf(variable->getLocation()) < span.begin ||
                        llvm::is_contained(enclosure.carried, variable));
  });
  if (!doubts) return doubts;
  for (const unsigned object : toBlockEnd ? std::vector<unsigned>() : endingWith(subject, enclosure, false))
    if (isBystander(subject, enclosure, object))
      doubts->push_back(reason(Code::BystanderEnds, subject.frame.objects[object].name));
  crossCheck(subject, ending,
             {span, move ? move->origin() : span, enclosure.precomputed ? enclosure.precomputed->moved : span},
             *doubts);
  if (ending.empty() && !move && (toBlockEnd || range.end == range.first + 1 || !mayDeclareMore(range, subject)))
    requireMovableInEveryBuild(subject, span, *doubts);
  else
    requireSameInEveryBuild(subject, span, /*rewritten=*/false, *doubts);
  requireKnownKinds(subject, range.statements(), *doubts);
  if (move) llvm::append_range(*doubts, move->doubts);
  return doubts;
}

}  // namespace

Range restBeforeJump(const Block& block, unsigned first) {
  const auto size = static_cast<unsigned>(block.spans.size());
  const bool jumps =
      isa<BreakStmt, ContinueStmt>(block.statements.back()) && size > first + 1 && !block.isLabelled(size - 1);
  return {block, first, size - jumps};
}

unsigned endOfUses(const Subject& subject, const VarDecl& variable, const Enclosure& enclosure) {
  const Block& block = enclosure.range.block;
  unsigned end = 0;
  for (const unsigned offset : subject.mentionsOf(variable))
    if (const bool isSplit = enclosure.precomputed && enclosure.precomputed->moved.contains(offset);
        block.whole.contains(offset))
      end = std::max(end, std::min<unsigned>(block.indexAt(offset) + !isSplit, block.spans.size()));
  return end;
}

llvm::Error closeOver(const Subject& subject, Enclosure& enclosure, bool carriesBystanders) {
  Range& range = enclosure.range;
  for (unsigned before = 0; std::exchange(before, range.end) != range.end;) {
    while (range.end < range.block.spans.size() && range.block.spans[range.end].begin < range.span().end) ++range.end;
    enclosure.carried.clear();
    for (const Decl* decl : range.declarations()) {
      const auto* variable = dyn_cast<VarDecl>(decl);
      const auto object = variable ? subject.objectOf(*variable) : std::nullopt;
      const bool usedLater = variable && endOfUses(subject, *variable, enclosure) > range.end;
      if (object && (usedLater || (carriesBystanders && isBystander(subject, enclosure, *object))))
        enclosure.carried.push_back(variable);
      if ((!variable || (!variable->hasLocalStorage() && usedLater)) && range.end != range.block.spans.size())
        return refusal(Code::NameLeavesScope, subject.naming.locate(decl->getLocation()).line);
    }
    const std::vector<unsigned> ending = endingWith(subject, enclosure, false);
    for (const VarDecl* variable : enclosure.carried) {
      const unsigned holder = *subject.objectOf(*variable);
      const bool sharesDeclaration = !cast<DeclStmt>(subject.outline.declarationOf(variable))->isSingleDecl() &&
                                     !variable->getType()->isArithmeticType();
      if (sharesDeclaration || isa<DecompositionDecl>(variable) ||
          llvm::any_of(ending, [&](unsigned target) { return subject.reaches(holder, target); }))
        range.end = std::max(range.end, endOfUses(subject, *variable, enclosure));
    }
  }
  return llvm::Error::success();
}

llvm::Expected<Doubts> proveScope(const Subject& subject, const Enclosure& enclosure) {
  return prove(subject, enclosure, false);
}

llvm::Expected<Doubts> proveChild(const Subject& subject, const Enclosure& enclosure, bool passesResult) {
  // A promise may build a class from the constant that it is given.
  const Types results = templateTypes(subject.analysis.body.function->getReturnType()->getAsCXXRecordDecl());
  const bool isScalar = results.empty() || !results.front()->isRecordType();
  return prove(subject, enclosure, !passesResult && llvm::any_of(exitsOf(enclosure.range), [&](const Stmt* exit) {
                 const auto* leaving = dyn_cast<CoreturnStmt>(exit);
                 return leaving && !(hasConstantOperand(*leaving) && (isScalar || onlyStores(*leaving)));
               }));
}

llvm::Expected<Doubts> proveCall(const Subject& subject, const Enclosure& enclosure) {
  return prove(subject, enclosure, llvm::any_of(exitsOf(enclosure.range), [&](const Stmt* exit) {
                 return isSeenByDestructors(exit, enclosure.range, subject);
               }));
}

}  // namespace corosize
