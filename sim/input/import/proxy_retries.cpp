#include "sim/input/import/proxy_retries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/input/import/dialects.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

/// Null for a condition that no simulated failure meets.
const std::map<std::string, const char*>& conditions() {
  static const std::map<std::string, const char*> table{
      {"5xx", "500-599 reset refused timeout"},
      {"gateway-error", "502-504 reset refused timeout"},
      {"reset", "reset refused timeout"},
      {"reset-before-request", "refused"},
      {"connect-failure", "refused"},
      {"retriable-4xx", "409"},
      {"retriable-status-codes", ""},
      {"cancelled", "CANCELLED"},
      {"deadline-exceeded", "DEADLINE_EXCEEDED"},
      {"internal", "INTERNAL"},
      {"resource-exhausted", "RESOURCE_EXHAUSTED"},
      {"unavailable", "UNAVAILABLE"},
      {"refused-stream", nullptr},
      {"retriable-headers", nullptr},
      {"envoy-ratelimited", nullptr},
      {"http3-post-connect-failure", nullptr}};
  return table;
}

void add_statuses(Failures& failures, const std::vector<Json>& statuses, Remarks& remarks) {
  for (const Json& value : statuses) {
    const std::uint32_t status = count_of(value, 100, highest_status);
    if (status >= 400) {
      failures.add(Failures(std::to_string(status)));
    } else {
      remarks.not_simulated(value.where, fmt::format("retrying {}, which is a success", status));
    }
  }
}

}  // namespace

Failures proxy_conditions(const std::vector<std::string>& words, const std::vector<Json>& statuses,
                          const Location& where, Remarks& remarks) {
  std::vector<std::string> known;
  for (const auto& [word, matches] : conditions()) known.push_back(word);
  Failures failures;
  for (const std::string& word : std::set(words.begin(), words.end())) {
    const auto found = conditions().find(word);
    if (found == conditions().end()) {
      remarks.not_simulated(where, fmt::format("{} is no condition of Envoy's, which skips it{}",
                                               in_quotes(word), suggest(word, known, "")));
    } else if (found->second != nullptr) {
      failures.add(Failures(found->second));
    } else if (word != "refused-stream" ||
               std::count(words.begin(), words.end(), "connect-failure") == 0) {
      remarks.not_simulated(where, "the condition " + in_quotes(word));
    }
  }
  if (std::count(words.begin(), words.end(), "retriable-status-codes") != 0) {
    add_statuses(failures, statuses, remarks);
  } else if (!statuses.empty()) {
    remarks.not_simulated(statuses[0].where,
                          "the listed statuses, which Envoy too ignores unless retry_on has "
                          R"("retriable-status-codes")");
  }
  return failures;
}

Json proxy_retry_limit(std::uint32_t concurrent) {
  return Json::object(
      {{"concurrent", Json::from_integer(std::min(concurrent, max_proxy_retries))}});
}

Json proxy_budget(const Json& percent, const Json& least, const Location& where, Remarks& remarks) {
  if (percent.is_null()) remarks.filled_in(where, "the retry budget is 20% of the open requests");
  if (least.is_null()) remarks.filled_in(where, "the retry budget always allows 3 retries at once");
  Json budget = proxy_retry_limit(least.is_null() ? 3 : count_of(least));
  budget.set("concurrent_ratio",
             decimal_json((percent.is_null() ? 20 : number_of(percent, 0, 100)) / 100));
  return budget;
}

Json proxy_policy(const ProxyRetries& proxy, Remarks& remarks) {
  const bool retries = proxy.ever_retries();
  Json policy =
      Json::object({{"max_attempts", Json::from_integer(retries ? proxy.retries + 1 : 1)}});
  const bool per_try_applies =
      proxy.per_try_timeout != 0 &&
      (proxy.route_timeout == 0 || proxy.per_try_timeout < proxy.route_timeout);
  if (per_try_applies && !proxy.hedges) {
    policy.set("timeout", duration_json(proxy.per_try_timeout));
  } else if (per_try_applies && retries) {
    policy.set("hedge", Json::object({{"after", duration_json(proxy.per_try_timeout)}}));
    remarks.not_simulated(proxy.where, "the backoff before a hedged request; here it goes at once");
  } else if (proxy.per_try_timeout != 0 && !per_try_applies) {
    remarks.not_simulated(proxy.where,
                          "the per-try timeout, which Envoy too ignores unless it is shorter than "
                          "the route's timeout");
  }
  if (proxy.route_timeout != 0) policy.set("deadline", duration_json(proxy.route_timeout));
  if (!retries) return policy;

  // Envoy counts in whole milliseconds, and rounds a shorter interval up to one.
  const auto whole = [](Nanos time) { return std::max(millisecond, time - time % millisecond); };
  const Nanos base = whole(proxy.base_interval);
  const Nanos cap = proxy.max_interval != 0 ? whole(proxy.max_interval) : saturate(Wide{base} * 10);
  if (proxy.max_interval == 0) {
    remarks.filled_in(proxy.where,
                      fmt::format("each wait is drawn from 0 to a bound that doubles from {} to {}",
                                  duration_text(base), duration_text(cap)));
  }
  policy.set("retry_on", proxy.retry_on.list_apart_from_grpc());
  policy.set("backoff", Json::object({{"base", duration_json(base)},
                                      {"cap", duration_json(cap)},
                                      {"jitter", "full"},
                                      {"round_down", "1ms"}}));
  if (!proxy.retry_after.is_null()) policy.set("retry_after", proxy.retry_after);
  remark_on_last_wait(policy, proxy.where, remarks);
  return policy;
}

}  // namespace retrysim::importing
