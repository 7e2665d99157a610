// Async stacks as a profile for pprof. The numbers are the fields of its profile.proto.
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/LEB128.h>

#include "render/format.h"
#include "support/names.h"

namespace corosize {
namespace {

/// A message of protocol buffers.
class Message {
 public:
  Message& number(unsigned field, std::uint64_t value) { return append(field << 3).append(value); }

  Message& bytes(unsigned field, llvm::StringRef value) {
    append(field << 3 | 2).append(value.size()).encoded += value;
    return *this;
  }
  Message& part(unsigned field, const Message& value) { return bytes(field, value.encoded); }

  std::string encoded;

 private:
  Message& append(std::uint64_t value) {
    llvm::raw_string_ostream stream(encoded);
    llvm::encodeULEB128(value, stream);
    return *this;
  }
};

std::string render(const Inspection& inspection, const Context&) {
  enum Profile { SampleType = 1, Sample, Mapping, Place, Function, Strings, DefaultType = 14 };
  Message profile;
  Message strings;
  llvm::StringMap<std::uint64_t> numbers;
  const auto intern = [&](llvm::StringRef words) {
    const auto [at, isNew] = numbers.try_emplace(words, numbers.size());
    if (isNew) strings.bytes(Strings, words);
    return at->second;
  };
  intern("");
  for (const auto& [type, unit] :
       {std::pair("stacks", "count"), {"inuse_space", "bytes"}, {"heap_space", "bytes"}, {"total_space", "bytes"}})
    profile.part(SampleType, Message().number(1, intern(type)).number(2, intern(unit)));
  profile.number(DefaultType, intern("total_space"));

  std::map<std::pair<unsigned, unsigned>, std::uint64_t> places;  // By frame and line.
  for (const AsyncStack& stack : inspection.stacks) {
    Message sample;
    for (const auto [frame, line] : llvm::reverse(llvm::zip_equal(stack.frames, stack.lines)))
      sample.number(1, places.try_emplace({frame, line}, places.size() + 1).first->second);
    sample.number(2, stack.count).number(2, stack.bytes).number(2, bytesOf(stack.heap)).number(2, stack.totalBytes());
    for (const auto& [key, value] : stack.labels)
      sample.part(3, Message().number(1, intern(key)).number(2, intern(value)));
    profile.part(Sample, sample);
  }
  // It has its functions already, so pprof looks for no program.
  profile.part(Mapping, Message().number(1, 1).number(7, 1));
  for (const auto& [place, id] : places)
    profile.part(Place, Message().number(1, id).number(2, 1).part(
                            4, Message().number(1, place.first + 1).number(2, place.second)));
  for (const auto [index, live] : llvm::enumerate(inspection.frames)) {
    const Coroutine& coroutine = live.coroutine;
    const std::uint64_t id = index + 1;
    profile.part(Function, Message()
                               .number(1, id)
                               .number(2, intern(shorten(coroutine.name, 200)))
                               .number(3, intern(coroutine.symbol))
                               .number(4, intern(coroutine.location.file))
                               .number(5, coroutine.location.line));
  }
  return profile.encoded + strings.encoded;
}

}  // namespace

extern const Format kPprof{.name = "pprof", .inspection = render};

}  // namespace corosize
