#include "project/modules.h"

#include <clang/Basic/TokenKinds.h>
#include <clang/Lex/DependencyDirectivesScanner.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "project/flags.h"
#include "support/error.h"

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

/// Compilers accept code on the line of a module declaration or an import, and Clang's scanner does not.
std::string withDeclarationsAlone(llvm::StringRef code) {
  const auto declares = [](llvm::StringRef line) {
    line = line.ltrim();
    line.consume_front("export");
    const llvm::StringRef word = line.ltrim().take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    return (word == "module" || word == "import") && line.contains(';');
  };
  std::string result;
  for (llvm::StringRef line : llvm::split(code, '\n')) {
    for (; declares(line); line = line.split(';').second) result.append(line.split(';').first).append(";\n");
    result.append(line).push_back('\n');
  }
  return result;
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

std::string fileOf(const std::string& module, const Unit& unit) {
  const auto found = unit.moduleFiles.find(module);
  return found == unit.moduleFiles.end() ? "" : found->second;
}

/// CMake puts the objects of a target under a directory NAME.dir.
llvm::StringRef targetOf(llvm::StringRef object) { return object.contains(".dir/") ? object.split(".dir/").first : ""; }

/// What speaks for `source` being the one that `importer` means, the surest first.
auto evidenceFor(const Unit& source, const Unit& importer) {
  const std::string made = fileOf(source.importedAs, source);
  const auto isSearchedFor = [&](llvm::StringRef flag) {
    return flag.consume_front("-fprebuilt-module-path=") &&
           realPath(fileOfModule(source.importedAs), realPath(flag, importer.directory)) == made;
  };
  const std::string named = fileOf(source.importedAs, importer);
  const std::string target = targetOf(fileOf("", importer)).str();
  return std::tuple(named.empty() ? llvm::any_of(importer.flags, isSearchedFor) : named == made,
                    source.compiler.program == importer.compiler.program, source.directory == importer.directory,
                    !target.empty() && targetOf(fileOf("", source)) == target);
}

}  // namespace

void readModuleFiles(const Arguments& command, const std::string& output, Unit& unit) {
  const auto note = [&](llvm::StringRef module, llvm::StringRef file) {
    unit.moduleFiles[module.str()] = realPath(file.trim(), unit.directory);
  };
  unit.moduleFiles[""] = output;
  for (llvm::StringRef word : command) {
    if (word.consume_front("-fmodule-file=") && word.contains('=')) {
      note(word.split('=').first, word.split('=').second);
    } else if (word.consume_front("-fmodule-mapper=")) {
      const std::string map = llvm::expectedToOptional(readFile(realPath(word, unit.directory))).value_or("");
      for (const llvm::StringRef line : llvm::split(map, '\n'))
        if (line.contains(' ')) note(line.split(' ').first, line.split(' ').second);
    } else if (word.consume_front("-fmodule-output=")) {
      note(unit.importedAs, word);
    } else if (word == "--precompile") {
      note(unit.importedAs, output);
    } else if (word == "-fmodule-output") {
      note(unit.importedAs, llvm::StringRef(output).rsplit('.').first.str() + ".pcm");
    }
  }
}

bool readModuleDeclaration(Unit& unit) {
  const std::string contents = llvm::expectedToOptional(readFile(unit.file)).value_or("");
  llvm::StringRef written = contents;
  written.consume_front("\xEF\xBB\xBF");
  if (!written.contains("module") && !written.contains("import")) return false;
  const std::string code = withDeclarationsAlone(written);
  llvm::SmallVector<scan::Token> tokens;
  llvm::SmallVector<scan::Directive> directives;
  if (clang::scanSourceForDependencyDirectives(code, tokens, directives)) return false;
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
  const auto evidence = [&](const Modules::value_type& entry) { return evidenceFor(entry.second, importer); };
  const Modules::value_type& likeliest = *std::ranges::max_element(first, last, {}, evidence);
  Unit source = likeliest.second;
  for (const Modules::value_type& entry : llvm::make_range(first, last))
    if (const Unit& other = entry.second;
        evidence(entry) == evidence(likeliest) && (other.file != source.file || other.flags != source.flags))
      source.problem = text(
          "another command makes a module of that name from {0}; build the project, so that its module maps say which "
          "is meant",
          other.name);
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
