#include "sim/input/retry_formats.hpp"

namespace retrysim::formats {
namespace {

void check_breaker(BreakerSettings& breaker, const Json& json, Reading& reading) {
  if (!json.has("min_calls")) breaker.min_calls = std::max(1U, breaker.window.count);
  if (breaker.window.count != 0 && breaker.min_calls > breaker.window.count) {
    reading.fail(
        json["min_calls"],
        R"("min_calls" is more than the "window" holds, so the breaker could never open; lower it)");
  }
}

void check_budget(BudgetSettings& budget, const Json& json, Reading& /*reading*/) {
  if (json.has("ratio")) budget.kind = BudgetSettings::Kind::ratio;
  if (json.has("concurrent")) budget.kind = BudgetSettings::Kind::concurrent;
}

}  // namespace

Format<BreakerSettings> breaker() {
  using Settings = BreakerSettings;
  const auto window = either(
      convert(count(1, 1'000'000), [](std::uint32_t calls) { return WindowSize{.count = calls}; }),
      convert(positive_duration(), [](Nanos time) { return WindowSize{.duration = time}; }));
  return checked(
      Object<Settings>("a breaker")
          .key("failures", count(), &Settings::failures,
               "It opens after this many failed attempts in a row.")
          .excludes({"failure_rate", "slow_rate", "window"})
          .mistaken_for({"threshold", "failure_threshold"})
          .key("failure_rate", millionths(0.000001, 1), &Settings::failure_rate,
               "It opens at or above this fraction of failures.")
          .needs({"window"})
          .key("slow_rate", millionths(0.000001, 1), &Settings::slow_rate,
               "It opens at or above this fraction of slow attempts.")
          .needs({"window", "slow_after"})
          .key("slow_after", duration(), &Settings::slow_after,
               "An attempt is slow if it takes longer than this.")
          .needs({"slow_rate"})
          .key("window", window, &Settings::window,
               "The last so many attempts, or those of the last so long.")
          .key("min_calls", count(), &Settings::min_calls,
               "The fewest attempts that a rate is judged on. By default the window's count, or 1.")
          .needs({"window"})
          .key("only_on_failure", boolean(), &Settings::only_on_failure,
               "Rates are judged after a failure only, so a success never opens it.")
          .needs({"failure_rate"})
          .key("open_for", duration(), &Settings::open_for, "How long it rejects attempts.")
          .required()
          .mistaken_for({"cooldown", "reset_timeout"})
          .key("probes", count(1, 1'000'000), &Settings::probes,
               "The attempts that it then admits as a trial.")
          .by_default("1")
          .key("probe_rule", choice<Settings::ProbeRule>({"all", "rate"}), &Settings::probe_rule,
               "It closes if all probes succeed, or if they stay below its rates.")
          .by_default(R"("all")")
          .needs({"window"})
          .key("counts", failure_list(), &Settings::counts,
               R"(The failures that it counts. By default "retry_on".)")
          .key("uncounted", choice<Settings::Uncounted>({"ignore", "success"}),
               &Settings::uncounted, "What it makes of other failures.")
          .by_default(R"("ignore")")
          .at_least_one_of({"failures", "failure_rate", "slow_rate"})
          .format(),
      check_breaker);
}

Format<BudgetSettings> retry_budget() {
  using Settings = BudgetSettings;
  const auto tokens = millionths(0, 1e9);
  return checked(
      Object<Settings>("a retry budget")
          .key("size", tokens, &Settings::size, "A bucket of this many tokens, full at first.")
          .excludes({"ratio", "concurrent"})
          .key("retry_cost", tokens, &Settings::retry_cost, "What a retry needs and takes.")
          .by_default("1")
          .needs({"size"})
          .key("by_failure", by_failure("retry_cost", tokens), &Settings::cost_by_failure,
               "Another cost after certain failures.")
          .needs({"size"})
          .key("success_credit", tokens, &Settings::success_credit, "What a successful call adds.")
          .by_default("0")
          .needs({"size"})
          .key("refund", boolean(), &Settings::refund,
               "A call that succeeds on a retry gets that retry's cost back, in place of the "
               "credit.")
          .needs({"size"})
          .key("failure_cost", tokens, &Settings::failure_cost,
               "What every retryable failure takes, whether or not it is retried.")
          .needs({"size"})
          .key("retry_above", tokens, &Settings::retry_above,
               "Retries need more than this in the bucket.")
          .needs({"size"})
          .key("ratio", millionths(0, 1000), &Settings::ratio,
               "Retries allowed for each recent call.")
          .needs({"window"})
          .excludes({"concurrent"})
          .key("window", positive_duration(), &Settings::window,
               "How long calls and retries stay recent.")
          .needs({"ratio"})
          .key("min_retries", count(0), &Settings::min_retries,
               "Retries allowed in each window on top of the ratio.")
          .by_default("0")
          .needs({"ratio"})
          .key("concurrent", count(0), &Settings::concurrent,
               "Retries that may be waiting or in flight at once.")
          .key("concurrent_ratio", millionths(0, 1000), &Settings::concurrent_ratio,
               "Raises that limit to this fraction of the open calls.")
          .needs({"concurrent"})
          .at_least_one_of({"size", "ratio", "concurrent"})
          .format(),
      check_budget);
}

Format<ThrottleSettings> throttle() {
  return Object<ThrottleSettings>("a throttle")
      .key("multiplier", number(1, 1000), &ThrottleSettings::multiplier,
           "Rejections begin when attempts exceed this many times the accepted ones.")
      .by_default("2")
      .key("window", positive_duration(), &ThrottleSettings::window,
           "How long attempts are remembered.")
      .required()
      .key("padding", number(0, 1e9), &ThrottleSettings::padding,
           "Added to the attempts, to soften it at low traffic.")
      .by_default("1")
      .key("counts", failure_list(), &ThrottleSettings::counts,
           R"(The failures that are not accepted. By default "retry_on".)")
      .format();
}

}  // namespace retrysim::formats
