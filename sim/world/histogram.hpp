#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "sim/engine/time.hpp"

namespace retrysim {

/// Durations in 256 buckets for each power of two. A bucket stands for the largest value that it
/// has seen, so a percentile is a value that really occurred, is never too low, and is at most
/// 0.4% too high.
class Histogram {
 public:
  struct Bucket {
    std::int64_t count = 0;
    Nanos largest = 0;
  };

  void add(Nanos value) {
    add({1, value});
    sum_ += value;
  }
  void merge(const Histogram& other) { merge(other.buckets(), other.sum_); }
  void merge(const std::vector<Bucket>& buckets, Wide sum);

  [[nodiscard]] Wide sum() const { return sum_; }
  /// Those in use, smallest first.
  [[nodiscard]] std::vector<Bucket> buckets() const;

 private:
  static constexpr int precision_bits = 8;
  static constexpr std::size_t page_size = std::size_t{1} << precision_bits;

  void add(Bucket values) {
    const auto value = static_cast<std::uint64_t>(values.largest);
    const auto page = static_cast<std::size_t>(64 - std::countl_zero(value >> precision_bits));
    if (page >= pages_.size() || pages_[page].empty()) add_page(page);
    Bucket& bucket = pages_[page][(value >> (page == 0 ? 0 : page - 1)) % page_size];
    bucket.count += values.count;
    bucket.largest = std::max(bucket.largest, values.largest);
  }
  void add_page(std::size_t page);

  std::vector<std::vector<Bucket>> pages_;
  Wide sum_ = 0;
};

}  // namespace retrysim
