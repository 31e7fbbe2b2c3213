// The reports of `sweep`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/best_policy.hpp"
#include "sim/analysis/breaking_point.hpp"
#include "sim/json/json.hpp"
#include "sim/report/comparison.hpp"

namespace retrysim {

struct Sweep {
  std::vector<Axis> axes;
  std::vector<Objective> objectives;
  bool has_expectations = false;
  std::vector<Point> points{};  // with no results if they were dropped early
  std::optional<BestPolicy> best{};
  Axis searched{};                               // for breaking points
  std::vector<BreakingPoint> breaking_points{};  // none, or one for each point
};

/// "max_attempts=3, backoff.base=50ms"
std::string settings_text(const Sweep& sweep, const Point& point, bool policy_only = false);
/// Without "policy." or "scenario.".
std::string short_path(const Axis& axis);
Unit unit_of(const Sweep& sweep, std::size_t objective);

Document sweep_document(const Sweep& sweep, Medium medium);
Json sweep_json(const Sweep& sweep);
std::string sweep_csv(const Sweep& sweep);

}  // namespace retrysim
