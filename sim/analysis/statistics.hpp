#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace retrysim {

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool contains(double value) const { return low <= value && value <= high; }
};

/// The multiple of a standard error that Student's t exceeds with probability `tail`. It is
/// rounded to six digits, so that it is the same with every C library.
double t_quantile(double degrees_of_freedom, double tail = 0.025);

/// The standard error of an estimate, given each independent group's share of its error.
double standard_error(const std::vector<double>& residuals);

/// A 95% interval for a mean that cannot be negative. It is the usual one when events are common,
/// and reaches further up when they are rare, as a Poisson score interval does.
Interval score_interval(double mean, double error, double t);

/// Wilson's interval, for as many independent trials as would give this standard error.
Interval proportion_interval(double proportion, double error, double t);

/// To this many significant digits.
double rounded(double value, int digits);

/// After no event in `runs` runs: the 95% upper bound on the chance that a run has one.
double unseen_event_bound(std::uint32_t runs);

}  // namespace retrysim
