#include "model/document.h"

namespace corosize {
llvm::Expected<Json> parseDocument(llvm::StringRef contents, llvm::StringRef kind, int newestVersion, ItemReader take) {
  if (contents.size() > kMaxDocumentBytes) return failure("the {0} is larger than the limit of 1 GiB", kind);
  if (contents.trim().empty()) return failure("the {0} is empty; write it again", kind);

  // The parser looks through a list after each object in it, so the items of the long lists stay out until the end.
  std::string key;
  std::optional<Json::array_t> items;
  const auto onEvent = [&](int depth, Json::parse_event_t event, Json& value) {
    using Event = Json::parse_event_t;
    if (depth >= kMaxDocumentDepth) throw std::length_error("too deep");
    if (depth == 1 && event == Event::key) key = value;
    if (depth == 1 && event == Event::array_start) items.emplace();
    if (depth == 1 && event == Event::array_end)
      std::ranges::move(*std::exchange(items, {}), std::back_inserter(value));
    if (depth != 2 || event != Event::object_end || !items) return true;
    if (!take || !take(key, value)) items->push_back(std::move(value));
    return false;
  };
  Json document;
  try {
    document = Json::parse(contents.begin(), contents.end(), onEvent);
  } catch (const std::length_error&) {
    return failure("the {0} nests deeper than {1} levels", kind, kMaxDocumentDepth);
  } catch (const Json::exception& error) {
    if (contents.contains("\n<<<<<<<")) return failure("the {0} has a merge conflict; resolve it", kind);
    return failure("the {0} is cut short or is not UTF-8 JSON ({1}); write it again", kind,
                   llvm::StringRef(error.what()).split("] ").second.take_front(200));
  }
  const auto version = document.find("schema_version");
  if (version == document.end() || !version->is_number_unsigned() || *version == 0)
    return failure("not a corosize {0}: it has no \"schema_version\"", kind);
  if (version->get<Bytes>() > static_cast<Bytes>(newestVersion))
    return failure("the {0} has format version {1}, and this corosize reads up to version {2}; upgrade corosize", kind,
                   version->get<Bytes>(), newestVersion);
  return document;
}

std::string printDocument(const Json& document) {
  return document.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace corosize
