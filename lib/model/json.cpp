#include "model/json.h"

#include <llvm/ADT/STLExtras.h>

#include <nlohmann/json.hpp>
#include <set>
#include <stdexcept>

#include "model/fields.h"
#include "model/migrations.h"
#include "model/spelling.h"
#include "support/error.h"

namespace corosize {
namespace {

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
  void all(const auto&... values) { object["all"] = Json::array({write(values)...}); }

  void optional(const char* key, const auto& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) always(key, value);
    } else if (static_cast<bool>(value)) {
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
      value.reserve(value.size() + json.size());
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
  void all(auto&... values) {
    require(object.contains("all") && object["all"].size() == sizeof...(values), "all", "is missing");
    auto next = object["all"].begin();
    (read("all", *next++, values), ...);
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
  const auto requireInRange = [&](const Moment& moment) {
    requireBelow(moment.running, calls.sites.size(), "running");
    requireBelow(moment.idle, calls.sites.size(), "idle");
  };
  llvm::for_each(calls.moments, requireInRange);
  for (const Run& run : calls.runs) requireInRange(run.beside);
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

llvm::Expected<Report> fromJson(const Json& document, bool isPacked, Report report = {}) try {
  Reader reader{document, isPacked};
  reader.always("coroutines", report.coroutines);
  const std::size_t listed = report.coroutines.size();
  reader.optional("unlisted", report.coroutines);
  for (Coroutine& coroutine : llvm::drop_begin(report.coroutines, listed)) coroutine.listed = false;
  reader.optional("forwarders", report.forwarders);
  reader.optional("overriders", report.overriders);
  reader.optional("functions", report.functions);
  reader.always("findings", report.findings);
  reader.always("skipped", report.skipped);
  if (isPacked) {
    reader.optional("knobs", report.knobs);
    reader.optional("files", report.files);
  }
  reader.optional("promises", report.anatomies);
  for (const Coroutine& coroutine : report.coroutines) requireConsistent(coroutine);
  for (const Forwarder& forwarder : report.forwarders) requireConsistent(forwarder.calls);
  if (!isPacked) migrate(report);
  return report;
} catch (const std::runtime_error& error) {
  return failure("not a corosize report: {0}", error.what());
}

/// What a baseline needs of the anatomies: those of the listed frames' promises, each once.
std::vector<Anatomy> promisesOf(const Report& report) {
  std::set<std::string> used;
  for (const Coroutine& coroutine : report.coroutines)
    if (const Occupant* promise = coroutine.listed ? promiseOf(coroutine) : nullptr) used.insert(promise->type);
  std::map<std::pair<std::string, Bytes>, Anatomy> promises;
  for (const Anatomy& anatomy : report.anatomies)
    if (!anatomy.parts.empty() && used.contains(anatomy.type))
      promises[{anatomy.type, anatomy.size}] = {.type = anatomy.type, .size = anatomy.size, .parts = anatomy.parts};
  const auto all = llvm::make_second_range(promises);
  return {all.begin(), all.end()};
}

Json documentOf(const Report& report, Wording word) {
  Writer writer{word};
  Json listed = Json::array();
  Json unlisted = Json::array();
  for (const Coroutine& coroutine : report.coroutines)
    (coroutine.listed ? listed : unlisted).push_back(writer.write(coroutine));
  writer.object.get_ref<Json::object_t&>().reserve(12);  // Growing would copy the members.
  writer.object["schema_version"] = kReportVersion;
  writer.object["coroutines"] = std::move(listed);
  writer.always("findings", report.findings);
  writer.always("skipped", report.skipped);
  if (!unlisted.empty()) writer.object["unlisted"] = std::move(unlisted);
  writer.optional("forwarders", report.forwarders);
  writer.optional("overriders", report.overriders);
  writer.optional("functions", report.functions);
  if (!word) {
    writer.optional("knobs", report.knobs);
    writer.optional("files", report.files);
  }
  writer.optional("promises", word ? promisesOf(report) : report.anatomies);
  return std::move(writer.object);
}

}  // namespace

Json toJson(const Report& report, Wording word) {
  Json document = documentOf(report, word);
  for (const char* list : {"coroutines", "unlisted"})
    if (document.contains(list))
      for (Json& coroutine : document[list])
        for (const char* key :
             {"proposals", "fingerprints", "own_stack", "lambda_stack", "split_off", "proposed", "counters", "counted"})
          coroutine.erase(key);
  return document;
}

llvm::Expected<Report> parseReport(llvm::StringRef contents) {
  Report report;
  // An item with a fault stays in the document, and is reported once its version is known to be ours.
  const auto take = [&](const std::string& list, const Json& item) {
    if (list != "coroutines") return false;
    try {
      Reader{item, /*isPacked=*/false}.read("coroutines", item, report.coroutines.emplace_back());
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  auto document = parseDocument(contents, "report", kReportVersion, take);
  if (!document) return document.takeError();
  return fromJson(*document, /*isPacked=*/false, std::move(report));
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
