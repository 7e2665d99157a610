// The compilers' own profiles, and several measurements as one.
#include <llvm/ProfileData/InstrProfReader.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <zlib.h>

#include <sstream>

#include <nlohmann/json.hpp>

#include "model/json.h"
#include "support/files.h"
#include "validate/measurement.h"

namespace corosize {
namespace {

/// gcov compresses what it writes to a file. zlib passes anything else through.
llvm::Expected<std::string> readUnpacked(const std::string& path) {
  if (Bytes size = 0; !llvm::sys::fs::file_size(path, size) && size > kMaxFileBytes) return readFile(path);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return readFile(path);
  std::string contents;
  std::array<char, 1 << 16> piece{};
  for (int count = 0; (count = gzread(file.get(), piece.data(), piece.size())) != 0;
       contents.append(piece.data(), count))
    if (count < 0 || contents.size() > kMaxFileBytes)
      return failure("cannot read {0}: it is damaged, or larger than the limit of 1 GiB", path);
  return contents;
}

llvm::Error readClangs(const llvm::MemoryBuffer& contents, Measurement& all) {
  auto reader = llvm::IndexedInstrProfReader::create(llvm::MemoryBuffer::getMemBuffer(contents.getMemBufferRef()));
  if (!reader) return reader.takeError();
  if ((*reader)->isIRLevelProfile())
    return failure("it is from -fprofile-generate, which does not count calls; build with -fprofile-instr-generate");
  for (const llvm::NamedInstrProfRecord& record : **reader) {
    // A function that other units cannot call is "file:symbol", or "file;symbol".
    const std::size_t end = record.Name.find_last_of(":;");
    if (!record.Counts.empty())
      all.profile.push_back({record.Name.substr(end + 1).str(),
                             end == llvm::StringRef::npos ? "" : record.Name.take_front(end).str(), record.Counts});
  }
  return (*reader)->getError();
}

/// With --stdout, gcov writes one document for each object.
llvm::Error readGccs(const std::string& contents, Measurement& all) try {
  for (std::istringstream stream(contents); !(stream >> std::ws).eof();) {
    nlohmann::json document;
    stream >> document;
    const std::string unit = llvm::sys::path::stem(document.value("data_file", "")).str();
    for (const nlohmann::json& file : document.at("files")) {
      const std::string path =
          realPath(file.at("file").get<std::string>(), document.value("current_working_directory", ""));
      for (const nlohmann::json& function : file.at("functions"))
        all.profile.push_back({function.at("name"),
                               unit,
                               {function.at("execution_count").get<std::uint64_t>()},
                               {path, function.at("start_line")}});
      for (const nlohmann::json& line : file.at("lines"))
        all.lineCounts[{path, line.at("line_number")}] += line.at("count").get<std::uint64_t>();
    }
  }
  return llvm::Error::success();
} catch (const nlohmann::json::exception& error) {
  return failure("it is not what `gcov --json-format` writes ({0})",
                 llvm::StringRef(error.what()).split("] ").second.take_front(200));
}

llvm::Error add(const std::string& contents, Measurement& all) {
  const auto buffer = llvm::MemoryBuffer::getMemBuffer(contents);
  if (llvm::IndexedInstrProfReader::hasFormat(*buffer)) return readClangs(*buffer, all);
  if (llvm::RawInstrProfReader64::hasFormat(*buffer))
    return failure("it is a raw profile; run `llvm-profdata merge -o app.profdata` on it first");
  if (contents.starts_with("adcg")) return failure("it is a .gcda file; run `gcov --json-format` on it first");
  if (llvm::StringRef(contents).contains("\"gcc_version\"")) return readGccs(contents, all);
  if (all.hasLive) return failure("it is a second count of live frames; give only one, beside any profiles");
  auto live = parseMeasurement(contents);
  if (!live) return live.takeError();
  live->profile = std::move(all.profile);
  live->lineCounts = std::move(all.lineCounts);
  all = std::move(*live);
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<Measurement> readMeasurements(llvm::ArrayRef<std::string> paths) {
  Measurement all;
  for (const std::string& path : paths) {
    auto contents = readUnpacked(path);
    if (!contents) return contents.takeError();
    if (llvm::Error error = add(*contents, all)) return failure("{0}: {1}", path, llvm::toString(std::move(error)));
  }
  if (!all.hasLive && all.profile.empty())
    return failure("{0} counts no function; run the program first", paths.front());
  return all;
}

}  // namespace corosize
