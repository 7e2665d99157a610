#include "worker/lint/races.h"

#include "worker/lint/guards.h"
#include "worker/pointers/library_types.h"
#include "worker/uses/referent.h"

namespace corosize {

using namespace clang;

namespace {

/// Whether only the coroutine runs it, at any depth.
bool isPartOf(const FunctionDecl& function, const Spot& spot, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 3;
  const llvm::ArrayRef<Mention> calls = spot.mentions.of(function);
  return spot.function.Encloses(&function) ||
         (depth < kMaxDepth && !coroutineBodyOf(function) && !calls.empty() &&
          llvm::all_of(calls, [&](const Mention& call) { return isPartOf(*call.function, spot, depth + 1); }));
}

/// `sessions.find(id)`: two calls of the coroutine may well ask for one element.
bool isChosenByCaller(const Hold& hold) {
  bool is = false;
  for (const Expr* key : llvm::drop_begin(invocationOf(*hold.source)->arguments))
    forEachEvaluated(key, [&](const Stmt& part) { is = is || isa_and_nonnull<ParmVarDecl>(variableIn(&part)); });
  return is;
}

/// A coroutine's own changes are taken to keep order, as in a queue's one reader, unless its calls compete.
bool isByOthers(const Change& change, const Hold& hold, const Spot& spot) {
  if (change.function->isMain() && !change.removes && isa<VarDecl>(change.container.root)) return false;
  return !isPartOf(*change.function, spot) || change.expr == hold.source ||
         (!change.removesOwn && isChosenByCaller(hold));
}

/// Bytes that a coroutine fills are the buffer of one task, and no state that tasks share.
bool isOwnBuffer(const Change& change, const Spot& spot) {
  const Types elements = templateTypes(change.type->getAsCXXRecordDecl());
  const auto fills = [&](const Mention& mention) {
    if (!coroutineBodyOf(*mention.function)) return false;
    const Use use = useOf(*mention.expr, spot.callees.outlineOf(*mention.function));
    return use.isObject() ? changeBy(*cast<Expr>(use.user), *mention.function, spot.callees).has_value()
                          : use.kind == Use::Passed && spot.callees.changes(use);
  };
  return !elements.empty() && (elements.front()->isCharType() || elements.front()->isStdByteType()) &&
         llvm::any_of(spot.mentions.of(*change.container.root), fills);
}

/// Whether a local has taken the element over, or shares in what a smart pointer holds.
bool isTakenOver(llvm::ArrayRef<Hold> holds, const Spot& spot) {
  const auto isOurs = [&](const Expr* expr) {
    const Place place = expr && expr->isGLValue() ? placeOf(*expr, spot.callees) : Place();
    return place == holds.back().container;
  };
  return llvm::any_of(spot.outline.order(), [&](const Stmt* stmt) {
    const auto call = invocationOf(*stmt);
    if (!call || !call->named || llvm::none_of(call->arguments, isOurs)) return false;
    const llvm::StringRef name = identifierOf(call->named);
    if (name == "splice" || name == "swap") return call->arguments.size() > 1 && !isOurs(call->arguments.front());
    const bool takes =
        isa<CXXConstructExpr>(stmt) ? holds.back().storage == Storage::None : name == "extract" || name == "exchange";
    return takes && useOf(*cast<Expr>(stmt), spot.outline).kind == Use::Bound;
  });
}

/// For a container that is a parameter, those that callers give, unless they may hold a guard.
std::vector<Place> placesOf(const Place& container, const Spot& spot) {
  const auto* parameter = dyn_cast<ParmVarDecl>(container.root);
  if (!parameter) return {container};
  std::vector<Place> places;
  for (const auto [caller, name] : spot.mentions.of(spot.function)) {
    const Outline& outline = spot.callees.outlineOf(*caller);
    const Stmt* user = outline[name].parent;
    if (isa_and_nonnull<ImplicitCastExpr>(user)) user = outline[user].parent;
    const auto call = user ? invocationOf(*user) : std::nullopt;
    const unsigned index = call ? parameter->getFunctionScopeIndex() + call->hasObject : 0;
    if (!call || !declaresSameEntity(call->named, &spot.function) || index >= call->arguments.size() ||
        !Guards({spot, *user, *caller, outline, nullptr}).empty())
      continue;
    if (const Place given = placeOf(*call->arguments[index], spot.callees); given.root)
      places.push_back({given.root, given.depth + container.depth});
  }
  return places;
}

}  // namespace

const Change* raceWith(llvm::ArrayRef<Hold> holds, const Spot& spot) {
  for (const Hold& hold : llvm::reverse(holds))
    for (const Place& place : placesOf(hold.container, spot))
      for (const Change& change : spot.mentions.changesOf(place))
        if (hold.isLostBy(change) && isByOthers(change, hold, spot) && !isOwnBuffer(change, spot))
          return isTakenOver(holds, spot) ? nullptr : &change;
  return nullptr;
}

bool isStampOf(const VarDecl& local, const Change& change, const Spot& spot) {
  const ValueDecl* copied = local.isLocalVarDecl() && local.getInit() && local.getType()->isIntegerType()
                                ? placeOf(*local.getInit(), spot.callees).root
                                : nullptr;
  return copied && llvm::any_of(spot.mentions.of(*copied), [&](const Mention& mention) {
           return mention.function == change.function &&
                  useOf(*mention.expr, spot.callees.outlineOf(*mention.function)).kind == Use::Written;
         });
}

}  // namespace corosize
