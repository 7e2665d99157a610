#include "binary/stack_usage.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

#include "binary/demangle.h"
#include "binary/symbols.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {

llvm::Expected<StackUsage> askForStackUsage(const Build& build) {
  if (!build.unit.compiler.problem.empty())
    return failure("only its own compiler can measure the stack: {0}", build.unit.compiler.problem);
  auto compiler = ExternalCompiler::create(build);
  if (!compiler) return compiler.takeError();
  // GCC's -fstack-usage gives no symbols, and calls every resumption "Frame*)". Its call graph has the same figures.
  const bool isGcc = build.unit.compiler.family == Family::Gcc;
  if (auto ran = compiler->run({"-c", "-fno-lto", isGcc ? "-fcallgraph-info=su" : "-fstack-usage"}); !ran)
    return ran.takeError();
  return readStackUsage(compiler->output(isGcc ? "unit.ci" : "unit.su"), build.unit.compiler.family);
}

llvm::Expected<StackUsage> readStackUsage(const std::string& path, Family family) {
  auto listing = readFile(path);
  if (!listing) return listing.takeError();
  const llvm::Regex entry(family == Family::Gcc ? R"re(([^":]+)" label: .*\\n([0-9]+) bytes \(([a-z,]+)\))re"
                                                : "([^:\t]+)\t([0-9]+)\t([a-z,]+)");
  StackUsage usage;
  std::set<std::string> unbounded{""};
  for (const llvm::StringRef line : llvm::split(*listing, '\n')) {
    llvm::SmallVector<llvm::StringRef, 4> parts;
    Bytes bytes = 0;
    if (!entry.match(line, &parts) || parts[2].getAsInteger(10, bytes)) continue;
    const Part part = partNamed(parts[1]);
    const std::string owner = part.kind == Part::Other || part.kind == Part::Resume ? part.owner.str() : "";
    usage[owner] = std::max(usage[owner], bytes);
    if (parts[3] == "dynamic") unbounded.insert(owner);
  }
  for (const std::string& symbol : unbounded) usage.erase(symbol);
  return usage;
}

bool isLocalTo(llvm::StringRef function, llvm::StringRef outer) {
  // Microsoft's mangling abbreviates the outer function differently within its lambda.
  if (outer.starts_with("?"))
    return function.contains("<lambda_") &&
           bareName(nameOfSymbol(function.str())).starts_with(bareName(nameOfSymbol(outer.str())) + "::(lambda)");
  return function.consume_front("_ZZ") && outer.consume_front("_Z") && function.starts_with(outer);
}

StackUse stackUseOf(const std::string& symbol, const StackUsage& usage) {
  StackUse use;
  for (const auto& [function, bytes] : usage) {
    if (function == symbol) use.own = bytes;
    if (isLocalTo(function, symbol)) use.lambdas = std::max(use.lambdas, bytes);
  }
  return use;
}

}  // namespace corosize
