#include "frame_ledger.hpp"

#include <algorithm>
#include <cstring>

#include "corosize/labels.hpp"

namespace corosize::detail {
namespace {

constexpr std::size_t kHeaderSize = 2 * sizeof(std::uintptr_t);

// Another thread's compiler-made store may be setting this word, which no lock can cover. It is aligned, so the read
// gives the old value or the new.
template <class Word>
[[gnu::noinline]] __attribute__((no_sanitize("thread"))) Word word_of(const void* frame, std::size_t index) {
  return static_cast<const volatile Word*>(frame)[index];
}

}  // namespace

void FrameLedger::Tally::add(std::size_t size) {
  bytes += size;
  peak = std::max(peak, bytes);
}

void FrameLedger::allocate(void* address, std::size_t size, const void* root) {
  if (size < kHeaderSize) return;  // not a frame
  name_new_frames();
  std::memset(address, 0, size);
  unnamed_.reserve(unnamed_.size() + 1);
  Frame& frame = frames_[address] = Frame();
  frame.size = size;
  unnamed_.push_back(address);
  total_.add(size);
  charge(frame, root_of(root));
}

void FrameLedger::release(const void* address) {
  const auto found = frames_.find(address);
  if (found == frames_.end()) return;
  Frame& frame = found->second;
  const auto forget = [&] {
    discharge(frame, false);
    if (frame.is_root) roots_.erase(frame.root);
    total_.bytes -= frame.size;
    std::erase(unnamed_, address);
    frames_.erase(found);
  };
  try {
    name_new_frames();
    if (!frame.coroutine) name(frame, 0);
  } catch (...) {
    forget();  // its memory is about to go, so it must not stay listed
    throw;
  }
  CoroutineFrames& coroutine = *frame.coroutine;
  --coroutine.alive;
  if (frame.is_root) {
    ++coroutine.root_tasks;
    coroutine.root_peak_bytes = std::max(coroutine.root_peak_bytes, roots_.at(frame.root).tally.peak);
  }
  forget();
}

void FrameLedger::make_root(const void* address) {
  const auto found = frames_.find(address);
  if (found == frames_.end() || found->second.is_root) return;
  roots_.try_emplace(++last_root_);
  const std::vector<Frame*> moved = with_held_frames(address);
  for (Frame* frame : moved) discharge(*frame, true);
  found->second.is_root = true;
  for (Frame* frame : moved) charge(*frame, last_root_);
}

// A task or generator that is passed by value leaves its frame's address in the frame that it is passed to. Frames
// start zeroed, so no such address is left over from earlier. The result has the last charged first.
std::vector<FrameLedger::Frame*> FrameLedger::with_held_frames(const void* address) {
  std::vector<const void*> addresses{address};
  std::vector<Frame*> family{&frames_.at(address)};
  for (std::size_t next = 0; next < family.size(); ++next) {
    for (std::size_t index = 2; index < family[next]->size / sizeof(void*); ++index) {
      const auto held = frames_.find(word_of<const void*>(addresses[next], index));
      if (held == frames_.end() || held->second.is_root || held->second.root != family[0]->root) continue;
      if (std::ranges::find(family, &held->second) != family.end()) continue;
      addresses.push_back(held->first);
      family.push_back(&held->second);
    }
  }
  std::ranges::sort(family, std::greater(), &Frame::charge_number);
  return family;
}

void FrameLedger::adopt(const void* address, const void* root) {
  const auto found = frames_.find(address);
  if (found == frames_.end() || found->second.is_root) return;
  discharge(found->second, false);
  charge(found->second, root_of(root));
}

void FrameLedger::name_new_frames() {
  for (std::size_t i = unnamed_.size(); i-- > 0;) {
    const auto destroy_function = word_of<std::uintptr_t>(unnamed_[i], 1);
    if (destroy_function == 0) continue;
    name(frames_.at(unnamed_[i]), destroy_function);
    unnamed_[i] = unnamed_.back();
    unnamed_.pop_back();
  }
}

void FrameLedger::name(Frame& frame, std::uintptr_t destroy_function) {
  CoroutineFrames*& coroutine = by_destroy_function_[{destroy_function, frame.size}];
  if (!coroutine) {
    const CoroutineIdentity identity = symbols_.identify(destroy_function);
    const bool unique = !identity.symbol.empty() && identity.unit.empty();
    const auto [entry, added] = coroutines_.try_emplace(
        {identity.symbol, identity.unit, frame.size, identity.module, unique ? 0 : identity.offset});
    if (added) entry->second = {identity, frame.size};
    coroutine = &entry->second;
  }
  frame.coroutine = coroutine;
  ++coroutine->allocations;
  coroutine->peak_alive = std::max(coroutine->peak_alive, ++coroutine->alive);
}

void FrameLedger::charge(Frame& frame, std::uint64_t root) {
  frame.root = root;
  if (const auto found = roots_.find(root); found != roots_.end()) {
    frame.charge_number = ++found->second.charges;
    frame.peak_before = found->second.tally.peak;
    found->second.tally.add(frame.size);
  }
  const Labels labels = Labels::current();
  for (const auto& [key, value] : labels.list()) {
    frame.labels.push_back(&labels_[{std::string(key), std::string(value)}]);
    frame.labels.back()->add(frame.size);
  }
}

void FrameLedger::discharge(Frame& frame, bool as_if_never_charged) {
  if (const auto found = roots_.find(frame.root); found != roots_.end()) {
    Root& root = found->second;
    root.tally.bytes -= frame.size;
    if (as_if_never_charged && frame.charge_number == root.charges) {
      root.tally.peak = frame.peak_before;
      --root.charges;
    }
  }
  for (Tally* label : frame.labels) label->bytes -= frame.size;
  frame.labels.clear();
}

std::uint64_t FrameLedger::root_of(const void* address) {
  const auto found = frames_.find(address);
  return found != frames_.end() && found->second.is_root ? found->second.root : 0;
}

FrameReport FrameLedger::report() {
  name_new_frames();
  FrameReport report;
  report.peak_bytes = total_.peak;
  std::map<const CoroutineFrames*, std::size_t> positions;
  for (const auto& [key, coroutine] : coroutines_) {
    positions[&coroutine] = report.coroutines.size();
    report.coroutines.push_back(coroutine);
  }
  for (const auto& [address, frame] : frames_) {
    if (!frame.is_root || !frame.coroutine) continue;
    CoroutineFrames& coroutine = report.coroutines[positions.at(frame.coroutine)];
    ++coroutine.root_tasks;
    coroutine.root_peak_bytes = std::max(coroutine.root_peak_bytes, roots_.at(frame.root).tally.peak);
  }
  for (const auto& [label, tally] : labels_) {
    report.labels.push_back({label.first, label.second, tally.bytes, tally.peak});
  }
  return report;
}

}  // namespace corosize::detail
