#include "render/style.h"

#include "support/error.h"

namespace corosize {

std::string printable(llvm::StringRef words) {
  std::string shown = words.str();
  for (char& c : shown)
    if ((c >= 0 && c < ' ' && c != '\t') || c == '\x7f') c = '?';
  return shown;
}

std::string Style::paint(Tone tone, llvm::StringRef words) const {
  constexpr const char* kCodes[] = {"0", "1", "2", "1;31", "32", "33", "1;35", "36"};
  if (!colour || tone == Tone::Plain || words.empty()) return printable(words);
  return text("\x1b[{0}m{1}\x1b[0m", kCodes[static_cast<int>(tone)], printable(words));
}

std::string sizeText(Bytes size, const Frame& frame) { return (frame.approximate ? "~" : "") + std::to_string(size); }

std::string neededText(const Frame& frame) {
  return frame.basis == Basis::Binary ? "?" : sizeText(frame.needed, frame);
}

std::string chainText(const Chain& chain, bool approximate) {
  return text("{0}{1}{2}", approximate || chain.approximate ? "~" : "", chain.peakBytes,
              chain.bound == Bound::Complete ? "" : "+");
}

std::string amount(Bytes bytes) {
  if (bytes < 10'000) return grouped(bytes) + " B";
  const auto [unit, name] = bytes < 1'000'000       ? std::pair(1e3, "kB")
                            : bytes < 1'000'000'000 ? std::pair(1e6, "MB")
                                                    : std::pair(1e9, "GB");
  return text("{0:F1} {1}", static_cast<double>(bytes) / unit, name);
}

std::string stackText(const StackChange& stack) {
  return stack.before && stack.after ? text("; stack {0} B -> {1} B", *stack.before, *stack.after) : "";
}

std::vector<llvm::StringRef> namesOf(llvm::ArrayRef<const Coroutine*> coroutines) {
  std::vector<llvm::StringRef> names;
  for (const Coroutine* coroutine : coroutines) names.emplace_back(coroutine->name);
  return names;
}

std::string placeText(const Location& location) {
  return location.line == 0 ? location.file : text("{0}:{1}", location.file, location.line);
}

std::string shortPlace(const Location& location, std::size_t width) {
  constexpr std::size_t kLeastPlace = 14;
  std::string whole = placeText(location);
  if (whole.size() <= width) return whole;
  llvm::StringRef place = whole;
  while (place.size() + 4 > width && place.contains('/')) place = place.split('/').second;
  if (place.size() <= width) return (place.size() + 4 > width ? "" : ".../") + place.str();
  const std::size_t kept = std::max(width, kLeastPlace) - 3;
  return place.size() <= kept + 3
             ? place.str()
             : "..." + place.take_back(kept).drop_while([](char c) { return (c & 0xC0) == 0x80; }).str();
}

}  // namespace corosize
