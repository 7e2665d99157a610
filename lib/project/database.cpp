#include "project/database.h"

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "project/compiler.h"
#include "project/flags.h"
#include "project/launch.h"
#include "project/modules.h"
#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using Entry = clang::tooling::CompileCommand;

constexpr const char* kDatabaseName = "compile_commands.json";
constexpr const char* kDatabaseRemedy =
    "make one (cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, meson setup, or bear -- make) and pass its directory with "
    "-p, or give the flags yourself: corosize report FILE -- -std=c++20 -O2";

std::string fileOf(const Entry& entry) { return realPath(entry.Filename, entry.Directory); }

// Clang's own reader rejects a whole database for one key that it does not know.
llvm::Expected<std::vector<Entry>> readDatabase(const std::string& database) {
  auto contents = readFile(database);
  if (!contents) return contents.takeError();
  std::vector<Entry> entries;
  try {
    const nlohmann::json list = nlohmann::json::parse(*contents);
    if (!list.is_array()) return failure("{0} is not a list of compile commands; {1}", database, kDatabaseRemedy);
    for (const nlohmann::json& item : list) {
      Entry& entry = entries.emplace_back();
      entry.Directory = realPath(item.at("directory").get<std::string>(), path::parent_path(realPath(database)));
      item.at("file").get_to(entry.Filename);
      if (item.contains("arguments")) {
        item.at("arguments").get_to(entry.CommandLine);
      } else {
        entry.CommandLine = splitCommand(item.at("command").get<std::string>());
      }
      if (entry.CommandLine.empty()) return failure("{0}: the command for {1} is empty", database, entry.Filename);
    }
  } catch (const nlohmann::json::exception& error) {
    return failure("{0} is not a compilation database ({1}); generate it again", database,
                   llvm::StringRef(error.what()).split("] ").second.take_front(200));
  }
  return entries;
}

llvm::Error expandResponseFiles(Entry& entry) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char*> words;
  for (const std::string& word : entry.CommandLine) words.push_back(word.c_str());
  llvm::cl::ExpansionContext expansion(memory, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = expansion.setCurrentDir(entry.Directory).expandResponseFiles(words)) return error;
  entry.CommandLine = Arguments(words.begin(), words.end());
  // What is left names a missing file. CMake writes a module map only when it builds the unit, and it is empty for
  // a unit that imports nothing.
  std::erase_if(entry.CommandLine,
                [](llvm::StringRef word) { return word.starts_with("@") && word.ends_with(".modmap"); });
  for (const llvm::StringRef word : llvm::drop_begin(entry.CommandLine))
    if (word.starts_with("@"))
      return failure("its response file {0} is missing; build the project once", word.substr(1));
  return llvm::Error::success();
}

Command cleaned(const Entry& entry) { return cleanCommand(entry.CommandLine, entry.Directory, fileOf(entry)); }

Precompiled precompiledHeaders(const std::vector<Entry>& entries, const ProjectRequest& request) {
  Precompiled precompiled{.readHeaderName = request.parser->readHeaderName};
  const auto isPrecompiled = [](llvm::StringRef word) { return word.ends_with(".gch") || word.ends_with(".pch"); };
  for (const Entry& entry : entries)
    if (llvm::any_of(entry.CommandLine, isPrecompiled) && !isSourceFile(entry.Filename))
      if (const std::string output = cleaned(entry).output; isPrecompiled(output))
        precompiled.headers.emplace(output, fileOf(entry));
  return precompiled;
}

/// Removes the entries that are not ours to measure, and names the C++ files that are then left with none.
void passOver(std::vector<Entry>& entries, const ProjectRequest& request, Project& project) {
  std::set<std::string> files;
  std::erase_if(entries, [&](const Entry& entry) {
    const Launch launch = unwrapLaunchers(entry.CommandLine);
    const bool foreign = isInnerCommand(launch) || (path::stem(launch.compiler) == "nvcc" && request.compiler.empty());
    if (foreign && isSourceFile(entry.Filename)) files.insert(fileOf(entry));
    return foreign;
  });
  if (!files.empty())
    for (const Entry& entry : entries) files.erase(fileOf(entry));
  if (!files.empty() && request.files.empty())
    project.warnings.push_back(text("{0}{1} passed over, since only nvcc or `clang -cc1` compiles {2}", *files.begin(),
                                    files.size() == 1 ? " is" : text(" and {0} more are", files.size() - 1),
                                    files.size() == 1 ? "it" : "them"));
}

std::optional<Unit> unitOf(Entry entry, const ProjectRequest& request, const Precompiled& precompiled,
                           bool namedByUser) {
  Unit unit{
      .directory = entry.Directory, .file = fileOf(entry), .spelling = entry.Filename, .namedByUser = namedByUser};
  if (llvm::Error error = expandResponseFiles(entry)) unit.problem = llvm::toString(std::move(error));
  llvm::append_range(entry.CommandLine, request.extraArguments);
  Command command = cleanCommand(entry.CommandLine, unit.directory, unit.file, precompiled);
  if (!command.isCxx && !namedByUser) return std::nullopt;
  unit.flags = std::move(command.flags);
  unit.compiler.takesMsvcSyntax = command.isMsvc;
  if (readModuleDeclaration(unit) || command.mayImport) {
    unit.modules = std::make_shared<const Modules>();
    readModuleFiles(entry.CommandLine, command.output, unit);
  }
  if (request.runCompiler) unit.warnings = std::move(command.warnings);
  if (request.extraArguments.empty() && request.compiler.empty() && !request.flags)
    unit.object =
        !command.output.empty() ? command.output : realPath(path::stem(unit.file).str() + ".o", unit.directory);
  unit.linkTimeOptimization = command.linkTimeOptimization;
  const bool overridden = !request.compiler.empty();
  unit.compiler.program = !overridden                               ? command.compiler
                          : path::has_parent_path(request.compiler) ? realPath(".") + "/" + request.compiler
                                                                    : request.compiler;
  if (overridden && path::is_absolute(request.compiler)) unit.compiler.program = request.compiler;
  unit.compiler.launcher = std::move(command.environment);
  if (!overridden) llvm::append_range(unit.compiler.launcher, command.scripts);

  if (!fs::is_directory(unit.directory))
    unit.problem = text("its build directory {0} does not exist; configure the project again", unit.directory);
  else if (!fs::exists(unit.file))
    unit.problem = "the file does not exist; if it is generated, build the project first";
  return unit;
}

/// The C++ entries, for Clang to pick the one whose flags suit a file that has none.
class Lender : public clang::tooling::CompilationDatabase {
 public:
  explicit Lender(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries)
      if (cleaned(entry).isCxx) entries_.emplace(fileOf(entry), entry);
  }
  std::vector<Entry> getCompileCommands(llvm::StringRef file) const override {
    const auto found = entries_.find(file.str());
    return found == entries_.end() ? std::vector<Entry>{} : std::vector{found->second};
  }
  std::vector<std::string> getAllFiles() const override {
    const auto files = llvm::make_first_range(entries_);
    return {files.begin(), files.end()};
  }

 private:
  std::map<std::string, Entry> entries_;
};

llvm::Error selectUnits(const std::vector<Entry>& entries, const ProjectRequest& request, Project& project) {
  const Precompiled precompiled = precompiledHeaders(entries, request);
  const auto add = [&](const Entry& entry, bool named) {
    if (auto unit = unitOf(entry, request, precompiled, named)) project.units.push_back(std::move(*unit));
  };
  if (request.files.empty())
    for (const Entry& entry : entries) add(entry, false);

  std::multimap<std::string, const Entry*> byFile;
  if (!request.files.empty())
    for (const Entry& entry : entries) byFile.emplace(fileOf(entry), &entry);
  std::unique_ptr<clang::tooling::CompilationDatabase> lender;
  for (const std::string& given : request.files) {
    const std::string file = realPath(given);
    const std::size_t before = project.units.size();
    for (auto at = byFile.lower_bound(file); at != byFile.end() && at->first.starts_with(file); ++at)
      if (isUnder(at->first, file)) add(*at->second, at->first == file);
    if (project.units.size() > before) continue;
    if (fs::is_directory(file)) return failure("the compilation database has no C++ unit under {0}", given);

    if (!lender) lender = clang::tooling::inferMissingCompileCommands(std::make_unique<Lender>(entries));
    const std::vector<Entry> borrowed = lender->getCompileCommands(file);
    if (borrowed.empty()) return failure("the compilation database has no C++ unit to take flags for {0} from", given);
    project.warnings.push_back(text("{0} is not in the database; its flags are {1}", given, borrowed[0].Heuristic));
    add(borrowed[0], true);
  }
  return llvm::Error::success();
}

std::string chooseRoot(const std::vector<Unit>& units) {
  std::string current = realPath(".");
  if (units.empty()) return current;
  llvm::StringRef shared = path::parent_path(units.front().file);
  for (const Unit& unit : units)
    while (!isUnder(unit.file, shared)) shared = path::parent_path(shared);
  if (std::string root = enclosingRoot(shared); !root.empty()) return root;
  // An out-of-tree build adds generated units, which must not pull the root out of the checkout.
  for (const Unit& unit : units)
    if (std::string root = enclosingRoot(path::parent_path(unit.file)); !root.empty() && isUnder(current, root))
      return root;
  return isUnder(shared, current) ? current : shared.str();
}

void identifyCompilers(std::vector<Unit>& units, bool mayRun, const ParserQueries& parser) {
  std::map<std::tuple<Arguments, Arguments, std::string>, Compiler> known;
  for (Unit& unit : units) {
    if (!unit.problem.empty()) continue;
    const Compiler& named = unit.compiler;
    const Arguments flags = toolchainFlags(unit.flags);
    auto [at, isNew] = known.try_emplace(
        {commandOf(named), flags, dependsOnDirectory(named.launcher, named.program) ? unit.directory : ""});
    if (isNew) at->second = identifyCompiler(named, flags, unit.directory, mayRun, parser);
    const bool takesMsvcSyntax = named.takesMsvcSyntax;
    unit.compiler = at->second;
    unit.compiler.takesMsvcSyntax = takesMsvcSyntax;
  }
}

/// If a unit seems to import anything, each learns where the modules of the whole database are.
void findModules(const std::vector<Entry>& entries, const ProjectRequest& request, Project& project) {
  if (llvm::none_of(project.units, [](const Unit& unit) { return unit.modules != nullptr; })) return;
  const Precompiled precompiled = precompiledHeaders(entries, request);
  std::vector<Unit> sources;
  for (const Entry& entry : entries)
    if (auto unit = unitOf(entry, request, precompiled, false); unit && !unit->importedAs.empty())
      sources.push_back(std::move(*unit));
  identifyCompilers(sources, request.runCompiler, *request.parser);
  const auto modules = std::make_shared<Modules>();
  for (Unit& source : sources) {
    source.name = relativeTo(project.root, source.file);
    modules->emplace(source.importedAs, source);
  }
  for (Unit& unit : project.units) unit.modules = modules;
}

}  // namespace

std::string enclosingRoot(llvm::StringRef directory) {
  std::string configured;
  for (; !directory.empty(); directory = path::parent_path(directory)) {
    if (fs::exists(directory + "/.git")) return directory.str();
    if (fs::exists(directory + "/.corosize.yaml")) configured = directory;
  }
  return configured;
}

llvm::Expected<std::string> findDatabase(const ProjectRequest& request) {
  if (const std::string& given = request.buildDirectory; !given.empty()) {
    const std::string database = fs::is_directory(given) ? given + "/" + kDatabaseName : given;
    if (fs::exists(database)) return database;
    return failure("there is no {0} at {1}; {2}", kDatabaseName, given, kDatabaseRemedy);
  }
  for (const std::string& start : {realPath(request.files.empty() ? "." : request.files.front()), realPath(".")})
    for (llvm::StringRef directory = start; !directory.empty(); directory = path::parent_path(directory))
      for (const char* build : {".", "build", "builddir", "_build", "out", "cmake-build-release", "cmake-build-debug"})
        if (const std::string database = text("{0}/{1}/{2}", directory, build, kDatabaseName); fs::exists(database))
          return database;
  return failure("found no {0}; {1}", kDatabaseName, kDatabaseRemedy);
}

llvm::Expected<Project> loadProject(const ProjectRequest& request) {
  for (const std::string& file : request.files)
    if (!fs::exists(file)) return failure("{0} does not exist; check the path", file);
  if (!request.root.empty() && !fs::is_directory(request.root))
    return failure("--root {0} is not a directory", request.root);

  std::vector<Entry> entries;
  if (request.flags) {
    if (request.files.empty()) return failure("name a source file before '--'");
    if (!request.buildDirectory.empty())
      return failure("give either -p or flags after '--'; to add a flag to a database's commands, use --extra-arg");
    for (const std::string& file : request.files) {
      if (fs::is_directory(file)) return failure("{0} is a directory; name its source files, or use -p", file);
      Arguments command{request.compiler.empty() ? ourCompiler().program : request.compiler};
      llvm::append_range(command, *request.flags);
      entries.emplace_back(realPath("."), file, std::move(command), "");
    }
  } else {
    auto database = findDatabase(request);
    if (!database) return database.takeError();
    if (llvm::Error error = readDatabase(*database).moveInto(entries)) return error;
  }

  Project project;
  passOver(entries, request, project);
  if (llvm::Error error = selectUnits(entries, request, project)) return error;
  if (project.units.empty()) return failure("the compilation database has no C++ unit; {0}", kDatabaseRemedy);
  project.root = request.root.empty() ? chooseRoot(project.units) : realPath(request.root);
  for (Unit& unit : project.units) unit.name = relativeTo(project.root, unit.file);

  const auto key = [](const Unit& u) {
    return std::tie(u.name, u.compiler.program, u.compiler.launcher, u.flags, u.directory);
  };
  llvm::sort(project.units, [&](const Unit& a, const Unit& b) { return key(a) < key(b); });
  project.units.erase(llvm::unique(project.units, [&](const Unit& a, const Unit& b) { return key(a) == key(b); }),
                      project.units.end());
  identifyCompilers(project.units, request.runCompiler, *request.parser);
  findModules(entries, request, project);
  return project;
}

}  // namespace corosize
