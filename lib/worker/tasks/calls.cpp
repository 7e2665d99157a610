#include "worker/tasks/calls.h"

#include <clang/AST/ASTContext.h>

#include "worker/uses/callees.h"

namespace corosize {

using namespace clang;

CallFinder::CallFinder(Callees& callees, const Definitions& definitions, Mangler symbolOf, Options options)
    : callees_(callees),
      definitions_(definitions),
      symbolOf_(std::move(symbolOf)),
      options_(options),
      tasks_(naming_.ast(), definitions) {}

const CallFinder::Body& CallFinder::plainBody(const FunctionDecl& definition) {
  const auto [at, isNew] = bodies_.try_emplace(&definition);
  if (isNew) at->second = scan(definition);
  return at->second;
}

std::string CallFinder::refer(const FunctionDecl& function) {
  if (const FunctionDecl* body = plainBodyOf(&function); body && forwarders_.insert(body)) plainBody(*body);
  return symbolOf_(function);
}

std::vector<std::string> CallFinder::symbolsOf(const Starters::Outside& outside) const {
  std::set<std::string> symbols;
  for (const FunctionDecl* function : outside.functions) symbols.insert(symbolOf_(*function));
  for (const FunctionDecl* function : outside.pointerCallers) symbols.insert(kPointerCall + symbolOf_(*function));
  return {symbols.begin(), symbols.end()};
}

std::vector<const FunctionDecl*> CallFinder::findConsumers() {
  std::vector<const FunctionDecl*> consumers;
  for (const FunctionDecl* function : definitions_.own) {
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(function) || (!function->isUsed() && function->isInlined()))
      continue;
    bool getsTask = false;
    forEachEvaluated(function->getBody(), [&](const Stmt& stmt) {
      const auto* call = dyn_cast<CallExpr>(&stmt);
      getsTask = getsTask || (call && call->isPRValue() && tasks_.isTask(call->getType()));
    });
    if (getsTask && plainBody(*function).consumes) consumers.push_back(function);
  }
  forwarders_.insert_range(consumers);
  consumers_.insert_range(consumers);
  return consumers;
}

/// Tells other units whether a function that returns no task starts one, or runs functions that may.
Calls CallFinder::callsSeenFromOutside(const FunctionDecl& definition, bool inDetail) {
  const bool runsGiven = mayRunGivenTask(definition, tasks_, callees_);
  if (!runsGiven && !starters_.leadsToStart(definition))
    return {.outside = symbolsOf(starters_.outsideCallees(definition))};
  if (!runsGiven && inDetail && plainBody(definition).contains) return plainBody(definition).calls;
  return {.sites = {{.kind = CallKind::Unknown,
                     .name = naming_.function(definition),
                     .location = naming_.locate(definition.getLocation()),
                     .reason = Code::StartsCoroutine}}};
}

std::vector<Forwarder> CallFinder::takeForwarders() {
  std::vector<Forwarder> forwarders;
  const auto add = [&](const FunctionDecl& definition, Calls calls, const FunctionDecl* calledAs = nullptr) {
    forwarders.push_back({.symbol = symbolOf_(calledAs ? *calledAs : definition),
                          .name = naming_.function(definition),
                          .location = naming_.locate(definition.getLocation()),
                          .internal = !calledAs && !definition.isExternallyVisible(),
                          .calls = std::move(calls),
                          .consumes = !calledAs && consumers_.contains(&definition),
                          .finishes = keepsGivenTask(definition, tasks_, callees_) != Answer::Yes});
  };
  for (const auto& [method, overriders] : definitions_.overriders)
    for (const FunctionDecl* overrider : overriders) {
      if (isInSystemHeader(*overrider)) continue;
      const FunctionDecl* body = options_.acrossUnits ? plainBodyOf(overrider) : nullptr;
      if (tasks_.canOwn(method->getReturnType())) {
        refer(*overrider);
      } else if (body && isShared(*method)) {
        // Other units know it only by what it overrides.
        if (overrider != method || body->isInlined() || body->isTemplateInstantiation())
          add(*body, callsSeenFromOutside(*body, /*inDetail=*/false), method);
      }
    }
  llvm::MapVector<const FunctionDecl*, Calls> others;
  for (const FunctionDecl* function : definitions_.exported)
    if (tasks_.canOwn(function->getReturnType()))
      refer(*function);
    else if (options_.acrossUnits)
      others[function] = callsSeenFromOutside(*function, !isa<CXXConstructorDecl, CXXDestructorDecl>(function));
  for (auto& [function, calls] : others)
    if (!forwarders_.contains(function)) add(*function, std::move(calls));
  for (const FunctionDecl* function : forwarders_) add(*function, std::move(bodies_[function].calls));
  return forwarders;
}

std::vector<Overrider> CallFinder::overriders() {
  std::vector<Overrider> all;
  for (const auto& [method, overriders] : definitions_.overriders)
    if (method->isExternallyVisible() && tasks_.canOwn(method->getReturnType()))
      for (std::string& symbol : symbolsOf({overriders})) all.push_back({symbolOf_(*method), std::move(symbol)});
  return all;
}

OwnChains findOwnChains(Callees& callees, const Definitions& definitions, bool withVendored) {
  const Naming& naming = callees.naming;
  llvm::SetVector<const FunctionDecl*> reached;
  for (const FunctionDecl* coroutine : definitions.coroutines)
    if (!isInSystemHeader(*coroutine) || !isDiscardableGVALinkage(naming.ast().GetGVALinkageForFunction(coroutine)) ||
        (withVendored && !naming.locate(coroutine->getLocation()).file.starts_with('/')))
      reached.insert(coroutine);
  // The finder asks for the symbol of each function that it finds to be called.
  const auto reach = [&](const FunctionDecl& callee) {
    if (const FunctionDecl* definition = callee.getDefinition(); definition && coroutineBodyOf(*definition))
      reached.insert(definition);
    return std::string();
  };
  CallFinder finder(callees, definitions, reach, {});
  OwnChains chains{definitions.coroutines, finder.findConsumers()};
  finder.takeForwarders();
  std::size_t visited = 0;
  while (visited < reached.size()) finder.callsOf(*reached[visited++]);  // Each visit may add to `reached`.
  std::erase_if(chains.coroutines, [&](const FunctionDecl* coroutine) { return !reached.contains(coroutine); });
  return chains;
}

}  // namespace corosize
