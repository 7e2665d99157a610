// What to call the heap that one variable holds.
#include "binary/dwarf.h"
#include "inspect/heap.h"

namespace corosize {
namespace {

constexpr unsigned kMaxDepth = 8;
constexpr int kMaxNames = 2;

/// The innermost pointer or container of `type` that lies at `offset`, with its path added to `name`.
DebugType holderAt(DebugType type, Bytes offset, TypeIndex& index, std::string& name) {
  for (unsigned depth = 0; depth < kMaxDepth; ++depth) {
    type = index.definitionOf(type);
    const Container container = containerOf(type);
    if (container.kind == Container::Optional) {
      type = container.element;
      continue;
    }
    if (container.kind != Container::None || isPointer(type)) return type;
    const std::vector<DebugMember> members = membersOf(type);
    const auto member = llvm::find_if(llvm::reverse(members), [&](const DebugMember& m) {
      return m.offset <= offset && offset - m.offset < bytesOf(index.definitionOf(m.type));
    });
    // The members of a library's class, such as std::function, say nothing.
    if (member == members.rend() || member->name.starts_with("_M_")) break;
    if (!member->name.empty()) name += "." + member->name.str();
    offset -= member->offset;
    type = member->type;
  }
  return {};
}

/// Goes down to the member that takes the most bytes, its own and those that it leads to, while that is most of them.
void addLargestMember(DebugType type, const Held& held, TypeIndex& index, Holding& holding) {
  Bytes start = 0;
  std::string path;
  for (unsigned depth = 0;
       depth < kMaxDepth && llvm::count(path, '.') < kMaxNames && containerOf(type).kind == Container::None; ++depth) {
    DebugMember largest;
    Bytes most = 0;
    for (const DebugMember& member : membersOf(type)) {
      const Bytes first = start + member.offset;
      const Bytes size = bytesOf(index.definitionOf(member.type));
      Bytes bytes = size * held.objects;
      for (auto at = held.byOffset.lower_bound(first); at != held.byOffset.end() && at->first < first + size; ++at)
        bytes += at->second;
      if (bytes > most) std::tie(largest, most) = std::pair(member, bytes);
    }
    if (most == 0 || 2 * most < holding.memberBytes || largest.name.starts_with("_M_")) break;
    if (!largest.name.empty())
      std::tie(holding.member, holding.memberBytes) = std::pair(path += "." + largest.name.str(), most);
    start += largest.offset;
    type = index.definitionOf(largest.type);
  }
}

}  // namespace

Holding describe(const Holder& holder, const Held& held, Catalog& catalog) {
  const Variable& variable = catalog.variablesOf(holder.kind).all[holder.variable];
  TypeIndex& index = catalog.typesOf(holder.kind);
  Holding holding{.variable = variable.name, .bytes = held.bytes};
  const bool isSmart = containerOf(variable.type).isSmartPointer();
  if (!variable.isWhole() && !isSmart) return holding;
  const DebugType type = holderAt(variable.type, holder.within * kWord, index, holding.variable);
  const Container container = containerOf(type);
  if (container.kind != Container::None && !container.isSmartPointer()) holding.type = typeName(type);
  if (!type || !holding.type.empty()) return holding;

  const DebugType object = index.definitionOf(container.isSmartPointer() ? container.element : typeOf(type));
  if (!object || bytesOf(object) > held.objectBytes) return holding;
  holding.type = typeName(object);
  addLargestMember(object, held, index, holding);
  return holding;
}

}  // namespace corosize
