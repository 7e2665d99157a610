// Key and value labels for CPU profiles, published through version 1 of the custom-labels ABI.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace corosize {
namespace detail {
struct LabelSet;
}

using Label = std::pair<std::string_view, std::string_view>;

// An immutable set with distinct keys. It owns its text, and copies share it.
class Labels {
 public:
  Labels() noexcept = default;
  Labels(std::string_view key, std::string_view value);
  // The first of two equal keys wins.
  static Labels of(std::initializer_list<Label> labels);

  Labels(const Labels& other) noexcept;
  Labels(Labels&& other) noexcept : set_(std::exchange(other.set_, nullptr)) {}
  Labels& operator=(Labels other) noexcept {
    std::swap(set_, other.set_);
    return *this;
  }
  ~Labels() {
    if (set_) release();
  }

  // The labels in force on this thread. Takes no lock and allocates nothing.
  static Labels current() noexcept;
  // Puts `labels` in force on this thread and returns those that were.
  static Labels exchange_current(Labels labels) noexcept;

  // These labels and `inner`, which wins where a key is in both.
  [[nodiscard]] Labels with(const Labels& inner) const;
  [[nodiscard]] Labels with(std::string_view key, std::string_view value) const { return with(Labels(key, value)); }

  bool empty() const noexcept { return set_ == nullptr; }
  // The views last as long as this set does.
  std::optional<std::string_view> find(std::string_view key) const noexcept;
  std::vector<Label> list() const;

 private:
  explicit Labels(detail::LabelSet* adopted) noexcept : set_(adopted) {}
  void release() noexcept;

  detail::LabelSet* set_ = nullptr;
};

// Adds labels until the end of the scope. In a Task the scope may span suspensions: the labels follow the task.
class [[nodiscard]] ScopedLabels {
 public:
  explicit ScopedLabels(const Labels& labels) : outer_(Labels::exchange_current(Labels::current().with(labels))) {}
  ScopedLabels(std::string_view key, std::string_view value) : ScopedLabels(Labels(key, value)) {}
  ScopedLabels(const ScopedLabels&) = delete;
  ScopedLabels& operator=(const ScopedLabels&) = delete;
  ~ScopedLabels() { Labels::exchange_current(std::move(outer_)); }

 private:
  Labels outer_;
};

}  // namespace corosize
