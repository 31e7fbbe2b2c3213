#include "sim/engine/distribution.hpp"

#include <algorithm>

#include "sim/engine/portable_math.hpp"

namespace retrysim {

Distribution::Distribution(Kind kind, Nanos low, Nanos scale)
    : kind_(scale == 0 ? Kind::constant : kind), low_(low), scale_(static_cast<double>(scale)) {}

Distribution Distribution::constant(Nanos value) { return {Kind::constant, value, 0}; }
Distribution Distribution::uniform(Nanos low, Nanos high) {
  return {Kind::uniform, low, high - low};
}
Distribution Distribution::exponential(Nanos mean) { return {Kind::exponential, 0, mean}; }
Distribution Distribution::normal(Nanos mean, Nanos stddev) { return {Kind::normal, mean, stddev}; }

Distribution Distribution::percentiles(const std::vector<Percentile>& points, Nanos low,
                                       Nanos high) {
  if (points.front().value == points.back().value) return constant(points.front().value);
  Distribution result(Kind::percentiles, low, 1);
  result.high_ = high;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const bool logarithmic = points[i - 1].value > 0;
    const auto height = [&](std::size_t point) {
      const auto value = static_cast<double>(points[point].value);
      return logarithmic ? portable::log(value) : value;
    };
    const double start = portable::normal_quantile(points[i - 1].fraction);
    const double end = portable::normal_quantile(points[i].fraction);
    const double slope = (height(i) - height(i - 1)) / (end - start);
    result.segments_.push_back({end, height(i) - slope * end, slope, logarithmic});
  }
  return result;
}

Nanos Distribution::quantile(double fraction) const {
  if (kind_ == Kind::exponential) return to_nanos(-scale_ * portable::log(1 - fraction));
  if (kind_ == Kind::constant) return low_;
  if (kind_ == Kind::uniform) return saturating_add(low_, to_nanos(scale_ * fraction));
  const double score = portable::normal_quantile(fraction);
  if (kind_ == Kind::normal) return to_nanos(static_cast<double>(low_) + scale_ * score);

  std::size_t i = 0;
  while (i + 1 < segments_.size() && score > segments_[i].end_score) ++i;
  const double height = segments_[i].intercept + segments_[i].slope * score;
  return std::clamp(to_nanos(segments_[i].logarithmic ? portable::exp(height) : height), low_,
                    high_);
}

}  // namespace retrysim
