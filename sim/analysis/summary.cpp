#include "sim/analysis/summary.hpp"

#include <algorithm>
#include <cmath>

#include "sim/analysis/estimator.hpp"
#include "sim/analysis/experiment.hpp"
#include "sim/engine/errors.hpp"

namespace retrysim {

std::size_t Summary::index_of(std::string_view metric) const {
  for (std::size_t i = 0; i < metrics->size(); ++i) {
    if (metric.ends_with((*metrics)[i].key) && (*metrics)[i].name() == metric) return i;
  }
  throw InputError("there is no metric \"" + std::string(metric) + "\" in " +
                   subject.scenario->name);
}

Summary summarize(const Case& subject, std::shared_ptr<const std::vector<Metric>> metrics,
                  const std::vector<Tally>& groups) {
  Summary summary{.subject = subject, .metrics = std::move(metrics), .random = subject.is_random()};
  const Estimator estimator(groups, summary.random);
  summary.estimates.reserve(summary.metrics->size());
  for (const Metric& metric : *summary.metrics) {
    summary.estimates.push_back(estimator.estimate(metric));
  }
  for (Estimate& estimate : summary.estimates) {
    if (estimate.error == 0) estimate.residuals = std::vector<double>();  // frees their memory
  }
  summary.series = estimator.total().series;
  summary.fired = estimator.total().fired;
  summary.latencies = estimator.all_latencies();
  return summary;
}

std::optional<Difference> paired_difference(const Summary& summary, const Summary& reference,
                                            std::size_t metric) {
  const Estimate& a = summary.estimates[metric];
  const Estimate& b = reference.estimates[metric];
  if (!a.value || !b.value) return std::nullopt;
  Difference difference{.value = *a.value - *b.value};
  if (!summary.random && !reference.random) {
    difference.interval = {difference.value, difference.value};
  } else if (a.interval && b.interval && summary.subject.runs == reference.subject.runs) {
    std::vector<double> residuals = a.residuals;
    residuals.resize(group_count(summary.subject));
    for (std::size_t group = 0; group < b.residuals.size(); ++group) {
      residuals[group] -= b.residuals[group];
    }
    double half_width =
        t_quantile(static_cast<double>(residuals.size() - 1)) * standard_error(residuals);
    if ((*summary.metrics)[metric].kind == Metric::Kind::latency_percentile) {
      half_width += histogram_error * std::max(*a.value, *b.value);
    }
    difference.interval = {difference.value - half_width, difference.value + half_width};
  }
  return difference;
}

std::vector<std::vector<const Summary*>> by_scenario(const std::vector<Summary>& summaries) {
  std::vector<std::vector<const Summary*>> groups;
  for (const Summary& summary : summaries) {
    if (groups.empty() || groups.back()[0]->subject.scenario != summary.subject.scenario) {
      groups.emplace_back();
    }
    groups.back().push_back(&summary);
  }
  return groups;
}

}  // namespace retrysim
