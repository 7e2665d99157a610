#include "worker/layout/other_clang.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <set>

#include "project/compiler.h"
#include "support/error.h"
#include "worker/layout/other_code.h"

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

void unround(const Dumps& dumps, bool trustsRemark, Layout& layout) {
  const std::size_t asks = dumps.before.find("@llvm.coro.size.i");
  const Bytes step = dumps.before.substr(asks).starts_with("@llvm.coro.size.i64") ? 8 : 4;
  layout.rounded = layout.align > step || !trustsRemark;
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
    Dumps& dump = dumps[symbolDefinedBy(body)];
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

/// The fields at `addresses`. A value that we keep under the same name lends its description.
void placeFields(const Addresses& addresses, const Layout& model, const std::vector<Origin>& origins, Layout& layout) {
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

void readFields(const OtherCode& code, const Layouts& ours, const std::string& symbol, Layout& layout,
                std::vector<Elision>& elisions) {
  const auto model = ours.frames.find(symbol);
  if (model == ours.frames.end()) return;
  const bool resumes = code.frames.contains(symbol);
  const Addresses addresses = resumes ? code.frames.at(symbol) : Addresses();
  // The code of an elided child addresses its own fields, inside the parent's.
  const auto inChild = [&](Bytes offset) {
    return llvm::any_of(model->second.fields, [&](const Field& field) {
      return offset > field.offset && offset < field.offset + field.size &&
             llvm::any_of(field.residents, [](const Resident& r) { return r.kind == Resident::Kind::Child; });
    });
  };
  std::set<Bytes> starts;
  for (const Field& field : model->second.fields) starts.insert(field.offset);
  // Since Clang 23 the padding up to the alignment is allocated too.
  const bool isPadded = llvm::alignTo(model->second.size, layout.align) == layout.size;
  const bool alike = layout.rounded ? isPadded && !model->second.allocates
                                    : layout.size == model->second.size || (isPadded && !addresses.empty());
  if (alike && llvm::all_of(llvm::make_first_range(addresses),
                            [&](Bytes offset) { return starts.contains(offset) || inChild(offset); })) {
    if (layout.rounded) layout.size = model->second.size;
    layout.fields = model->second.fields;
    if (const auto found = ours.elisions.find(symbol); found != ours.elisions.end()) elisions = found->second;
    layout.allocates = model->second.allocates || resumes;
  } else {
    placeFields(addresses, model->second, ours.origins, layout);
  }
}

}  // namespace

Layouts parseClangOutput(StringRef printed, bool trustsRemarks) {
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
    unround(dumps[name.str()], trustsRemarks, layout);
    layouts.frames[name.str()] = std::move(layout);
  }
  return layouts;
}

llvm::Expected<Layouts> askOtherClang(const Build& build, const Layouts& ours) {
  auto compiler = ExternalCompiler::create(build);
  if (!compiler) return compiler.takeError();
  std::string filter;  // In a file, since the symbols can be longer than a command may be.
  const std::string& version = build.unit.compiler.version;
  const bool isNewer = releaseOf(version) > releaseOf(ourCompiler().version);
  for (const auto& [symbol, layout] : ours.frames)  // The filter holds for the code that -S prints too.
    filter += text(isNewer ? "-mllvm -filter-print-funcs={0},{0}.resume,{0}.destroy,{0}.cleanup\n"
                           : "-mllvm -filter-print-funcs={0}\n",
                   symbol);
  if (llvm::Error error = writeFile(compiler->output("filter"), filter)) return error;
  auto printed = compiler->run({isNewer ? "-S" : "-c", "-emit-llvm", "-fno-lto", "-fno-discard-value-names",
                                "-fno-caret-diagnostics", "-fno-color-diagnostics",
                                "-Rpass=coro-(split|elide|annotation-elide)", "-mllvm", "-print-before=coro-split",
                                "-mllvm", "-print-after=coro-split", "@" + compiler->output("filter")});
  if (!printed) return printed.takeError();

  Layouts layouts = parseClangOutput(*printed, !isNewerThanTested(version));
  llvm::LLVMContext context;
  llvm::SMDiagnostic unreadable;  // Its frames then have sizes and no slots.
  const std::string output = compiler->output("unit.o");
  const std::unique_ptr<llvm::Module> module = isNewer ? nullptr : llvm::parseIRFile(output, unreadable, context);
  const OtherCode code =
      module ? readCode(*module) : readPrintedCode(llvm::expectedToOptional(readFile(output)).value_or(""));
  if (layouts.frames.empty()) addUnremarked(*printed, module.get(), ours, layouts);
  for (auto& [symbol, layout] : layouts.frames) {
    layout.location.file = compiler->sourcePath(layout.location.file);
    if (module || isNewer) readFields(code, ours, symbol, layout, layouts.elisions[symbol]);
  }
  for (const std::string& symbol : llvm::make_first_range(ours.frames))
    if (code.exported.contains(symbol)) layouts.frames.try_emplace(symbol);
  return layouts;
}

}  // namespace corosize
