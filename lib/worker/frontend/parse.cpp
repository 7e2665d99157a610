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
#include "support/error.h"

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

const char* languageOf(const Unit& unit) { return unit.file.ends_with(".cppm") ? "c++-module" : "c++"; }

std::vector<const char*> pointersTo(const Arguments& arguments) {
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& word : arguments) words.push_back(word.c_str());
  return words;
}

/// What the unit's own command would give the front end, with whatever a script or the environment adds.
llvm::Expected<std::unique_ptr<CompilerInvocation>> askDriver(const Unit& unit, DiagnosticsEngine& diagnostics) {
  Arguments command = commandOf(unit.compiler);
  // Only the first file to be included gives way to its precompiled form.
  command.insert(command.end(), {"-###", "-include", "/dev/null"});
  llvm::append_range(command, flagsKnownToClang(unit.flags));
  command.insert(command.end(), {"-w", "-ferror-limit=1", "-c", "-o", "/dev/null", "-x", languageOf(unit),
                                 unit.spelling.starts_with("-") ? "./" + unit.spelling : unit.spelling});
  auto printed = runProgram(command, unit.directory);
  if (!printed) return printed.takeError();
  const Arguments arguments = frontEndArguments(*printed);
  if (arguments.empty())
    return failure("{0} does not say what it would compile when given -###; name the compiler itself with --compiler",
                   unit.compiler.program);
  auto invocation = std::make_unique<CompilerInvocation>();
  CompilerInvocation::CreateFromArgs(*invocation, pointersTo(arguments), diagnostics, COROSIZE_CLANG);
  invocation->getCodeGenOpts().PrepareForLTO = invocation->getCodeGenOpts().PrepareForThinLTO = false;
  invocation->getCodeGenOpts().DebugPrefixMap.clear();
  return invocation;
}

Arguments driverArguments(const Unit& unit) {
  Arguments words{COROSIZE_CLANG, "-resource-dir", ourResourceDirectory()};
  llvm::append_range(words, flagsKnownToClang(unit.flags));
  std::erase_if(words, [&](const std::string& word) { return llvm::is_contained(unit.compiler.ownFlags, word); });
  llvm::append_range(words, unit.compiler.parseFlags);
  // Some of our warnings are errors unless they are turned off. Whether the code is valid is for its compiler to say.
  if (unit.compiler.family != Family::Ours) words.emplace_back("-Wno-everything");
  words.insert(words.end(), {"-w", "-ferror-limit=1", "-c", "-x", languageOf(unit), "--", unit.spelling});
  return words;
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
  const Unit& unit;
  FirstError errors;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
  std::shared_ptr<CompilerInvocation> invocation;
};

FrontEnd::FrontEnd(std::unique_ptr<State> state) : state_(std::move(state)) {}
FrontEnd::FrontEnd(FrontEnd&&) noexcept = default;
FrontEnd::~FrontEnd() = default;

CompilerInvocation& FrontEnd::invocation() { return *state_->invocation; }

llvm::Expected<FrontEnd> FrontEnd::create(const Unit& unit, const std::string& root, Inputs& inputs) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  noteBottomOfStack();
  std::unique_ptr<State> state(new State{unit, FirstError(), nullptr, nullptr});
  state->errors.root = root;
  state->errors.directory = unit.directory;
  state->files = recordingFileSystem(unit.directory, inputs);

  DiagnosticOptions options;
  const auto diagnostics =
      CompilerInstance::createDiagnostics(*state->files, options, &state->errors, /*ShouldOwnClient=*/false);
  if (unit.compiler.wrapped) {
    auto asked = askDriver(unit, *diagnostics);
    if (!asked) {
      recordMishap(inputs);
      return asked.takeError();
    }
    state->invocation = std::move(*asked);
  } else {
    state->invocation = createInvocation(pointersTo(driverArguments(unit)),
                                         {.Diags = diagnostics, .VFS = state->files, .RecoverOnError = true});
  }
  // Another compiler's flags need not all make sense to ours, which only parses for it.
  if (!state->invocation || (unit.compiler.family == Family::Ours && !state->errors.message.empty()))
    return failure("its flags are wrong: {0}; correct them", state->errors.message);
  state->errors.message.clear();
  state->errors.clear();
  silence(*state->invocation);
  return FrontEnd(std::move(state));
}

llvm::Error FrontEnd::run(FrontendAction& action, const Overlay& overlay) {
  Overlay remapped = overlay;
  remapped.merge(withoutSystemPragmas(invocation().getPreprocessorOpts().Includes, *state_->files));
  for (const auto& [path, contents] : remapped)
    invocation().getPreprocessorOpts().addRemappedFile(path,
                                                       llvm::MemoryBuffer::getMemBufferCopy(contents, path).release());
  if (state_->unit.compiler.family != Family::Gcc) applyLlvmOptions(invocation().getFrontendOpts().LLVMArgs);
  auto compiler = std::make_unique<CompilerInstance>(state_->invocation);
  compiler->createVirtualFileSystem(state_->files, &state_->errors);
  compiler->createDiagnostics(&state_->errors, /*ShouldOwnClient=*/false);
  const bool ran = compiler->ExecuteAction(action);
  llvm::BuryPointer(std::move(compiler));

  const FirstError& error = state_->errors;
  if (ran && error.message.empty()) return llvm::Error::success();
  if (error.isAboutModules)
    return failure(
        "it needs C++ modules that are not built, or were built by another compiler ({0}); build them with {1}",
        error.message, ourCompiler().version);
  // Only the compiler knows where its own headers are.
  if (const std::string& problem = state_->unit.compiler.problem; error.isMissingHeader && !problem.empty())
    return failure("it does not compile: {0}; its compiler did not say where its headers are ({1}), so make it run",
                   error.message, problem);
  return failure("it does not compile: {0}; {1}", error.message,
                 !invocation().getLangOpts().Coroutines ? "coroutines need -std=c++20 or later, so add that flag"
                 : error.isMissingHeader ? "check the -I flags, and build the project first if the header is generated"
                 : state_->unit.compiler.family == Family::Gcc
                     ? "corosize parses with Clang, so Clang must accept the code too"
                     : "correct the error");
}

}  // namespace corosize
