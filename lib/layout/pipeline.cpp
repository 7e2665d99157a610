#include "layout/pipeline.h"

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

#include "layout/origins.h"
#include "layout/reach.h"
#include "layout/split.h"

namespace corosize {
namespace {

using Component = llvm::LazyCallGraph::SCC;

template <class Unit>
Unit* unitIn(const llvm::Any& any) {
  const auto* const* unit = llvm::any_cast<const Unit*>(&any);
  return unit ? const_cast<Unit*>(*unit) : nullptr;
}

/// Listens to CoroSplitPass's remark, and only during that pass: other passes do extra work for a listener.
struct Remarks : llvm::DiagnosticHandler {
  explicit Remarks(SplitObserver& observer) : observer(observer) {}

  bool isAnyRemarkEnabled() const override { return listening; }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override { return listening && pass == "coro-split"; }
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* remark = llvm::dyn_cast<llvm::OptimizationRemark>(&info))
      for (const auto& argument : remark->getArgs())
        if (Bytes align = 0; argument.Key == "align" && llvm::to_integer(argument.Val, align))
          observer.noteAlignment(remark->getFunction().getName(), align);
    return true;
  }

  SplitObserver& observer;
  bool listening = false;
};

class Driver {
 public:
  Driver(llvm::Module& module, const std::vector<std::string>& symbols, Layouts& layouts)
      : module_(module), observer_(layouts) {
    std::vector<llvm::Function*> wanted;
    for (const std::string& symbol : symbols)
      if (llvm::Function* function = module.getFunction(symbol); function && function->isPresplitCoroutine())
        wanted.push_back(function);
    unsplit_.assign(wanted.begin(), wanted.end());
    const Functions reached = functionsThatShapeFrames(module, wanted);
    for (llvm::Function& function : module) {
      if (reached.contains(&function))
        tagAllocas(function, layouts.origins);
      else if (!function.isDeclaration())
        idle_.insert({&function, true});
    }
    auto remarks = std::make_unique<Remarks>(observer_);
    remarks_ = remarks.get();
    module.getContext().setDiagnosticHandler(std::move(remarks));
  }
  ~Driver() { module_.getContext().setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>()); }

  bool finished() const { return unsplit_.empty(); }

  void attach(llvm::PassInstrumentationCallbacks& callbacks) {
    callbacks.registerShouldRunOptionalPassCallback(
        [this](llvm::StringRef, const llvm::Any& unit) { return !finished() && matters(unit); });
    callbacks.registerBeforeNonSkippedPassCallback([this](llvm::StringRef pass, const llvm::Any& unit) {
      if (pass == "CoroSplitPass") beforeSplit(*unitIn<Component>(unit));
      if (pass == "CoroAnnotationElidePass") noteCallers(*unitIn<Component>(unit));
    });
    callbacks.registerAfterPassCallback([this](llvm::StringRef pass, const llvm::Any& unit, const auto&) {
      if (pass == "CoroElidePass") observer_.noteElisions(*unitIn<llvm::Function>(unit));
      after(pass);
    });
    callbacks.registerAfterPassInvalidatedCallback([this](llvm::StringRef pass, const auto&) { after(pass); });
  }

 private:
  bool matters(const llvm::Any& unit) const {
    if (const auto* function = unitIn<llvm::Function>(unit)) return !idle_.count(function);
    if (const auto* loop = unitIn<llvm::Loop>(unit)) return !idle_.count(loop->getHeader()->getParent());
    if (const auto* component = unitIn<Component>(unit))
      return llvm::any_of(*component, [&](const auto& node) { return !idle_.count(&node.getFunction()); });
    return true;
  }

  void beforeSplit(Component& component) {
    for (llvm::LazyCallGraph::Node& node : component) {
      if (!node.getFunction().isPresplitCoroutine() || idle_.count(&node.getFunction()) || finished()) continue;
      observer_.beforeSplit(node.getFunction());
      remarks_->listening = true;
    }
  }

  /// That pass runs on a child, and changes its callers.
  void noteCallers(Component& component) {
    for (llvm::LazyCallGraph::Node& node : component)
      for (llvm::User* user : node.getFunction().users())
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(user); call && call->hasFnAttr(llvm::Attribute::CoroElideSafe))
          callers_.insert(call->getFunction());
  }

  void after(llvm::StringRef pass) {
    if (pass == "CoroAnnotationElidePass")
      for (llvm::Function* caller : callers_.takeVector()) observer_.noteElisions(*caller);
    if (pass != "CoroSplitPass" || !std::exchange(remarks_->listening, false)) return;
    observer_.afterSplit(module_);
    const auto done = [](llvm::Value* value) {
      const auto* function = llvm::dyn_cast_or_null<llvm::Function>(value);
      return !function || !function->isPresplitCoroutine();
    };
    while (!unsplit_.empty() && done(unsplit_.back())) unsplit_.pop_back();
  }

  llvm::Module& module_;
  SplitObserver observer_;
  Remarks* remarks_ = nullptr;
  /// Left in the module, since they count as users, but not optimised. A pass may delete or replace them.
  llvm::ValueMap<const llvm::Value*, bool> idle_;
  std::vector<llvm::WeakTrackingVH> unsplit_;
  llvm::SetVector<llvm::Function*> callers_;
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
