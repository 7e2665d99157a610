#include "worker/layout/other_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace corosize {
namespace {

using llvm::StringRef;

/// Of the coroutine that `function` is a part of; null for any other function.
Addresses* addressesFor(StringRef function, OtherCode& code) {
  const auto [symbol, part] = function.rsplit('.');
  return llvm::is_contained({"resume", "destroy", "cleanup"}, part) ? &code.frames[symbol.str()] : nullptr;
}

/// "buf" for "buf.reload.addr7"; empty if it is not the address of a field.
StringRef fieldNamedBy(StringRef value) {
  const std::size_t end = std::min({value.find(".reload.addr"), value.find(".spill.addr")});
  return value.starts_with("index.addr") ? "index" : value.take_front(end == StringRef::npos ? 0 : end);
}

/// 0 unless it is a scalar of a size that no target changes.
Bytes sizeOfType(StringRef type) {
  unsigned bits = type == "float" ? 32 : type == "double" ? 64 : 0;
  if (type.consume_front("i")) type.getAsInteger(10, bits);
  return llvm::divideCeil(bits, 8);
}

void addPrinted(StringRef function, Addresses& addresses) {
  const StringRef frame = function.split('\n').first.split(" %").second.split(')').first;
  llvm::StringMap<Address*> values;
  for (const StringRef line : llvm::split(function, '\n')) {
    const auto [result, operation] = line.split(", !").first.trim().split(" = ");
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(operation.empty() ? result : operation, words, " ,");
    const llvm::ArrayRef<StringRef> last = llvm::ArrayRef(words).take_back(5);  // i8, ptr %0, i64 32
    const StringRef field = fieldNamedBy(result.ltrim("%\""));
    if (Bytes offset = 0; !field.empty() && last.size() == 5 && words[0] == "getelementptr" && last[0] == "i8" &&
                          last[2].drop_front() == frame && !last[4].getAsInteger(10, offset)) {
      (values[result] = &addresses[offset])->names.insert(field.str());
    } else if (const std::size_t at = line.contains(" load ") ? 3 : 4;
               words.size() > at && llvm::is_contained({"load", "store"}, words[0]) && values.contains(words[at])) {
      values[words[at]]->accessed = sizeOfType(words[1]);
    }
  }
}

}  // namespace

OtherCode readCode(const llvm::Module& module) {
  OtherCode code;
  const llvm::DataLayout& sizes = module.getDataLayout();
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    if (function.hasExternalLinkage()) code.exported.insert(function.getName().str());
    Addresses* addresses = function.arg_empty() ? nullptr : addressesFor(function.getName(), code);
    if (!addresses) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const StringRef field = fieldNamedBy(instruction.getName());
      if (field.empty() || !llvm::isa<llvm::GetElementPtrInst>(instruction)) continue;
      llvm::APInt offset(sizes.getIndexTypeSizeInBits(instruction.getType()), 0);
      if (instruction.stripAndAccumulateInBoundsConstantOffsets(sizes, offset) != function.getArg(0)) continue;
      Address& address = (*addresses)[offset.getZExtValue()];
      address.names.insert(field.str());
      for (const llvm::User* user : instruction.users())
        if (llvm::getLoadStorePointerOperand(user) == &instruction)
          address.accessed = sizes.getTypeStoreSize(llvm::getLoadStoreType(user));
    }
  }
  return code;
}

OtherCode readPrintedCode(StringRef printed) {
  OtherCode code;
  for (const StringRef rest : llvm::drop_begin(llvm::split(printed, "\ndefine "))) {
    const std::string symbol = symbolDefinedBy(rest);
    if (!llvm::is_contained({"internal", "private", "linkonce_odr", "weak_odr", "weak", "available_externally"},
                            rest.split(' ').first))
      code.exported.insert(symbol);
    if (Addresses* addresses = addressesFor(symbol, code)) addPrinted(rest.split("\n}").first, *addresses);
  }
  return code;
}

std::string symbolDefinedBy(StringRef function) {
  std::string symbol;
  // Bytes beyond ASCII are printed as \C3.
  for (StringRef name = function.split('@').second.split('(').first.trim('"'); !name.empty();) {
    const bool escaped = name.size() >= 3 && name.front() == '\\';
    symbol += escaped ? static_cast<char>(llvm::hexFromNibbles(name[1], name[2])) : name.front();
    name = name.drop_front(escaped ? 3 : 1);
  }
  return symbol;
}

}  // namespace corosize
