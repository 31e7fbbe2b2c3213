#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/experiment.hpp"

namespace retrysim {

constexpr std::size_t max_sweep_cases = 20'000;

/// A value of the policy or of the scenarios, and what to try for it.
struct Axis {
  std::string path;
  std::vector<std::string> values;

  [[nodiscard]] bool is_of_policy() const { return path.starts_with("policy."); }
};

struct Objective {
  std::string metric;
  bool maximize = false;
};

/// One value for each axis.
using Values = std::vector<std::string>;
/// Makes the cases of a point: one for each scenario.
using CaseFactory = std::function<std::vector<Case>(const Values&)>;

struct Point {
  Values values;
  std::vector<Case> cases;
  std::vector<Summary> results{};
  bool meets_expectations = false;
  /// For each objective, its mean over the scenarios that have it; none if it is null in one.
  std::vector<std::optional<double>> scores{};
  bool on_front = false;
};

/// The number of combinations.
double grid_size(const std::vector<Axis>& axes);

/// Every combination, not yet run. All points get the same number of runs in each scenario.
std::vector<Point> grid(const std::vector<Axis>& axes, const CaseFactory& make_cases);

/// Runs the points' cases as one batch, and fills in what follows from the results.
void evaluate(const std::vector<Point*>& points, const std::vector<Objective>& objectives,
              const CaseRunner& run);

/// Marks the points that no other beats on one objective without losing on another. Points with
/// different scenario values are not compared.
void mark_front(std::vector<Point>& points, const std::vector<Axis>& axes,
                const std::vector<Objective>& objectives);

/// Those of `values` that belong to the policy, or those that do not.
Values values_of(const Values& values, const std::vector<Axis>& axes, bool of_policy);

/// Lower is better, whichever way the objective points.
double penalty(std::optional<double> score, const Objective& objective);

}  // namespace retrysim
