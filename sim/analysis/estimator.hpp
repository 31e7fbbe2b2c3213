#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"

namespace retrysim {

/// How much too high a percentile can be, as a fraction.
constexpr double histogram_error = 1.0 / 256;

/// Works out metrics and their intervals. Calls within a run are correlated, so all errors come
/// from the differences between independent groups of runs.
class Estimator {
 public:
  Estimator(const std::vector<Tally>& groups, bool random);

  [[nodiscard]] Estimate estimate(const Metric& metric) const;
  [[nodiscard]] const Tally& total() const { return total_; }
  [[nodiscard]] const std::vector<Histogram::Bucket>& all_latencies() const { return pooled_.all; }

 private:
  struct Latencies {
    explicit Latencies(const Tally& tally);
    [[nodiscard]] const std::vector<Histogram::Bucket>& of(const Metric& metric) const {
      return metric.successes_only ? successes : all;
    }

    std::vector<Histogram::Bucket> successes;
    std::vector<Histogram::Bucket> all;
  };

  void estimate_ratio(const Metric& metric, Estimate& estimate) const;
  void estimate_percentile(const Metric& metric, Estimate& estimate) const;
  [[nodiscard]] std::optional<Interval> ratio_interval(const Metric& metric, double value,
                                                       double error) const;

  const std::vector<Tally>& groups_;
  bool random_;
  double t_;
  Tally total_;
  Latencies pooled_;
  std::vector<Latencies> by_group_;
};

}  // namespace retrysim
