// A profiler may stop a thread at any instruction and follow custom_labels_current_set. So sets never change once
// built, the pointer changes in one store, and the thread holds a reference to the set that it points to.
#include "corosize/labels.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace corosize::detail {

struct AbiString {
  std::size_t length;
  const char* bytes;

  std::string_view view() const { return {bytes, length}; }
};

struct AbiLabel {
  AbiString key;
  AbiString value;
};

struct AbiSet {
  const AbiLabel* storage = nullptr;
  std::size_t count = 0;
  std::size_t capacity = 0;
};

struct LabelSet : AbiSet {
  std::atomic<std::size_t> references{1};
  std::vector<AbiLabel> labels;
  std::string text;
};

}  // namespace corosize::detail

extern "C" {
// AddressSanitizer would pad the symbol, and the ABI fixes its size.
#ifdef __clang__
[[clang::no_sanitize("address")]]
#endif
[[gnu::visibility("default"), gnu::used]] extern const std::uint32_t custom_labels_abi_version = 1;
[[gnu::visibility("default"), gnu::used]] constinit thread_local corosize::detail::AbiSet* custom_labels_current_set =
    nullptr;
}

namespace corosize {
namespace {

using detail::AbiString;
using detail::LabelSet;

LabelSet* build(std::span<const Label> labels) {
  if (labels.empty()) return nullptr;
  auto set = std::make_unique<LabelSet>();
  std::size_t bytes = 0;
  for (const auto& [key, value] : labels) bytes += key.size() + value.size();
  set->text.reserve(bytes);  // so that appending moves nothing
  set->labels.reserve(labels.size());
  // Even empty text gets an address: the ABI skips a null key and forbids a null value.
  const auto keep = [&](std::string_view text) {
    const std::size_t start = set->text.size();
    set->text.append(text);
    return AbiString{text.size(), set->text.data() + start};
  };
  for (const Label& label : labels) {
    const auto same_key = [&](const detail::AbiLabel& kept) { return kept.key.view() == label.first; };
    if (std::any_of(set->labels.begin(), set->labels.end(), same_key)) continue;
    set->labels.push_back({keep(label.first), keep(label.second)});
  }
  set->storage = set->labels.data();
  set->count = set->capacity = set->labels.size();
  return set.release();
}

LabelSet* retain(LabelSet* set) noexcept {
  // Relaxed: the caller already holds a reference.
  if (set) set->references.fetch_add(1, std::memory_order_relaxed);
  return set;
}

}  // namespace

Labels::Labels(std::string_view key, std::string_view value) : Labels(of({Label(key, value)})) {}

Labels Labels::of(std::initializer_list<Label> labels) { return Labels(build({labels.begin(), labels.size()})); }

Labels::Labels(const Labels& other) noexcept : set_(retain(other.set_)) {}

void Labels::release() noexcept {
  // Acquire-release: every other holder's reads come before the deletion.
  if (set_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete set_;
}

Labels Labels::current() noexcept { return Labels(retain(static_cast<LabelSet*>(custom_labels_current_set))); }

Labels Labels::exchange_current(Labels labels) noexcept {
  auto* const previous = static_cast<LabelSet*>(custom_labels_current_set);
  // The reader interrupts this very thread, so only the compiler can reorder. The fences keep the store after the
  // new set is built and before the old one is freed.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  __atomic_store_n(&custom_labels_current_set, std::exchange(labels.set_, nullptr), __ATOMIC_RELAXED);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return Labels(previous);
}

Labels Labels::with(const Labels& inner) const {
  if (empty() || inner.empty()) return empty() ? inner : *this;
  // Inner labels go first, as profilers read only the first few.
  std::vector<Label> labels = inner.list();
  for (const Label& label : list()) labels.push_back(label);
  return Labels(build(labels));
}

std::optional<std::string_view> Labels::find(std::string_view key) const noexcept {
  if (!set_) return std::nullopt;
  for (const detail::AbiLabel& label : set_->labels) {
    if (label.key.view() == key) return label.value.view();
  }
  return std::nullopt;
}

std::vector<Label> Labels::list() const {
  std::vector<Label> labels;
  if (!set_) return labels;
  labels.reserve(set_->count);
  for (const detail::AbiLabel& label : set_->labels) labels.emplace_back(label.key.view(), label.value.view());
  return labels;
}

}  // namespace corosize
