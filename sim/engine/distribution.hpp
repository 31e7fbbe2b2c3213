#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/random.hpp"
#include "sim/engine/time.hpp"

namespace retrysim {

/// A distribution of durations. Each sample takes one uniform draw, so a slower distribution is
/// slower for every call, which keeps comparisons paired.
class Distribution {
 public:
  struct Percentile {
    double fraction;
    Nanos value;
  };

  Distribution() = default;
  static Distribution constant(Nanos value);
  static Distribution uniform(Nanos low, Nanos high);
  static Distribution exponential(Nanos mean);
  /// Clamped at 0.
  static Distribution normal(Nanos mean, Nanos stddev);
  /// Lognormal between neighbouring points and beyond the outer ones, so two points give a plain
  /// lognormal. Needs two or more, rising, with fractions strictly between 0 and 1.
  static Distribution percentiles(const std::vector<Percentile>& points, Nanos low = 0,
                                  Nanos high = never);

  [[nodiscard]] Nanos quantile(double fraction) const;

  [[nodiscard]] Nanos sample(RandomKey key, Purpose purpose, std::uint64_t index = 0) const {
    return is_random() ? quantile(key.uniform(purpose, index)) : low_;
  }

  [[nodiscard]] bool is_random() const { return kind_ != Kind::constant; }
  [[nodiscard]] bool is_zero() const { return !is_random() && low_ == 0; }

 private:
  enum class Kind : std::uint8_t { constant, uniform, exponential, normal, percentiles };

  /// A line over normal scores: in logarithms, unless it starts at zero.
  struct Segment {
    double end_score;
    double intercept;
    double slope;
    bool logarithmic;
  };

  Distribution(Kind kind, Nanos low, Nanos scale);

  Kind kind_ = Kind::constant;
  Nanos low_ = 0;
  Nanos high_ = never;
  double scale_ = 0;
  std::vector<Segment> segments_;
};

}  // namespace retrysim
