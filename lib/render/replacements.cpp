// A rewrite as the YAML of clang-apply-replacements. Clang's own header for this format brings its syntax tree along.
#include <llvm/Support/JSON.h>
#include <llvm/Support/YAMLParser.h>

#include "render/patch.h"

namespace corosize {

llvm::Expected<std::string> printReplacements(const Rewrite& rewrite) {
  constexpr const char* kNoText = "is not UTF-8, which YAML cannot carry; use --diff, or let fix write it";
  const auto quoted = [](llvm::StringRef words) {
    return '"' + llvm::yaml::escape(words, /*EscapePrintable=*/false) + '"';
  };
  std::string items;
  for (const auto& [path, file] : rewrite.files) {
    if (!llvm::json::isUTF8(path)) return failure("the path of {0} {1}", file.name, kNoText);
    for (const clang::tooling::Replacement& change : file.replacements) {
      if (!llvm::json::isUTF8(change.getReplacementText()))
        return failure("the change at {0}:{1} has text that {2}", file.name,
                       1 + llvm::StringRef(file.before).take_front(change.getOffset()).count('\n'), kNoText);
      items += text("\n  - FilePath: {0}\n    Offset: {1}\n    Length: {2}\n    ReplacementText: {3}", quoted(path),
                    change.getOffset(), change.getLength(), quoted(change.getReplacementText()));
    }
  }
  return text("---\nMainSourceFile: ''\nReplacements:{0}\n...\n", items.empty() ? " []" : items);
}

}  // namespace corosize
