#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"

namespace retrysim {

/// An expectation, held against results.
struct Check {
  Expectation expectation;
  std::size_t metric = 0;
  bool passed = false;
  std::optional<double> observed;  // none if the metric is null
  bool is_never = false;
  bool in_one_run = false;  // `observed` is from `run`, and not from all runs together
  std::uint32_t run = 1;    // the best one to replay
};

Check check(const Expectation& expectation, const Summary& summary);

/// The case's expectations, and the implied ones: that calls were made, and that all ended.
std::vector<Check> check_all(const Summary& summary);

bool all_passed(const std::vector<Check>& checks);

}  // namespace retrysim
