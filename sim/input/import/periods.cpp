// Optimal partitioning (Jackson and others, 2005): the split with the greatest log-likelihood,
// less a penalty for each period, so that noise is not taken for a change.
#include "sim/input/import/periods.hpp"

#include <algorithm>
#include <numeric>

#include "sim/engine/portable_math.hpp"

namespace retrysim::importing {
namespace {

constexpr double base_penalty = 7;

double log_term(double count, double whole) {
  return count > 0 ? count * portable::log(count / whole) : 0;
}

double multinomial(const Counts& counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double sum = 0;
  for (const double count : counts) sum += log_term(count, total);
  return sum;
}

double poisson(const Counts& slice) { return log_term(slice[0], slice[1]); }

/// Each category that occurs lets chance explain a little more.
double penalty_for(const Counts& total) {
  return base_penalty + static_cast<double>(std::count_if(total.begin(), total.end(),
                                                          [](double count) { return count > 0; }));
}

void add(Counts& sum, const Counts& more) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += more[i];
}

std::vector<Period> partition(const std::vector<Counts>& slices,
                              double (*likelihood)(const Counts&)) {
  if (slices.empty()) return {};
  const double penalty = penalty_for(sum_of(slices, {0, slices.size()}));
  std::vector<double> best(slices.size() + 1);
  std::vector<std::size_t> last_begins(slices.size() + 1);
  for (std::size_t end = 1; end <= slices.size(); ++end) {
    Counts sum(slices[0].size());
    for (std::size_t first = end; first-- > 0;) {
      add(sum, slices[first]);
      const double score = best[first] + likelihood(sum) - penalty;
      if (first + 1 < end && score < best[end]) continue;
      best[end] = score;
      last_begins[end] = first;
    }
  }
  std::vector<Period> periods;
  for (std::size_t end = slices.size(); end > 0; end = last_begins[end]) {
    periods.insert(periods.begin(), {last_begins[end], end});
  }
  return periods;
}

}  // namespace

std::vector<Period> periods_of_shares(const std::vector<Counts>& slices) {
  return partition(slices, multinomial);
}

std::vector<Period> periods_of_rate(const std::vector<Counts>& slices) {
  return partition(slices, poisson);
}

bool shares_differ(const Counts& a, const Counts& b) {
  const Counts both = sum_of({a, b}, {0, 2});
  return multinomial(a) + multinomial(b) - multinomial(both) > penalty_for(both);
}

Counts sum_of(const std::vector<Counts>& slices, Period period) {
  Counts sum(slices[0].size());
  for (std::size_t i = period.first; i < period.end; ++i) add(sum, slices[i]);
  return sum;
}

}  // namespace retrysim::importing
