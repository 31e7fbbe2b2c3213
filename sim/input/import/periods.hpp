// Finding where in time a rate changed.
#pragma once

#include <cstddef>
#include <vector>

namespace retrysim::importing {

/// What one slice of time held, by category.
using Counts = std::vector<double>;

/// The slices from `first` up to, but not including, `end`.
struct Period {
  std::size_t first;
  std::size_t end;
};

/// The periods within which the categories keep their shares.
std::vector<Period> periods_of_shares(const std::vector<Counts>& slices);

/// Those within which the rate holds. Each slice is {events, length}.
std::vector<Period> periods_of_rate(const std::vector<Counts>& slices);

/// Whether two sets of counts differ in their shares by more than chance would explain.
bool shares_differ(const Counts& a, const Counts& b);

Counts sum_of(const std::vector<Counts>& slices, Period period);

}  // namespace retrysim::importing
