#include "project/modules.h"

#include <clang/Basic/TokenKinds.h>
#include <clang/Lex/DependencyDirectivesScanner.h>
#include <llvm/ADT/STLExtras.h>

#include "project/flags.h"

namespace corosize {
namespace {

namespace scan = clang::dependency_directives_scan;

/// "net:socket" for `export module net : socket [[deprecated]];`, and "" for `module;`.
std::string nameDeclaredBy(const scan::Directive& directive, llvm::StringRef code) {
  std::string name;
  for (const scan::Token& token : directive.Tokens.drop_front(directive.Kind == scan::cxx_export_module_decl ? 2 : 1)) {
    if (token.isOneOf(clang::tok::semi, clang::tok::l_square, clang::tok::eod)) break;
    name += code.substr(token.Offset, token.Length);
  }
  return name;
}

std::optional<Unit> standardModule(const std::string& name, const Unit& importer) {
  if (name != "std" && name != "std.compat") return std::nullopt;
  for (const std::string& directory : includeDirectories(importer.compiler.parseFlags))
    for (const std::string& within : {text("bits/{0}.cc", name), text("../../../share/libc++/v1/{0}.cppm", name)})
      if (const std::string file = realPath(within, directory); modificationTime(file)) {
        Unit source = importer;
        source.file = source.spelling = source.name = file;
        source.isInModule = true;
        source.importedAs = name;
        return source;
      }
  return std::nullopt;
}

}  // namespace

bool readModuleDeclaration(Unit& unit) {
  const std::string contents = llvm::expectedToOptional(readFile(unit.file)).value_or("");
  llvm::StringRef code = contents;
  code.consume_front("\xEF\xBB\xBF");
  llvm::SmallVector<scan::Token> tokens;
  llvm::SmallVector<scan::Directive> directives;
  if (!(code.contains("module") || code.contains("import")) ||
      clang::scanSourceForDependencyDirectives(code, tokens, directives))
    return false;
  bool imports = false;
  for (const scan::Directive& directive : directives) {
    imports = imports || directive.Kind == scan::cxx_import_decl;
    if (directive.Kind != scan::cxx_module_decl && directive.Kind != scan::cxx_export_module_decl) continue;
    const std::string name = nameDeclaredBy(directive, code);
    if (name.empty() || name.starts_with(':')) continue;  // The global or the private fragment.
    unit.isInModule = true;
    if (directive.Kind == scan::cxx_export_module_decl || llvm::is_contained(name, ':')) unit.importedAs = name;
  }
  return imports || unit.isInModule;
}

std::optional<Unit> sourceOfModule(const std::string& name, const Unit& importer) {
  if (!importer.modules) return std::nullopt;
  const auto [first, last] = importer.modules->equal_range(name);
  if (first == last) return standardModule(name, importer);
  const auto likeness = [&](const Modules::value_type& entry) {
    const auto isShared = [&](const std::string& flag) { return llvm::is_contained(importer.flags, flag); };
    return std::pair(entry.second.compiler.program == importer.compiler.program,
                     llvm::count_if(entry.second.flags, isShared));
  };
  Unit source = std::ranges::max_element(first, last, {}, likeness)->second;
  source.modules = importer.modules;
  return source;
}

Arguments flagsWithoutModuleFiles(const Unit& unit) {
  Arguments flags = unit.flags;
  std::erase_if(flags, [&](llvm::StringRef flag) {
    // For Clang this flag is about another kind of module.
    if (flag == "-fmodules") return unit.compiler.family == Family::Gcc;
    return flag.consume_front("-fmodule-file=") && sourceOfModule(flag.split('=').first.str(), unit);
  });
  return flags;
}

const char* languageOf(const Unit& unit) { return unit.importedAs.empty() ? "c++" : "c++-module"; }

std::string fileOfModule(std::string name) {
  llvm::replace(name, ':', '-');
  return name + ".pcm";
}

}  // namespace corosize
