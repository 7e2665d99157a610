// The heap that frames own through libstdc++'s containers and smart pointers, for an allocator whose blocks are
// unknown.
#include <llvm/ADT/DenseSet.h>

#include "binary/dwarf.h"
#include "inspect/heap.h"

namespace corosize {
namespace {

constexpr unsigned kMaxDepth = 24;
constexpr std::uint64_t kMaxElements = 1 << 24;
constexpr Bytes kTreeLinks = 4 * kWord;

class Follower {
 public:
  Follower(Memory& memory, Catalog& catalog, const Census& census, llvm::ArrayRef<FrameNumber> parents)
      : memory_(memory), catalog_(catalog), census_(census), roots_(rootsOf(parents)) {}

  HeapOwners run() && {
    for (const auto [number, frame] : llvm::enumerate(census_.frames))
      for (const auto [index, variable] : llvm::enumerate(catalog_.variablesOf(frame.kind).all)) {
        // A variable that may be dead could make the result too high.
        if (!variable.livesAt(frame.index) || !variable.isWhole() ||
            !owns(variable.type, catalog_.typesOf(frame.kind), 0))
          continue;
        owners_.shares.push_back({static_cast<FrameNumber>(number),
                                  owners_.holders.try_emplace({frame.kind, static_cast<unsigned>(index)}).first});
        follow({variable.type, frame.address + variable.offset, owners_.shares.size() - 1}, 0);
      }
    while (!shared_.empty()) followShared();
    return std::move(owners_);
  }

 private:
  struct Object {
    DebugType type;
    Address address = 0;
    std::size_t share = 0;
    Address first = 0;            ///< The object that the variable points to, if this is or lies in that.
    std::optional<Bytes> offset;  ///< Where in that object the way here begins, if this lies beyond it.
  };

  TypeIndex& indexOf(const Object& object) { return catalog_.typesOf(owners_.shares[object.share].holder->first.kind); }

  bool owns(DebugType type, TypeIndex& index, unsigned depth) {
    type = index.definitionOf(type);
    if (!type || depth == kMaxDepth) return false;
    if (const auto [at, isNew] = owns_.try_emplace(type.getDebugInfoEntry()); !isNew) return at->second;
    const bool does =
        containerOf(type).kind != Container::None ||
        llvm::any_of(membersOf(type), [&](const DebugMember& m) { return owns(m.type, index, depth + 1); });
    return owns_[type.getDebugInfoEntry()] = does;
  }

  /// Counts a block that `owner` points to. Returns whether that is one.
  bool add(const Object& owner, Address block, Bytes size) {
    const Mapping* mapping = memory_.mappingOf(block);
    if (!mapping || !mapping->isWritable || mapping->path.starts_with("/") || size > mapping->end - block ||
        !seen_.insert(block).second)
      return false;
    HeapOwners::Share& share = owners_.shares[owner.share];
    share.bytes += size;
    share.holder->second.bytes += size;
    if (owner.first != 0) share.holder->second.byOffset[owner.offset.value_or(owner.address - owner.first)] += size;
    owners_.resident += size;
    return true;
  }

  void followElements(const Object& owner, DebugType type, Address first, std::uint64_t count, unsigned depth) {
    if (!owns(type, indexOf(owner), 0)) return;
    const auto offset =
        owner.first == 0 ? std::nullopt : std::optional(owner.offset.value_or(owner.address - owner.first));
    for (std::uint64_t index = 0; index < std::min(count, kMaxElements); ++index)
      follow({type, first + index * bytesOf(type), owner.share, owner.first, offset}, depth + 1);
  }

  void followPointee(Object owner, DebugType type, unsigned depth) {
    const Address target = memory_.word(owner.address);
    if (!add(owner, target, bytesOf(type))) return;
    if (owner.first != 0) return followElements(owner, type, target, 1, depth);
    Held& held = owners_.shares[owner.share].holder->second;
    ++held.objects;
    held.objectBytes = std::max(held.objectBytes, bytesOf(type));
    follow({type, target, owner.share, target}, depth + 1);
  }

  void follow(const Object& object, unsigned depth) {
    const DebugType type = indexOf(object).definitionOf(object.type);
    if (depth == kMaxDepth || !owns(type, indexOf(object), 0)) return;
    const Container container = containerOf(type);
    const DebugType element = indexOf(object).definitionOf(container.element);
    const Bytes each = bytesOf(element);
    const auto word = [&](unsigned index) { return memory_.word(object.address + index * kWord); };
    const auto length = [&] { return std::min(container.length(memory_, object.address), kMaxElements); };
    const auto addNode = [&](Address node, Bytes links) {
      const bool isNew = add(object, node, links + each);
      if (isNew) followElements(object, element, node + links, 1, depth);
      return isNew;
    };
    switch (container.kind) {
      case Container::None:
        for (const DebugMember& member : membersOf(type))
          follow({member.type, object.address + member.offset, object.share, object.first, object.offset}, depth + 1);
        break;
      case Container::String:
        if (word(0) != object.address + 2 * kWord) add(object, word(0), word(2) + 1);
        break;
      case Container::Vector:
        if (word(0) <= word(1) && word(1) <= word(2) && add(object, word(0), word(2) - word(0)))
          followElements(object, element, word(0), length(), depth);
        break;
      case Container::Deque:
        if (word(9) - word(5) >= word(1) * kWord || !add(object, word(0), word(1) * kWord)) break;
        for (Address entry = word(5); entry <= word(9); entry += kWord) {
          const Address block = memory_.word(entry);
          const Address first = entry == word(5) ? word(2) : block;
          const Address end = entry == word(9) ? word(6) : block + word(4) - word(3);
          if (add(object, block, word(4) - word(3)) && each != 0)
            followElements(object, element, first, (end - first) / each, depth);
        }
        break;
      case Container::List:
        for (Address node = word(0); node != object.address && addNode(node, 2 * kWord);) node = memory_.word(node);
        break;
      case Container::Hash:
        if (word(1) > 1) add(object, word(0), word(1) * kWord);
        for (Address node = word(2); addNode(node, kWord);) node = memory_.word(node);
        break;
      case Container::Tree:
        for (std::vector<Address> nodes{word(2)}; !nodes.empty();) {
          const Address node = nodes.back();
          nodes.pop_back();
          if (addNode(node, kTreeLinks))
            llvm::append_values(nodes, memory_.word(node + 2 * kWord), memory_.word(node + 3 * kWord));
        }
        break;
      case Container::Optional:
        if (length() != 0) follow({element, object.address, object.share, object.first, object.offset}, depth + 1);
        break;
      case Container::Unique: followPointee(object, element, depth); break;
      case Container::Shared:
        if (word(1) != 0) shared_[word(1)].push_back(object);
        break;
      default: break;
    }
  }

  /// One step: each object goes to its first task, unless tasks of one kind share it.
  void followShared() {
    for (const auto& [counter, pointers] : std::exchange(shared_, {})) {
      std::map<unsigned, FrameNumber> tasks;
      const bool isShared = llvm::any_of(pointers, [&](const Object& pointer) {
        const FrameNumber root = roots_[owners_.shares[pointer.share].frame];
        return tasks.try_emplace(census_.frames[root].kind, root).first->second != root;
      });
      const Object& first = pointers.front();
      const DebugType element = indexOf(first).definitionOf(containerOf(first.type).element);
      if (!seen_.insert(counter + 1).second) continue;
      if (isShared) owners_.shared += bytesOf(element);
      if (!isShared) followPointee(first, element, 0);
    }
  }

  Memory& memory_;
  Catalog& catalog_;
  const Census& census_;
  const std::vector<FrameNumber> roots_;
  HeapOwners owners_;
  std::map<Address, std::vector<Object>> shared_;  ///< The shared pointers of the next step, by their counters.
  llvm::DenseSet<Address> seen_;
  llvm::DenseMap<const llvm::DWARFDebugInfoEntry*, bool> owns_;
};

}  // namespace

HeapOwners followContainers(Memory& memory, Catalog& catalog, const Census& census,
                            llvm::ArrayRef<FrameNumber> parents) {
  return Follower(memory, catalog, census, parents).run();
}

}  // namespace corosize
