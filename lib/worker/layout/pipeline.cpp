#include "worker/layout/pipeline.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Analysis/LazyCallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueMap.h>
#include <llvm/Passes/PassBuilder.h>

#include "worker/layout/origins.h"
#include "worker/layout/passes.h"
#include "worker/layout/reach.h"
#include "worker/layout/split.h"

namespace corosize {
namespace {

class Driver {
 public:
  Driver(llvm::Module& module, const std::vector<std::string>& symbols, Layouts& layouts)
      : module_(module), layouts_(layouts) {
    std::vector<llvm::Function*> wanted;
    for (const std::string& symbol : symbols) {
      llvm::Function* function = module.getFunction(symbol);
      if (!function || function->isDeclaration()) continue;
      wanted.push_back(function);
      if (function->isPresplitCoroutine())
        unsplit_.emplace_back(function);
      else
        awaitsElisions_ = true;
    }
    const Functions reached = functionsThatShapeFrames(module, wanted);
    for (llvm::Function& function : module) {
      if (reached.contains(&function))
        tagAllocas(function, layouts.origins);
      else if (!function.isDeclaration())
        idle_.insert({&function, true});
    }
  }
  ~Driver() { module_.getContext().setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>()); }

  bool finished() const { return unsplit_.empty() && !awaitsElisions_; }

  void attach(llvm::PassInstrumentationCallbacks& callbacks) {
    callbacks.registerShouldRunOptionalPassCallback(
        [this](llvm::StringRef, const llvm::Any& unit) { return !finished() && matters(unit); });
    watchSplits({module_, layouts_, [this](const llvm::Function& f) { return !finished() && !idle_.count(&f); },
                 [this] { dropSplit(); }, [this] { awaitsElisions_ = false; }},
                callbacks);
  }

 private:
  bool matters(const llvm::Any& unit) const {
    if (const auto* function = unitIn<llvm::Function>(unit)) return !idle_.count(function);
    if (const auto* loop = unitIn<llvm::Loop>(unit)) return !idle_.count(loop->getHeader()->getParent());
    if (const auto* component = unitIn<Component>(unit))
      return llvm::any_of(*component, [&](const auto& node) { return !idle_.count(&node.getFunction()); });
    return true;
  }

  void dropSplit() {
    const auto done = [](llvm::Value* value) {
      const auto* function = llvm::dyn_cast_or_null<llvm::Function>(value);
      return !function || !function->isPresplitCoroutine();
    };
    while (!unsplit_.empty() && done(unsplit_.back())) unsplit_.pop_back();
  }

  llvm::Module& module_;
  Layouts& layouts_;
  /// Left in the module, since they count as users, but not optimised. A pass may delete or replace them.
  llvm::ValueMap<const llvm::Value*, bool> idle_;
  std::vector<llvm::WeakTrackingVH> unsplit_;
  bool awaitsElisions_ = false;  ///< A plain function is wanted, for the frames that are elided into it.
};

}  // namespace

void splitCoroutines(clang::CompilerInstance& compiler, llvm::Module& module, const std::vector<std::string>& symbols,
                     Layouts& layouts) {
  Driver driver(module, symbols, layouts);
  if (driver.finished()) return;
  clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  options.PassBuilderCallbacks = {
      [&](llvm::PassBuilder& builder) { driver.attach(*builder.getPassInstrumentationCallbacks()); }};
  clang::emitBackendOutput(compiler, options, compiler.getTarget().getDataLayoutString(), &module,
                           clang::Backend_EmitNothing, compiler.getVirtualFileSystemPtr(), nullptr);
  options.PassBuilderCallbacks.clear();
}

}  // namespace corosize
