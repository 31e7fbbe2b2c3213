#pragma once

#include <optional>
#include <vector>

#include "sim/analysis/sweep.hpp"

namespace retrysim {

struct BestPolicy {
  std::optional<std::size_t> point;  // none if no policy meets every expectation
  std::uint64_t fresh_seed = 0;      // on which it met them again
  std::size_t unconfirmed = 0;       // policies that met them once, but not on that seed
  std::uint64_t runs_made = 0;
  std::uint64_t runs_of_full_grid = 0;
};

/// Finds the policy that is best by the first objective, then by the next, among those that meet
/// every expectation in every scenario and at all of its values.
///
/// On a large grid, each policy first gets a few runs. The most promising are then run in full,
/// and the rest only while they might still win. Points that were dropped are left with no results.
BestPolicy find_best_policy(std::vector<Point>& points, const std::vector<Axis>& axes,
                            const std::vector<Objective>& objectives, const CaseRunner& run);

}  // namespace retrysim
