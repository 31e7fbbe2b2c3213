#include "sim/world/series.hpp"

#include <algorithm>
#include <utility>

namespace retrysim {
namespace {

constexpr std::array widths{millisecond,
                            5 * millisecond,
                            10 * millisecond,
                            50 * millisecond,
                            100 * millisecond,
                            500 * millisecond,
                            second,
                            2 * second,
                            10 * second,
                            30 * second,
                            minute,
                            5 * minute,
                            10 * minute,
                            30 * minute,
                            hour,
                            3 * hour,
                            6 * hour,
                            day,
                            5 * day,
                            10 * day,
                            50 * day,
                            100 * day,
                            500 * day,
                            1000 * day,
                            5000 * day};
static_assert(never / widths.back() < static_cast<Nanos>(Series::max_buckets));

}  // namespace

bool Series::is_valid_width(Nanos width) {
  return std::binary_search(widths.begin(), widths.end(), width);
}

Series::Bucket& Series::at(Nanos time) {
  if (static_cast<std::size_t>(time / width_) >= buckets_.size()) {
    widen_to(
        *std::upper_bound(widths.begin(), widths.end(), time / static_cast<Nanos>(max_buckets)));
    buckets_.resize(static_cast<std::size_t>(time / width_) + 1);
  }
  return buckets_[static_cast<std::size_t>(time / width_)];
}

void Series::widen_to(Nanos width) {
  if (width <= width_) return;
  const auto factor = static_cast<std::size_t>(width / std::exchange(width_, width));
  const std::vector<Bucket> narrow = std::exchange(buckets_, {});
  for (std::size_t i = 0; i < narrow.size(); ++i) add(i / factor, narrow[i]);
}

void Series::merge(Series other) {
  widen_to(other.width_);
  other.widen_to(width_);
  for (std::size_t i = 0; i < other.buckets_.size(); ++i) add(i, other.buckets_[i]);
}

void Series::add(std::size_t index, const Bucket& bucket) {
  buckets_.resize(std::max(buckets_.size(), index + 1));
  for (std::size_t line = 0; line < line_count; ++line) buckets_[index][line] += bucket[line];
}

}  // namespace retrysim
