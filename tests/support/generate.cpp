#include "tests/support/generate.hpp"

#include "sim/json/json_text.hpp"

namespace retrysim::testing {

std::string Generator::object(
    const std::vector<std::pair<std::string, std::vector<std::string>>>& keys) {
  std::string text;
  for (const auto& [key, values] : keys) {
    const std::string value = one_of(values);
    if (!value.empty()) text += (text.empty() ? "\"" : ", \"") + key + "\": " + value;
  }
  return "{" + text + "}";
}

std::string Generator::policy(int layers, int max_attempts, const std::string& outer_keys) {
  const std::string inner = layers > 1 ? policy(layers - 1, max_attempts) : "";
  const std::string attempts = std::to_string(1 + below(max_attempts));
  const std::string backoff = object(
      {{"base", {R"("100ms")", R"("700ms")"}},
       {"cap", {"", R"("1s")"}},
       {"jitter",
        {"", R"("full")", R"("equal")", R"("decorrelated")", R"("polly")", R"({"add": "50ms"})"}}});
  Json layer = parse_json(
      object(
          {{"max_attempts", {attempts}},
           {"timeout", {"", R"("300ms")", R"("1s")", R"("1s")"}},
           {"deadline",
            {"", "", R"("2s")", R"({"limit": "1500ms", "mode": "before_wait"})",
             R"({"limit": "1s", "mode": "after_attempt"})"}},
           {"retry_on", {"", R"(["any"])", R"(["timeout", 409, "5xx", "breaker_open"])"}},
           {"backoff", {"", backoff, backoff}},
           {"retry_after",
            {"", "", R"("at_least")", R"({"mode": "replace", "max": "2s", "above_max": "clamp"})"}},
           {"hedge", {"", "", "", R"({"after": "200ms"})"}},
           {"breaker",
            {"", "", R"({"failures": 2, "open_for": "500ms"})",
             R"({"failure_rate": 0.5, "window": 2, "open_for": "1s", "probes": 2})"}},
           {"retry_budget",
            {"", "", "", R"({"size": 2, "success_credit": 0.5})", R"({"ratio": 1, "window": "1s"})",
             R"({"concurrent": 1})"}},
           {"idempotency_key",
            {"", R"("per_call")", R"("per_call")", R"("per_attempt")", R"("by_payload")"}},
           {"wraps", {inner}}}),
      "policy");
  for (const Json& member : parse_json(outer_keys, "keys").items) layer.set(member.key, member);
  return compact_json(layer);
}

std::string Generator::outcome(const std::string& more_keys) {
  return "{" +
         one_of({R"("status": 200)", R"("status": 503)", R"("status": 400)",
                 R"("status": 500, "commits": true)",
                 R"("status": 429, "retry_after": "400ms", "enforce": true)", R"("fault": "reset")",
                 R"("fault": "reset", "commits": true)", R"("fault": "refused")",
                 R"("fault": "hang")", R"("fault": "drop_response")", R"("latency": "1s")",
                 R"("latency": "2500ms")"}) +
         more_keys + "}";
}

std::string Generator::dependency(bool calls_store) {
  std::string script = outcome("");
  for (int steps = below(4); steps > 0; --steps) script += ", " + outcome("");
  const std::string fault =
      outcome(one_of({R"(, "probability": 0.3)", R"(, "from": "1s", "until": "3s")",
                      R"(, "mean_up": "1s", "mean_down": "500ms")"}));
  const std::string downstream_policy = calls_store ? policy(1, 2) : "";
  return object(
      {{"latency", {"", R"("100ms")", R"({"exponential": "200ms"})"}},
       {"network", {"", "", R"("50ms")", R"({"uniform": [0, "400ms"]})"}},
       {"script", {"[" + script + "]"}},
       {"script_per", {R"("call")", R"("dependency")"}},
       {"faults", {"", "[" + fault + "]"}},
       {"slowdowns", {"", "", R"([{"from": "500ms", "until": "2s", "factor": "stall"}])"}},
       {"rate_limit", {"", "", R"({"requests": "4/s"})"}},
       {"capacity",
        {"", R"({"workers": 1, "queue": 2})",
         R"({"workers": 2, "order": "lifo", "drop_abandoned": true})"}},
       {"idempotency", {"true", R"({"in_flight": "wait"})", R"({"replay_errors": true})"}},
       {"optimistic_lock", {"", "", "true"}},
       {"calls", {calls_store ? R"([{"to": "store"}])" : ""}},
       {"policy", {downstream_policy}}});
}

std::string Generator::scenario() {
  const std::string api = dependency(below(3) == 0);
  const std::string store = dependency(false);
  return object(
      {{"dependencies", {R"({"api": )" + api + R"(, "store": )" + store + "}"}},
       {"calls",
        {R"([{"to": "api", "write": true}])",
         R"([{"to": "api", "write": true, "repeat": 3, "after": "100ms"}, {"to": "store"}])",
         R"([{"to": "api", "write": true, "on_failure": [{"to": "store", "write": true, "on_failure": "stop"}]}, {"to": "api"}])"}},
       {"load",
        {"", R"({"clients": 4})", R"({"rate": "5/s", "for": "4s", "clients": 2})",
         R"({"clients": 3, "think": "300ms", "for": "4s"})"}},
       {"ceiling", {"", "", "", R"({"time": "2500ms"})"}},
       {"rate_card", {"", R"({"revision": "r", "rates": {"api": {"per_request": 1}}})"}},
       {"until", {"", "", R"("3s")"}}});
}

}  // namespace retrysim::testing
