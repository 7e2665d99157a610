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
#include <llvm/Support/SaveAndRestore.h>

#include "binary/stack_usage.h"
#include "worker/layout/corosplit.h"
#include "worker/layout/origins.h"
#include "worker/layout/passes.h"
#include "worker/layout/reach.h"

namespace corosize {
namespace {

class Driver {
 public:
  Driver(llvm::Module& module, const std::vector<std::string>& symbols, WantsStack wantsStack, Layouts& layouts)
      : module_(module), layouts_(layouts), symbols_(symbols), wantsStack_(wantsStack) {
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
        [this](llvm::StringRef, const llvm::Any& unit) { return matters(unit); });
    watchCoroSplit({module_, layouts_, [this](const llvm::Function& f) { return !finished() && !idle_.count(&f); },
                    [this] { dropSplit(); }, [this] { awaitsElisions_ = false; }},
                   callbacks);
  }

  /// Leaves the back end only the functions whose stack is wanted. Returns whether there are any.
  bool keepOnlyMeasured() {
    chooseMeasured();  // It has not been done if the last coroutine was deleted, and so was never split.
    if (measured_.empty()) return false;
    for (llvm::GlobalValue& alias : llvm::make_early_inc_range(module_.aliases())) {
      alias.replaceAllUsesWith(llvm::cast<llvm::GlobalAlias>(alias).getAliasee());
      alias.eraseFromParent();
    }
    for (llvm::Function& function : module_)
      if (!function.isDeclaration() && !isMeasured(function)) function.deleteBody();
    // On Windows a group must keep the symbol that it is named after, which may have gone.
    for (llvm::GlobalObject& object : module_.global_objects()) object.setComdat(nullptr);
    return true;
  }

 private:
  bool isMeasured(const llvm::Function& function) const {
    return llvm::any_of(measured_, [&](llvm::StringRef symbol) {
      return function.getName().split('.').first == symbol || isLocalTo(function.getName(), symbol);
    });
  }

  bool matters(const llvm::Function& function) const {
    return finished() ? isMeasured(function) : !idle_.count(&function);
  }

  bool matters(const llvm::Any& unit) const {
    if (const auto* function = unitIn<llvm::Function>(unit)) return matters(*function);
    if (const auto* loop = unitIn<llvm::Loop>(unit)) return matters(*loop->getHeader()->getParent());
    if (const auto* component = unitIn<Component>(unit))
      return llvm::any_of(*component, [&](const auto& node) { return matters(node.getFunction()); });
    return !finished() || !measured_.empty();
  }

  void dropSplit() {
    if (unsplit_.empty()) return;
    const auto done = [](llvm::Value* value) {
      const auto* function = llvm::dyn_cast_or_null<llvm::Function>(value);
      return !function || !function->isPresplitCoroutine();
    };
    while (!unsplit_.empty() && done(unsplit_.back())) unsplit_.pop_back();
    if (unsplit_.empty()) chooseMeasured();
  }

  void chooseMeasured() {
    if (!wantsStack_ || !measured_.empty()) return;
    for (const std::string& symbol : symbols_)
      if (const auto frame = layouts_.frames.find(symbol);
          frame != layouts_.frames.end() && wantsStack_(symbol, frame->second.size))
        measured_.push_back(symbol);
  }

  llvm::Module& module_;
  Layouts& layouts_;
  const std::vector<std::string>& symbols_;
  WantsStack wantsStack_;
  std::vector<llvm::StringRef> measured_;  ///< The coroutines whose stack is wanted, once all are split.
  /// Left in the module, since they count as users, but not optimised. A pass may delete or replace them.
  llvm::ValueMap<const llvm::Value*, bool> idle_;
  std::vector<llvm::WeakTrackingVH> unsplit_;
  bool awaitsElisions_ = false;  ///< A plain function is wanted, for the frames that are elided into it.
};

}  // namespace

void splitCoroutines(clang::CompilerInstance& compiler, llvm::Module& module, const std::vector<std::string>& symbols,
                     WantsStack wantsStack, Layouts& layouts) {
  Driver driver(module, symbols, wantsStack, layouts);
  if (driver.finished()) return;
  clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  options.PassBuilderCallbacks = {
      [&](llvm::PassBuilder& builder) { driver.attach(*builder.getPassInstrumentationCallbacks()); }};
  const auto run = [&](clang::BackendAction action) {
    clang::emitBackendOutput(compiler, options, compiler.getTarget().getDataLayoutString(), &module, action,
                             compiler.getVirtualFileSystemPtr(), std::make_unique<llvm::raw_null_ostream>());
  };
  run(clang::Backend_EmitNothing);
  options.PassBuilderCallbacks.clear();

  const auto scratch = driver.keepOnlyMeasured() ? llvm::expectedToOptional(Scratch::create()) : std::nullopt;
  if (!scratch) return;
  const llvm::SaveAndRestore restored(options);
  options.DisableLLVMPasses = true;
  options.StackUsageOutput = *scratch / "unit.su";
  run(clang::Backend_EmitMCNull);
  layouts.stacks = llvm::expectedToOptional(readStackUsage(*scratch / "unit.su", Family::Ours)).value_or(StackUsage());
}

}  // namespace corosize
