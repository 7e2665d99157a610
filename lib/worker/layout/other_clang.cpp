#include "worker/layout/other_clang.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <set>

#include "support/error.h"

namespace corosize {
namespace {

using llvm::StringRef;

/// A line of code with `value` replaced by `constant`, and without the numbers that a pass may change.
std::string normalized(StringRef line, StringRef value = "", Bytes constant = 0) {
  std::string result;
  for (line = line.split(", !").first; !line.empty();) {
    const std::size_t digits = line.drop_front().take_while(llvm::isDigit).size();
    const bool numbered = digits > 0 && StringRef("%#!").contains(line.front());
    const StringRef piece = line.take_front(numbered ? digits + 1 : 1);
    result += piece == value ? std::to_string(constant) : numbered ? "_" : piece.str();
    line = line.drop_front(piece.size());
  }
  return result;
}

struct Dumps {
  StringRef before;  ///< The last that still asks for its size,
  StringRef after;   ///< and the next.
};

void unround(const Dumps& dumps, Layout& layout) {
  const std::size_t asks = dumps.before.find("@llvm.coro.size.i");
  const Bytes step = dumps.before.substr(asks).starts_with("@llvm.coro.size.i64") ? 8 : 4;
  layout.rounded = layout.align > step;
  if (!layout.rounded || asks == StringRef::npos) return;
  llvm::StringSet<> after;
  for (const StringRef line : llvm::split(dumps.after, '\n')) after.insert(normalized(line));
  const StringRef value = dumps.before.take_front(asks).rsplit('\n').second.split('=').first.trim();
  for (const StringRef line : llvm::split(dumps.before.substr(asks).split('\n').second, '\n')) {
    if (!line.contains(value) || normalized(line, value) == normalized(line)) continue;
    for (Bytes less = 0; less < std::min<Bytes>({layout.align, layout.size, 4096}); less += step)
      if (after.contains(normalized(line, value, layout.size - less))) {
        layout.size -= less;
        layout.rounded = false;
        return;
      }
  }
}

/// The constant that took the place of llvm.coro.size, or 0 if that is not beyond doubt.
Bytes sizeAskedFor(const Dumps& dumps) {
  constexpr Bytes kMark = ~Bytes{0};
  const std::size_t asks = dumps.before.find("@llvm.coro.size.i");
  if (asks == StringRef::npos) return 0;
  const StringRef value = dumps.before.take_front(asks).rsplit('\n').second.split('=').first.trim();
  for (const StringRef line : llvm::split(dumps.before.substr(asks).split('\n').second, '\n')) {
    const std::string marked = line.contains(value) ? normalized(line, value, kMark) : "";
    const auto [front, back] = StringRef(marked).split(std::to_string(kMark));
    if (front.size() == marked.size()) continue;
    std::set<Bytes> sizes;
    for (const StringRef candidate : llvm::split(dumps.after, '\n')) {
      const std::string whole = normalized(candidate);
      StringRef middle = whole;
      if (Bytes size = 0; middle.consume_front(front) && middle.consume_back(back) && !middle.getAsInteger(10, size))
        sizes.insert(size);
    }
    if (sizes.size() == 1) return *sizes.begin();
  }
  return 0;
}

std::map<std::string, Dumps> dumpsIn(StringRef printed) {
  std::map<std::string, Dumps> dumps;
  for (const StringRef code : llvm::drop_begin(llvm::split(printed, "\ndefine "))) {
    const StringRef body = code.split("\n}").first;
    std::string symbol;
    // Bytes beyond ASCII are printed as \C3.
    for (StringRef name = body.split('@').second.split('(').first.trim('"'); !name.empty();) {
      const bool escaped = name.size() >= 3 && name.front() == '\\';
      symbol += escaped ? static_cast<char>(llvm::hexFromNibbles(name[1], name[2])) : name.front();
      name = name.drop_front(escaped ? 3 : 1);
    }
    Dumps& dump = dumps[symbol];
    if (body.contains("@llvm.coro.size.i"))
      dump = {body};
    else if (dump.after.empty())
      dump.after = body;
  }
  return dumps;
}

/// Clang 16 and earlier make no remark. Their resume functions say the same of their parameter, and the dumps give
/// the size of a frame whose resume function is gone.
void addUnremarked(StringRef printed, const llvm::Module* module, const Layouts& ours, Layouts& layouts) {
  std::map<std::string, Dumps> dumps = dumpsIn(printed);
  if (module)
    for (const llvm::Function& function : *module) {
      StringRef symbol = function.getName();
      if (!symbol.consume_back(".resume") || function.arg_empty() || function.getParamDereferenceableBytes(0) == 0)
        continue;
      Layout layout{.size = function.getParamDereferenceableBytes(0),
                    .align = function.getParamAlign(0).valueOrOne().value()};
      layout.rounded = layout.align > module->getDataLayout().getPointerSize();
      if (const llvm::DISubprogram* place = function.getSubprogram())
        layout.location = {place->getFilename().str(), place->getLine()};
      layouts.frames.emplace(symbol, std::move(layout));
    }
  for (const auto& [symbol, model] : ours.frames)
    if (const Bytes size = sizeAskedFor(dumps[symbol])) {
      Layout& layout = layouts.frames.try_emplace(symbol, Layout{.align = model.align}).first->second;
      layout.size = size;
      layout.rounded = false;
    }
}

Location placeOfRemark(StringRef line) {
  const auto [before, column] = line.split(": remark: ").first.rsplit(':');
  const auto [file, number] = before.rsplit(':');
  Location place{file.str()};
  return number.getAsInteger(10, place.line) || column.getAsInteger(10, place.column) ? Location() : place;
}

struct Address {
  std::set<std::string> names;
  Bytes accessed = 0;  ///< The size of a value that is loaded or stored there.
};

std::map<Bytes, Address> addressesIn(const llvm::Module& module, const std::string& symbol) {
  std::map<Bytes, Address> addresses;
  for (const char* part : {".resume", ".destroy", ".cleanup"}) {
    const llvm::Function* function = module.getFunction(symbol + part);
    if (!function || function->arg_empty()) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      const StringRef name = instruction.getName();
      const std::size_t end = std::min(
          {name.find(".reload.addr"), name.find(".spill.addr"), name.starts_with("index.addr") ? 5 : StringRef::npos});
      if (end == StringRef::npos || !llvm::isa<llvm::GetElementPtrInst>(instruction)) continue;
      llvm::APInt offset(module.getDataLayout().getIndexTypeSizeInBits(instruction.getType()), 0);
      if (instruction.stripAndAccumulateInBoundsConstantOffsets(module.getDataLayout(), offset) != function->getArg(0))
        continue;
      Address& address = addresses[offset.getZExtValue()];
      address.names.insert(name.take_front(end).str());
      for (const llvm::User* user : instruction.users())
        if (llvm::getLoadStorePointerOperand(user) == &instruction)
          address.accessed = module.getDataLayout().getTypeStoreSize(llvm::getLoadStoreType(user));
    }
  }
  return addresses;
}

/// The fields at `addresses`. A value that we keep under the same name lends its description.
void placeFields(const std::map<Bytes, Address>& addresses, const Layout& model, const std::vector<Origin>& origins,
                 Layout& layout) {
  std::multimap<std::string, const Resident*> known;
  for (const Field& field : model.fields)
    for (const Resident& resident : field.residents) {
      const bool fixed = resident.kind == Resident::Kind::Promise || &field < model.fields.data() + 2;  // Two pointers.
      if (fixed) layout.fields.push_back(field);
      if (!fixed && resident.kind == Resident::Kind::Storage && !resident.origins.empty())
        known.emplace(origins[resident.origins.front()].name, &resident);
    }
  for (auto at = addresses.begin(); at != addresses.end() && at->first < layout.size; ++at) {
    const Bytes room =
        (std::next(at) == addresses.end() ? layout.size : std::min(std::next(at)->first, layout.size)) - at->first;
    Field field{at->first};
    for (const std::string& name : at->second.names) {
      // Inlining adds ".i" and a number.
      const auto [first, last] = known.equal_range(StringRef(name).split(".i").first.str());
      if (name == "index")
        field.residents.push_back({.kind = Resident::Kind::Header,
                                   .name = "suspension index",
                                   .size = std::max<Bytes>(at->second.accessed, 1)});
      else if (first != last && std::next(first) == last && first->second->size <= room)
        field.residents.push_back(*first->second);
      else if (at->second.accessed == room)
        field.residents.push_back({.kind = Resident::Kind::Spill, .name = "intermediate value", .size = room});
      if (!field.residents.empty()) field.size = std::max(field.size, field.residents.back().size);
    }
    if (field.size != 0 && field.size <= room) layout.fields.push_back(std::move(field));
  }
  layout.gapsAreUnknown = true;
}

void readFields(const llvm::Module& module, const Layouts& ours, const std::string& symbol, Layout& layout,
                std::vector<Elision>& elisions) {
  const auto model = ours.frames.find(symbol);
  if (model == ours.frames.end()) return;
  const std::map<Bytes, Address> addresses = addressesIn(module, symbol);
  // The code of an elided child addresses its own fields, inside the parent's.
  const auto inChild = [&](Bytes offset) {
    return llvm::any_of(model->second.fields, [&](const Field& field) {
      return offset > field.offset && offset < field.offset + field.size &&
             llvm::any_of(field.residents, [](const Resident& r) { return r.kind == Resident::Kind::Child; });
    });
  };
  std::set<Bytes> starts;
  for (const Field& field : model->second.fields) starts.insert(field.offset);
  const bool alike = layout.rounded
                         ? llvm::alignTo(model->second.size, layout.align) == layout.size && !model->second.allocates
                         : layout.size == model->second.size;
  if (alike && llvm::all_of(llvm::make_first_range(addresses),
                            [&](Bytes offset) { return starts.contains(offset) || inChild(offset); })) {
    layout.size = model->second.size;
    layout.fields = model->second.fields;
    if (const auto found = ours.elisions.find(symbol); found != ours.elisions.end()) elisions = found->second;
    layout.allocates = model->second.allocates || module.getFunction(symbol + ".resume");
  } else {
    placeFields(addresses, model->second, ours.origins, layout);
  }
}

}  // namespace

Layouts parseClangOutput(StringRef printed) {
  std::map<std::string, Dumps> dumps = dumpsIn(printed);
  Layouts layouts;
  for (const StringRef line : llvm::split(printed, '\n')) {
    const StringRef remark = line.split("remark: ").second;
    const auto [name, rest] = remark.split('\'').second.split('\'');
    if (rest.starts_with(" elided in '"))
      layouts.elisions[rest.split('\'').second.split('\'').first.str()].push_back({name.str()});
    Layout layout{.location = placeOfRemark(line)};
    if (!remark.starts_with("Split '") ||
        rest.split("frame_size=").second.split(',').first.getAsInteger(10, layout.size) ||
        rest.split("align=").second.split(')').first.getAsInteger(10, layout.align) || layout.align == 0)
      continue;
    unround(dumps[name.str()], layout);
    layouts.frames[name.str()] = std::move(layout);
  }
  return layouts;
}

llvm::Expected<Layouts> askOtherClang(const Build& build, const Layouts& ours) {
  auto compiler = ExternalCompiler::create(build);
  if (!compiler) return compiler.takeError();
  std::string filter;  // In a file, since the symbols can be longer than a command may be.
  for (const auto& [symbol, layout] : ours.frames) filter += text("-mllvm -filter-print-funcs={0}\n", symbol);
  if (llvm::Error error = writeFile(compiler->output("filter"), filter)) return error;
  auto printed = compiler->run({"-c", "-emit-llvm", "-fno-lto", "-fno-discard-value-names", "-fno-caret-diagnostics",
                                "-fno-color-diagnostics", "-Rpass=coro-(split|elide|annotation-elide)", "-mllvm",
                                "-print-before=coro-split", "-mllvm", "-print-after=coro-split",
                                "@" + compiler->output("filter")});
  if (!printed) return printed.takeError();

  Layouts layouts = parseClangOutput(*printed);
  llvm::LLVMContext context;
  llvm::SMDiagnostic unreadable;  // A newer Clang's code may be. Its frames then have sizes and no slots.
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(compiler->output("unit.o"), unreadable, context);
  if (layouts.frames.empty()) addUnremarked(*printed, module.get(), ours, layouts);
  for (auto& [symbol, layout] : layouts.frames) {
    layout.location.file = compiler->sourcePath(layout.location.file);
    if (module) readFields(*module, ours, symbol, layout, layouts.elisions[symbol]);
  }
  for (const std::string& symbol : llvm::make_first_range(ours.frames))
    if (const llvm::Function* emitted = module ? module->getFunction(symbol) : nullptr;
        emitted && !emitted->isDeclaration() && emitted->hasExternalLinkage())
      layouts.frames.try_emplace(symbol);
  return layouts;
}

}  // namespace corosize
