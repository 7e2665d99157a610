#include "worker/layout/lower.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace corosize {
namespace {

/// Passes the parse on to the code generator, except its end, and keeps the definitions for a second generator.
class Recorder : public clang::MultiplexConsumer {
 public:
  Recorder(std::unique_ptr<clang::ASTConsumer> generator, std::vector<clang::Decl*>& definitions)
      : MultiplexConsumer(std::move(generator)), definitions_(definitions) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    llvm::append_range(definitions_, group);
    return MultiplexConsumer::HandleTopLevelDecl(group);
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    definitions_.push_back(variable);
    MultiplexConsumer::HandleCXXStaticMemberVarInstantiation(variable);
  }
  void HandleTranslationUnit(clang::ASTContext&) override {}

 private:
  std::vector<clang::Decl*>& definitions_;
};

/// Sets the code generator up, which is enough for mangling, and shows it nothing.
class Idle : public clang::ASTConsumer {
 public:
  explicit Idle(std::unique_ptr<clang::ASTConsumer> generator) : generator_(std::move(generator)) {}
  void Initialize(clang::ASTContext& ast) override { generator_->Initialize(ast); }

 private:
  std::unique_ptr<clang::ASTConsumer> generator_;
};

/// Hands over the definitions that are emitted only on demand. The rest stay declarations.
void offerOnDemand(clang::Decl* decl, clang::CodeGenerator& generator) {
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::ExportDecl>(decl)) {
    for (clang::Decl* member : llvm::cast<clang::DeclContext>(decl)->decls()) offerOnDemand(member, generator);
  } else if (llvm::isa<clang::FunctionDecl, clang::VarDecl>(decl) && !decl->isTemplated()) {
    if (!decl->getASTContext().DeclMustBeEmitted(decl)) generator.HandleTopLevelDecl(clang::DeclGroupRef(decl));
  }
}

}  // namespace

struct Lowering::State {
  clang::CompilerInstance& compiler;
  std::vector<clang::Decl*> definitions;
  llvm::LLVMContext context;
  clang::CodeGenerator* generator = nullptr;  ///< Owned by the consumer.
  llvm::LLVMContext unusedContext;
  std::unique_ptr<clang::CodeGenerator> unusedGenerator;

  /// A coroutine that nothing calls is never emitted, or is deleted before it is split. Forcing it into the unit's
  /// module would give other functions callers that they do not have, so it gets a module of its own.
  void lowerUnused(llvm::ArrayRef<const clang::FunctionDecl*> coroutines, Layouts& layouts) {
    unusedGenerator = clang::CreateLLVMCodeGen(compiler, "unused", unusedContext);
    unusedGenerator->Initialize(compiler.getASTContext());
    for (clang::Decl* decl : definitions) offerOnDemand(decl, *unusedGenerator);
    std::vector<std::string> symbols;
    for (const clang::FunctionDecl* coroutine : coroutines) {
      unusedGenerator->HandleTopLevelDecl(clang::DeclGroupRef(const_cast<clang::FunctionDecl*>(coroutine)));
      unusedGenerator->GetAddrOfGlobal(coroutine, /*isForDefinition=*/false);
      symbols.push_back(unusedGenerator->GetMangledName(coroutine).str());
    }
    unusedGenerator->HandleTranslationUnit(compiler.getASTContext());
    llvm::Module* module = unusedGenerator->GetModule();
    if (!module) return;
    std::vector<llvm::Function*> functions;
    functions.reserve(symbols.size());
    for (const std::string& symbol : symbols) functions.push_back(module->getFunction(symbol));
    for (auto [coroutine, function, symbol] : llvm::zip_equal(coroutines, functions, symbols)) {
      // Each generator numbers the lambdas of a namespace in the order in which it meets them.
      symbol = generator->GetMangledName(coroutine).str();
      if (!function || function->isDeclaration()) continue;
      if (llvm::Function* other = module->getFunction(symbol); other && other != function) other->setName("other");
      function->setName(symbol);
      if (function->hasAvailableExternallyLinkage()) function->setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
      llvm::appendToUsed(*module, {function});
    }
    auto frames = std::exchange(layouts.frames, {});
    auto elisions = std::exchange(layouts.elisions, {});
    for (const std::string& symbol : symbols) elisions.erase(symbol);
    splitCoroutines(compiler, *module, symbols, nullptr, layouts);
    frames.merge(layouts.frames);
    elisions.merge(layouts.elisions);
    layouts.frames = std::move(frames);
    layouts.elisions = std::move(elisions);
  }
};

void prepareForLowering(clang::CompilerInvocation& invocation) {
  clang::CodeGenOptions& options = invocation.getCodeGenOpts();
  options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  options.DebugColumnInfo = true;
  options.DebugKeyInstructions = false;
  options.DiscardValueNames = false;
  options.VerifyModule = false;
  options.ClearASTBeforeBackend = false;
  options.CoverageMapping = false;
  options.CoverageNotesFile.clear();  // --coverage still adds its counters, which change sizes.
  options.OptRecordFile.clear();
}

Lowering::Lowering(clang::CompilerInstance& compiler) : state_(new State{compiler}) {}

// Tearing modules down takes a noticeable part of a worker's time, and the worker is about to exit.
Lowering::~Lowering() { llvm::BuryPointer(std::move(state_)); }

std::unique_ptr<clang::ASTConsumer> Lowering::consumer(bool generates) {
  auto generator =
      clang::CreateLLVMCodeGen(state_->compiler, state_->compiler.getCodeGenOpts().MainFileName, state_->context);
  state_->generator = generator.get();
  if (!generates) return std::make_unique<Idle>(std::move(generator));
  return std::make_unique<Recorder>(std::move(generator), state_->definitions);
}

std::string Lowering::symbolOf(const clang::FunctionDecl& function) {
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function))
    return state_->generator->GetMangledName({constructor, clang::Ctor_Complete}).str();
  if (const auto* destructor = llvm::dyn_cast<clang::CXXDestructorDecl>(&function))
    return state_->generator->GetMangledName({destructor, clang::Dtor_Complete}).str();
  return state_->generator->GetMangledName(&function).str();
}

const clang::FunctionDecl* Lowering::functionOf(llvm::StringRef symbol) {
  const clang::Decl* decl = state_->generator->GetDeclForMangledName(symbol);
  if (!decl && state_->unusedGenerator) decl = state_->unusedGenerator->GetDeclForMangledName(symbol);
  return llvm::dyn_cast_or_null<clang::FunctionDecl>(decl);
}

Layouts Lowering::lower(llvm::ArrayRef<const clang::FunctionDecl*> coroutines,
                        llvm::ArrayRef<const clang::FunctionDecl*> callers, WantsStack wantsStack) {
  Layouts layouts;
  if (coroutines.empty()) return layouts;
  state_->generator->HandleTranslationUnit(state_->compiler.getASTContext());
  llvm::Module* module = state_->generator->GetModule();
  if (!module) return layouts;  // The generator has reported an error.
  std::vector<std::string> symbols;
  for (const auto functions : {coroutines, callers})
    for (const clang::FunctionDecl* function : functions) symbols.push_back(symbolOf(*function));
  splitCoroutines(state_->compiler, *module, symbols, wantsStack, layouts);

  std::vector<const clang::FunctionDecl*> unused;
  for (const clang::FunctionDecl* coroutine : coroutines)
    if (!layouts.frames.contains(symbolOf(*coroutine)) && !coroutine->isInAnotherModuleUnit())
      unused.push_back(coroutine);
  if (!unused.empty()) state_->lowerUnused(unused, layouts);
  return layouts;
}

}  // namespace corosize
