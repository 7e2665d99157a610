#include "model/json.h"

#include <llvm/ADT/STLExtras.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "model/spelling.h"
#include "support/error.h"

namespace corosize {
namespace {

// Each `fields` lists a type's members once, for both directions. `io.always` is required when reading;
// `io.optional` is left out when it is empty, zero or false. A reason has one key for its sentence and one for its
// code.

void fields(auto& io, Location& v) {
  io.optional("file", v.file);
  io.always("line", v.line);
  io.optional("column", v.column);
}
void fields(auto& io, Clause& v) {
  io.always("code", v.code);
  io.optional("facts", v.facts);
  io.optional("saved", v.saved);
}
void fields(auto& io, Reason& v) { io.always("clauses", v.clauses); }
void fields(auto& io, Remark& v) {
  fields(io, v.location);
  io.reason("message", "code", v.reason, /*required=*/true);
}
void fields(auto& io, Member& v) {
  io.always("path", v.path);
  io.always("type", v.type);
  io.always("size", v.size);
  fields(io, v.location);
  io.optional("sized_by", v.sizedBy);
}
void fields(auto& io, Occupant& v) {
  io.always("name", v.name);
  io.always("type", v.type);
  io.always("size", v.size);
  io.optional("align", v.align);
  fields(io, v.location);
  io.always("cause", v.cause);
  io.reason("detail", "detail_code", v.detail);
  io.optional("held_at", v.held);
  io.optional("needed_at", v.needed);
  io.optional("members", v.members);
  io.optional("call", v.call);
  io.optional("child", v.child);
}
void fields(auto& io, Slot& v) {
  io.always("offset", v.offset);
  io.always("size", v.size);
  io.reason("unshared", "unshared_code", v.unshared);
  io.always("occupants", v.occupants);
}
void fields(auto& io, LiveObject& v) {
  io.always("name", v.name);
  io.always("size", v.size);
  io.always("needed", v.needed);
}
void fields(auto& io, State& v) {
  io.always("kind", v.kind);
  io.always("line", v.line);
  io.always("column", v.column);
  io.always("bytes", v.bytes);
  io.always("live", v.live);
}
void fields(auto& io, Call& v) {
  io.always("kind", v.kind);
  io.optional("callee", v.callee);
  io.always("name", v.name);
  fields(io, v.location);
  io.reason("reason", "code", v.reason);
  io.optional("arm", v.arm);
  io.optional("awaited", v.awaited);
  io.optional("at_once", v.atOnce);
  io.optional("lends", v.lends);
  io.optional("many", v.many);
}
void fields(auto& io, Arm& v) {
  io.always("parent", v.parent);
  io.always("branch", v.branch);
}
void fields(auto& io, Moment& v) {
  io.optional("running", v.running);
  io.optional("idle", v.idle);
}
void fields(auto& io, Calls& v) {
  io.optional("calls", v.sites);
  io.optional("arms", v.arms);
  io.optional("moments", v.moments);
  io.optional("outside", v.outside);
}
void fields(auto& io, Forwarder& v) {
  io.always("symbol", v.symbol);
  io.always("name", v.name);
  fields(io, v.location);
  io.optional("internal", v.internal);
  io.always("units", v.units);
  fields(io, v.calls);
}
void fields(auto& io, Chain& v) {
  io.always("peak_bytes", v.peakBytes);
  io.always("allocations", v.allocations);
  io.always("bound", v.bound);
  io.reasons("unknown", "unknown_codes", v.unknown);
  io.optional("cycle", v.cycle);
  io.optional("bytes_per_level", v.bytesPerLevel);
  io.optional("approximate", v.approximate);
}
void fields(auto& io, Edit& v) {
  fields(io, v.begin);
  io.always("end_line", v.end.line);
  io.always("end_column", v.end.column);
  io.always("offset", v.offset);
  io.always("length", v.length);
  io.always("original", v.original);
  io.always("replacement", v.replacement);
  if constexpr (std::remove_reference_t<decltype(io)>::kReads) v.end.file = v.begin.file;
}
void fields(auto& io, Fix& v) {
  io.always("title", v.title);
  io.always("safety", v.safety);
  io.reasons("doubts", "doubt_codes", v.doubts);
  io.always("size_before", v.sizeBefore);
  io.always("size_after", v.sizeAfter);
  io.always("edits", v.edits);
}
void fields(auto& io, Note& v) {
  fields(io, v.location);
  io.always("message", v.message);
}
void fields(auto& io, Leaver& v) {
  fields(io, v.location);
  io.always("bytes", v.bytes);
}
void fields(auto& io, Proposal& v) {
  io.always("object", v.object);
  fields(io, v.location);
  io.always("leavers", v.leavers);
  io.always("stack_before", v.stackBefore);
  io.always("bytes", v.bytes);
  io.always("shares", v.shares);
  io.always("is_region", v.isRegion);
  io.always("end_line", v.endLine);
  io.always("splits", v.splits);
  io.always("digest", v.digest);
  io.always("variants", v.variants);
}
void fields(auto& io, Setting& v) {
  io.always("change", v.change);
  io.optional("flags", v.flags);
  io.optional("edits", v.edits);
}
void fields(auto& io, Knob& v) {
  io.always("kind", v.kind);
  io.always("name", v.name);
  fields(io, v.location);
  io.optional("settings", v.settings);
  io.optional("obstacle", v.obstacle);
  io.optional("caveat", v.caveat);
  io.optional("hoped", v.hoped);
  io.always("units", v.units);
}
void fields(auto& io, Anatomy& v) {
  io.always("type", v.type);
  io.always("size", v.size);
  io.always("members", v.members);
}
void fields(auto& io, Awaited& v) {
  io.optional("function", v.function);
  io.always("type", v.type);
}
void fields(auto& io, Suppression& v) {
  io.always("line", v.line);
  io.always("end_line", v.endLine);
  io.always("rules", v.rules);
}
void fields(auto& io, Hazard& v) {
  io.always("rule", v.rule);
  fields(io, v.location);
  io.always("message", v.message);
  io.optional("edits", v.edits);
  io.optional("awaits", v.awaits);
}
void fields(auto& io, Coroutine& v) {
  io.always("symbol", v.symbol);
  io.always("name", v.name);
  fields(io, v.location);
  io.optional("end_line", v.endLine);
  io.always("size", v.size);
  io.always("align", v.align);
  io.optional("allocator_align", v.allocatorAlign);
  io.always("basis", v.basis);
  io.always("approximate", v.approximate);
  io.always("estimate", v.estimate);
  io.always("needed", v.needed);
  io.always("compiler", v.toolchain.compiler);
  io.always("target", v.toolchain.target);
  io.always("optimization", v.toolchain.optimization);
  io.always("units", v.units);
  io.always("allocates", v.allocates);
  io.optional("system", v.system);
  io.optional("internal", v.internal);
  io.optional("lazy", v.lazy);
  io.optional("budget", v.budget);
  io.reasons("notes", "note_codes", v.notes);
  io.always("slots", v.slots);
  io.always("states", v.states);
  io.always("chain", v.chain);
  io.optional("link_name", v.linkName);
  fields(io, v.calls);
  io.optional("suppressions", v.suppressions);
  io.optional("hazards", v.hazards);
  io.optional("fixes", v.fixes);
  io.optional("refusals", v.refusals);
  io.optional("advice", v.advice);
  io.optional("proposals", v.proposals);
  io.optional("split_off", v.isSplitOff);
}
void fields(auto& io, Finding& v) {
  io.always("rule", v.rule);
  fields(io, v.location);
  io.always("message", v.message);
  io.always("symbol", v.symbol);
  io.always("coroutine", v.coroutine);
  io.always("definition", v.definition);
  io.optional("approximate", v.approximate);
  io.always("notes", v.notes);
  io.always("fixes", v.fixes);
}
void fields(auto& io, Skipped& v) {
  io.always("kind", v.kind);
  io.always("name", v.name);
  fields(io, v.location);
  io.reason("reason", "code", v.reason, /*required=*/true);
  io.optional("system", v.system);
}

template <class T>
constexpr bool kIsVector = false;
template <class T>
constexpr bool kIsVector<std::vector<T>> = true;
template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;

struct Writer {
  static constexpr bool kReads = false;
  Wording word;  ///< Without one, reasons are written whole, for another process.
  Json object = Json::object();

  template <class T>
  Json write(const T& value) const {
    if constexpr (std::is_enum_v<T>) {
      return spell(value).str();
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (kIsOptional<T>) {
      return write(*value);
    } else if constexpr (kIsVector<T>) {
      Json array = Json::array();
      for (const auto& element : value) array.push_back(write(element));
      return array;
    } else {
      Writer writer{word};
      fields(writer, const_cast<T&>(value));
      return std::move(writer.object);
    }
  }
  void always(const char* key, const auto& value) { object[key] = write(value); }
  void optional(const char* key, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) always(key, value);
    } else if (value) {
      always(key, value);
    }
  }
  void reason(const char* key, const char* codeKey, const Reason& value, bool required = false) {
    if (value.empty() && !required) return;
    if (!word) return always(key, value);
    always(key, word(value));
    always(codeKey, value.code());
  }
  void reasons(const char* key, const char* codeKey, const std::vector<Reason>& values) {
    if (!word) return optional(key, values);
    for (const Reason& value : values) {
      object[key].push_back(word(value));
      object[codeKey].push_back(write(value.code()));
    }
  }
};

void require(bool condition, const char* key, const char* problem) {
  if (!condition) throw std::runtime_error(text("\"{0}\" {1}", key, problem));
}

/// Reports without codes are migrated as far as anything is decided by them: which notes a table repeats.
Code codeOfOldNote(llvm::StringRef sentence) {
  if (sentence.starts_with("approximate: ")) return Code::RoundedSize;
  if (sentence.starts_with("approximate"))
    return sentence.ends_with("nothing uses it") ? Code::NotEmitted : Code::CompilerFailed;
  return sentence.starts_with("measured without link-time") ? Code::WithoutLto : Code::Unclassified;
}

Reason savedReason(Code code, std::string sentence) {
  Reason saved;
  if (!sentence.empty()) saved.clauses.push_back({.code = code, .saved = std::move(sentence)});
  return saved;
}

struct Reader {
  static constexpr bool kReads = true;
  const Json& object;
  bool isPacked;

  template <class T>
  void read(const char* key, const Json& json, T& value) const {
    if constexpr (std::is_same_v<T, Code>) {
      require(json.is_string(), key, "has the wrong type");
      value = codeNamed(json.get_ref<const std::string&>());
    } else if constexpr (std::is_enum_v<T>) {
      const auto names = spellings(value);
      const auto found = llvm::find_if(names, [&](const char* name) { return json == name; });
      require(found != names.end(), key, "has an unknown value");
      value = static_cast<T>(found - names.begin());
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
      require(std::is_same_v<T, bool> ? json.is_boolean() : json.is_string(), key, "has the wrong type");
      json.get_to(value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      require(json.is_number_unsigned() && json.get<Bytes>() <= std::numeric_limits<T>::max(), key,
              "is not a whole number in range");
      json.get_to(value);
    } else if constexpr (kIsOptional<T>) {
      read(key, json, value.emplace());
    } else if constexpr (kIsVector<T>) {
      require(json.is_array(), key, "is not a list");
      for (const Json& element : json) read(key, element, value.emplace_back());
    } else {
      require(json.is_object(), key, "is not an object");
      Reader reader{json, isPacked};
      fields(reader, value);
    }
  }
  void always(const char* key, auto& value) {
    require(object.contains(key), key, "is missing");
    optional(key, value);
  }
  void optional(const char* key, auto& value) {
    if (const auto found = object.find(key); found != object.end()) read(key, *found, value);
  }
  void reason(const char* key, const char* codeKey, Reason& value, bool required = false) {
    require(!required || object.contains(key), key, "is missing");
    if (isPacked) return optional(key, value);
    std::string sentence;
    Code code = Code::Unclassified;
    optional(key, sentence);
    optional(codeKey, code);
    value = savedReason(code, std::move(sentence));
  }
  void reasons(const char* key, const char* codeKey, std::vector<Reason>& values) {
    if (isPacked) return optional(key, values);
    std::vector<std::string> sentences;
    std::vector<Code> codes;
    optional(key, sentences);
    optional(codeKey, codes);
    for (const auto [index, sentence] : llvm::enumerate(sentences))
      values.push_back(savedReason(index < codes.size() ? codes[index] : codeOfOldNote(sentence), sentence));
  }
};

void requireBelow(const std::vector<unsigned>& indices, std::size_t count, const char* key) {
  require(llvm::all_of(indices, [&](unsigned index) { return index < count; }), key, "is out of range");
}

void requireConsistent(const Calls& calls) {
  for (const Call& call : calls.sites) require(call.arm == 0 || call.arm < calls.arms.size(), "arm", "is out of range");
  for (std::size_t arm = 1; arm < calls.arms.size(); ++arm)
    require(calls.arms[arm].parent < arm, "parent", "is out of range");
  for (const Moment& moment : calls.moments) {
    requireBelow(moment.running, calls.sites.size(), "running");
    requireBelow(moment.idle, calls.sites.size(), "idle");
  }
}

void requireConsistent(const Coroutine& coroutine) {
  Bytes covered = 0;
  for (const Slot& slot : coroutine.slots) {
    require(slot.offset == covered && slot.size <= coroutine.size - covered && !slot.occupants.empty(), "slots",
            "do not cover the frame");
    covered += slot.size;
    for (const Occupant& occupant : slot.occupants) {
      requireBelow(occupant.held, coroutine.states.size(), "held_at");
      requireBelow(occupant.needed, coroutine.states.size(), "needed_at");
    }
  }
  require(covered == coroutine.size, "slots", "do not cover the frame");
  requireConsistent(coroutine.calls);
}

llvm::Expected<Report> fromJson(const Json& document, bool isPacked) try {
  Report report;
  Reader reader{document, isPacked};
  reader.always("coroutines", report.coroutines);
  const std::size_t listed = report.coroutines.size();
  reader.optional("unlisted", report.coroutines);
  for (Coroutine& coroutine : llvm::drop_begin(report.coroutines, listed)) coroutine.listed = false;
  reader.optional("forwarders", report.forwarders);
  reader.always("findings", report.findings);
  reader.always("skipped", report.skipped);
  if (isPacked) {
    reader.optional("knobs", report.knobs);
    reader.optional("anatomies", report.anatomies);
  }
  for (const Coroutine& coroutine : report.coroutines) requireConsistent(coroutine);
  for (const Forwarder& forwarder : report.forwarders) requireConsistent(forwarder.calls);
  return report;
} catch (const std::runtime_error& error) {
  return failure("not a corosize report: {0}", error.what());
}

Json documentOf(const Report& report, Wording word) {
  Writer writer{word};
  Json listed = Json::array();
  Json unlisted = Json::array();
  for (const Coroutine& coroutine : report.coroutines)
    (coroutine.listed ? listed : unlisted).push_back(writer.write(coroutine));
  writer.object.get_ref<Json::object_t&>().reserve(8);  // Growing would copy the members.
  writer.object["schema_version"] = kReportVersion;
  writer.object["coroutines"] = std::move(listed);
  writer.always("findings", report.findings);
  writer.always("skipped", report.skipped);
  if (!unlisted.empty()) writer.object["unlisted"] = std::move(unlisted);
  writer.optional("forwarders", report.forwarders);
  if (!word) {
    writer.optional("knobs", report.knobs);
    writer.optional("anatomies", report.anatomies);
  }
  return std::move(writer.object);
}

}  // namespace

Json toJson(const Report& report, Wording word) {
  Json document = documentOf(report, word);
  for (const char* list : {"coroutines", "unlisted"})
    if (document.contains(list))
      for (Json& coroutine : document[list])
        for (const char* key : {"proposals", "split_off"}) coroutine.erase(key);
  return document;
}

llvm::Expected<Report> parseReport(llvm::StringRef contents) {
  auto document = parseDocument(contents, "report", kReportVersion);
  if (!document) return document.takeError();
  return fromJson(*document, /*isPacked=*/false);
}

std::string packReport(const Report& report) {
  std::string packed;
  Json::to_cbor(documentOf(report, nullptr), packed);
  return packed;
}

llvm::Expected<Report> unpackReport(llvm::StringRef packed) {
  return fromJson(Json::from_cbor(packed.begin(), packed.end(), /*strict=*/true, /*allow_exceptions=*/false),
                  /*isPacked=*/true);
}

}  // namespace corosize
