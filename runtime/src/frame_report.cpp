// The measurement file.
#include "corosize/frame_report.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>

namespace corosize {
namespace {

// The length of the well-formed multi-byte UTF-8 sequence that `text` starts with, or 0.
std::size_t sequence_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0xC2 || byte(0) > 0xF4) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  char32_t code = byte(0) & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3FU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || (code >= 0xD800 && code <= 0xDFFF) || code > 0x10FFFF ? 0 : length;
}

// Labels and paths are arbitrary bytes, but JSON must be UTF-8: a stray byte becomes the code point of its value.
std::string quoted(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string json = "\"";
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::size_t length = byte >= 0x20 && byte < 0x80 ? 1 : sequence_length(text);
    if (byte == '"' || byte == '\\') json += '\\';
    if (length > 0) {
      json += text.substr(0, length);
    } else {
      json += {'\\', 'u', '0', '0', kHex[byte / 16], kHex[byte % 16]};
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return json + '"';
}

std::string field(std::string_view name, std::string_view text) { return quoted(name) + ": " + quoted(text); }
std::string field(std::string_view name, std::uint64_t number) { return quoted(name) + ": " + std::to_string(number); }

std::string object(std::initializer_list<std::string> fields) {
  std::string json;
  for (const std::string& entry : fields) json += (json.empty() ? "{" : ", ") + entry;
  return json + '}';
}

std::string object(const CoroutineFrames& frames) {
  const CoroutineIdentity& identity = frames.identity;
  return object({field("symbol", identity.symbol), field("unit", identity.unit), field("module", identity.module),
                 field("offset", identity.offset), field("size", frames.size), field("allocations", frames.allocations),
                 field("alive", frames.alive), field("peak_alive", frames.peak_alive),
                 field("root_tasks", frames.root_tasks), field("root_peak_bytes", frames.root_peak_bytes)});
}

std::string object(const LabelFrames& label) {
  return object({field("key", label.key), field("value", label.value), field("bytes", label.bytes),
                 field("peak_bytes", label.peak_bytes)});
}

template <class T>
std::string array(std::string_view name, const std::vector<T>& items) {
  std::string json;
  for (const T& item : items) json += (json.empty() ? "\n    " : ",\n    ") + object(item);
  return quoted(name) + ": [" + json + (items.empty() ? "]" : "\n  ]");
}

bool write_file(const std::string& path, const char* mode, const std::string& text) {
  std::FILE* const file = std::fopen(path.c_str(), mode);
  if (!file) return false;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

std::string to_json(const FrameReport& report) {
  return "{\n  " + field("schema_version", 1) + ",\n  " + field("peak_bytes", report.peak_bytes) + ",\n  " +
         field("unrecorded", report.unrecorded) + ",\n  " + array("coroutines", report.coroutines) + ",\n  " +
         array("labels", report.labels) + "\n}\n";
}

void write_frame_report(const FrameReport& report, const std::string& path) {
  const std::string json = to_json(report);
  // Renaming would replace a device, a pipe or a link such as /dev/stdout with a plain file.
  if (struct stat status{}; lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    if (write_file(path, "we", json)) return;
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot write " + path);
  }
  static std::atomic<unsigned> writes{0};  // relaxed: it only has to give each call its own number
  const std::string temporary =
      path + ".tmp" + std::to_string(getpid()) + '.' + std::to_string(writes.fetch_add(1, std::memory_order_relaxed));
  if (write_file(temporary, "wxe", json) && std::rename(temporary.c_str(), path.c_str()) == 0) return;
  const int error = errno;
  std::remove(temporary.c_str());
  throw std::system_error(error, std::generic_category(), "cannot write " + path);
}

}  // namespace corosize
