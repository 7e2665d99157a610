#include "layout/reach.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace corosize {

Functions functionsThatShapeFrames(const llvm::Module& module) {
  Functions reached;
  llvm::DenseSet<const llvm::Value*> shared;
  llvm::SmallVector<const llvm::Function*> work;
  const auto reach = [&](const llvm::Value* value) {
    const auto* function = llvm::dyn_cast<llvm::Function>(value->stripPointerCastsAndAliases());
    if (function && !function->isDeclaration() && reached.insert(function).second) work.push_back(function);
  };
  const auto reachUsers = [&](const llvm::GlobalValue& global) {
    if (!global.hasLocalLinkage() || !shared.insert(&global).second) return;
    for (const llvm::User* user : global.users())
      if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) reach(instruction->getFunction());
  };

  for (const llvm::Function& function : module)
    if (function.isPresplitCoroutine()) reach(&function);
  while (!work.empty()) {
    const llvm::Function* function = work.pop_back_val();
    reachUsers(*function);
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      // A static variable that turns out never to be written becomes a constant.
      for (const llvm::Value* operand : instruction.operands())
        if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(operand); variable && !variable->isConstant())
          reachUsers(*variable);
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (!call) continue;
      reach(call->getCalledOperand());
      if (call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic)  // llvm.coro.await.suspend calls its argument.
        for (const llvm::Value* argument : call->args()) reach(argument);
    }
  }
  return reached;
}

}  // namespace corosize
