#include "binary/suspensions.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "binary/dwarf.h"
#include "support/error.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

constexpr unsigned kMaxDepth = 64;

void addLabels(const llvm::DWARFDie& scope, llvm::DWARFUnit& lines, std::map<unsigned, Location>& places,
               unsigned depth = 0) {
  for (const llvm::DWARFDie& child : scope.children()) {
    if (child.getTag() == dwarf::DW_TAG_lexical_block && depth < kMaxDepth) addLabels(child, lines, places, depth + 1);
    const llvm::DWARFDie origin = child.getAttributeValueAsReferencedDie(dwarf::DW_AT_abstract_origin);
    const llvm::DWARFDie label = origin ? origin : child;
    if (const auto index = dwarf::toUnsigned(label.find(dwarf::DW_AT_LLVM_coro_suspend_idx)))
      if (const Location place = placeOf(label, lines); place.line != 0) places[*index] = place;
  }
}

struct Store {
  unsigned value = 0;
  std::uint64_t loaded = 0;                            ///< The addresses of the instruction with the constant,
  std::uint64_t stored = 0;                            ///< and of the one that stores it.
  std::vector<std::pair<std::uint64_t, bool>> sequel;  ///< Those up to the next jump or call, and which is a call.
};

/// `movw $4, 36(%rbx)`, or the same by way of a register.
std::vector<Store> storesTo(const Field& field, const llvm::Triple& triple, const ResumeFunction& function) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllDisassemblers();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target) return {};
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target->createMCRegInfo(triple));
  const std::unique_ptr<llvm::MCAsmInfo> syntax(target->createMCAsmInfo(*registers, triple, {}));
  const std::unique_ptr<llvm::MCSubtargetInfo> processor(target->createMCSubtargetInfo(triple, "", ""));
  const std::unique_ptr<llvm::MCInstrInfo> instructions(target->createMCInstrInfo());
  llvm::MCContext context(triple, syntax.get(), registers.get(), processor.get());
  const std::unique_ptr<llvm::MCDisassembler> disassembler(target->createMCDisassembler(*processor, context));

  constexpr unsigned kDisplacement = 3;
  constexpr unsigned kSource = 5;
  const std::string move = text("MOV{0}m", 8 * field.size);
  std::vector<Store> stores;
  std::vector<std::pair<llvm::MCRegister, Store>> constants;
  std::size_t settled = 0;
  for (std::uint64_t at = 0, length = 0; at < function.code.size(); at += length) {
    const std::uint64_t address = function.address + at;
    llvm::MCInst code;
    if (!disassembler->getInstruction(code, length, function.code.drop_front(at), address, llvm::nulls())) break;
    const llvm::StringRef name = instructions->getName(code.getOpcode());
    const llvm::MCInstrDesc& effect = instructions->get(code.getOpcode());
    for (Store& store : llvm::drop_begin(stores, settled)) store.sequel.emplace_back(address, effect.isCall());
    if (effect.isCall() || effect.isBranch() || effect.isReturn()) settled = stores.size();
    std::erase_if(constants, [&](const auto& held) {
      return effect.isCall() || effect.isBarrier() || effect.hasDefOfPhysReg(code, held.first, *registers);
    });
    if (llvm::is_contained({"MOV8ri", "MOV16ri", "MOV32ri"}, name))
      constants.emplace_back(code.getOperand(0).getReg(), Store(code.getOperand(1).getImm(), address));
    if ((name != move + "i" && name != move + "r") ||
        std::cmp_not_equal(code.getOperand(kDisplacement).getImm(), field.offset))
      continue;
    const llvm::MCOperand& source = code.getOperand(kSource);
    if (source.isImm())
      stores.emplace_back(source.getImm() & llvm::maskTrailingOnes<unsigned>(8 * field.size), address, address);
    for (const auto& [holder, constant] : constants)
      if (source.isReg() && registers->regsOverlap(holder, source.getReg()))
        stores.emplace_back(constant.value, constant.loaded, address);
  }
  return stores;
}

/// Where in the resume function itself, and the function that is inlined there, if any.
std::pair<Location, std::string> originOf(llvm::DWARFContext& debug, std::uint64_t address) {
  const llvm::DIInliningInfo frames = debug.getInliningInfoForAddress(
      {address}, llvm::DILineInfoSpecifier(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                           llvm::DINameKind::ShortName));
  const unsigned count = frames.getNumberOfFrames();
  if (count == 0) return {};
  return {{frames.getFrame(count - 1).FileName, frames.getFrame(count - 1).Line},
          count == 1 ? "" : frames.getFrame(count - 2).FunctionName};
}

Location placeOf(const Store& store, llvm::DWARFContext& debug, unsigned vagueLine) {
  const auto origin = originOf(debug, store.stored);
  // Inlined code may be another coroutine's start.
  if (!origin.second.empty() || origin != originOf(debug, store.loaded)) return {};
  if (origin.first.line != vagueLine) return origin.first;
  for (const auto& [address, isCall] : store.sequel)
    if (const auto [place, inlined] = originOf(debug, address);
        place.line != vagueLine && (inlined.starts_with("await_suspend") || (isCall && inlined.empty())))
      return place;
  return {};
}

}  // namespace

std::map<unsigned, Location> findSuspensions(llvm::DWARFContext& debug, const llvm::Triple& target,
                                             const ResumeFunction& function, const Field& index) {
  std::map<unsigned, Location> places;
  if (target.getArch() == llvm::Triple::x86_64 && index.size <= 2)
    for (const Store& store : storesTo(index, target, function)) {
      const Location place = placeOf(store, debug, function.vagueLine);
      if (place.line == 0) continue;
      if (Location& known = places.try_emplace(store.value, place).first->second; known != place) known = {};
    }
  std::erase_if(places, [](const auto& entry) { return entry.second.line == 0; });
  llvm::DWARFUnit* lines = debug.getCompileUnitForCodeAddress(function.address);
  if (const llvm::DWARFDie scope = debug.getDIEsForAddress(function.address, /*CheckDWO=*/true).FunctionDIE;
      scope && lines)
    addLabels(scope, *lines, places);
  return places;
}

}  // namespace corosize
