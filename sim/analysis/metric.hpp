#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/world/counts.hpp"

namespace retrysim {

enum class Unit : std::uint8_t { count, milliseconds, fraction, ratio, money, per_second };
enum class Worse : std::uint8_t { higher, lower, neither };

/// How one figure of a result follows from the counts and histograms of its runs.
struct Metric {
  enum class Kind : std::uint8_t {
    per_run,   // the mean of a count; an expectation must hold in every run
    recovery,  // the same, over the runs that recovered
    ratio,     // two counts, pooled
    highest,   // the largest value of a count in any run
    total,     // a count, summed
    latency_mean,
    latency_percentile,
  };

  std::string section;  // "stops", "dependencies" and so on; empty at the top level
  std::string owner;    // the dependency, workflow, turn or tool
  std::string key;
  Kind kind = Kind::per_run;
  Unit unit = Unit::count;
  Worse worse = Worse::higher;
  std::size_t count = 0;
  std::size_t per = 0;      // the denominator of a ratio
  std::size_t witness = 0;  // a count that is highest in the run that is worst for this metric
  double divisor = 1;
  std::int64_t thousandths = 0;  // of a percentile
  bool successes_only = false;
  bool applies = true;  // if not, it is null

  /// As written in `expect`: "attempts", "dependencies.api.requests".
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_per_run() const { return kind == Kind::per_run || kind == Kind::recovery; }
};

/// Every metric of a scenario, in the order of reports.
std::vector<Metric> metrics_of(const Scenario& scenario);

}  // namespace retrysim
