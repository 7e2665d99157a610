#include "project/config.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <set>

#include "support/error.h"

namespace corosize {

namespace yaml = llvm::yaml;

namespace {

constexpr unsigned kConfigVersion = 1;

using Readers = std::map<std::string, std::function<void(yaml::Node&)>>;

llvm::Expected<bool> parseSwitch(llvm::StringRef spelling) {
  if (const std::optional<bool> value = yaml::parseBool(spelling)) return *value;
  return failure("'{0}' is neither on nor off", spelling);
}

llvm::Expected<unsigned> parseVersion(llvm::StringRef spelling) {
  unsigned version = 0;
  if (spelling.getAsInteger(10, version) || version == 0) return failure("'{0}' is not a version; write 1", spelling);
  if (version <= kConfigVersion) return version;
  return failure("this corosize reads configurations up to version {0}; upgrade corosize", kConfigVersion);
}

std::string unknownKey(llvm::StringRef key, const Readers& readers) {
  const auto known = llvm::make_first_range(readers);
  const auto distance = [&](llvm::StringRef other) { return key.edit_distance_insensitive(other); };
  const std::string& nearest = *llvm::min_element(known, [&](auto& a, auto& b) { return distance(a) < distance(b); });
  if (distance(nearest) <= 3) return text("unknown key '{0}'; did you mean '{1}'?", key, nearest);
  return text("unknown key '{0}'; the keys here are {1}", key, llvm::join(known, ", "));
}

/// Stops at the first error. It never enters a node that the format has no place for, so nesting costs no stack.
class Parser {
 public:
  Parser(llvm::StringRef contents, llvm::StringRef path, llvm::ArrayRef<std::string> rules)
      : rules_(rules), stream_(llvm::MemoryBufferRef(contents, path), sources_, /*ShowColors=*/false) {
    sources_.setDiagHandler(
        [](const llvm::SMDiagnostic& problem, void* context) {
          std::string& error = *static_cast<std::string*>(context);
          if (error.empty())
            error = text("{0}:{1}:{2}: {3}", problem.getFilename(), problem.getLineNo(), problem.getColumnNo() + 1,
                         problem.getMessage());
        },
        &error_);
  }

  llvm::Expected<Config> parse() {
    Config config;
    Readers readers = settingsReaders(config.settings);
    unsigned version = 0;
    readers["version"] = [&](yaml::Node& node) { read(node, parseVersion, version); };
    readers["inherit"] = [&](yaml::Node& node) { read(node, parseSwitch, config.inherit); };
    readers["exclude"] = [&](yaml::Node& node) { readPatterns(node, config.exclude); };
    readers["never-suspends"] = [&](yaml::Node& node) { readPatterns(node, config.neverSuspends); };
    readers["not-across-await"] = [&](yaml::Node& node) { readPatterns(node, config.notAcrossAwait); };
    readers["whole-program"] = [&](yaml::Node& node) { read(node, parseSwitch, config.assumptions.wholeProgram); };
    readers["calls"] = [&](yaml::Node& node) { readCalls(node, config.assumptions.calls); };
    readers["library"] = [&](yaml::Node& node) { readLibrary(node, config.library); };
    readers["overrides"] = [&](yaml::Node& node) {
      readList(node, [&](yaml::Node& item) { readOverride(item, config.overrides.emplace_back()); });
    };
    auto document = stream_.begin();
    if (yaml::Node* root = document->getRoot()) readMapping(*root, readers);
    if (error_.empty() && ++document != stream_.end())
      if (yaml::Node* root = document->getRoot(); root && !llvm::isa<yaml::NullNode>(root))
        fail(*root, "a second document; keep all settings in one");
    if (!error_.empty()) return failure("{0}", error_);
    return config;
  }

 private:
  void fail(yaml::Node& node, const std::string& message) { stream_.printError(&node, message); }

  template <class Parse, class T>
  void read(yaml::Node& node, Parse parseValue, T& value) {
    const auto* scalar = llvm::dyn_cast<yaml::ScalarNode>(&node);
    if (llvm::isa<yaml::AliasNode>(node)) return fail(node, "expected a value; quote one that starts with '*'");
    if (!scalar) return fail(node, "expected a single value");
    llvm::SmallString<64> storage;
    auto parsed = parseValue(scalar->getValue(storage));
    if (!parsed) return fail(node, llvm::toString(parsed.takeError()));
    value = std::move(*parsed);
  }

  void readMapping(yaml::Node& node, const Readers& readers) {
    if (llvm::isa<yaml::NullNode>(node)) return;
    auto* mapping = llvm::dyn_cast<yaml::MappingNode>(&node);
    if (!mapping) return fail(node, "expected lines of the form 'key: value'");
    std::set<std::string> seen;
    for (yaml::KeyValueNode& entry : *mapping) {
      std::string key;
      if (entry.getKey())
        read(*entry.getKey(), [](llvm::StringRef s) { return llvm::Expected<std::string>(s.str()); }, key);
      if (!error_.empty()) return;
      const auto reader = readers.find(key);
      if (reader == readers.end()) return fail(*entry.getKey(), unknownKey(key, readers));
      if (!seen.insert(key).second) return fail(*entry.getKey(), text("'{0}' is given twice", key));
      yaml::Node* value = entry.getValue();
      // An empty list is harmless, but an empty value is a slip, and its own position is the next line's.
      const bool mayBeEmpty = llvm::is_contained(
          {"rules", "overrides", "exclude", "never-suspends", "not-across-await", "calls", "library"}, key);
      if (llvm::isa_and_nonnull<yaml::NullNode>(value) && !mayBeEmpty)
        return fail(*entry.getKey(), text("'{0}' has no value", key));
      if (value) reader->second(*value);
      if (!error_.empty()) return;
    }
  }

  /// A single item stands for a list of one.
  void readList(yaml::Node& node, llvm::function_ref<void(yaml::Node&)> readItem) {
    if (llvm::isa<yaml::NullNode>(node)) return;
    auto* sequence = llvm::dyn_cast<yaml::SequenceNode>(&node);
    if (!sequence) return readItem(node);
    for (yaml::Node& item : *sequence) {
      readItem(item);
      if (!error_.empty()) return;
    }
  }

  void readPatterns(yaml::Node& node, std::vector<Pattern>& patterns) {
    readList(node, [&](yaml::Node& item) { read(item, Pattern::create, patterns.emplace_back()); });
  }

  void readCalls(yaml::Node& node, std::vector<CallRule>& rules) {
    if (llvm::isa<yaml::NullNode>(node)) return;
    auto* mapping = llvm::dyn_cast<yaml::MappingNode>(&node);
    if (!mapping) return fail(node, "expected lines of the form 'caller: [callee, ...]'");
    for (yaml::KeyValueNode& entry : *mapping) {
      CallRule& rule = rules.emplace_back();
      if (entry.getKey()) read(*entry.getKey(), Pattern::create, rule.site);
      if (!error_.empty() || !entry.getValue()) return;
      if (llvm::isa<yaml::NullNode>(entry.getValue()))
        return fail(*entry.getKey(), "no callee is named; write [] for a call that starts no coroutine");
      readPatterns(*entry.getValue(), rule.callees);
      if (!error_.empty()) return;
    }
  }

  void readLibrary(yaml::Node& node, Library& library) {
    Readers readers;
    for (const auto& [key, list] : Library::kLists)
      readers[key] = [&](yaml::Node& value) { readPatterns(value, library.*list); };
    readMapping(node, readers);
  }

  void readOverride(yaml::Node& node, Override& entry) {
    Readers readers = settingsReaders(entry.settings);
    readers["paths"] = [&](yaml::Node& value) { readPatterns(value, entry.paths); };
    readers["names"] = [&](yaml::Node& value) { readPatterns(value, entry.names); };
    readMapping(node, readers);
    if (entry.paths.empty() && entry.names.empty()) fail(node, "an override needs 'paths' or 'names'");
  }

  Readers settingsReaders(Settings& settings) {
    Readers rules;
    for (const std::string& rule : rules_)
      rules[rule] = [&](yaml::Node& node) { read(node, parseSwitch, settings.rules[rule]); };
    return {{"max-frame", [&](yaml::Node& node) { read(node, parseBudget, settings.maxFrame); }},
            {"max-chain", [&](yaml::Node& node) { read(node, parseBudget, settings.maxChain); }},
            {"max-allocations", [&](yaml::Node& node) { read(node, parseCount, settings.maxAllocations); }},
            {"max-stack", [&](yaml::Node& node) { read(node, parseBudget, settings.maxStack); }},
            {"tolerance", [&](yaml::Node& node) { read(node, parseTolerance, settings.tolerance); }},
            {"rules", [this, rules](yaml::Node& node) { readMapping(node, rules); }}};
  }

  llvm::ArrayRef<std::string> rules_;
  std::string error_;
  llvm::SourceMgr sources_;
  yaml::Stream stream_;
};

}  // namespace

llvm::Expected<Bytes> parseBudget(llvm::StringRef spelling) {
  if (spelling.trim().equals_insensitive("none")) return kNoBudget;
  return parseBytes(spelling);
}

llvm::Expected<std::uint64_t> parseCount(llvm::StringRef spelling) {
  if (spelling.trim().equals_insensitive("none")) return kNoBudget;
  if (std::uint64_t count = 0; !spelling.trim().getAsInteger(10, count)) return count;
  return failure("'{0}' is not a count; write a whole number, or none", spelling);
}

bool Tolerance::allows(Bytes before, Bytes after) const {
  return after <= before || after - before <= (isPercent ? llvm::SaturatingMultiply(before, amount) / 100 : amount);
}

llvm::Expected<Tolerance> parseTolerance(llvm::StringRef spelling) {
  llvm::StringRef number = spelling.trim();
  if (Bytes percent = 0; number.consume_back("%") && !number.rtrim().getAsInteger(10, percent))
    return Tolerance{percent, true};
  if (const std::optional<Bytes> bytes = llvm::expectedToOptional(parseBytes(spelling))) return Tolerance{*bytes};
  return failure("'{0}' is not a tolerance; write a size such as 64, or a whole percentage such as 5%", spelling);
}

llvm::Expected<Config> parseConfig(llvm::StringRef contents, llvm::StringRef path, llvm::ArrayRef<std::string> rules) {
  if (contents.size() > kMaxConfigBytes) return failure("{0} is larger than the limit of 64 KiB", path);
  if (contents.contains('\0')) return failure("{0} is not UTF-8 text; save it as UTF-8", path);
  contents.consume_front("\xEF\xBB\xBF");
  const std::string terminated = contents.str();  // The scanner may look one past the end.
  return Parser(terminated, path, rules).parse();
}

}  // namespace corosize
