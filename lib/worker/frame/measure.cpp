#include "worker/frame/measure.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/TargetParser/Triple.h>

#include "binary/gcc.h"
#include "binary/symbols.h"
#include "project/compiler.h"
#include "project/flags.h"
#include "support/error.h"
#include "worker/layout/other_clang.h"

namespace corosize {
namespace {

std::optional<Layout> take(Layouts& layouts, const std::string& symbol) {
  auto node = layouts.frames.extract(symbol);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

Measured approximate(const Definition& coroutine, Layouts& lowered, const Reason& why) {
  std::optional<Layout> layout = take(lowered, coroutine.symbol);
  const Reason from = layout ? reason(Code::FromOurClang, ourCompiler().version) : Code::FromSource;
  return {coroutine,
          {.basis = layout ? Basis::Lowered : Basis::Source, .approximate = true, .notes = {because(from, why)}},
          std::move(layout)};
}

/// Takes each coroutine's frame out of another compiler's, whose symbol it then bears.
std::vector<Measured> adopt(const Build& build, Layouts& theirs, llvm::ArrayRef<Definition> coroutines) {
  for (auto& [symbol, layout] : theirs.frames) layout.location.file = relativeTo(build.root, layout.location.file);
  std::vector<Measured> measured;
  for (const auto [coroutine, symbol] : llvm::zip(coroutines, pairSymbols(coroutines, theirs))) {
    Measured& one = measured.emplace_back(Measured{coroutine, {.basis = Basis::Compiler}, take(theirs, symbol)});
    if (one.layout && symbol != coroutine.symbol)
      one.definition.linkName = std::exchange(one.definition.symbol, symbol);
  }
  return measured;
}

/// The compiler should have given it a frame, so the report is incomplete.
Skipped lost(const Unit& unit, const Definition& coroutine) {
  return {SkippedKind::Unit,
          unit.name,
          {unit.name},
          reason(Code::FrameNotFound, coroutine.name, coroutine.location.file, coroutine.location.line,
                 unit.compiler.version)};
}

/// Accounts for the coroutines that have no frame among GCC's.
void explainAbsences(const Build& build, llvm::ArrayRef<Measured> measured, const Layouts& unpaired,
                     const std::vector<bool>& instantiated, std::vector<Skipped>& skipped) {
  const bool gaveFrames =
      !unpaired.frames.empty() || llvm::any_of(measured, [](const Measured& one) { return one.layout.has_value(); });
  auto placeless = llvm::count_if(unpaired.frames, [](const auto& frame) { return frame.second.location.line == 0; });
  std::optional<std::set<Location>> seen;
  for (const auto [index, one] : llvm::enumerate(measured)) {
    if (one.layout) continue;
    const Definition& coroutine = one.definition;
    if (!seen) seen = llvm::expectedToOptional(linesSeenByGcc(build)).value_or(std::set<Location>());
    const std::string file = realPath(coroutine.location.file, build.root);
    const auto first = seen->lower_bound({file, coroutine.location.line});
    // GCC lays out an imported coroutine in the unit of its module.
    const auto inFile = seen->lower_bound({file, 0});
    if (!build.imported.empty() && !seen->empty() && (inFile == seen->end() || inFile->file != file)) continue;
    const bool hidden = !seen->empty() && (first == seen->end() || *first > Location{file, coroutine.endLine});
    const Reason why = hidden                              ? Code::PreprocessedAway
                       : instantiated[index] && gaveFrames ? Code::NotInstantiated
                       : placeless-- > 0                   ? Code::ListedUnderOtherName
                                                           : Reason();
    if (why.empty()) return skipped.push_back(lost(build.unit, coroutine));
    skipped.push_back({SkippedKind::Coroutine, coroutine.name, coroutine.location,
                       because(reason(Code::NoFrame, build.unit.compiler.version), why), coroutine.system});
  }
}

/// What is left of GCC's frames once ours are taken.
void addUnseen(Layouts& theirs, std::vector<Measured>& measured) {
  for (auto& [symbol, layout] : theirs.frames) {
    Definition definition{.symbol = symbol,
                          .name = llvm::demangle(symbol),
                          .location = layout.location,
                          .system = layout.location.file.starts_with("/")};
    measured.push_back(
        {std::move(definition), {.basis = Basis::Compiler, .notes = {Code::OnlyGccCompiles}}, std::move(layout)});
  }
}

}  // namespace

std::vector<Measured> measure(const Build& build, Layouts& lowered, llvm::ArrayRef<Definition> coroutines,
                              const std::vector<bool>& instantiated, std::vector<Skipped>& skipped) {
  const Compiler& compiler = build.unit.compiler;
  std::vector<Measured> measured;
  if (compiler.family == Family::Ours || (coroutines.empty() && compiler.family != Family::Gcc)) {
    for (const Definition& coroutine : coroutines) {
      measured.push_back({coroutine, {.basis = Basis::Lowered}, take(lowered, coroutine.symbol)});
      if (!measured.back().layout && skipped.empty()) skipped.push_back(lost(build.unit, coroutine));
    }
    return measured;
  }

  llvm::Expected<Layouts> theirs = !compiler.problem.empty()        ? failure("{0}", compiler.problem)
                                   : compiler.family == Family::Gcc ? askGcc(build)
                                                                    : askOtherClang(build, lowered);
  if (!theirs) {
    if (compiler.problem.empty()) recordMishap(build.inputs);
    const Reason why = reason(Code::CompilerFailed, llvm::toString(theirs.takeError()));
    for (const Definition& coroutine : coroutines) measured.push_back(approximate(coroutine, lowered, why));
    return measured;
  }
  measured = adopt(build, *theirs, coroutines);
  // What another Clang gives no frame keeps ours, and with that our verdicts.
  for (const Measured& one : measured)
    if (auto ours = lowered.elisions.extract(one.definition.symbol); ours && !one.layout)
      theirs->elisions.insert(std::move(ours));
  lowered.elisions = std::move(theirs->elisions);
  if (compiler.family == Family::Gcc) {
    explainAbsences(build, measured, *theirs, instantiated, skipped);
    addUnseen(*theirs, measured);
    return measured;
  }
  for (Measured& one : measured) {
    if (!one.layout) {
      one = approximate(one.definition, lowered, reason(Code::NotEmitted, compiler.version));
    } else if (one.layout->size == 0) {
      if (skipped.empty()) skipped.push_back(lost(build.unit, one.definition));
      one.layout.reset();
    } else if (one.layout->rounded) {
      one.frame.approximate = true;
      one.frame.notes.push_back(reason(Code::RoundedSize, compiler.version));
    }
  }
  return measured;
}

Toolchain toolchainOf(const Unit& unit, const llvm::Triple& parsed) {
  // GCC gives the name of the target that it was configured for, whatever -m32 or -march make of it.
  const llvm::Triple named(llvm::Triple::normalize(unit.compiler.target));
  std::string target = unit.compiler.target.empty() ? parsed.str() : unit.compiler.target;
  if (!unit.compiler.target.empty()) {
    if (named.isArch64Bit() != parsed.isArch64Bit() || named.isLittleEndian() != parsed.isLittleEndian())
      target.replace(0, target.find('-'), parsed.getArchName());
    if (named.isX32() != parsed.isX32())
      target.replace(target.rfind('-') + 1, target.size(), parsed.getEnvironmentName());
  }
  Arguments flags = unit.flags;
  llvm::append_range(flags, unit.compiler.parseFlags);
  return {unit.compiler.version, target, optimizationLevel(flags)};
}

std::vector<Reason> caveatsOf(const Unit& unit) {
  const bool byScript = llvm::is_contained(unit.compiler.parseFlags, "-fno-lto");
  if (!(unit.linkTimeOptimization || byScript) || unit.compiler.family == Family::Gcc) return {};
  std::vector<Reason> caveats{Code::WithoutLto};
  if (asksForCfi(unit.flags)) caveats.emplace_back(Code::WithoutCfi);
  return caveats;
}

}  // namespace corosize
