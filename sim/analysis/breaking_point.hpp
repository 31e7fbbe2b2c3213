#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/analysis/sweep.hpp"

namespace retrysim {

/// The range of this many independent seeds holds their median 97 times in 100.
constexpr std::uint32_t breaking_point_seeds = 6;

struct BreakingPoint {
  enum class Shape : std::uint8_t { breaks, always_holds, never_holds };

  Shape shape = Shape::breaks;
  // Indices into the values searched. Each is missing where a seed puts it beyond the range.
  std::optional<std::size_t> last_holding;  // for the job's own seed
  std::optional<std::size_t> first_failing;
  std::optional<std::size_t> surely_holding;  // for every seed
  std::optional<std::size_t> surely_failing;
  std::uint32_t seeds = 1;
  std::vector<Summary> failure;  // the results at `first_failing`
};

/// Bisects values 0 to `count` - 1 for the place where expectations stop holding. It takes it that
/// there is one such place, and either end may be the one that holds.
BreakingPoint find_breaking_point(std::size_t count,
                                  const std::function<std::vector<Case>(std::size_t)>& cases_at,
                                  const CaseRunner& run);

}  // namespace retrysim
