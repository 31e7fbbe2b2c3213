#include "sim/analysis/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "sim/engine/portable_math.hpp"

namespace retrysim {
namespace {

using Buckets = std::vector<Histogram::Bucket>;
using Kind = Metric::Kind;

Tally merged(const std::vector<Tally>& groups) {
  Tally total = groups.front();
  for (std::size_t i = 1; i < groups.size(); ++i) total.merge(groups[i]);
  return total;
}

double in_units(Wide count, const Metric& metric) {
  return static_cast<double>(count) / metric.divisor;
}

RunValue run_value(Wide count, std::uint32_t run, const Metric& metric) {
  if (metric.unit == Unit::milliseconds && count >= never) return {std::nullopt, run};
  return {in_units(count, metric), run};
}

struct Fraction {
  Wide top;
  Wide bottom;
};

Fraction fraction_of(const Metric& metric, const Tally& tally) {
  const auto sum = [&](Count count) { return tally.counts[CountLayout::index(count)].sum; };
  const Wide top = tally.counts[metric.count].sum;
  if (metric.kind == Kind::ratio) return {top, tally.counts[metric.per].sum};
  if (metric.kind == Kind::recovery) {
    return {top - sum(Count::collapsed) * never, sum(Count::recovered)};
  }
  if (metric.kind != Kind::latency_mean) return {top, tally.runs};
  if (metric.successes_only) return {tally.success_latency.sum(), sum(Count::successes)};
  return {tally.success_latency.sum() + tally.failure_latency.sum(), sum(Count::calls)};
}

std::int64_t count_up_to(const Buckets& buckets, Nanos limit) {
  std::int64_t count = 0;
  for (const auto& bucket : buckets) count += bucket.largest <= limit ? bucket.count : 0;
  return count;
}

/// The smallest value with at least `rank` samples at or below it.
Nanos value_at_rank(const Buckets& buckets, std::int64_t rank) {
  for (const auto& bucket : buckets) {
    rank -= bucket.count;
    if (rank <= 0) return bucket.largest;
  }
  return never;
}

}  // namespace

Estimator::Latencies::Latencies(const Tally& tally) : successes(tally.success_latency.buckets()) {
  const Buckets failures = tally.failure_latency.buckets();
  std::merge(successes.begin(), successes.end(), failures.begin(), failures.end(),
             std::back_inserter(all),
             [](const auto& a, const auto& b) { return a.largest < b.largest; });
}

Estimator::Estimator(const std::vector<Tally>& groups, bool random)
    : groups_(groups),
      random_(random),
      t_(groups.size() > 1 ? t_quantile(static_cast<double>(groups.size() - 1)) : 0),
      total_(merged(groups)),
      pooled_(total_) {
  if (groups.size() > 1 && random) by_group_ = {groups.begin(), groups.end()};
}

Estimate Estimator::estimate(const Metric& metric) const {
  Estimate estimate;
  const Spread& spread = total_.counts[metric.count];
  estimate.lowest.run = estimate.highest.run = estimate.worst_run =
      total_.counts[metric.witness].highest_run;
  if (!metric.applies) return estimate;
  if (metric.is_per_run() || metric.kind == Kind::highest) {
    estimate.lowest = run_value(spread.lowest, spread.lowest_run, metric);
    estimate.highest = run_value(spread.highest, spread.highest_run, metric);
    if (metric.worse == Worse::lower) estimate.worst_run = spread.lowest_run;
  }

  if (metric.kind == Kind::latency_percentile) {
    estimate_percentile(metric, estimate);
  } else if (metric.kind == Kind::highest) {
    estimate.value = estimate.highest.value;
    estimate.is_never = !estimate.value;
  } else if (metric.kind == Kind::total) {
    estimate.value = in_units(spread.sum, metric);
  } else {
    estimate_ratio(metric, estimate);
  }
  if (!random_ && groups_.size() > 1 && estimate.value) {
    estimate.interval = {*estimate.value, *estimate.value};
  }
  return estimate;
}

void Estimator::estimate_ratio(const Metric& metric, Estimate& estimate) const {
  const Fraction pooled = fraction_of(metric, total_);
  const bool has_never = metric.unit == Unit::milliseconds && !metric.successes_only &&
                         total_.counts[metric.count].highest >= never;
  estimate.is_never = has_never && (metric.kind != Kind::recovery || pooled.bottom == 0);
  if (estimate.is_never || pooled.bottom == 0) return;
  const auto bottom = static_cast<double>(pooled.bottom);
  const double value = pooled.top % pooled.bottom == 0
                           ? in_units(pooled.top / pooled.bottom, metric)
                           : static_cast<double>(pooled.top) / (bottom * metric.divisor);
  estimate.value = value;
  if (by_group_.empty()) return;

  std::size_t groups_with_samples = 0;
  for (const Tally& group : groups_) {
    const Fraction part = fraction_of(metric, group);
    groups_with_samples += part.bottom != 0 ? 1 : 0;
    const double residual =
        (in_units(part.top, metric) - value * static_cast<double>(part.bottom)) / bottom;
    estimate.residuals.push_back(std::abs(residual) > value * 1e-14 ? residual
                                                                    : 0);  // else rounding noise
  }
  estimate.error = standard_error(estimate.residuals);
  if (groups_with_samples == groups_.size()) {
    estimate.interval = ratio_interval(metric, value, estimate.error);
  } else if (groups_with_samples > 1) {
    const double t = t_quantile(static_cast<double>(groups_with_samples - 1));
    estimate.interval = ratio_interval(metric, value, estimate.error * t / t_);
  }
}

std::optional<Interval> Estimator::ratio_interval(const Metric& metric, double value,
                                                  double error) const {
  if (metric.unit == Unit::fraction) {
    if (value == 0) return Interval{0, unseen_event_bound(total_.runs)};
    if (value == 1) return Interval{1 - unseen_event_bound(total_.runs), 1};
    return proportion_interval(value, error, t_);
  }
  // The mean of a Poisson count that shows nothing in this many runs one time in twenty.
  if (value == 0 && metric.unit == Unit::count) {
    return Interval{0, -portable::log(0.05) / total_.runs};
  }
  return score_interval(value, error, t_);
}

// Woodruff's method: an interval for the share of calls below the value, read back as latencies.
void Estimator::estimate_percentile(const Metric& metric, Estimate& estimate) const {
  const Buckets& pooled = pooled_.of(metric);
  const std::int64_t samples = count_up_to(pooled, never);
  if (samples == 0) return;
  const Nanos latency = value_at_rank(pooled, (samples * metric.thousandths + 999) / 1000);
  estimate.is_never = latency == never;
  if (estimate.is_never) return;
  estimate.value = to_milliseconds(latency);
  if (by_group_.empty() || metric.thousandths == 1000) return;

  const auto n = static_cast<double>(samples);
  const double share_below = static_cast<double>(count_up_to(pooled, latency)) / n;
  std::vector<double> residuals;
  for (const Latencies& group : by_group_) {
    const auto below = static_cast<double>(count_up_to(group.of(metric), latency));
    residuals.push_back(
        (share_below * static_cast<double>(count_up_to(group.of(metric), never)) - below) / n);
  }
  const double p = static_cast<double>(metric.thousandths) / 1000;
  const double share_error = std::max(standard_error(residuals), std::sqrt(p * (1 - p) / n));
  const Interval shares = proportion_interval(p, share_error, t_);
  const Nanos low = value_at_rank(pooled, static_cast<std::int64_t>(std::ceil(shares.low * n)));
  const Nanos high = value_at_rank(pooled, static_cast<std::int64_t>(shares.high * n) + 2);
  if (high == never) return;  // too few samples to bound it

  estimate.interval = {to_milliseconds(low) * (low == high ? 1 : 1 - histogram_error),
                       to_milliseconds(high)};
  estimate.error = (estimate.interval->high - estimate.interval->low) / (2 * t_);
  for (double& residual : residuals) residual *= estimate.error / share_error;
  estimate.residuals = std::move(residuals);
}

}  // namespace retrysim
