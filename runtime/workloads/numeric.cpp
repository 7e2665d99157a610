// Compute jobs: fork and join, tiles, sieves and reductions.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "generator.hpp"
#include "workloads.hpp"

namespace workloads::numeric {

using namespace corosize;

Task<long> fibonacci(int n) {
  if (n < 2) co_return n;
  JoinHandle<long> left = spawn(fibonacci(n - 1));
  const long right = co_await fibonacci(n - 2);
  co_return right + co_await left;
}

template <class T>
Task<> merge_sort(std::span<T> items) {
  if (items.size() <= 16) {
    for (auto next = items.begin(); next != items.end(); ++next) {
      std::rotate(std::upper_bound(items.begin(), next, *next), next, next + 1);
    }
    co_await consume_budget();
    co_return;
  }
  const std::size_t half = items.size() / 2;
  co_await when_all(merge_sort(items.first(half)), merge_sort(items.subspan(half)));
  std::vector<T> merged(items.size());
  std::merge(items.begin(), items.begin() + half, items.begin() + half, items.end(), merged.begin());
  std::copy(merged.begin(), merged.end(), items.begin());
}

template <class T>
Task<bool> sorts() {
  std::vector<T> items(200);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<T>(checksum(&i, sizeof i) % 1000);
  co_await merge_sort(std::span<T>(items));
  co_return std::is_sorted(items.begin(), items.end());
}

template <class T, int Side>
Task<T> trace_of_square() {
  T tile[Side][Side];
  for (auto& row : tile) std::fill_n(row, Side, T{1});
  T trace{};
  for (int i = 0; i < Side; ++i) {
    for (int k = 0; k < Side; ++k) trace += tile[i][k] * tile[k][i];
    co_await consume_budget();
  }
  co_return trace;
}

Generator<int> primes() {
  std::array<bool, 600> composite{};
  for (std::size_t n = 2; n < composite.size(); ++n) {
    if (composite[n]) continue;
    for (std::size_t multiple = n * n; multiple < composite.size(); multiple += n) composite[multiple] = true;
    co_yield static_cast<int>(n);
  }
}

template <class T>
Generator<T> below(Generator<T> source, T limit) {
  for (std::optional<T> item = source.next(); item && *item < limit; item = source.next()) co_yield *item;
}

Task<int> count_primes(int limit) {
  int count = 0;
  for (Generator<int> source = below(primes(), limit); source.next(); ++count) co_await consume_budget();
  co_return count;
}

Task<long double> integrate_square(int steps) {
  long double area = 0;
  for (int i = 0; i < steps; ++i) {
    const long double x = (i + 0.5L) / steps;
    if (i % 100 == 0) co_await yield_now();
    area += x * x / steps;
  }
  co_return area;
}

Task<int> fullest_bucket(std::array<std::uint8_t, 300> samples) {
  std::array<int, 256> histogram{};
  for (const std::uint8_t sample : samples) ++histogram[sample];
  const int fullest = *std::max_element(histogram.begin(), histogram.end());
  checksum(histogram.data(), sizeof histogram);
  co_await yield_now();
  co_return fullest;
}

Task<> check_reductions() {
  const auto sum = [](auto first, int count) -> Task<decltype(first)> {
    std::array<decltype(first), 32> values{};
    std::iota(values.begin(), values.begin() + count, first);
    co_await yield_now();
    co_return std::accumulate(values.begin(), values.end(), decltype(first){});
  };
  // Twins with equal frames, which only their identity tells apart.
  const auto one = []() -> Task<int> { co_return 1; };
  const auto two = []() -> Task<int> { co_return 2; };
  const auto [whole, real, a, b] = co_await when_all(sum(1, 10), sum(0.5, 4), one(), two());
  expect(whole == 55 && real == 8 && a + b == 3, "a reduction is wrong");
}

Task<> check_tiles() {
  const auto [small, medium, large] =
      co_await when_all(trace_of_square<int, 4>(), trace_of_square<float, 8>(), trace_of_square<double, 16>());
  expect(small == 16 && medium == 64 && large == 256, "a trace is wrong");
}

}  // namespace workloads::numeric

corosize::Task<> workloads::run_numeric() {
  using namespace numeric;
  JoinHandle<> tiles = spawn(check_tiles());
  JoinHandle<> reductions = spawn(check_reductions());
  JoinHandle<int> fullest = spawn(fullest_bucket({}));
  JoinHandle<int> prime_count = spawn(count_primes(100));
  const auto [number, shorts, doubles, area] =
      co_await when_all(fibonacci(12), sorts<short>(), sorts<double>(), integrate_square(1000));
  co_await tiles;
  co_await reductions;
  const int zeros = co_await fullest;
  const int found = co_await prime_count;
  expect(number == 144 && shorts && doubles && area > 0.333L && area < 0.334L, "a computation is wrong");
  expect(zeros == 300 && found == 25, "a count is wrong");
}
