#include "inspect/reader.h"

#include <llvm/ADT/STLExtras.h>

namespace corosize {
namespace {

constexpr Bytes kMostAtOnce = 256 << 10;
constexpr Bytes kMostSkipped = 8 << 10;  ///< To copy this much costs about as much as another call.

llvm::ArrayRef<Extent> runsIn(Extent extent, llvm::ArrayRef<Extent> runs) {
  runs = {llvm::partition_point(runs, [&](const Extent& run) { return run.end <= extent.begin; }), runs.end()};
  return runs.take_while([&](const Extent& run) { return run.begin < extent.end; });
}

}  // namespace

void Reader::read(std::size_t count, llvm::function_ref<Extent(std::size_t)> extentOf, Visitor visit) {
  std::vector<std::uint64_t> buffer(kMostAtOnce / kWord);
  std::vector<std::pair<std::size_t, Extent>> batch;
  Extent whole;
  const auto flush = [&] {
    if (!batch.empty() && memory_.read(whole.begin, {reinterpret_cast<char*>(buffer.data()), whole.size()}))
      for (const auto& [piece, part] : batch)
        visit(piece, part.begin, llvm::ArrayRef(buffer).slice((part.begin - whole.begin) / kWord, part.size() / kWord));
    batch.clear();
  };
  for (std::size_t piece = 0; piece < count; ++piece) {
    const Extent extent = extentOf(piece);
    for (const Extent& run : runsIn(extent, resident_))
      for (Address at = std::max(extent.begin, run.begin), end = std::min(extent.end, run.end); at < end;
           at += kMostAtOnce) {
        const Extent part{at, std::min(end, at + kMostAtOnce)};
        if (whole.begin < run.begin || at < whole.begin || at > whole.end + kMostSkipped ||
            part.end - whole.begin > kMostAtOnce)
          flush();
        whole = batch.empty() ? part : Extent{whole.begin, std::max(whole.end, part.end)};
        batch.emplace_back(piece, part);
      }
  }
  flush();
}

Bytes Reader::residentIn(Extent extent) const {
  Bytes bytes = 0;
  for (const Extent& run : runsIn(extent, resident_))
    bytes += std::min(run.end, extent.end) - std::max(run.begin, extent.begin);
  return bytes;
}

}  // namespace corosize
