// How LLVM 22's CoroSplit pass lays out a frame: see corosplit.h.
//
// Just before CoroSplitPass, every value of the coroutine is named "#N#". The pass names each address that it computes
// into the type SYMBOL.Frame after the value that it keeps there ("#N#.spill.addr", "#N#.reload.addr"), so just after
// the pass the names give the offsets.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Coroutines/CoroInstr.h>

#include "worker/layout/corosplit.h"
#include "worker/layout/origins.h"
#include "worker/layout/passes.h"
#include "worker/layout/residents.h"

namespace corosize {
namespace {

/// The store that puts CHILD.resume at the start of an alloca, which makes it CHILD's frame.
const llvm::StoreInst* resumeStore(const llvm::Value& address) {
  for (const llvm::User* user : address.users()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store && llvm::isa<llvm::Function>(store->getValueOperand()) &&
        store->getValueOperand()->getName().ends_with(".resume"))
      return store;
    const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if ((step && step->hasAllZeroIndices()) || llvm::isa<llvm::CoroBeginInst, llvm::BitCastInst>(user))
      if (const llvm::StoreInst* found = resumeStore(*user)) return found;
  }
  return nullptr;
}

std::optional<Resident> residentNamed(llvm::StringRef name, const std::vector<Resident>& values) {
  if (name.starts_with("index.addr")) return Resident{.kind = Resident::Kind::Header, .name = "suspension index"};
  const bool spilled = name.contains(".spill.addr");
  std::size_t index = 0;
  if (name.consume_front("#") && !name.consumeInteger(10, index) && index < values.size() &&
      spilled == (values[index].kind == Resident::Kind::Spill))
    return values[index];
  // The pass makes phi nodes of its own, and spills some of them.
  if (spilled) return Resident{.kind = Resident::Kind::Spill, .name = "intermediate value"};
  return std::nullopt;
}

/// Field number -> name of the value -> the value.
using Addresses = std::map<unsigned, std::map<std::string, Resident>>;

Addresses findAddresses(const llvm::Module& module, llvm::StringRef symbol, const llvm::StructType& frame,
                        const std::vector<Resident>& values) {
  Addresses addresses;
  for (const char* part : {"", ".resume", ".destroy", ".cleanup"}) {
    const llvm::Function* function = module.getFunction(symbol.str() + part);
    if (!function) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (!address || address->getSourceElementType() != &frame || address->getNumIndices() < 2) continue;
      const unsigned field = llvm::cast<llvm::ConstantInt>(address->getOperand(2))->getZExtValue();
      if (auto resident = residentNamed(address->getName(), values))
        addresses[field].try_emplace(address->getName().split('.').first.str(), std::move(*resident));
    }
  }
  return addresses;
}

/// Each suspension stores its index. The final one need not, since it clears the resume pointer.
std::map<unsigned, Location> findSuspensions(const llvm::Module& module, llvm::StringRef symbol) {
  std::map<unsigned, Location> places;
  for (const char* part : {"", ".resume"})
    if (const llvm::Function* function = module.getFunction(symbol.str() + part))
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
        const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        const auto* index = store ? llvm::dyn_cast<llvm::ConstantInt>(store->getValueOperand()) : nullptr;
        if (index && store->getPointerOperand()->getName().starts_with("index.addr") && store->getDebugLoc() &&
            !store->getDebugLoc()->getInlinedAt())
          places.try_emplace(index->getZExtValue(), locationOf(store->getDebugLoc()));
      }
  return places;
}

/// The pass fills a gap with an array of bytes, shorter than the alignment of what follows.
bool isPadding(const llvm::Type& type, Bytes offset, Bytes size, Bytes frameAlign) {
  return type.isArrayTy() && type.getArrayElementType()->isIntegerTy(8) &&
         size < llvm::MinAlign(offset + size, frameAlign);
}

/// It is the context's diagnostic handler, because only the pass's remark has the frame's alignment. It listens only
/// during that pass: others do extra work for a listener.
class SplitObserver : public llvm::DiagnosticHandler {
 public:
  explicit SplitObserver(CoroSplitWatch watch) : watch_(std::move(watch)), layouts_(watch_.layouts) {}

  void beforePass(llvm::StringRef pass, const llvm::Any& unit) {
    if (pass == "CoroSplitPass")
      for (llvm::LazyCallGraph::Node& node : *unitIn<Component>(unit))
        if (node.getFunction().isPresplitCoroutine() && watch_.isWanted(node.getFunction()))
          beforeSplit(node.getFunction());
    // This pass runs on a child, and changes its callers.
    if (pass == "CoroAnnotationElidePass")
      for (llvm::LazyCallGraph::Node& node : *unitIn<Component>(unit))
        for (llvm::User* user : node.getFunction().users())
          if (auto* call = llvm::dyn_cast<llvm::CallBase>(user);
              call && call->hasFnAttr(llvm::Attribute::CoroElideSafe))
            noteOffer(*call, node.getFunction());
    if (pass == "CoroCleanupPass") watch_.afterElisions();
  }

  /// `function` is what it ran on, if that is a function and still exists.
  void afterPass(llvm::StringRef pass, llvm::Function* function) {
    if (pass == "CoroElidePass" && function) {
      noteElisions(*function);
      noteInlinedChildren(*function);
    }
    if (pass == "CoroAnnotationElidePass")
      for (llvm::Function* caller : callers_.takeVector()) noteElisions(*caller);
    if (pass != "CoroSplitPass" || pending_.empty()) return;
    afterCoroSplit(watch_.module);
    watch_.afterCoroSplit();
  }

 private:
  struct Pending {
    std::vector<Resident> values;
    std::multimap<Bytes, std::size_t> neverUsed;  ///< Size -> value. They can get a field that nothing addresses.
    Bytes promiseOffset = 0;
    Bytes promiseSize = 0;
    Bytes align = 0;
  };

  bool isAnyRemarkEnabled() const override { return !pending_.empty(); }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return !pending_.empty() && pass == "coro-split";
  }
  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* remark = llvm::dyn_cast<llvm::OptimizationRemark>(&info))
      for (const auto& argument : remark->getArgs())
        if (Bytes align = 0; argument.Key == "align" && llvm::to_integer(argument.Val, align))
          pending_[remark->getFunction().getName()].align = align;
    return true;
  }

  /// Call it after a pass that may have moved a child's frame into `function`.
  void noteElisions(llvm::Function& function);
  void noteInlinedChildren(llvm::Function& function);
  void noteOffer(llvm::CallBase& call, const llvm::Function& child);
  void beforeSplit(llvm::Function& coroutine);
  void afterCoroSplit(llvm::Module& module);

  CoroSplitWatch watch_;
  Layouts& layouts_;
  llvm::StringMap<Pending> pending_;
  std::map<unsigned, std::string> children_;  ///< Origin -> the symbol of the frame that it holds.
  llvm::SetVector<llvm::Function*> callers_;
};

void SplitObserver::noteElisions(llvm::Function& function) {
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    const llvm::StoreInst* store = alloca && !alloca->hasName() ? resumeStore(*alloca) : nullptr;
    if (!store) continue;
    const std::string child = store->getValueOperand()->getName().rsplit('.').first.str();
    const Location call = locationOf(outermost(store->getDebugLoc()));
    children_[layouts_.origins.size()] = child;
    layouts_.elisions[function.getName().str()].push_back({child, call});
    tagAlloca(*alloca, {.function = function.getName().str(), .name = "child.frame", .location = call},
              layouts_.origins);
  }
}

/// A child's start that is inlined and still asks whether to allocate has just been passed over.
void SplitObserver::noteInlinedChildren(llvm::Function& function) {
  std::vector<Elision>& elisions = layouts_.elisions[function.getName().str()];
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* id = llvm::dyn_cast<llvm::CoroIdInst>(&instruction);
    if (id && id->getInfo().isPostSplit() && id->getCoroutine() != &function && id->getCoroAlloc())
      elisions.push_back(
          {id->getCoroutine()->getName().str(), locationOf(outermost(id->getDebugLoc())), Code::DestructionUnseen});
  }
}

/// The obstacle is the only one that the pass can have, should it not elide this call. A caller is split before its
/// callee only if the callee leads back to it.
void SplitObserver::noteOffer(llvm::CallBase& call, const llvm::Function& child) {
  llvm::Function* caller = call.getFunction();
  llvm::StringRef symbol = caller->getName();
  symbol.consume_back(".resume");
  callers_.insert(caller);
  layouts_.elisions[symbol.str()].push_back({child.getName().str(), locationOf(outermost(call.getDebugLoc())),
                                             child.hasFnAttribute(llvm::Attribute::NoInline) ? Code::NotInlined
                                             : caller->isPresplitCoroutine()                 ? Code::ColdCall
                                                                                             : Code::RecursiveCall});
}

void SplitObserver::beforeSplit(llvm::Function& coroutine) {
  Pending& pending = pending_[coroutine.getName()];
  const llvm::DataLayout& data = coroutine.getDataLayout();
  const Blocks loops = blocksInSuspendingLoops(coroutine);
  const auto rename = [&](llvm::Value& value) {
    if (value.getType()->isVoidTy()) return;
    Resident resident = residentOf(value, coroutine, loops, layouts_.origins);
    const std::optional<unsigned> tag = originInName(value.getName());
    if (const auto child = tag ? children_.find(*tag) : children_.end(); child != children_.end()) {
      if (resident.kind == Resident::Kind::Storage) resident.kind = Resident::Kind::Child;
      if (resident.kind == Resident::Kind::Child) resident.name = child->second;
      if (layouts_.origins[*tag].function == coroutine.getName()) resident.call = layouts_.origins[*tag].location;
    }
    // The tag stays, for what is left in the ramp and then inlined into another coroutine.
    value.setName("#" + std::to_string(pending.values.size()) + "#" + (tag ? "@" + std::to_string(*tag) + "@" : ""));
    const auto isLifetimeMarker = [](const llvm::User* user) {
      return llvm::cast<llvm::Instruction>(user)->isLifetimeStartOrEnd();
    };
    if (resident.markers != Markers::None && llvm::all_of(value.users(), isLifetimeMarker))
      pending.neverUsed.emplace(resident.size, pending.values.size());
    pending.values.push_back(std::move(resident));
  };
  for (llvm::Argument& argument : coroutine.args()) rename(argument);
  for (llvm::Instruction& instruction : llvm::instructions(coroutine)) {
    rename(instruction);
    const auto* id = llvm::dyn_cast<llvm::CoroIdInst>(&instruction);
    if (const llvm::AllocaInst* promise = id && id->getInfo().isPreSplit() ? id->getPromise() : nullptr) {
      pending.promiseOffset = llvm::alignTo(Bytes{2} * data.getPointerSize(), promise->getAlign());
      pending.promiseSize = data.getTypeAllocSize(promise->getAllocatedType());
    }
  }
  for (llvm::Instruction& instruction : llvm::instructions(coroutine)) instruction.dropDbgRecords();
}

void SplitObserver::afterCoroSplit(llvm::Module& module) {
  const llvm::DataLayout& data = module.getDataLayout();
  for (auto& entry : pending_) {
    const llvm::StringRef symbol = entry.getKey();
    Pending& pending = entry.getValue();
    llvm::StructType* frame = llvm::StructType::getTypeByName(module.getContext(), symbol.str() + ".Frame");
    if (!frame || pending.align == 0) continue;
    Layout& layout = layouts_.frames[symbol.str()];
    layout.size = data.getTypeAllocSize(frame);
    layout.align = pending.align;
    layout.allocates = module.getFunction(symbol.str() + ".resume") != nullptr;
    layout.suspensions = findSuspensions(module, symbol);

    Addresses addresses = findAddresses(module, symbol, *frame, pending.values);
    for (unsigned index = 0; index < frame->getNumElements(); ++index) {
      llvm::Type* type = frame->getElementType(index);
      Field field{data.getStructLayout(frame)->getElementOffset(index), data.getTypeAllocSize(type)};
      const auto only = [&](Resident::Kind kind, const char* name) {
        field.residents = {{.kind = kind, .name = name}};
      };
      if (index < 2)
        only(Resident::Kind::Header, index == 0 ? "resume pointer" : "destroy pointer");
      else if (field.offset == pending.promiseOffset && field.size == pending.promiseSize)
        only(Resident::Kind::Promise, "promise");
      else if (!layout.allocates && type->isIntegerTy() && !addresses.contains(index))
        only(Resident::Kind::Header, "suspension index");  // With no suspension, nothing addresses it.
      else
        llvm::append_range(field.residents, llvm::make_second_range(addresses[index]));
      if (field.residents.empty() && !isPadding(*type, field.offset, field.size, layout.align))
        if (const auto unused = pending.neverUsed.extract(field.size))
          field.residents.push_back(pending.values[unused.mapped()]);
      for (Resident& resident : field.residents) {
        if (resident.size == 0) resident.size = field.size;
        if (resident.type.empty() && resident.kind == Resident::Kind::Spill) resident.type = typeName(*type);
      }
      if (field.size != 0 && !(field.residents.empty() && isPadding(*type, field.offset, field.size, layout.align)))
        layout.fields.push_back(std::move(field));
    }
  }
  pending_.clear();
}

}  // namespace

void watchCoroSplit(CoroSplitWatch watch, llvm::PassInstrumentationCallbacks& callbacks) {
  llvm::LLVMContext& context = watch.module.getContext();
  auto owned = std::make_unique<SplitObserver>(std::move(watch));
  SplitObserver* observer = owned.get();
  context.setDiagnosticHandler(std::move(owned));
  callbacks.registerBeforeNonSkippedPassCallback(
      [observer](llvm::StringRef pass, const llvm::Any& unit) { observer->beforePass(pass, unit); });
  callbacks.registerAfterPassCallback([observer](llvm::StringRef pass, const llvm::Any& unit, const auto&) {
    observer->afterPass(pass, unitIn<llvm::Function>(unit));
  });
  callbacks.registerAfterPassInvalidatedCallback(
      [observer](llvm::StringRef pass, const auto&) { observer->afterPass(pass, nullptr); });
}

}  // namespace corosize
