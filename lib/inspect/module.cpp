#include "inspect/module.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/Object/BuildID.h>

#include <set>

#include "binary/built_frame.h"
#include "binary/debug_file.h"
#include "binary/dwarf.h"
#include "binary/suspensions.h"
#include "support/error.h"
#include "support/files.h"

namespace corosize {
namespace {

namespace object = llvm::object;

/// By its build id, or else by all that follows the file's header in its first page: stripping changes that header.
bool isLoadedAs(const object::ObjectFile& file, llvm::StringRef page, Bytes mapped) {
  if (const object::BuildIDRef id = object::getBuildID(&file);
      !id.empty() && file.getData().take_front(page.size()).contains(llvm::toStringRef(id)))
    return page.contains(llvm::toStringRef(id));
  return file.getData().slice(sizeof(llvm::ELF::Elf64_Ehdr), std::min(mapped, page.size())) ==
         page.slice(sizeof(llvm::ELF::Elf64_Ehdr), mapped);
}

llvm::ArrayRef<std::uint8_t> codeAt(const object::ObjectFile& file, Address address, Bytes size) {
  for (const object::SectionRef& section : file.sections())
    if (section.isText() && ByteRange{section.getAddress(), section.getSize()}.contains(address))
      return llvm::arrayRefFromStringRef(
          llvm::expectedToOptional(section.getContents()).value_or("").substr(address - section.getAddress(), size));
  return {};
}

}  // namespace

llvm::Expected<std::unique_ptr<Module>> Module::open(const std::string& path, const Mapping& first, Memory& memory,
                                                     const BuiltContext& context) {
  std::string page(kLeastPage, '\0');
  const bool isSeen = memory.read(first.begin, {page.data(), page.size()});
  if (isSeen && !page.starts_with("\177ELF")) return nullptr;
  auto file = object::ObjectFile::createObjectFile(path);
  if (!file && !isSeen && !first.contains(memory.inProgram)) {
    llvm::consumeError(file.takeError());
    return nullptr;
  }
  if (!file) return file.takeError();
  const auto* elf = llvm::dyn_cast<object::ELF64LEObjectFile>(file->getBinary());
  if (!elf) return failure("it is not a 64-bit, little-endian ELF file");
  auto headers = elf->getELFFile().program_headers();
  if (!headers) return headers.takeError();
  const auto* load = llvm::find_if(*headers, [](const auto& header) { return header.p_type == llvm::ELF::PT_LOAD; });
  if (load == headers->end() || (isSeen && !isLoadedAs(*elf, page, load->p_filesz)))
    return failure("it is not the build that was running; give the very file, or its copy with symbols");
  auto debug = openDebugFile(*elf, context.debugDirectories);
  if (!debug) return debug.takeError();
  const Address bias = first.begin - (load->p_vaddr - load->p_offset);
  return std::unique_ptr<Module>(new Module(std::move(*file), std::move(*debug), bias, context));
}

bool Module::isMapped(const std::string& path, const Mapping& first, Memory& memory) {
  return memory.word(first.begin) != 0 &&
         llvm::expectedToOptional(open(path, first, memory, {})).value_or(nullptr) != nullptr;
}

std::vector<std::string> Module::withoutActor() const {
  std::set<std::string> starts;
  std::set<llvm::StringRef> resumed;
  if (!types_.empty())
    forEachSymbol([&](const Symbol& symbol) {
      const Part part = partNamed(symbol.name);
      const auto type = types_.find(part.owner);
      if (type != types_.end() && type->second.endLine != 0) starts.insert(type->first);
      if (part.kind == Part::Resume) resumed.insert(part.owner);
    });
  std::erase_if(starts, [&](const std::string& symbol) { return resumed.contains(symbol); });
  return {starts.begin(), starts.end()};
}

Module::Module(File file, File debug, Address bias, const BuiltContext& context)
    : file_(std::move(file)), debugFile_(std::move(debug)), bias_(bias), context_(context) {
  for (const object::SectionRef& section : file_.getBinary()->sections())
    if (llvm::expectedToOptional(section.getName()) == ".data.rel.ro")
      constants_ = {section.getAddress() + bias, section.getSize()};
}

Bytes Module::threadLocalBytes() const {
  // open() has read these.
  for (const auto& header :
       llvm::cantFail(llvm::cast<object::ELF64LEObjectFile>(file_.getBinary())->getELFFile().program_headers()))
    if (header.p_type == llvm::ELF::PT_TLS) return header.p_memsz + header.p_align;
  return 0;
}

const object::ELFObjectFileBase& Module::symbols() const {
  return *llvm::cast<object::ELFObjectFileBase>(debugFile_.getBinary() ? debugFile_.getBinary() : file_.getBinary());
}

void Module::forEachSymbol(llvm::function_ref<void(const Symbol&)> visit) const {
  for (const object::ELFSymbolRef symbol : isStripped() ? symbols().getDynamicSymbolIterators() : symbols().symbols())
    if (const Address address = llvm::expectedToOptional(symbol.getAddress()).value_or(0))
      visit({llvm::expectedToOptional(symbol.getName()).value_or(""), address + bias_, symbol.getSize()});
}

/// Units may each have a coroutine of one symbol, or lay an inline one out in their own ways.
const FrameType* Module::typeOf(llvm::StringRef symbol, Address address) {
  llvm::DWARFUnit* unit = debug_->getCompileUnitForCodeAddress(address);
  const std::string source = unit ? sourceOf(unit->getNonSkeletonUnitDIE(), *unit) : "";
  std::vector<const FrameType*> all;
  for (const auto& [name, type] : llvm::make_range(types_.equal_range(symbol))) all.push_back(&type);
  if (llvm::any_of(all, [&](const FrameType* type) { return type->unit == source; }))
    std::erase_if(all, [&](const FrameType* type) { return type->unit != source; });
  const auto isLikeFirst = [&](const FrameType* type) { return type->layout.size == all.front()->layout.size; };
  return !all.empty() && llvm::all_of(all, isLikeFirst) ? all.front() : nullptr;
}

Shape Module::describe(const Symbol& resume, Address own) {
  if (!debug_) {
    for (FrameType& type : readFrameTypes(symbols(), context_.debugDirectories).frames)
      types_.emplace(type.symbol, std::move(type));
    debug_ = llvm::DWARFContext::create(symbols(), llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
                                        llvm::consumeError, llvm::consumeError);
  }
  const std::string symbol = partNamed(resume.name).owner.str();
  const Address address = resume.address - bias_;
  Shape shape{{{.symbol = symbol, .name = nameOfSymbol(symbol)}}, resume.name.contains(".actor")};
  const FrameType* type = typeOf(symbol, own - bias_);
  if (!type) return shape;
  const llvm::Triple target = file_.getBinary()->makeTriple();
  shape.coroutine = coroutineOf(*type, target.getArchName(), context_);
  for (const Field& field : type->layout.fields) {
    const std::string& name = field.residents.front().name;
    if (name == "_Coro_promise" || name == "__promise") shape.promise = {field.offset, field.size};
    if (!llvm::is_contained({"_Coro_resume_index", "_Coro_resume_at", "__coro_index"}, name)) continue;
    shape.index = {field.offset, field.size};
    const unsigned vagueLine = type->endLine == type->layout.location.line ? 0 : type->endLine;
    shape.places =
        findSuspensions(*debug_, target, {address, codeAt(*file_.getBinary(), address, resume.size), vagueLine}, field);
  }
  for (auto& [index, place] : shape.places) place.file = relativeTo(context_.root, locateSource(place.file, context_));
  if (shape.isGcc) shape.places[2] = shape.coroutine.location;  // Before its body.
  return shape;
}

}  // namespace corosize
