#include "worker/frontend/parse.h"

#include <clang/Basic/DiagnosticIDs.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/Stack.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "project/compiler.h"
#include "project/flags.h"
#include "project/modules.h"
#include "support/error.h"
#include "worker/frontend/imports.h"

namespace corosize {

using namespace clang;

namespace {

class FirstError : public DiagnosticConsumer {
 public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    if (level < DiagnosticsEngine::Error) return;
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (!message.empty()) return;
    llvm::SmallString<128> words;
    diagnostic.FormatDiagnostic(words);
    message = words.str();
    isMissingHeader = diagnostic.getID() == diag::err_pp_file_not_found;
    const llvm::StringRef category =
        DiagnosticIDs::getCategoryNameFromID(DiagnosticIDs::getCategoryNumberForDiag(diagnostic.getID()));
    isAboutModules = category == "AST Deserialization Issue" || category == "Modules Issue" ||
                     llvm::is_contained<unsigned>(
                         {diag::err_module_not_found, diag::err_module_build_disabled, diag::err_module_unavailable},
                         diagnostic.getID());
    if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) return;
    const SourceManager& sources = diagnostic.getSourceManager();
    if (const PresumedLoc where = sources.getPresumedLoc(sources.getFileLoc(diagnostic.getLocation())); where.isValid())
      message = text("{0}:{1}:{2}: {3}", relativeTo(root, realPath(where.getFilename(), directory)), where.getLine(),
                     where.getColumn(), message);
  }

  std::string root, directory, message;
  bool isMissingHeader = false;
  bool isAboutModules = false;
};

std::vector<const char*> pointersTo(const Arguments& arguments) {
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& word : arguments) words.push_back(word.c_str());
  return words;
}

Arguments flagsForClang(const Unit& unit, bool withWarnings) {
  Arguments flags = flagsKnownToClang(flagsWithoutModuleFiles(unit));
  llvm::append_range(flags, withWarnings ? unit.warnings : Arguments{"-w"});
  flags.insert(flags.end(), {"-ferror-limit=1", "-c"});
  return flags;
}

/// What the unit's own command would give the front end, with whatever a script or the environment adds.
llvm::Expected<std::unique_ptr<CompilerInvocation>> askDriver(const Unit& unit, Arguments flags,
                                                              DiagnosticsEngine& diagnostics) {
  // Only the first file to be included gives way to its precompiled form.
  flags.insert(flags.begin(), {"-###", "-include", "/dev/null"});
  flags.insert(flags.end(), {"-o", "/dev/null"});
  auto printed = runProgram(commandOf(unit.compiler, flags, languageOf(unit), unit.spelling), unit.directory);
  if (!printed) return printed.takeError();
  const Arguments arguments = frontEndArguments(*printed);
  if (arguments.empty())
    return failure("{0} does not say what it would compile when given -###; name the compiler itself with --compiler",
                   unit.compiler.program);
  auto invocation = std::make_unique<CompilerInvocation>();
  CompilerInvocation::CreateFromArgs(*invocation, pointersTo(arguments), diagnostics);
  std::erase(invocation->getPreprocessorOpts().Includes, "/dev/null");
  invocation->getCodeGenOpts().PrepareForLTO = invocation->getCodeGenOpts().PrepareForThinLTO = false;
  invocation->getCodeGenOpts().DebugPrefixMap.clear();
  return invocation;
}

Arguments driverArguments(const Unit& unit, Arguments flags) {
  flags.insert(flags.begin(), {"-resource-dir", ourResourceDirectory()});
  std::erase_if(flags, [&](const std::string& word) { return llvm::is_contained(unit.compiler.ownFlags, word); });
  llvm::append_range(flags, unit.compiler.parseFlags);
  // Some of our warnings are errors unless they are turned off. Whether the code is valid is for its compiler to say.
  if (unit.compiler.family != Family::Ours) flags.emplace_back("-Wno-everything");
  Compiler ours = ourCompiler();
  ours.takesMsvcSyntax = unit.compiler.takesMsvcSyntax;
  return commandOf(ours, flags, languageOf(unit), unit.spelling);
}

/// Flags given with -Xclang reach the invocation whatever the rules for the driver's flags say.
void silence(CompilerInvocation& invocation) {
  invocation.getDependencyOutputOpts() = {};
  invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  invocation.getDiagnosticOpts().DiagnosticLogFile.clear();
  invocation.getDiagnosticOpts().ShowCarets = false;
  invocation.getDiagnosticOpts().VerifyDiagnostics = false;
  FrontendOptions& frontend = invocation.getFrontendOpts();
  frontend.OutputFile.clear();
  frontend.ModuleOutputPath.clear();
  frontend.StatsFile.clear();
  frontend.TimeTracePath.clear();
  frontend.Plugins.clear();
  frontend.AddPluginActions.clear();
  frontend.DisableFree = true;
}

/// CMake's precompiled header calls itself a system header, which would make one of each header that it includes.
Overlay withoutSystemPragmas(const Arguments& forced, llvm::vfs::FileSystem& files) {
  static const llvm::Regex pragma("#[ \t]*pragma[ \t]+(clang|GCC)[ \t]+system_header");
  Overlay overlay;
  for (const std::string& path : forced)
    if (const auto file = files.getBufferForFile(path); file && pragma.match((*file)->getBuffer()))
      overlay[path] = pragma.sub("", (*file)->getBuffer());
  return overlay;
}

void applyLlvmOptions(const std::vector<std::string>& options) {
  std::vector<const char*> words{"corosize"};
  for (const std::string& option : options) words.push_back(option.c_str());
  if (!options.empty())
    llvm::cl::ParseCommandLineOptions(static_cast<int>(words.size()), words.data(), "", &llvm::nulls());
}

}  // namespace

struct FrontEnd::State {
  Build build;
  std::shared_ptr<Imports> imports;
  FirstError errors;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
  std::shared_ptr<CompilerInvocation> invocation;
};

FrontEnd::FrontEnd(std::unique_ptr<State> state) : state_(std::move(state)) {}
FrontEnd::FrontEnd(FrontEnd&&) noexcept = default;
FrontEnd::~FrontEnd() = default;

CompilerInvocation& FrontEnd::invocation() { return *state_->invocation; }

llvm::Expected<FrontEnd> FrontEnd::create(const Build& build, bool withWarnings, std::shared_ptr<Imports> imports) {
  const Unit& unit = build.unit;
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  noteBottomOfStack();
  if (unit.modules && !imports) {
    auto scratch = Scratch::create();
    if (!scratch) return scratch.takeError();
    imports = std::make_shared<Imports>(build, std::move(*scratch));
  }
  std::unique_ptr<State> state(new State{build, imports, FirstError(), nullptr, nullptr});
  state->errors.root = build.root;
  state->errors.directory = unit.directory;
  state->files = recordingFileSystem(unit.directory, build.inputs);
  if (imports) state->files = imports->over(state->files);

  DiagnosticOptions options;
  const auto diagnostics =
      CompilerInstance::createDiagnostics(*state->files, options, &state->errors, /*ShouldOwnClient=*/false);
  if (unit.compiler.wrapped) {
    auto asked = askDriver(unit, flagsForClang(unit, withWarnings), *diagnostics);
    if (!asked) {
      recordMishap(build.inputs);
      return asked.takeError();
    }
    state->invocation = std::move(*asked);
  } else {
    state->invocation = createInvocation(pointersTo(driverArguments(unit, flagsForClang(unit, withWarnings))),
                                         {.Diags = diagnostics, .VFS = state->files, .RecoverOnError = true});
  }
  // Another compiler's flags need not all make sense to ours, which only parses for it.
  if (!state->invocation || (unit.compiler.family == Family::Ours && !state->errors.message.empty()))
    return failure("its flags are wrong: {0}; correct them", state->errors.message);
  state->errors.message.clear();
  state->errors.clear();
  silence(*state->invocation);
  if (std::vector<std::string>& paths = state->invocation->getHeaderSearchOpts().PrebuiltModulePaths; imports)
    paths.insert(paths.begin(), imports->directory());
  return FrontEnd(std::move(state));
}

llvm::Error FrontEnd::run(FrontendAction& action) {
  const Unit& unit = state_->build.unit;
  Overlay remapped = state_->build.overlay;
  remapped.merge(withoutSystemPragmas(invocation().getPreprocessorOpts().Includes, *state_->files));
  for (const auto& [path, contents] : remapped)
    invocation().getPreprocessorOpts().addRemappedFile(path,
                                                       llvm::MemoryBuffer::getMemBufferCopy(contents, path).release());
  if (unit.compiler.family != Family::Gcc) applyLlvmOptions(invocation().getFrontendOpts().LLVMArgs);
  auto compiler = std::make_unique<CompilerInstance>(state_->invocation);
  compiler->createVirtualFileSystem(state_->files, &state_->errors);
  compiler->createDiagnostics(&state_->errors, /*ShouldOwnClient=*/false);
  const bool ran = compiler->ExecuteAction(action);
  llvm::BuryPointer(std::move(compiler));

  const FirstError& error = state_->errors;
  // The parser may have gone on with the build's own file for that module, which is out of date.
  if (state_->imports && !state_->imports->problem().empty()) return failure("{0}", state_->imports->problem());
  if (ran && error.message.empty()) return llvm::Error::success();
  if (error.isAboutModules)
    return failure(
        "it imports a module whose source is not in the database ({0}); add that, or build the module with {1}",
        error.message, ourCompiler().version);
  // Only the compiler knows where its own headers are.
  if (const std::string& problem = unit.compiler.problem;
      error.isMissingHeader && !problem.empty() && !unit.compiler.takesMsvcSyntax)
    return failure("it does not compile: {0}; its compiler did not say where its headers are ({1}), so make it run",
                   error.message, problem);
  return failure("it does not compile: {0}; {1}", error.message,
                 !invocation().getLangOpts().Coroutines ? "coroutines need -std=c++20 or later, so add that flag"
                 : error.isMissingHeader ? "check the -I flags, and build the project first if the header is generated"
                 : unit.compiler.family == Family::Gcc
                     ? "if GCC accepts this, change it so that Clang does too, since corosize parses with Clang"
                     : "correct the error");
}

}  // namespace corosize
