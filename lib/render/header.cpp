// A C++ header of constants, for sizing static pools. A pool that is too small corrupts memory or stops the program,
// so it has no figure that is not exact.
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

#include "model/spelling.h"
#include "render/format.h"
#include "render/wording.h"
#include "support/error.h"
#include "support/names.h"

namespace corosize {
namespace {

llvm::Error objection(const Report& report) {
  std::string lines;
  for (const Skipped& skipped : report.skipped)
    if (skipped.kind == SkippedKind::Unit) lines += text("\n  {0}: {1}", skipped.name, word(skipped.reason));
  for (const Coroutine& coroutine : report.coroutines) {
    const Chain& chain = coroutine.chain;
    const std::string why = coroutine.approximate             ? "its size is approximate"
                            : chain.approximate               ? "a size in its chain is approximate"
                            : chain.bound == Bound::Recursive ? "its chain is recursive"
                            : chain.bound == Bound::AtLeast ? "its chain is incomplete: " + wordAll(chain.unknown, "; ")
                                                            : "";
    if (coroutine.listed && !why.empty())
      lines += text("\n  {0}: {1}: {2}", placeText(coroutine.location), shorten(coroutine.name, 60), why);
  }
  return lines.empty() ? llvm::Error::success()
                       : failure("no header is written, since it would not be exact:{0}", lines);
}

/// "ns::Server<int>::serve(Socket)" gives "ns_Server_serve". It is never a reserved name.
std::string identifierFor(llvm::StringRef name) {
  std::string identifier;
  for (const char c : bareName(name))
    if (llvm::isAlnum(c) || !llvm::isASCII(c))
      identifier += c;
    else if (!identifier.empty() && identifier.back() != '_')
      identifier += '_';
  identifier = llvm::StringRef(identifier).rtrim('_').str();
  return identifier.empty() || llvm::isDigit(identifier.front()) ? "coroutine" + identifier : identifier;
}

struct Figures {
  void cover(const Coroutine& coroutine) {
    frame = std::max(frame, coroutine.size);
    align = std::max(align, coroutine.align);
    chain = std::max(chain, coroutine.chain.peakBytes);
    allocations = std::max(allocations, coroutine.chain.allocations);
  }

  std::string print(llvm::StringRef prefix) const {
    std::string lines;
    for (const auto& [name, value] : {std::pair("frame_size", frame), std::pair("frame_align", align),
                                      std::pair("chain_peak", chain), std::pair("chain_allocations", allocations)})
      lines += text("inline constexpr std::size_t {0}{1} = {2};\n", prefix, name, value);
    return lines;
  }

  Bytes frame = 0;
  Bytes align = 1;
  Bytes chain = 0;
  std::uint64_t allocations = 0;
};

std::string renderFrames(const Report& report, const Context&) {
  Figures largest;
  std::map<std::string, Figures> byName;
  std::set<std::string> toolchains;
  for (const Coroutine& coroutine : report.coroutines) {
    // A library's frames come from the same pool.
    largest.cover(coroutine);
    toolchains.insert(printable(describe(coroutine.toolchain)));
    if (coroutine.listed) byName[identifierFor(coroutine.name)].cover(coroutine);
  }
  std::string header = text(
      "// Written by `corosize report --format header`. True only for: {0}.\n#pragma once\n\n"
      "#include <cstddef>\n\nnamespace corosize::frames {{\n\n// The most of any coroutine.\n{1}",
      toolchains.empty() ? "no coroutine" : llvm::join(toolchains, ", "), largest.print(""));
  for (const auto& [name, figures] : byName) header += "\n" + figures.print(name + "_");
  return header + "\n}  // namespace corosize::frames\n";
}

}  // namespace

extern const Format kHeader{.name = "header", .frames = renderFrames, .objection = objection};

}  // namespace corosize
