#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/analysis/metric.hpp"
#include "sim/analysis/statistics.hpp"
#include "sim/analysis/study.hpp"
#include "sim/world/tally.hpp"

namespace retrysim {

/// A metric's value in one run; none if it is "never".
struct RunValue {
  std::optional<double> value;
  std::uint32_t run = 1;
};

struct Estimate {
  std::optional<double> value;  // none if there are no samples, or it is "never"
  bool is_never = false;
  std::optional<Interval> interval;  // 95%, across runs
  double error = 0;                  // the standard error
  /// Each group of runs' share of the error. Policies meet the same world in each group, so
  /// their residuals can be subtracted. Empty if all are 0.
  std::vector<double> residuals;
  RunValue lowest;  // these two for metrics that each run has
  RunValue highest;
  std::uint32_t worst_run = 1;
};

/// The results of a case.
struct Summary {
  Case subject;
  std::shared_ptr<const std::vector<Metric>> metrics;
  std::vector<Estimate> estimates;  // one for each metric
  bool random = false;
  Series series;                             // summed over runs
  std::vector<Histogram::Bucket> latencies;  // of all calls, in order
  std::vector<std::int64_t> fired;           // by CountLayout::first_outcome

  /// Throws InputError if there is no such metric.
  [[nodiscard]] std::size_t index_of(std::string_view metric) const;
  [[nodiscard]] const Estimate& operator[](std::string_view metric) const {
    return estimates[index_of(metric)];
  }
  /// 0 where the metric is null.
  [[nodiscard]] double value(std::string_view metric) const {
    return (*this)[metric].value.value_or(0);
  }
};

/// `groups` hold the case's runs, in order. `metrics` are those of its scenario.
Summary summarize(const Case& subject, std::shared_ptr<const std::vector<Metric>> metrics,
                  const std::vector<Tally>& groups);

/// A metric under one policy less that under another, in the same scenario and runs.
struct Difference {
  double value = 0;
  std::optional<Interval> interval;  // none if it is unknown

  [[nodiscard]] bool is_detectable() const { return interval && !interval->contains(0); }
};

std::optional<Difference> paired_difference(const Summary& summary, const Summary& reference,
                                            std::size_t metric);

/// The results of each scenario, whose first is its reference.
std::vector<std::vector<const Summary*>> by_scenario(const std::vector<Summary>& summaries);

}  // namespace retrysim
