#include "unit/measure.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>

#include "layout/gcc.h"
#include "layout/other_clang.h"
#include "layout/symbols.h"
#include "model/error.h"
#include "project/compiler.h"

namespace corosize {
namespace {

using Measured = std::vector<std::optional<Layout>>;

std::optional<Layout> take(Layouts& layouts, const std::string& symbol) {
  auto node = layouts.frames.extract(symbol);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

std::optional<Layout> approximate(Coroutine& coroutine, Layouts& lowered, const std::string& why) {
  std::optional<Layout> layout = take(lowered, coroutine.symbol);
  coroutine.basis = layout ? Basis::Lowered : Basis::Source;
  coroutine.approximate = true;
  coroutine.notes.push_back(
      text("approximate, from {0}: {1}", layout ? ourCompiler().version : "the source alone", why));
  return layout;
}

Measured adoptGcc(const Build& build, Layouts theirs, std::vector<Coroutine>& coroutines) {
  for (auto& [symbol, layout] : theirs.frames) layout.location.file = relativeTo(build.root, layout.location.file);
  const std::vector<std::string> symbols = pairSymbols(coroutines, theirs);
  Measured measured;
  for (auto [coroutine, symbol] : llvm::zip(coroutines, symbols)) {
    measured.push_back(take(theirs, symbol));
    coroutine.basis = Basis::Compiler;
    if (measured.back() && symbol != coroutine.symbol) coroutine.linkName = std::exchange(coroutine.symbol, symbol);
  }
  for (auto& [symbol, layout] : theirs.frames) {
    coroutines.push_back({.symbol = symbol,
                          .name = llvm::demangle(symbol),
                          .location = layout.location,
                          .system = layout.location.file.starts_with("/"),
                          .basis = Basis::Compiler,
                          .notes = {"only GCC compiles this coroutine, so its source was not analysed"}});
    measured.emplace_back(std::move(layout));
  }
  return measured;
}

}  // namespace

Measured measure(const Build& build, Layouts& lowered, std::vector<Coroutine>& coroutines) {
  const Compiler& compiler = build.unit.compiler;
  Measured measured;
  if (compiler.family == Family::Ours || (coroutines.empty() && compiler.family != Family::Gcc)) {
    for (Coroutine& coroutine : coroutines) {
      coroutine.basis = Basis::Lowered;
      measured.push_back(take(lowered, coroutine.symbol));
    }
    return measured;
  }

  llvm::Expected<Layouts> theirs = !compiler.problem.empty()        ? failure("{0}", compiler.problem)
                                   : compiler.family == Family::Gcc ? askGcc(build)
                                                                    : askOtherClang(build, lowered);
  if (!theirs) {
    const std::string why = llvm::toString(theirs.takeError());
    for (Coroutine& coroutine : coroutines) measured.push_back(approximate(coroutine, lowered, why));
    return measured;
  }
  if (compiler.family == Family::Gcc) return adoptGcc(build, std::move(*theirs), coroutines);

  for (auto& [symbol, layout] : theirs->frames) layout.location.file = relativeTo(build.root, layout.location.file);
  for (auto [coroutine, symbol] : llvm::zip(coroutines, pairSymbols(coroutines, *theirs))) {
    std::optional<Layout> layout = take(*theirs, symbol);
    coroutine.basis = Basis::Compiler;
    if (layout && symbol != coroutine.symbol) coroutine.linkName = std::exchange(coroutine.symbol, symbol);
    if (layout && layout->rounded) {
      coroutine.approximate = true;
      coroutine.notes.push_back(
          text("approximate: {0} gave only a size rounded up to the alignment", compiler.version));
    }
    measured.push_back(
        layout ? std::move(layout)
               : approximate(coroutine, lowered, compiler.version + " does not emit it, since nothing uses it"));
  }
  return measured;
}

}  // namespace corosize
