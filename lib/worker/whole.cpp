#include "worker/whole.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/FrontendActions.h>

#include "binary/stack_usage.h"
#include "worker/frontend/parse.h"

namespace corosize {
namespace {

llvm::Expected<StackUsage> stackUsageOf(const Build& build) {
  if (build.unit.compiler.family != Family::Ours) {
    // The compiler gets the overlay, and the modules, for the files that the unit is known to read.
    if (!build.overlay.empty() || build.unit.modules) {
      auto frontEnd = FrontEnd::create(build);
      clang::SyntaxOnlyAction parse;
      if (llvm::Error error = frontEnd ? frontEnd->run(parse) : frontEnd.takeError()) return error;
    }
    return askForStackUsage(build);
  }
  auto scratch = Scratch::create();
  if (!scratch) return scratch.takeError();
  auto frontEnd = FrontEnd::create(build);
  if (!frontEnd) return frontEnd.takeError();
  const std::string listing = *scratch / "unit.su";
  if (llvm::Error error = writeFile(listing, "")) return error;  // A unit with no function writes none.
  clang::CodeGenOptions& options = frontEnd->invocation().getCodeGenOpts();
  options.StackUsageOutput = listing;
  options.CoverageNotesFile.clear();
  clang::EmitCodeGenOnlyAction compile;
  if (llvm::Error error = frontEnd->run(compile)) return error;
  return readStackUsage(listing, Family::Ours);
}

llvm::Error parseWithWarnings(const Build& build) {
  if (build.unit.compiler.family != Family::Ours) {
    auto compiler = ExternalCompiler::create(build);
    return compiler ? compiler->run({"-fsyntax-only"}, /*withWarnings=*/true).takeError() : compiler.takeError();
  }
  auto frontEnd = FrontEnd::create(build, /*withWarnings=*/true);
  clang::SyntaxOnlyAction parse;
  return frontEnd ? frontEnd->run(parse) : frontEnd.takeError();
}

}  // namespace

llvm::Expected<Report> measureStacks(const Build& build) {
  auto usage = stackUsageOf(build);
  if (!usage) return usage.takeError();
  Report report;
  for (const auto& [symbol, bytes] : *usage) report.coroutines.push_back({{.symbol = symbol}, {.stack = bytes}});
  return report;
}

llvm::Error checkWarnings(const Build& build) {
  const auto isFatal = [](llvm::StringRef flag) { return flag.starts_with("-Werror") || flag.ends_with("-errors"); };
  if (build.overlay.empty() || llvm::none_of(build.unit.warnings, isFatal)) return llvm::Error::success();
  llvm::Error edited = parseWithWarnings(build);
  // The edits are not to blame for what fails without them.
  if (edited && llvm::errorToBool(parseWithWarnings({build.unit, build.root, {}, build.inputs, build.imported}))) {
    llvm::consumeError(std::move(edited));
    return llvm::Error::success();
  }
  return edited;
}

}  // namespace corosize
