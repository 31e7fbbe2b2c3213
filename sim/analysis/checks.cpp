#include "sim/analysis/checks.hpp"

#include <algorithm>

namespace retrysim {

Check check(const Expectation& expectation, const Summary& summary) {
  const std::size_t index = summary.index_of(expectation.metric);
  const Metric& metric = (*summary.metrics)[index];
  const Estimate& estimate = summary.estimates[index];
  const auto holds = [&](std::optional<double> value) {
    return value && expectation.allows(*value);
  };
  Check result{.expectation = expectation,
               .metric = index,
               .observed = estimate.value,
               .is_never = estimate.is_never,
               .run = estimate.worst_run};
  // A mean over the runs that recovered would say nothing of those that did not.
  const bool some_run_is_never = metric.is_per_run() && !estimate.highest.value;
  if (metric.applies && metric.is_per_run() && (!expectation.on_mean || some_run_is_never)) {
    const RunValue& worst = holds(estimate.highest.value) && !holds(estimate.lowest.value)
                                ? estimate.lowest
                                : estimate.highest;
    result.observed = worst.value;
    result.is_never = !worst.value;
    result.in_one_run = true;
    result.run = worst.run;
  }
  result.passed = holds(result.observed);
  return result;
}

std::vector<Check> check_all(const Summary& summary) {
  std::vector<Expectation> expectations = summary.subject.expectations;
  const auto mentions = [&](std::string_view metric) {
    return std::any_of(expectations.begin(), expectations.end(),
                       [&](const Expectation& item) { return item.metric == metric; });
  };
  if (summary.subject.scenario->until == never && !mentions("unfinished")) {
    expectations.push_back({.metric = "unfinished", .min = 0, .max = 0});
  }
  if (summary.value("calls") == 0 && !mentions("calls")) {
    expectations.push_back({.metric = "calls", .min = 1});
  }
  std::vector<Check> checks;
  checks.reserve(expectations.size());
  for (const Expectation& expectation : expectations) checks.push_back(check(expectation, summary));
  return checks;
}

bool all_passed(const std::vector<Check>& checks) {
  return std::all_of(checks.begin(), checks.end(), [](const Check& item) { return item.passed; });
}

}  // namespace retrysim
