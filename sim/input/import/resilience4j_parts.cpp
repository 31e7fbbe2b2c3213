#include "sim/input/import/resilience4j_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "sim/input/import/java_exceptions.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/spring.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

constexpr std::uint32_t max_count = 1'000'000;

Json merged(std::span<const Json> levels) {
  Json all = levels.back();
  for (std::size_t i = levels.size(); i-- > 0;) {
    for (const Json& setting : levels[i].items) {
      if (member(all, setting.key).is_null()) all.set(setting.key, setting);
    }
  }
  return all;
}

/// An instance's settings after inheritance. It reports each default that it hands out.
class Instance {
 public:
  Instance(const Levels& levels, Remarks& remarks)
      : block_(merged(levels)), settings_(block_, remarks), remarks_(remarks) {}

  const Json& operator[](std::string_view name) { return settings_[name]; }

  Json value_or(std::string_view name, const char* fallback) {
    if (!settings_[name].is_null()) return settings_[name];
    remarks_.filled_in(block_.where, fmt::format("{} is {}", name, fallback));
    return fallback;
  }

  void report_rest(std::initializer_list<std::string_view> harmless) {
    for (const char* name : {"baseConfig", "eventConsumerBufferSize", "tags"}) settings_[name];
    settings_.report_rest(harmless);
  }

 private:
  Json block_;
  Settings settings_;
  Remarks& remarks_;
};

/// Sets the backoff as CommonRetryConfigurationProperties does, which drops some settings unless
/// others stand beside them. Returns those that took effect.
std::vector<const Json*> shape_backoff(const Json& block, const Json& own, Json& backoff,
                                       Remarks& remarks) {
  const Json& exponential = member(block, "enableExponentialBackoff");
  const Json& randomized = member(block, "enableRandomizedWait");
  const Json& multiplier = member(block, "exponentialBackoffMultiplier");
  const Json& max = member(block, "exponentialMaxWaitDuration");
  const Json& spread = member(own, "randomizedWaitFactor");  // it is not inherited
  const bool grows = flag_of(exponential);
  const bool jitters = flag_of(randomized);
  const bool uses_multiplier = grows && !multiplier.is_null();
  const bool uses_spread = jitters && !spread.is_null() && (!grows || uses_multiplier);
  const bool uses_max = uses_multiplier && !max.is_null() && (!jitters || uses_spread);

  if (grows && !uses_multiplier) {
    remarks.filled_in(own.where, "exponentialBackoffMultiplier is 1.5");
  }
  const double factor = uses_multiplier ? number_of(multiplier, 1, 1000) : grows ? 1.5 : 1;
  backoff.set("factor", Json::from_number(factor));
  if (jitters) {
    if (!uses_spread) remarks.filled_in(own.where, "randomizedWaitFactor is 0.5");
    const double width = uses_spread ? number_of(spread, 0, 1) : 0.5;
    backoff.set(
        "jitter",
        Json::object({{"scale", Json::array({decimal_json(1 - width), decimal_json(1 + width)})}}));
    backoff.set("floor", "1ms");
  }
  if (uses_max) backoff.set(jitters ? "ceiling" : "cap", duration_json(spring_duration_of(max)));
  if (grows || jitters) backoff.set("round_down", "1ms");
  return {&exponential, &randomized, uses_multiplier ? &multiplier : nullptr,
          uses_spread ? &spread : nullptr, uses_max ? &max : nullptr};
}

/// The waits are fixed by the nearest level that has a waitDuration.
Json retry_backoff(const Levels& levels, Instance& instance, Remarks& remarks) {
  Json backoff = Json::object(
      {{"base", duration_json(spring_duration_of(instance.value_or("waitDuration", "500ms")))},
       {"factor", Json::from_number(1)}});
  std::size_t count = levels.size();
  while (count > 0 && member(levels[count - 1], "waitDuration").is_null()) --count;
  const Json block = count > 0 ? merged({levels.data(), count}) : Json();
  const auto used = count > 0 ? shape_backoff(block, levels[count - 1], backoff, remarks)
                              : std::vector<const Json*>{};
  for (const char* name :
       {"enableExponentialBackoff", "enableRandomizedWait", "exponentialBackoffMultiplier",
        "randomizedWaitFactor", "exponentialMaxWaitDuration"}) {
    const Json& setting = instance[name];
    if (setting.is_null() || std::any_of(used.begin(), used.end(), [&](const Json* one) {
          return one != nullptr && one->where.text() == setting.where.text();
        })) {
      continue;
    }
    remarks.not_simulated(setting.key_where,
                          in_quotes(setting.key) +
                              ", which resilience4j too ignores unless waitDuration and the "
                              "backoff settings that it builds on are set beside it");
  }
  return backoff;
}

}  // namespace

Json retry_keys(const Levels& levels, bool has_time_limiter, Remarks& remarks) {
  Instance instance(levels, remarks);
  const Json& legacy = instance["maxRetryAttempts"];
  const bool uses_legacy = !legacy.is_null() && instance["maxAttempts"].is_null();
  if (uses_legacy) {
    remarks.assumed(legacy.key_where,
                    "resilience4j 1.x, which reads maxRetryAttempts; 2.x ignores that key and "
                    "makes 3 attempts, so rename it to maxAttempts");
  } else if (!legacy.is_null()) {
    remarks.not_simulated(legacy.key_where, R"("maxRetryAttempts", since "maxAttempts" is set)");
  }
  const std::uint32_t attempts =
      count_of(uses_legacy ? legacy : instance.value_or("maxAttempts", "3"), 1);
  const ExceptionFilter filter{instance["retryExceptions"], instance["retryExceptionPredicate"],
                               instance["ignoreExceptions"], has_time_limiter};
  if (!filter.narrows()) remarks.filled_in(levels.back().where, "every exception is retried");
  Json keys = Json::object(
      {{"max_attempts", attempts > 1'000'000'000 ? "unlimited" : Json::from_integer(attempts)},
       {"retry_on", filter.failures(remarks).list()},
       {"backoff", retry_backoff(levels, instance, remarks)}});
  instance.report_rest({"failAfterMaxAttempts"});
  return keys;
}

Json breaker_keys(const Levels& levels, bool has_time_limiter, Remarks& remarks) {
  Instance instance(levels, remarks);
  const Location& where = levels.back().where;
  const auto fraction = [&](const char* name, const char* fallback) {
    return decimal_json(number_of(instance.value_or(name, fallback), 0.0001, 100) / 100);
  };
  const auto time = [&](const char* name) {
    return duration_json(spring_duration_of(instance.value_or(name, "60s")));
  };
  const Json type = instance.value_or("slidingWindowType", "COUNT_BASED");
  const bool by_time = folded(text_of(type)) == "timebased";
  if (!by_time && folded(type.text) != "countbased") reject(type, "COUNT_BASED or TIME_BASED");
  const auto size = count_of(instance.value_or("slidingWindowSize", "100"), 1, max_count);
  const auto minimum = count_of(instance.value_or("minimumNumberOfCalls", "100"), 1, 1'000'000'000);
  const auto probes =
      count_of(instance.value_or("permittedNumberOfCallsInHalfOpenState", "10"), 1, max_count);
  if (by_time) remarks.not_simulated(type.key_where, "the window's steps of a whole second");
  if (!by_time && size < std::min(minimum, probes)) {
    remarks.not_simulated(where, fmt::format("a verdict after {} probes; here it comes after {}",
                                             std::min(minimum, probes), size));
  }

  const ExceptionFilter filter{instance["recordExceptions"], instance["recordFailurePredicate"],
                               instance["ignoreExceptions"], has_time_limiter};
  Failures counted = filter.failures(remarks);
  counted.remove(Failures("breaker_open"));
  if (filter.narrows() && !filter.ignored_failures(remarks).empty()) {
    remarks.not_simulated(filter.ignored.key_where,
                          "leaving ignored exceptions out of the breaker's window; here they "
                          "count as successes, as other unrecorded ones do");
  }
  const Json breaker =
      Json::object({{"failure_rate", fraction("failureRateThreshold", "50")},
                    {"slow_rate", fraction("slowCallRateThreshold", "100")},
                    {"slow_after", time("slowCallDurationThreshold")},
                    {"window", by_time ? duration_json(size * second) : Json::from_integer(size)},
                    {"min_calls", Json::from_integer(by_time ? minimum : std::min(minimum, size))},
                    {"open_for", time("waitDurationInOpenState")},
                    {"probes", Json::from_integer(probes)},
                    {"probe_rule", "rate"},
                    {"counts", counted.list()},
                    {"uncounted", filter.narrows() ? "success" : "ignore"}});
  // A caller cannot tell whether a timer or its own call made the breaker half-open.
  instance.report_rest({"automaticTransitionFromOpenToHalfOpenEnabled", "registerHealthIndicator",
                        "allowHealthIndicatorToFail", "writableStackTraceEnabled"});
  return Json::object({{"breaker", breaker}});
}

Json time_limiter_keys(const Levels& levels, Remarks& remarks) {
  Instance instance(levels, remarks);
  const Json limit = instance.value_or("timeoutDuration", "1s");
  if (spring_duration_of(limit) == 0) reject(limit, "longer than 0");
  if (const Json& cancels = instance["cancelRunningFuture"];
      !cancels.is_null() && !flag_of(cancels)) {
    remarks.not_simulated(cancels.key_where,
                          "work that goes on in the client after the time limit; a server always "
                          "finishes what it has begun");
  }
  instance.report_rest({});
  return Json::object({{"timeout", duration_json(spring_duration_of(limit))}});
}

}  // namespace retrysim::importing
