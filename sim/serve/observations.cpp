#include "sim/serve/observations.hpp"

#include <algorithm>
#include <initializer_list>

namespace retrysim {
namespace {

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

/// A metric is hidden unless it is named here, so a new one cannot pass by being left at 0.
bool is_observable(const Metric& metric) {
  if (metric.section == "duplicates") return true;
  if (metric.section == "dependencies") {
    return is_among(metric.key, {"requests", "amplification", "rate_limited", "shed", "dropped",
                                 "abandoned", "peak_queue", "replays", "ignored_keys", "work_ms",
                                 "wasted_work_ms", "effects", "duplicate_effects"});
  }
  return metric.section.empty() &&
         is_among(metric.key,
                  {"calls", "successes", "success_rate", "unfinished", "attempts",
                   "attempts_per_call", "peak_attempts_per_second", "early_retries",
                   "wasted_work_ms", "effects", "duplicate_effects", "unacknowledged_effects",
                   "suppressed_effects", "intents", "duplicated_intents"});
}

std::optional<Blindness> doubt_about(const Metric& metric, const Observations& seen) {
  if (!is_observable(metric)) return Blindness::inside_client;
  if (seen.may_be_merged &&
      is_among(metric.key, {"calls", "success_rate", "attempts_per_call", "amplification",
                            "intents", "unacknowledged_effects", "suppressed_effects"})) {
    return Blindness::merged_intents;
  }
  if (seen.may_be_split &&
      (metric.section == "duplicates" ||
       is_among(metric.key, {"calls", "attempts_per_call", "amplification", "early_retries",
                             "intents", "duplicate_effects", "duplicated_intents"}))) {
    return Blindness::split_intents;
  }
  return std::nullopt;
}

/// The client took at least from its first request to the end of its last, and perhaps longer.
bool proves_too_slow(const Check& check) {
  const Expectation& expected = check.expectation;
  return expected.metric == "elapsed_ms" && !expected.min && !check.passed;
}

}  // namespace

Observations observe_session(Summary summary, const Scenario& written, const Guesses& guesses) {
  const auto intents = static_cast<double>(guesses.intents);
  const double expected = expected_calls(written);
  Observations seen{.may_be_merged = guesses.repeats > 0 && intents < expected,
                    .may_be_split = guesses.variants > 0 && intents != expected};

  const std::vector<Metric>& metrics = *summary.metrics;
  std::erase_if(summary.subject.expectations, [&](const Expectation& expectation) {
    const bool exists = std::any_of(metrics.begin(), metrics.end(), [&](const Metric& metric) {
      return metric.name() == expectation.metric;
    });
    if (!exists) seen.unchecked.push_back({expectation, Blindness::inside_client});
    return !exists;
  });
  for (const Check& check : check_all(summary)) {
    const auto doubt = doubt_about(metrics[check.metric], seen);
    if (doubt && (check.passed || doubt == Blindness::inside_client) && !proves_too_slow(check)) {
      seen.unchecked.push_back({check.expectation, *doubt});
    } else {
      seen.checks.push_back(check);
    }
  }

  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (!is_observable(metrics[i])) summary.estimates[i] = {};
  }
  seen.summary = std::move(summary);
  return seen;
}

}  // namespace retrysim
