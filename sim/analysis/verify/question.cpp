#include "sim/analysis/verify/question.hpp"

#include <algorithm>

#include "sim/analysis/bounds.hpp"
#include "sim/analysis/verify/verify.hpp"
#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim {
namespace {

std::uint32_t last_distinct_try(const Backoff& backoff) {
  const std::vector<WaitRange> waits = wait_ranges(backoff, VerifyOptions::max_depth);
  std::size_t first = waits.size() - 1;
  while (first > 0 && waits[first - 1].shortest == waits.back().shortest &&
         waits[first - 1].longest == waits.back().longest) {
    --first;
  }
  return static_cast<std::uint32_t>(first + 2);
}

}  // namespace

const std::vector<std::string>& verifiable_metrics() {
  static const std::vector<std::string> names{"calls",
                                              "successes",
                                              "unfinished",
                                              "attempts",
                                              "wait_ms",
                                              "early_retries",
                                              "elapsed_ms",
                                              "breaker_trips",
                                              "breaker_rejections",
                                              "effects",
                                              "duplicate_effects",
                                              "unacknowledged_effects",
                                              "suppressed_effects",
                                              "cost"};
  return names;
}

Question::Question(const Case& subject) {
  const std::vector<Metric> metrics = metrics_of(*subject.scenario);
  std::vector<std::string> names = verifiable_metrics();
  for (const std::string_view stop : stop_names) names.push_back("stops." + std::string(stop));
  scope.effects = scope.early_retries = false;
  bool counts_attempts = false;
  for (const Expectation& expectation : subject.expectations) {
    const std::string& name = expectation.metric;
    if (std::count(names.begin(), names.end(), name) == 0) {
      throw InputError("retrysim verify: cannot check " + in_quotes(name) + suggest(name, names));
    }
    const Metric& metric = *std::find_if(metrics.begin(), metrics.end(),
                                         [&](const Metric& known) { return known.name() == name; });
    if (!metric.applies) {
      throw InputError(
          "retrysim verify: " + in_quotes(name) +
          " is null here; it needs a --scenario with a write, or for cost with a rate card");
    }
    bounds_.push_back({metric, expectation});
    scope.effects = scope.effects || name.ends_with("effects");
    scope.early_retries = scope.early_retries || name == "early_retries";
    needs_exact_time_ = needs_exact_time_ || (name == "elapsed_ms" && expectation.min > 0);
    counts_attempts = counts_attempts || name == "attempts";
  }
  survey_policies(subject);
  can_close_cycles = is_unlimited && !counts_attempts;
  if (!can_close_cycles) scope.last_distinct_try = unlimited_attempts;
}

void Question::survey_policies(const Case& subject) {
  const Scenario& scenario = *subject.scenario;
  policies = {subject.policy.get()};
  std::size_t calls = 0;
  commits_matter = scope.effects;
  for_each_call(scenario, [&](const CallSpec& call) {
    calls += call.repeat;
    commits_matter = commits_matter || call.key || scenario.dependencies[call.to].optimistic_lock;
    if (call.policy) policies.push_back(call.policy.get());
  });
  for (const DependencySpec& dependency : scenario.dependencies) {
    if (dependency.policy) policies.push_back(dependency.policy.get());
  }
  scope.last_distinct_try = 0;
  for (const Policy* policy : policies) {
    for (const LayerSettings& layer : policy->layers) {
      if (layer.throttle) {
        throw InputError(
            R"(retrysim verify: a "throttle" rejects at random, which a search cannot cover; verify the policy with --set policy.throttle=null)");
      }
      commits_matter = commits_matter || layer.idempotency_key != KeyScope::none;
      has_opaque_state = has_opaque_state || layer.make_rule;
      if (layer.max_attempts != unlimited_attempts) continue;
      is_unlimited = true;
      scope.last_distinct_try = std::max(scope.last_distinct_try, last_distinct_try(layer.backoff));
    }
  }
  scope.single_call = calls == 1;
  if (!scope.single_call) return;
  const CallSpec& call = scenario.workflows[0].calls[0];
  const WorstCase worst = worst_case(call.policy ? *call.policy : *subject.policy);
  if (worst.requests && *worst.requests < 1e9) {
    scope.most_attempts = static_cast<std::uint64_t>(*worst.requests);
  }
  scope.horizon = saturating_add(worst.time, second);
  const LayerSettings& outermost = (call.policy ? *call.policy : *subject.policy).layers[0];
  if (outermost.deadline.limit == never &&
      (outermost.timeout == never || outermost.max_attempts > 1)) {
    return;
  }
  earliest_is_enough = std::all_of(bounds_.begin(), bounds_.end(), [&](const Bound& bound) {
    const std::string& key = bound.metric.key;
    if (bound.expectation.min > 0 || !bound.metric.section.empty() ||
        key == "unacknowledged_effects") {
      return false;
    }
    return (key != "elapsed_ms" && key != "unfinished") ||
           (worst.time != never &&
            (key == "unfinished" || bound.expectation.allows(to_milliseconds(worst.time))));
  });
}

bool Question::is_violated(const std::vector<Wide>& counts) const {
  return std::any_of(bounds_.begin(), bounds_.end(), [&](const Bound& bound) {
    const Wide count = counts[bound.metric.count];
    return (bound.metric.unit == Unit::milliseconds && count >= never) ||
           !bound.expectation.allows(static_cast<double>(count) / bound.metric.divisor);
  });
}

std::uint64_t Question::state_of(const ChoicePoint& point) const {
  std::uint64_t state = point.digest(scope);
  const auto add = [&state](Wide value) {
    state = combine(state, static_cast<std::uint64_t>(value));
  };
  for (const Bound& bound : bounds_) {
    if (bound.metric.key != "elapsed_ms" || needs_exact_time_) {
      add(point.counts()[bound.metric.count]);
    }
  }
  if (needs_exact_time_) add(point.now());
  if (!can_close_cycles) add(point.counts()[CountLayout::index(Count::attempts)]);
  return state;
}

}  // namespace retrysim
