#include "worker/frame/match.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>

namespace corosize {
namespace {

/// LLVM makes a name unique by adding digits.
bool isCalled(llvm::StringRef name, llvm::StringRef identifier) {
  return name.consume_front(identifier) && llvm::all_of(name, llvm::isDigit);
}

bool canBe(const Origin& origin, const SourceObject& object) {
  if (origin.size != object.size) return false;
  if (object.isVariable) return isCalled(origin.name, object.identifier);
  if (isCalled(origin.name, "agg.tmp"))
    return object.kind == ObjectKind::Argument || object.kind == ObjectKind::Awaiter;
  return object.kind != ObjectKind::Argument &&
         (isCalled(origin.name, "ref.tmp") || isCalled(origin.name, "agg.tmp.ensured") || isCalled(origin.name, "tmp"));
}

}  // namespace

std::vector<std::optional<unsigned>> matchOrigins(llvm::ArrayRef<Origin> origins,
                                                  llvm::ArrayRef<SourceObject> objects) {
  std::vector<std::optional<unsigned>> matches(origins.size());
  std::vector<bool> taken(objects.size());
  std::map<unsigned, std::vector<unsigned>> onLine;
  std::vector<unsigned> all;
  for (const auto [index, object] : llvm::enumerate(objects)) {
    all.push_back(index);
    for (const Location& where : object.debugLocations) onLine[where.line].push_back(index);
  }

  // Both lists are in the order of the code, so among equals the first free object is the right one.
  enum Closeness { Likeliest, SameColumn, SameLine, Anywhere };
  for (const Closeness closeness : {Likeliest, SameColumn, SameLine, Anywhere})
    for (auto [origin, match] : llvm::zip(origins, matches)) {
      const Location at{"", origin.location.line, origin.location.column};
      for (const unsigned index : closeness == Anywhere ? all : onLine[at.line]) {
        if (match) break;
        const SourceObject& object = objects[index];
        if (taken[index] || !canBe(origin, object)) continue;
        if (closeness == Likeliest && object.debugLocations.front() != at) continue;
        if (closeness == SameColumn && !llvm::is_contained(object.debugLocations, at)) continue;
        if (closeness == Anywhere && !object.isVariable && isCalled(origin.name, "tmp")) continue;
        match = index;
        taken[index] = true;
      }
    }

  // A class that arrives in registers is put together in storage of its own name, and then copied to the frame. The
  // members of a pack share one name, and the copies come last.
  std::vector<bool> copied(objects.size());
  const std::size_t parameters =
      llvm::count_if(objects, [](const SourceObject& o) { return o.kind == ObjectKind::Parameter; });
  for (std::size_t at = origins.size(); at-- > 0;)
    for (std::size_t index = parameters; index-- > 0 && !matches[at];)
      if (!copied[index] && canBe(origins[at], objects[index])) {
        matches[at] = index;
        copied[index] = true;
      }

  // An incoming argument is kept in NAME.addr, besides the coroutine's copy of it.
  for (auto [origin, match] : llvm::zip(origins, matches))
    for (const auto [index, object] : llvm::enumerate(objects)) {
      if (match || object.kind != ObjectKind::Parameter) break;
      if (isCalled(origin.name, object.identifier + ".addr") ||
          (object.identifier == "this" && isCalled(origin.name, "this")))
        match = index;
    }
  return matches;
}

void matchNamedFields(Layout& layout, const SourceFrame& frame) {
  // GCC adds the scope's depth and number to a local's name, and names the awaiters Is, Aw0, Yd0, ... and Fs.
  // The members of a pack are "items#0", and so on. A variable with no name, such as that behind a structured
  // binding, is "_D" and numbers.
  static const llvm::Regex scopeSuffix("(#[0-9]+)?(_[0-9]+_[0-9]+)?$");
  static const llvm::Regex namelessVariable("^_D[0-9_]*$");
  static const llvm::Regex awaiterName("^(Is|Fs|Aw[0-9]*|Yd[0-9]*)$");
  static const llvm::Regex madeUpName(
      "^(D\\.[0-9]+|T[0-9]+|_[0-9]+|.*_Ty_?[0-9_]*|(struct|class)_.*|__(int|bool|double|float).*|PointerType.*|.*_Ptr.*"
      "|UnknownType.*)?$");
  std::vector<bool> taken(frame.objects.size());
  const auto take = [&](Resident& resident, llvm::function_ref<bool(const SourceObject&)> fits,
                        bool onlyIfUnique = false) {
    std::vector<unsigned> fitting;
    for (const auto [index, object] : llvm::enumerate(frame.objects))
      if (!taken[index] && object.size == resident.size && fits(object)) fitting.push_back(index);
    if (resident.object || fitting.empty() || (onlyIfUnique && fitting.size() > 1)) return;
    resident.object = fitting.front();
    taken[fitting.front()] = true;
  };

  const auto bare = [](llvm::StringRef type) {
    return type.split('<').first.rsplit("::").second.empty() ? type.split('<').first
                                                             : type.split('<').first.rsplit("::").second;
  };

  std::vector<Resident*> unnamed;
  std::vector<Resident*> nameless;
  for (Field& field : layout.fields)
    for (Resident& resident : field.residents) {
      if (resident.kind != Resident::Kind::Named || resident.object) continue;
      // A parameter has no suffix, whatever its own name ends in.
      take(resident, [&](const SourceObject& o) {
        return o.kind == ObjectKind::Parameter && !o.identifier.empty() && o.identifier == resident.name;
      });
      if (resident.object) continue;
      resident.name = scopeSuffix.sub("", resident.name);
      const llvm::StringRef name = resident.name;
      if (name == "_Coro_promise" || name == "__promise") {
        resident.kind = Resident::Kind::Promise;
      } else if (name == "this" || name == "_Coro_this" || name == "__closure") {
        take(resident, [](const SourceObject& o) { return o.identifier == "this"; });
      } else if (name.starts_with("_Coro_unnamed_parm")) {
        take(resident, [](const SourceObject& o) { return o.kind == ObjectKind::Parameter && o.identifier.empty(); });
      } else if (name.starts_with("_Coro_") || name == "__resume_fn" || name == "__destroy_fn" ||
                 name == "__coro_index") {
        resident.kind = Resident::Kind::Header;
      } else if (name.starts_with("__for_")) {
        take(resident, [&](const SourceObject& o) {
          return o.identifier.starts_with("__" + name.drop_front(6).rtrim(' ').str());
        });
      } else {
        take(resident, [&](const SourceObject& o) { return o.isVariable && o.identifier == name; });
        if (awaiterName.match(name))
          take(resident, [](const SourceObject& o) { return o.kind == ObjectKind::Awaiter; });
        if (!resident.object && namelessVariable.match(name)) nameless.push_back(&resident);
        if (!resident.object && (madeUpName.match(name) || awaiterName.match(name))) unnamed.push_back(&resident);
      }
    }
  const auto isBinding = [](const SourceObject& o) {
    return o.isVariable && o.kind != ObjectKind::Parameter && o.identifier.empty();
  };
  for (Resident* resident : nameless)
    take(*resident,
         [&](const SourceObject& o) { return isBinding(o) && bare(o.type).ends_with(bare(resident->type)); });
  for (Resident* resident : nameless) take(*resident, isBinding, /*onlyIfUnique=*/true);
  llvm::append_range(unnamed, nameless);
  for (Resident* resident : unnamed) {
    take(*resident, [&](const SourceObject& o) {
      return !o.isVariable && !o.reserved.empty() && bare(o.type).ends_with(bare(resident->type));
    });
    // GCC also keeps the arguments of an awaited call that end before it suspends.
    take(*resident, [&](const SourceObject& o) {
      return !o.isVariable && o.besideSuspension && !resident->type.empty() &&
             bare(o.type).ends_with(bare(resident->type));
    });
    take(*resident, [](const SourceObject& o) { return !o.isScalar && !o.reserved.empty(); }, /*onlyIfUnique=*/true);
  }
}

}  // namespace corosize
