#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/input/policy_format.hpp"
#include "sim/input/scenario_formats.hpp"

namespace retrysim::formats {
namespace {

Format<RateLimit> rate_limit() {
  const auto burst =
      Object<RateLimit::Burst>("a burst")
          .key("requests", count(), &RateLimit::Burst::requests, "The size of the request bucket.")
          .key("tokens", count(), &RateLimit::Burst::tokens, "The size of the token bucket.")
          .at_least_one_of({"requests", "tokens"})
          .format();
  return checked(
      Object<RateLimit>("a rate limit")
          .key("requests", rate(), &RateLimit::requests,
               "The rate at which the request bucket refills.")
          .key("tokens", rate(), &RateLimit::tokens, "The same for input plus output tokens.")
          .key("burst", burst, &RateLimit::burst,
               "The sizes of the buckets. By default, the counts in their rates.")
          .at_least_one_of({"requests", "tokens"})
          .format(),
      [](RateLimit& limit, const Json& json, Reading& reading) {
        for (const Json& bucket : json["burst"].items) {
          if (!json.has(bucket.key)) {
            reading.fail_at_key(bucket,
                                fmt::format("a burst of {0} needs a rate of {0} in the rate limit",
                                            in_quotes(bucket.key)));
          }
        }
        if (limit.requests && limit.requests->millionths < million && limit.burst.requests == 0) {
          reading.fail(
              json["requests"],
              R"(this bucket holds less than one request, so none would ever fit; write the rate as "1/2s" or the like, or give a "burst")");
        }
      });
}

Format<Capacity> capacity() {
  return Object<Capacity>("a capacity")
      .key("workers", count(), &Capacity::workers, "The requests that it serves at once.")
      .required()
      .key("queue", count(0), &Capacity::queue, "The requests that can wait. Unlimited if absent.")
      .key("order", choice<bool>({"fifo", "lifo"}), &Capacity::last_in_first_out,
           "Whether the oldest or the newest is served next.")
      .by_default(R"("fifo")")
      .key("drop_abandoned", boolean(), &Capacity::drop_abandoned,
           "Waiting requests are removed when their client leaves.")
      .by_default("false")
      .format();
}

Format<std::optional<Idempotency>> idempotency() {
  const auto rules =
      Object<Idempotency>("a set of idempotency rules")
          .key("ttl", positive_duration(), &Idempotency::ttl,
               "How long a key is kept after its commit.")
          .key("in_flight", choice<Idempotency::InFlight>({"conflict", "wait", "execute"}),
               &Idempotency::in_flight,
               "What a request gets while another with its key is being served.")
          .by_default(R"("conflict")")
          .key("replay_errors", boolean(), &Idempotency::replay_errors,
               "Errors are stored and replayed too.")
          .by_default("false")
          .format();
  return either(
      convert(boolean(), [](bool on) { return on ? std::optional(Idempotency{}) : std::nullopt; }),
      convert(rules, [](Idempotency value) { return std::optional(value); }));
}

Format<std::vector<Slowdown>> slowdowns() {
  const auto factor = either(number(1, 1e6), convert(choice<int>({"stall"}), [](int) {
                               return std::numeric_limits<double>::infinity();
                             }));
  const auto slowdown = Object<Slowdown>("a slowdown")
                            .key("from", duration(), &Slowdown::from, "When it begins.")
                            .by_default("0")
                            .key("until", duration(), &Slowdown::until, "When it ends.")
                            .key("factor", factor, &Slowdown::factor,
                                 R"(How many times longer service takes, or "stall" to stop it.)")
                            .required()
                            .format();
  return checked(list(slowdown, 0, 1000), [](std::vector<Slowdown>& windows, const Json& json,
                                             Reading& reading) {
    for (std::size_t i = 0; i < windows.size(); ++i) {
      if (windows[i].until <= windows[i].from ||
          (i > 0 && windows[i].from < windows[i - 1].until)) {
        reading.fail(
            json.items[i],
            R"(each slowdown must end after it begins, and begin no earlier than the one before it ends)");
      }
    }
  });
}

Format<std::shared_ptr<const Policy>> downstream_policy() {
  return {policy().shape, [](const Json& json, Reading& reading) {
            return json.is_string() ? nullptr : policy().read(json, reading);
          }};
}

Format<DependencySpec> dependency() {
  using Spec = DependencySpec;
  return Object<Spec>("a dependency")
      .key("description", text(), discard, "What it is.")
      .key("latency", distribution(), &Spec::latency, "The service time.")
      .by_default("0")
      .key("latency_per", choice<bool>({"attempt", "call"}), &Spec::latency_per_call,
           "Whether each attempt draws its own latency.")
      .by_default(R"("attempt")")
      .key("network", distribution(), &Spec::network, "The one-way delay.")
      .by_default("0")
      .key("script", list(script_step()), &Spec::script,
           "Outcomes in order of arrival; the last one repeats.")
      .key("script_per", choice<bool>({"dependency", "call"}), &Spec::script_per_call,
           "Whether all requests share one script, or each call has its own.")
      .needs({"script"})
      .key("faults", list(timed_fault(), 0, 10'000), &Spec::faults,
           "Outcomes by the clock or by chance; the first that fires applies.")
      .key("slowdowns", slowdowns(), &Spec::slowdowns, "Times in which all service is slower.")
      .key("rate_limit", rate_limit(), &Spec::rate_limit,
           "Buckets of requests and tokens; a refusal is a 429.")
      .key("capacity", capacity(), &Spec::capacity, "Workers and a queue; a full queue is a 503.")
      .key("idempotency", idempotency(), &Spec::idempotency, "It honours idempotency keys.")
      .key("optimistic_lock", boolean(), &Spec::optimistic_lock,
           "A write is a 409 if another committed during its service.")
      .key("calls", calls(), &Spec::calls, "The calls that it makes while serving a request.")
      .needs({"policy"})
      .key("policy", downstream_policy(), &Spec::policy,
           R"(The policy for those calls, or "under_test".)")
      .needs({"calls"})
      .format();
}

}  // namespace

Format<std::vector<DependencySpec>> dependencies() {
  const auto one = dependency();
  return {map_shape(one.shape), [one](const Json& json, Reading& reading) {
            std::vector<DependencySpec> specs;
            if (json.items.empty() || json.items.size() > max_dependencies) {
              reading.fail(json, fmt::format("a scenario needs from 1 to {} dependencies",
                                             max_dependencies));
              reading.mistakes.throw_if_any();
            }
            for (const Json& item : json.items) {
              if (item.key.empty() || item.key.size() > 500) {
                reading.fail_at_key(item, "a dependency needs a name of 1 to 500 bytes");
              }
              specs.push_back(one.read(item, reading));
              specs.back().name = item.key;
            }
            return specs;
          }};
}

Format<RateCard> rate_card() {
  const auto price = Object<Price>("a price")
                         .key("per_request", money(), &Price::per_request,
                              "For each request that reaches the dependency.")
                         .key("input_per_million", money(), &Price::per_million_input,
                              "For a million input tokens that it serves.")
                         .key("output_per_million", money(), &Price::per_million_output,
                              "For a million output tokens that it serves.")
                         .format();
  const Format<decltype(RateCard::rates)> rates{
      map_shape(price.shape), [price](const Json& json, Reading& reading) {
        decltype(RateCard::rates) prices;
        for (const Json& item : json.items) {
          prices.emplace_back(item.key, price.read(item, reading));
        }
        return prices;
      }};
  return Object<RateCard>("a rate card")
      .key("$schema", text(), discard, "For editors; ignored.")
      .key("name", name(), discard, "What it is called.")
      .key("description", text(), discard, "Where its prices come from.")
      .key("revision", name(), &RateCard::revision,
           R"(Names this set of prices in reports and logs, such as "2027-01".)")
      .required()
      .key("rates", rates, &RateCard::rates, "Prices by dependency.")
      .required()
      .format();
}

}  // namespace retrysim::formats
