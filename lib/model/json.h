// The report as JSON. docs/json.md and docs/report.schema.json describe the format.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "model/report.h"

namespace corosize {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;
constexpr Bytes kMaxDocumentBytes = Bytes{1} << 30;
constexpr int kMaxDocumentDepth = 64;

/// Is offered each object of a list at the top level, as soon as that is parsed. Returns whether it has taken it, which
/// keeps a large file from being in memory as JSON.
using ItemReader = llvm::function_ref<bool(const std::string& list, const Json& item)>;

/// Parses any of our stored files: checks the limits above, the syntax and "schema_version". `kind` is the word for
/// such a file in messages ("report", "baseline").
llvm::Expected<Json> parseDocument(llvm::StringRef contents, llvm::StringRef kind, int newestVersion,
                                   ItemReader take = nullptr);

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string printDocument(const Json& document);

Json toJson(const Report& report, Wording word);

/// A report that this returns is consistent: its slots cover each frame, and its indices are in range.
llvm::Expected<Report> parseReport(llvm::StringRef contents);

/// A compact form for workers and the cache, which keeps every byte of source text.
std::string packReport(const Report& report);
llvm::Expected<Report> unpackReport(llvm::StringRef packed);

}  // namespace corosize
