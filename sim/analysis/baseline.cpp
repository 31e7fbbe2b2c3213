#include "sim/analysis/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/analysis/experiment.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

/// A fifth of the 1% that is promised, since t is only an approximation for skewed metrics.
constexpr double false_alarm_chance = 0.002;

constexpr auto gated_metrics = std::to_array<std::string_view>(
    {"success_rate", "unfinished", "attempts_per_call", "early_retries", "elapsed_ms",
     "latency_mean_ms", "latency_p50_ms", "latency_p99_ms", "breaker_trips", "wasted_work_ms",
     "duplicate_effects", "unacknowledged_effects", "suppressed_effects", "cost",
     "workflow_success_rate", "recovery_ms", "collapsed_runs"});

bool is_gated(const Metric& metric, const Scenario& scenario) {
  if (!metric.section.empty()) {
    return metric.key == "amplification" && scenario.dependencies.size() > 1;
  }
  // A lone call's peak says nothing of load, and rises whenever the call gets quicker.
  if (metric.key == "peak_attempts_per_second") return scenario.load.has_value();
  // In a closed loop a faster policy makes more calls, so more attempts are not worse.
  const bool closed_loop = scenario.load && scenario.load->form == Load::Form::closed;
  return metric.key == (closed_loop ? "successes" : "attempts") ||
         std::count(gated_metrics.begin(), gated_metrics.end(), metric.key) != 0;
}

void remove_labels(Json& json, bool names_too) {
  if (json["description"].is_string()) json.erase("description");
  json.erase("$schema");
  if (names_too) json.erase("name");
  for (Json& item : json.items) {
    if (item.key != "payload") remove_labels(item, names_too || item.key == "policy");
  }
}

std::string digest(const std::string& source, bool is_policy) {
  if (source.empty()) return "";
  Json json = parse_json(source, "source");
  remove_labels(json, is_policy);
  return fmt::format("{:012x}", hash_text(canonical_json(json)) >> 16U);
}

bool is_real(const Recorded& before, std::uint32_t runs_before, const Recorded& after,
             std::uint32_t runs_after, const Gate& gate) {
  const auto variance = [](const Recorded& figure) {
    return figure.error.value_or(0) * figure.error.value_or(0);
  };
  const auto freedom = [](std::uint32_t runs) {
    return std::max(1.0, group_count({.runs = runs}) - 1.0);
  };
  const double total = variance(before) + variance(after);
  if (total == 0) return true;
  // Welch's test. It ignores that the seeds are shared, which only makes it more cautious.
  const double share = variance(before) / total;
  const double degrees =
      1 / (share * share / freedom(runs_before) + (1 - share) * (1 - share) / freedom(runs_after));
  return std::abs(after.value - before.value) >
         t_quantile(degrees, false_alarm_chance / static_cast<double>(gate.comparisons)) *
             std::sqrt(total);
}

enum class Movement : std::uint8_t { none, doubtful, real };

Movement movement_of(const Metric& metric, Recorded before, std::uint32_t runs_before,
                     Recorded after, std::uint32_t runs_after, const Gate& gate) {
  if (metric.kind == Metric::Kind::total) {
    for (const auto& [figure, runs] : {std::pair{&before, runs_before}, {&after, runs_after}}) {
      figure->value /= runs;
      if (figure->error) figure->error = *figure->error / runs;
    }
  }
  if (before.value == after.value) return Movement::none;
  const bool is_first = before.value == 0 &&
                        (metric.key == "duplicate_effects" || metric.key == "suppressed_effects");
  if (is_first || (!before.error && !after.error) || std::isinf(before.value) ||
      std::isinf(after.value)) {
    return Movement::real;
  }
  const double scale = metric.unit == Unit::fraction ? 1 - before.value : before.value;
  if (std::abs(after.value - before.value) <= gate.tolerance * scale) return Movement::none;
  return is_real(before, runs_before, after, runs_after, gate) ? Movement::real
                                                               : Movement::doubtful;
}

}  // namespace

const BaselineCase* Baseline::find(const Case& subject) const {
  const auto found = std::find_if(cases.begin(), cases.end(), [&](const BaselineCase& item) {
    return item.scenario == subject.scenario->name && item.policy == subject.policy->name;
  });
  return found != cases.end() ? &*found : nullptr;
}

BaselineCase record(const Summary& summary) {
  const Case& subject = summary.subject;
  BaselineCase result{subject.scenario->name,
                      subject.policy->name,
                      digest(subject.scenario_source ? *subject.scenario_source : "", false),
                      digest(subject.policy->source, true),
                      subject.seed,
                      subject.runs,
                      {}};
  for (std::size_t i = 0; i < summary.estimates.size(); ++i) {
    const Metric& metric = (*summary.metrics)[i];
    const Estimate& estimate = summary.estimates[i];
    if (!is_gated(metric, *subject.scenario)) continue;
    if (estimate.is_never) {
      result.metrics.push_back({metric.name(), std::numeric_limits<double>::infinity(), {}});
    }
    if (!estimate.value) continue;
    const double value = *estimate.value;
    if (!summary.random) {
      result.metrics.push_back({metric.name(), value, {}});
    } else if (metric.kind == Metric::Kind::total) {
      result.metrics.push_back(
          {metric.name(), value,
           rounded(std::sqrt(value * (subject.runs - value) / subject.runs), 3)});
    } else if (estimate.interval) {
      result.metrics.push_back({metric.name(), rounded(value, 7), rounded(estimate.error, 3)});
    }
  }
  return result;
}

std::vector<Change> changes_since(const BaselineCase& before, const BaselineCase& after,
                                  const Summary& summary, const Gate& gate) {
  std::vector<Change> changes;
  for (const Recorded& now : after.metrics) {
    const auto then = std::find_if(before.metrics.begin(), before.metrics.end(),
                                   [&](const Recorded& item) { return item.metric == now.metric; });
    const std::size_t index = summary.index_of(now.metric);
    const Metric& metric = (*summary.metrics)[index];
    if (then == before.metrics.end()) continue;
    const Movement movement =
        movement_of(metric, *then, before.runs, now, summary.subject.runs, gate);
    if (movement == Movement::none) continue;
    const double growth = metric.kind == Metric::Kind::total
                              ? static_cast<double>(summary.subject.runs) / before.runs
                              : 1;
    changes.push_back({index, then->value, now.value,
                       (now.value > then->value * growth) == (metric.worse == Worse::higher),
                       movement == Movement::real});
  }
  return changes;
}

}  // namespace retrysim
