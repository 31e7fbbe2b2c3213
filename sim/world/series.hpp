#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/engine/time.hpp"

namespace retrysim {

/// Sums over time, in at most 100 buckets that widen as needed. Each width divides the next, so
/// the result does not depend on the order in which runs are added.
class Series {
 public:
  static constexpr std::size_t max_buckets = 100;

  /// The last two are a level multiplied by the time that it lasted.
  enum Line : std::uint8_t { calls, attempts, successes, queue, open_breakers, line_count };
  using Bucket = std::array<Wide, line_count>;

  Series() = default;
  Series(Nanos width, std::vector<Bucket> buckets) : width_(width), buckets_(std::move(buckets)) {}

  static bool is_valid_width(Nanos width);

  /// The bucket that holds `time`. It may widen the others.
  Bucket& at(Nanos time);
  /// `width` must be that of another series.
  void widen_to(Nanos width);
  void merge(Series other);

  [[nodiscard]] Nanos width() const { return width_; }
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }

 private:
  void add(std::size_t index, const Bucket& bucket);

  Nanos width_ = millisecond;
  std::vector<Bucket> buckets_;
};

}  // namespace retrysim
