#include "inspect/variables.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/LowLevel/DWARFExpression.h>

#include "binary/dwarf.h"
#include "inspect/module.h"
#include "support/error.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

/// A parameter or a local of the resume function.
struct Declared {
  DWARFDie entry;
  llvm::StringRef name;
  DebugType type;
  unsigned line = 0;      ///< 0 for a parameter.
  unsigned lastLine = 0;  ///< Of its block.
};

/// Where a register and an offset give a variable's address.
struct Based {
  llvm::DWARFAddressRange code;
  unsigned base = 0;
  Bytes offset = 0;
};

std::vector<Based> placesOf(const DWARFDie& variable) {
  std::vector<Based> places;
  for (const llvm::DWARFLocationExpression& place :
       llvm::expectedToOptional(variable.getLocations(dwarf::DW_AT_location))
           .value_or(llvm::DWARFLocationExpressionsVector())) {
    const llvm::DWARFExpression expression(llvm::DataExtractor(place.Expr, /*IsLittleEndian=*/true, kWord), kWord);
    auto step = expression.begin();
    if (!place.Range || step == expression.end() || step->isError() || step->getCode() < dwarf::DW_OP_breg0 ||
        step->getCode() > dwarf::DW_OP_breg31)
      continue;
    const Based based{*place.Range, step->getCode(), step->getRawOperand(0)};
    ++step;
    if (step == expression.end() || step->getCode() == dwarf::DW_OP_piece) places.push_back(based);
  }
  return places;
}

class Finder {
 public:
  Finder(llvm::DWARFContext& debug, Address resume, const Shape& shape) : debug_(debug), shape_(shape) {
    llvm::SmallVector<DWARFDie> chain;
    if (llvm::DWARFUnit* unit = debug.getCompileUnitForCodeAddress(resume))
      unit->getInlinedChainForAddress(resume, chain);
    if (!chain.empty()) collect(function_ = chain.back(), 0);
  }

  FrameVariables run(const Coroutine* analysed) && {
    for (const Slot& slot : (analysed ? *analysed : shape_.coroutine).slots)
      for (const Occupant& occupant : slot.occupants)
        if (!llvm::is_contained({Cause::Header, Cause::Padding, Cause::ChildFrame}, occupant.cause))
          analysed ? addAnalysed(slot.offset, occupant, *analysed) : addBuilt(slot.offset, occupant);
    return {std::move(variables_)};
  }

 private:
  void collect(const DWARFDie& scope, unsigned depth) {
    std::optional<unsigned> lastLine;
    for (const DWARFDie& child : scope.children()) {
      if (child.getTag() == dwarf::DW_TAG_lexical_block && depth < kMaxDepth) collect(child, depth + 1);
      const bool isParameter = child.getTag() == dwarf::DW_TAG_formal_parameter;
      if (!isParameter && child.getTag() != dwarf::DW_TAG_variable) continue;
      const DWARFDie origin = referentOf(child, dwarf::DW_AT_abstract_origin);
      const DWARFDie entry = origin ? origin : child;
      if (nameOf(entry) == "__coro_frame") std::tie(frame_, frameVariable_) = std::pair(bareType(typeOf(entry)), child);
      if (isParameter && shape_.isGcc && isPointer(typeOf(entry))) frame_ = bareType(typeOf(bareType(typeOf(entry))));
      if (shape_.isGcc && !isParameter && entry.find(dwarf::DW_AT_artificial)) continue;
      if (!lastLine) lastLine = depth == 0 ? UINT_MAX : lastLineOf(scope);
      declared_.push_back({child, nameOf(entry), typeOf(entry),
                           isParameter ? 0 : static_cast<unsigned>(entry.getDeclLine()), *lastLine});
    }
  }

  /// Of the coroutine's own code in the block. What is inlined counts at the line of its call.
  unsigned lastLineOf(const DWARFDie& block) const {
    unsigned last = 0;
    for (const auto& range :
         llvm::expectedToOptional(block.getAddressRanges()).value_or(llvm::DWARFAddressRangesVector()))
      for (const auto& [address, row] :
           debug_.getLineInfoForAddressRange({range.LowPC}, range.HighPC - range.LowPC, kLinesOnly)) {
        llvm::SmallVector<DWARFDie> chain;
        function_.getDwarfUnit()->getInlinedChainForAddress(std::max(address, range.LowPC), chain);
        last = std::max<unsigned>(
            last, chain.size() < 2 ? row.Line : dwarf::toUnsigned(chain.end()[-2].find(dwarf::DW_AT_call_line), 0));
      }
    return last;
  }

  DebugType memberAt(Bytes offset) const {
    const auto found = llvm::find_if(members(), [&](const DebugMember& member) { return member.offset == offset; });
    return found == members().end() ? DebugType() : found->type;
  }

  const std::vector<DebugMember>& members() const {
    if (members_.empty()) members_ = membersOf(frame_);
    return members_;
  }

  void addAnalysed(Bytes offset, const Occupant& occupant, const Coroutine& analysed) {
    const bool isParameter = occupant.cause == Cause::Parameter;
    const auto declared = llvm::find_if(declared_, [&](const Declared& d) {
      return d.name == occupant.name && (isParameter || d.line == occupant.location.line);
    });
    const bool isDeclared = declared != declared_.end() || isParameter;
    Variable variable{
        occupant.name, offset,
        occupant.size, shape_.isGcc ? memberAt(offset) : declared != declared_.end() ? declared->type : DebugType(),
        isDeclared,    isParameter};
    const auto hasIndex = [](const State& state) { return state.index.has_value(); };
    if (!occupant.held.empty() && llvm::any_of(analysed.states, hasIndex)) {
      variable.indices.emplace();
      // Its storage may be set aside while its initialiser still waits.
      for (const unsigned held : occupant.held)
        if (const State& state = analysed.states[held];
            state.index && (isParameter || !isDeclared || state.line > occupant.location.line ||
                            llvm::is_contained(occupant.needed, held))) {
          variable.indices->insert(*state.index);
          variable.indices->insert(state.otherIndices.begin(), state.otherIndices.end());
        }
    } else if (declared != declared_.end()) {
      judgeByLines(*declared, variable);
    }
    variables_.push_back(std::move(variable));
  }

  /// A line says nothing of a suspension that has none, or that shares the line of the declaration.
  void judgeByLines(const Declared& declared, Variable& variable) const {
    if (declared.line == 0 || declared.lastLine == 0) return;
    variable.indices.emplace();
    variable.judged.emplace();
    for (const auto& [index, place] : shape_.places) {
      if (place.line != 0 && place.line != declared.line) variable.judged->insert(index);
      if (declared.line < place.line && place.line <= declared.lastLine) variable.indices->insert(index);
    }
  }

  void addBuilt(Bytes offset, const Occupant& occupant) {
    const std::size_t count = variables_.size();
    const bool isNamed = shape_.isGcc || !occupant.type.empty();
    for (Declared& declared : declared_)
      if (!declared.name.starts_with("__") && !declared.name.starts_with("_Coro") &&
          (isNamed ? declared.name == occupant.name && bareType(declared.type) == bareType(memberAt(offset))
                   : isAt(declared, offset))) {
        const Bytes size = bytesOf(declared.type);
        variables_.push_back({declared.name.str(), offset, size == 0 ? occupant.size : std::min(size, occupant.size),
                              declared.type, true, declared.line == 0});
        judgeByLines(declared, variables_.back());
        if (!isNamed) continue;
        declared.name = "";  // GCC has a member for each of several variables with one name, in their order.
        break;
      }
    if (variables_.size() != count) return;
    const bool isOwn = isNamed && (occupant.cause == Cause::Promise || isParameter(occupant.name));
    variables_.push_back({isOwn ? occupant.name : text("+{0}", offset), offset, occupant.size,
                          isNamed ? memberAt(offset) : DebugType(), isOwn && occupant.cause != Cause::Promise, isOwn});
  }

  /// GCC gives every other member a number.
  bool isParameter(llvm::StringRef name) const {
    return llvm::any_of(members(), [&](const DebugMember& member) {
      return member.name == name || (member.name.starts_with("_Coro_q") && member.name.ends_with(name));
    });
  }

  /// Whether optimised code finds the variable at this offset from the register that holds the frame.
  bool isAt(const Declared& declared, Bytes offset) const {
    const std::vector<Based> frames = frameVariable_ ? placesOf(frameVariable_) : std::vector<Based>();
    return llvm::any_of(placesOf(declared.entry), [&](const Based& place) {
      return place.offset == offset && llvm::any_of(frames, [&](const Based& frame) {
               return frame.offset == 0 && frame.base == place.base && frame.code.intersects(place.code);
             });
    });
  }

  static constexpr unsigned kMaxDepth = 64;
  const llvm::DILineInfoSpecifier kLinesOnly{llvm::DILineInfoSpecifier::FileLineInfoKind::RawValue};

  llvm::DWARFContext& debug_;
  const Shape& shape_;
  DWARFDie function_;
  DWARFDie frameVariable_;
  DebugType frame_;
  mutable std::vector<DebugMember> members_;
  std::vector<Declared> declared_;
  std::vector<Variable> variables_;
};

}  // namespace

FrameVariables findVariables(llvm::DWARFContext& debug, Address resume, const Shape& shape, const Coroutine* analysed) {
  return Finder(debug, resume, shape).run(analysed);
}

}  // namespace corosize
