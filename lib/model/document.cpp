#include "model/document.h"

namespace corosize {
namespace {

/// Calls `visit` with each bracket outside strings, and how many are open round it, until it returns false. The
/// parser's own hook for this takes quadratic time on long lists.
void forEachBracket(llvm::StringRef contents, llvm::function_ref<bool(std::size_t at, int depth)> visit) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < contents.size(); ++at) {
    const char c = contents[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    const int step = quoted ? 0 : (c == '[' || c == '{') - (c == ']' || c == '}');
    if (step != 0 && !visit(at, std::min(depth, depth + step))) return;
    depth += step;
  }
}

llvm::Error checkLimits(llvm::StringRef contents, llvm::StringRef kind) {
  if (contents.size() > kMaxDocumentBytes) return failure("the {0} is larger than the limit of 1 GiB", kind);
  if (contents.trim().empty()) return failure("the {0} is empty; write it again", kind);
  bool isTooDeep = false;
  forEachBracket(contents, [&](std::size_t, int depth) {
    isTooDeep = depth >= kMaxDocumentDepth;
    return !isTooDeep;
  });
  return isTooDeep ? failure("the {0} nests deeper than {1} levels", kind, kMaxDocumentDepth) : llvm::Error::success();
}

}  // namespace

llvm::Expected<Json> parseOutline(llvm::StringRef contents, llvm::StringRef kind, int newestVersion,
                                  std::vector<llvm::StringRef>& parts) {
  if (llvm::Error error = checkLimits(contents, kind)) return error;
  std::string outline;
  std::size_t copied = 0;
  std::size_t start = 0;
  bool isInList = false;
  forEachBracket(contents, [&](std::size_t at, int depth) {
    if (depth == 1) isInList = contents[at] == '[';
    if (depth != 2 || !isInList) return true;
    if (contents[at] != '}') start = at;
    if (contents[at] != '}' || start < copied) return true;
    outline += text("{0}{{\"@\":{1}}", contents.slice(copied, start), parts.size());
    copied = at + 1;
    parts.push_back(contents.slice(start, copied));
    return true;
  });
  outline += contents.substr(copied);
  auto document = parseDocument(outline, kind, newestVersion);
  if (document || Json::accept(outline)) return document;
  // Only the whole text gives the line of a fault in the syntax.
  llvm::consumeError(document.takeError());
  return parseDocument(contents, kind, newestVersion);
}

llvm::Expected<Json> parseDocument(llvm::StringRef contents, llvm::StringRef kind, int newestVersion) {
  if (llvm::Error error = checkLimits(contents, kind)) return error;
  Json document;
  try {
    document = Json::parse(contents.begin(), contents.end());
  } catch (const Json::exception& error) {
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
