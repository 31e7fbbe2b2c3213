#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/summary.hpp"

namespace retrysim {

constexpr std::uint32_t baseline_format = 1;
/// With fewer, no change in a random result could be told from chance.
constexpr std::uint32_t min_baseline_runs = 5;

struct Recorded {
  std::string metric;
  double value = 0;             // infinite for "never"
  std::optional<double> error;  // the standard error; none if the value is exact
};

/// What a baseline keeps of one case.
struct BaselineCase {
  std::string scenario;
  std::string policy;
  std::string scenario_digest;
  std::string policy_digest;
  std::uint64_t seed = 1;
  std::uint32_t runs = 1;
  std::vector<Recorded> metrics;
};

struct Baseline {
  std::vector<BaselineCase> cases;

  [[nodiscard]] const BaselineCase* find(const Case& subject) const;
};

BaselineCase record(const Summary& summary);

/// A metric that has moved since the baseline.
struct Change {
  std::size_t metric = 0;
  double before = 0;
  double after = 0;
  bool is_worse = false;
  bool is_real = true;  // if not, chance could explain it
};

struct Gate {
  /// A random result must move by more than this fraction: of its value, or for a success rate,
  /// of the failure rate.
  double tolerance = 0.02;
  /// The number of random figures in the whole suite. They share its chance of a false alarm.
  std::size_t comparisons = 1;
};

/// `after` is the record of `summary`.
std::vector<Change> changes_since(const BaselineCase& before, const BaselineCase& after,
                                  const Summary& summary, const Gate& gate);

}  // namespace retrysim
