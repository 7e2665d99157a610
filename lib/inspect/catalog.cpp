#include "inspect/catalog.h"

#include "support/error.h"

namespace corosize {
namespace {

Catalog::Strand strandOfTable(llvm::StringRef symbol) {
  if (!symbol.consume_front("_ZTVN8corosize6detail")) return Catalog::Strand::None;
  return symbol.starts_with("8TaskCellI") ? Catalog::Strand::Task
         : symbol.starts_with("5ChildI")  ? Catalog::Strand::Branch
                                          : Catalog::Strand::None;
}

}  // namespace

llvm::Error Catalog::load(Memory& memory, const Arguments& binaries, Inspection& inspection) {
  const std::string program = memory.mappingOf(memory.inProgram)->path;
  std::string stripped;
  Arguments unused(binaries.begin() + (binaries.empty() ? 0 : 1), binaries.end());
  for (const auto [index, mapping] : llvm::enumerate(memory.mappings)) {
    // A linker may map the first page again, for a later segment.
    const bool isRepeat = index != 0 && memory.mappings[index - 1].path == mapping.path;
    if (mapping.offset != 0 || isRepeat || !mapping.path.starts_with("/") || mapping.path.starts_with("/dev/"))
      continue;
    const bool isProgram = mapping.path == program;
    std::string file = isProgram && !binaries.empty() ? binaries.front() : memory.fileOf(mapping);
    for (const std::string& library : unused)
      if (!isProgram && Module::isMapped(library, mapping, memory)) file = library;
    llvm::erase(unused, file);
    auto module = Module::open(file, mapping, memory, context_);
    if (!module && isProgram)
      return failure("{0}: {1}{2}", file, llvm::toString(module.takeError()),
                     binaries.empty() ? "; name the program with --binary" : "");
    if (!module) inspection.unread.emplace_back(mapping.path, llvm::toString(module.takeError()));
    if (!module || !*module) continue;
    if (isProgram && (*module)->isStripped()) stripped = file;
    add(*modules_.emplace_back(std::move(*module)), memory);
  }
  if (!unused.empty()) return failure("{0} is none of the libraries that were loaded", unused.front());
  if (!stripped.empty()) {
    constexpr const char* kAdvice =
        "it is stripped; give its copy with symbols to --binary, or the directory of its debug file to --debug-dir";
    if (parts_.empty()) return failure("{0}: {1}", stripped, kAdvice);
    inspection.unread.emplace_back(stripped, kAdvice);
  }
  std::vector<Address> starts;
  llvm::append_range(starts, llvm::make_first_range(strands_));
  for (const auto& [address, entries] : parts_)
    if (entries.front().part.kind == Part::Resume || entries.size() > 1) starts.push_back(address);
  for (const Address start : starts) filter_.set(hashOf(start));
  if (!starts.empty()) lowest_ = *llvm::min_element(starts);
  if (!starts.empty()) span_ = *llvm::max_element(starts) - lowest_;
  return llvm::Error::success();
}

void Catalog::add(Module& module, const Memory& memory) {
  // With two, nothing says which is used, so neither is relied on.
  if (const auto found = replacementIn(module, memory))
    replacement_ = replacement_ ? Replacement{found->allocator} : found;
  threadLocalBytes_ += module.threadLocalBytes();
  module.forEachSymbol([&](const Module::Symbol& symbol) {
    const Part part = partNamed(symbol.name);
    const Strand strand = strandOfTable(symbol.name);
    if (part.kind != Part::Other) parts_[symbol.address].push_back({&module, symbol, part});
    if (strand != Strand::None) strands_[symbol.address + 2 * kWord] = strand;
    hasNested_ = hasNested_ || part.kind == Part::Cleanup || strand != Strand::None;
  });
}

bool Catalog::isConstant(Address address) const {
  return llvm::any_of(modules_, [&](const auto& module) { return module->isConstant(address); });
}

const std::uint64_t* Catalog::findStart(const std::uint64_t* first, const std::uint64_t* last) const {
  // Most blocks have no word anywhere near the code. This test for one has no branch, so it takes several at once.
  constexpr std::ptrdiff_t kBlock = 32;
  const int bits = std::clamp(llvm::bit_width(span_), 1, 63);
  while (first != last) {
    const std::uint64_t* end = first + std::min(kBlock, last - first);
    std::uint64_t near = end - first == kBlock ? 0 : UINT64_MAX;
    if (near == 0)
      for (std::ptrdiff_t at = 0; at < kBlock; ++at) near |= ((first[at] - lowest_) >> bits) - 1;
    first = near >> 63 == 0 ? end : std::find_if(first, end, [this](std::uint64_t word) { return mayStart(word); });
    if (first != end) break;
  }
  return first;
}

std::optional<Catalog::Match> Catalog::match(Address resume, Address destroy) {
  if (destroy >= llvm::DenseMapInfo<Address>::getTombstoneKey()) return std::nullopt;
  if (const auto known = matches_.find({resume, destroy}); known != matches_.end()) return known->second;
  const auto first = parts_.find(resume);
  const auto second = parts_.find(destroy);
  if (first == parts_.end() || second == parts_.end()) return std::nullopt;
  std::vector<const Entry*> ends;
  for (const Entry& end : second->second)
    if (end.part.kind != Part::Resume && resumeOf(end, first->second)) ends.push_back(&end);
  if (ends.empty()) return std::nullopt;
  const bool isElided = llvm::all_of(ends, [](const Entry* end) { return end->part.kind == Part::Cleanup; });
  std::erase_if(ends, [&](const Entry* end) { return (end->part.kind == Part::Cleanup) != isElided; });
  llvm::stable_sort(ends, [](const Entry* a, const Entry* b) { return a->part.owner < b->part.owner; });
  // Where the linker has folded resume functions, only the other tells them apart, and their lines are mixed.
  const bool isShared =
      llvm::count_if(first->second, [](const Entry& entry) { return entry.part.kind == Part::Resume; }) > 1;
  const Address own = isShared ? destroy : resume;
  const auto [number, isNew] = numbers_.try_emplace(own, kinds_.size());
  if (isNew) {
    const Entry& entry = *resumeOf(*ends.front(), first->second);
    Kind& kind = kinds_.emplace_back(Kind{entry.module->describe(entry.symbol, own), {}, entry.module, entry.symbol});
    if (isShared) kind.places.clear();
    for (const Entry* other : llvm::drop_begin(ends)) kind.folded.push_back(other->part.owner.str());
    if (kind.folded.empty()) completeFromReport(kind);
  }
  return matches_[{resume, destroy}] = {number->second, isElided};
}

const Catalog::Entry* Catalog::resumeOf(const Entry& end, llvm::ArrayRef<Entry> entries) {
  const Entry* found = llvm::find_if(entries, [&](const Entry& entry) {
    return entry.part.kind == Part::Resume && entry.part.owner == end.part.owner;
  });
  return found == entries.end() ? nullptr : found;
}

std::vector<std::string> Catalog::foldedAway() const {
  std::vector<std::string> symbols;
  for (const auto& module : modules_) llvm::append_range(symbols, module->withoutActor());
  return symbols;
}

const FrameVariables& Catalog::variablesOf(unsigned kind) {
  Kind& its = kinds_[kind];
  if (!its.variables) its.variables = its.module->variablesOf(its.resume, its, its.analysed);
  return *its.variables;
}

void Catalog::completeFromReport(Kind& shape) const {
  const Coroutine* analysed = counterpartOf(shape.coroutine, report_);
  if (!analysed || analysed->toolchain.compiler.starts_with("gcc") != shape.isGcc) return;
  if (shape.coroutine.size == 0) {
    shape.coroutine = *analysed;
    shape.coroutine.approximate = true;  // Nothing shows that it is of this build.
    for (const Slot& slot : analysed->slots)
      if (slot.occupants.front().cause == Cause::Promise) shape.promise = {slot.offset, slot.size};
    if (const Slot* slot = indexSlotOf(*analysed)) shape.index = {slot->offset, slot->size};
  }
  shape.coroutine.name = analysed->name;
  std::map<unsigned, Location> places;
  for (const State& state : analysed->states) {
    if (state.index) places[*state.index] = {analysed->location.file, state.line};
    for (const unsigned index : state.otherIndices) places[index] = {analysed->location.file, state.line};
  }
  // Lines that disagree with the program's own are those of another version of the source.
  if (shape.coroutine.location.line == analysed->location.line && llvm::all_of(shape.places, [&](const auto& own) {
        return !places.contains(own.first) || places[own.first].line == own.second.line;
      })) {
    shape.places.merge(places);
    shape.analysed = analysed;
  }
}

}  // namespace corosize
