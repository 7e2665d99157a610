#include "inspect/show.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

#include <llvm/Support/Format.h>
#include <llvm/Support/ScopedPrinter.h>

#include <bit>

#include "binary/dwarf.h"
#include "support/names.h"

namespace corosize {
namespace {

namespace dwarf = llvm::dwarf;

constexpr std::size_t kMaxFrames = 5;
constexpr std::size_t kMaxVariables = 40;
constexpr Bytes kMaxText = 80;
constexpr std::size_t kMaxMembers = 6;
constexpr const char* kUnreadable = "(unreadable)";

class Values {
 public:
  Values(Memory& memory, TypeIndex& index) : memory_(memory), index_(index) {}

  std::string of(DebugType type, Address address, unsigned depth = 0) {
    type = index_.definitionOf(type);
    if (!memory_.mappingOf(address)) return kUnreadable;
    if (const Container container = containerOf(type); container.kind != Container::None)
      return ofContainer(container, address, depth);
    switch (tagOf(type)) {
      case dwarf::DW_TAG_base_type: return ofNumber(type, address);
      case dwarf::DW_TAG_enumeration_type: return ofEnumeration(type, address);
      case dwarf::DW_TAG_reference_type:
      case dwarf::DW_TAG_rvalue_reference_type:
        return depth < 2 ? of(typeOf(type), memory_.word(address), depth + 1) : "...";
      case dwarf::DW_TAG_pointer_type: {
        const Address target = memory_.word(address);
        return pointer(target) +
               (target != 0 && isCharacter(typeOf(type)) ? " " + textAt(target, kMaxText + 1, true) : "");
      }
      case dwarf::DW_TAG_array_type: return isCharacter(typeOf(type)) ? textAt(address, bytesOf(type), true) : "{...}";
      default: return depth < 2 && !typeName(type).starts_with("std::") ? ofClass(type, address) : "{...}";
    }
  }

 private:
  static bool isCharacter(DebugType type) { return nameOf(bareType(type)) == "char"; }
  static std::string pointer(Address target) { return target == 0 ? "nullptr" : text("{0:x}", target); }

  std::optional<std::uint64_t> bitsAt(Address address, Bytes size) {
    std::uint64_t bits = 0;
    return size != 0 && size <= kWord && memory_.read(address, {reinterpret_cast<char*>(&bits), size})
               ? std::optional(bits)
               : std::nullopt;
  }

  std::string ofNumber(DebugType type, Address address) {
    const Bytes size = bytesOf(type);
    const std::optional<std::uint64_t> bits = bitsAt(address, size);
    if (!bits) return "{...}";
    switch (dwarf::toUnsigned(type.find(dwarf::DW_AT_encoding), 0)) {
      case dwarf::DW_ATE_boolean: return *bits == 0 ? "false" : "true";
      case dwarf::DW_ATE_float: {
        const double value =
            size == kWord ? std::bit_cast<double>(*bits) : std::bit_cast<float>(static_cast<std::uint32_t>(*bits));
        return size < sizeof(float) ? "{...}" : llvm::to_string(llvm::format(size == kWord ? "%.15g" : "%.7g", value));
      }
      case dwarf::DW_ATE_signed:
      case dwarf::DW_ATE_signed_char: return std::to_string(llvm::SignExtend64(*bits, 8 * size));
      default: return std::to_string(*bits);
    }
  }

  std::string ofEnumeration(DebugType type, Address address) {
    const std::optional<std::uint64_t> bits = bitsAt(address, bytesOf(type));
    if (!bits) return "{...}";
    for (const DebugType& enumerator : type.children())
      if (const auto value = enumerator.find(dwarf::DW_AT_const_value);
          value && (value->getRawUValue() & llvm::maxUIntN(8 * bytesOf(type))) == *bits)
        return nameOf(enumerator).str();
    return typeOf(type) ? ofNumber(bareType(typeOf(type)), address) : std::to_string(*bits);
  }

  /// In quotes, and with nothing but printable ASCII.
  std::string textAt(Address address, Bytes length, bool endsAtNull) {
    const Mapping* mapping = memory_.mappingOf(address);
    std::string bytes(std::min({length, kMaxText + 1, mapping ? mapping->end - address : length}), '\0');
    if (!bytes.empty() && !memory_.read(address, {bytes.data(), bytes.size()})) return kUnreadable;
    if (endsAtNull) bytes.resize(std::min(bytes.size(), bytes.find('\0')));
    std::string quoted;
    llvm::raw_string_ostream(quoted).write_escaped(llvm::StringRef(bytes).take_front(kMaxText), /*UseHexEscapes=*/true);
    return '"' + quoted + '"' + (bytes.size() <= kMaxText ? "" : endsAtNull ? "..." : text("... ({0} B)", length));
  }

  std::string ofContainer(const Container& container, Address address, unsigned depth) {
    const std::uint64_t length = container.length(memory_, address);
    switch (container.kind) {
      case Container::String: return textAt(memory_.word(address), length, false);
      case Container::StringView: return textAt(memory_.word(address + kWord), length, false);
      case Container::Unique:
      case Container::Shared: return pointer(memory_.word(address));
      case Container::Optional: return length == 0 ? "nullopt" : of(container.element, address, depth + 1);
      default: return counted(length, "element");
    }
  }

  std::string ofClass(DebugType type, Address address) {
    std::vector<std::string> parts;
    const std::vector<DebugMember> members = membersOf(type);
    for (const DebugMember& member : members)
      if (!member.name.empty() && !member.name.starts_with("_vptr") && parts.size() < kMaxMembers)
        parts.push_back(member.name.str() + " = " + of(member.type, address + member.offset, 2));
    if (parts.size() < members.size() || parts.empty()) parts.emplace_back("...");
    return "{" + llvm::join(parts, ", ") + "}";
  }

  Memory& memory_;
  TypeIndex& index_;
};

bool endsWithPart(llvm::StringRef whole, llvm::StringRef end, llvm::StringRef separator) {
  return whole.consume_back(end) && (whole.empty() || whole.ends_with(separator));
}

bool matches(llvm::StringRef query, const Catalog::Kind& kind, unsigned index) {
  const Coroutine& coroutine = kind.coroutine;
  const auto [file, number] = query.rsplit(':');
  unsigned line = 0;
  if (number.getAsInteger(10, line))
    return query == coroutine.symbol || query == coroutine.name || endsWithPart(bareName(coroutine.name), query, "::");
  const auto isThere = [&](const Location& place) { return place.line == line && endsWithPart(place.file, file, "/"); };
  return isThere(coroutine.location) || isThere(kind.placeOf(index));
}

ShownFrame show(FrameNumber number, Memory& memory, Catalog& catalog, const Census& census,
                llvm::ArrayRef<FrameNumber> parents) {
  const Found& frame = census.frames[number];
  const Catalog::Kind& kind = catalog.kinds()[frame.kind];
  const FrameVariables& variables = catalog.variablesOf(frame.kind);
  ShownFrame shown{kind.coroutine.name, frame.address, kind.placeOf(frame.index), frame.size};
  if (const auto* child = llvm::find(parents, number); child != parents.end()) {
    const Found& other = census.frames[child - parents.begin()];
    shown.awaited = catalog.kinds()[other.kind].coroutine.name;
    shown.awaitedAt = catalog.kinds()[other.kind].placeOf(other.index);
  }
  Values values(memory, catalog.typesOf(frame.kind));
  for (const Variable& variable : variables.all) {
    if (!variable.isDeclared || !variable.mayLiveAt(frame.index) || shown.values.size() == kMaxVariables) continue;
    const auto isSame = [&](const Variable& other) {
      return other.name == variable.name && other.isWhole() && other.mayLiveAt(frame.index);
    };
    const auto isShown = [&](const ShownFrame::Value& value) { return value.name == variable.name; };
    if (variable.isWhole())
      shown.values.push_back(
          {variable.name, values.of(variable.type, frame.address + variable.offset), variable.livesAt(frame.index)});
    else if (llvm::none_of(variables.all, isSame) && llvm::none_of(shown.values, isShown))
      shown.values.push_back(
          {variable.name, variable.type ? "(the frame holds only parts of it)" : "(its type is not known)", true});
  }
  shown.lacksNames =
      llvm::any_of(variables.all, [&](const Variable& v) { return v.name.starts_with('+'); }) && !kind.isGcc;
  return shown;
}

}  // namespace

llvm::Expected<std::vector<ShownFrame>> showFrames(llvm::StringRef query, Memory& memory, Catalog& catalog,
                                                   const Census& census, llvm::ArrayRef<FrameNumber> parents) {
  std::vector<FrameNumber> firsts;
  std::vector<FrameNumber> others;
  if (Address address = 0; query.starts_with("0x") && !query.getAsInteger(0, address)) {
    if (const FrameNumber frame = frameAt(census, address); frame != kNoFrame) firsts = {frame};
  } else {
    std::map<std::pair<unsigned, unsigned>, bool> known;
    for (const auto [number, frame] : llvm::enumerate(census.frames)) {
      const auto [at, isNew] = known.try_emplace({frame.kind, frame.index});
      if (isNew) at->second = matches(query, catalog.kinds()[frame.kind], frame.index);
      if (std::vector<FrameNumber>& list = isNew ? firsts : others; at->second && list.size() < kMaxFrames)
        list.push_back(number);
    }
  }
  llvm::append_range(firsts, others);
  if (firsts.empty())
    return failure("no suspended frame matches '{0}'; without --show, those that exist are listed", query);
  std::vector<ShownFrame> shown;
  for (const FrameNumber frame : llvm::ArrayRef(firsts).take_front(kMaxFrames))
    shown.push_back(show(frame, memory, catalog, census, parents));
  return shown;
}

}  // namespace corosize
