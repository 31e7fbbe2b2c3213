#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

const std::string keyed =
    R"({"max_attempts": 3, "timeout": "1s", "retry_on": ["any"], "idempotency_key": "per_call"})";

std::string herd(const std::string& dependency, int clients) {
  return with_api(dependency, R"([{"to": "api"}])",
                  R"(, "load": {"clients": )" + std::to_string(clients) + "}");
}

TEST_CASE("each outcome commits, and ends the attempt, as the manual says") {
  const auto [outcome, effects, elapsed] = GENERATE(
      table<std::string, double, double>({{R"({"status": 201})", 1, 100},
                                          {R"({"latency": "5s"})", 1, 1000},
                                          {R"({"status": 500})", 0, 100},
                                          {R"({"status": 500, "commits": true})", 1, 100},
                                          {R"({"status": 200, "commits": false})", 0, 100},
                                          {R"({"fault": "refused"})", 0, 0},
                                          {R"({"fault": "reset"})", 0, 100},
                                          {R"({"fault": "reset", "commits": true})", 1, 100},
                                          {R"({"fault": "hang"})", 0, 1000},
                                          {R"({"fault": "drop_response"})", 1, 1000}}));
  CAPTURE(outcome);
  const Summary summary =
      simulate(with_api(R"({"latency": "100ms", "script": [)" + outcome + "]}", one_write),
               R"({"timeout": "1s"})");
  CHECK(summary.value("effects") == effects);
  CHECK(summary.value("elapsed_ms") == elapsed);
}

TEST_CASE("a request met by the rate limit or a fault uses no script step") {
  const Case subject = case_from(
      with_api(
          R"({"rate_limit": {"requests": "1/s"}, "faults": [{"status": 500, "until": "1s"}], "script": [{"status": 502}, {"status": 200}]})"),
      R"({"max_attempts": 9, "backoff": {"base": "500ms", "factor": 1}})");
  std::vector<int> statuses;
  for (const TraceEvent& attempt : events_of(subject, TraceEvent::Kind::attempt_ended)) {
    statuses.push_back(attempt.result.status);
  }
  CHECK(statuses == std::vector{500, 429, 502, 429, 200});
}

TEST_CASE("an enforced Retry-After turns early retries away without advancing the script") {
  const Summary summary = simulate(
      with_api(
          R"({"script": [{"status": 429, "retry_after": "3s", "enforce": true}, {"status": 200}]})"),
      R"({"max_attempts": 9, "backoff": {"base": "1s", "factor": 1}})");
  CHECK(summary.value("early_retries") == 2);
  CHECK(summary.value("elapsed_ms") == 3000);
}

TEST_CASE("a request that can never fit the rate limit gets no Retry-After") {
  const Case subject =
      case_from(with_api(R"({"rate_limit": {"tokens": "100/m"}})",
                         R"([{"to": "api", "tokens": {"input": 60, "output": 41}}])"),
                "{}");
  const Result result = events_of(subject, TraceEvent::Kind::attempt_ended)[0].result;
  CHECK(result.code() == "request_too_large");
  CHECK_FALSE(result.has_retry_after());
}

TEST_CASE("a key expires at its ttl, counted from the commit") {
  const auto duplicates = [](const std::string& ttl) {
    return simulate(with_api(R"({"latency": "200ms", "idempotency": {"ttl": ")" + ttl +
                                 R"("}, "script": [{"fault": "drop_response"}, {"status": 200}]})",
                             one_write),
                    keyed)
        .value("duplicates.key_expired");
  };
  CHECK(duplicates("800ms") == 1);
  CHECK(duplicates("801ms") == 0);
}

TEST_CASE("a key in flight conflicts, waits or executes again") {
  const auto with = [](const std::string& rule) {
    return simulate(
        with_api(R"({"latency": "1500ms", "idempotency": {"in_flight": ")" + rule + "\"}}",
                 one_write),
        keyed);
  };
  CHECK(with("conflict").value("successes") == 0);
  CHECK(with("conflict").value("elapsed_ms") == 1000);
  CHECK(with("wait").value("successes") == 1);
  CHECK(with("wait").value("elapsed_ms") == 1500);
  CHECK(with("execute").value("duplicates.key_in_flight") == 1);
}

TEST_CASE("a replay still suffers its fault, and errors are replayed only on request") {
  CHECK(simulate(
            with_api(R"({"idempotency": true, "script": [{"fault": "drop_response"}]})", one_write),
            keyed)
            .value("unacknowledged_effects") == 1);
  const std::string script = R"(, "script": [{"status": 500}, {"status": 200}]})";
  CHECK(
      simulate(with_api(R"({"idempotency": true)" + script, one_write), keyed).value("successes") ==
      1);
  CHECK(simulate(with_api(R"({"idempotency": {"replay_errors": true})" + script, one_write), keyed)
            .value("successes") == 0);
}

TEST_CASE("keys and payloads are scoped to one workflow") {
  const Summary summary =
      simulate(with_api(R"({"idempotency": true})",
                        R"([{"to": "api", "write": true, "key": "k", "payload": 1}])",
                        R"(, "load": {"clients": 5})"),
               "{}");
  CHECK(summary.value("effects") == 5);
}

TEST_CASE("a full queue sheds, and abandoned requests are served unless dropped") {
  CHECK(simulate(herd(R"({"latency": "1s", "capacity": {"workers": 2, "queue": 3}})", 9), "{}")
            .value("dependencies.api.shed") == 4);
  const Summary served = simulate(herd(R"({"latency": "1s", "capacity": {"workers": 1}})", 10),
                                  R"({"timeout": "2500ms"})");
  CHECK(served.value("successes") == 2);
  CHECK(served.value("wasted_work_ms") == 8000);
  const Summary dropped =
      simulate(herd(R"({"latency": "1s", "capacity": {"workers": 1, "drop_abandoned": true}})", 10),
               R"({"timeout": "2500ms"})");
  CHECK(dropped.value("wasted_work_ms") == 1000);
  CHECK(dropped.value("dependencies.api.dropped") == 7);
}

TEST_CASE("a worker freed at an instant serves a request of that instant") {
  const std::string every_second = R"(, "load": {"rate": "1/s", "for": "10s", "arrivals": "even"})";
  CHECK(simulate(with_api(R"({"latency": "1s", "capacity": {"workers": 1, "queue": 0}})",
                          R"([{"to": "api"}])", every_second),
                 "{}")
            .value("successes") == 10);
  // Even when it is a downstream timeout that frees it.
  const Summary chained = simulate(R"({"dependencies": {"db": {"faults": [{"fault": "hang"}]},
      "api": {"capacity": {"workers": 1, "queue": 0}, "calls": [{"to": "db"}], "policy": {"timeout": "1s"}}}, "calls": [{"to": "api"}])" +
                                       every_second + "}",
                                   "{}");
  CHECK(chained.value("dependencies.api.shed") == 0);
}

TEST_CASE("LIFO serves the newest first") {
  // Arrivals at 0, 1 and 2 s; service takes 3 s.
  const auto longest = [](const std::string& order) {
    return simulate(with_api(R"({"latency": "3s", "capacity": {"workers": 1, "order": ")" + order +
                                 "\"}}",
                             R"([{"to": "api"}])",
                             R"(, "load": {"rate": "1/s", "for": "3s", "arrivals": "even"})"),
                    "{}")
        .value("latency_max_ms");
  };
  CHECK(longest("fifo") == 7000);
  CHECK(longest("lifo") == 8000);
}

TEST_CASE("slowdowns stretch work that has already begun") {
  const auto elapsed = [](const std::string& factor) {
    return simulate(
               with_api(
                   R"({"latency": "2s", "slowdowns": [{"from": "1s", "until": "5s", "factor": )" +
                   factor + "}]}"),
               "{}")
        .value("elapsed_ms");
  };
  CHECK(elapsed("2") == 3000);
  CHECK(elapsed("8") == 5500);
  CHECK(elapsed(R"("stall")") == 6000);
}

TEST_CASE("with latency per call, a slow call stays slow") {
  const auto success = [](const std::string& per) {
    return simulate(
               with_api(R"({"latency": {"uniform": [0, "2s"]}, "latency_per": ")" + per + "\"}"),
               R"({"max_attempts": 3, "timeout": "1s"})", {.runs = 20'000})
        .value("success_rate");
  };
  CHECK(success("attempt") == Approx(0.875).margin(0.01));
  CHECK(success("call") == Approx(0.5).margin(0.015));
}

TEST_CASE("a failed downstream call skips the rest, unless it has a fallback") {
  const auto with = [](const std::string& on_failure) {
    return simulate(R"({"dependencies": {"cache": {"script": [{"status": 404}]}, "db": {},
        "api": {"policy": "under_test", "calls": [{"to": "cache")" +
                        on_failure + R"(}, {"to": "db"}]}}, "calls": [{"to": "api"}]})",
                    "{}");
  };
  CHECK(with("").value("dependencies.db.requests") == 0);
  CHECK(with("").value("successes") == 0);
  CHECK(with(R"(, "on_failure": [{"to": "db"}])").value("dependencies.db.requests") == 2);
  CHECK(with(R"(, "on_failure": "continue")").value("successes") == 1);
}

TEST_CASE("a chain of a thousand servers works") {
  std::string dependencies = R"("d999": {"script": [{"status": 200}]})";
  for (int i = 0; i < 999; ++i) {
    dependencies += ", \"d" + std::to_string(i) +
                    R"(": {"policy": "under_test", "calls": [{"to": "d)" + std::to_string(i + 1) +
                    "\"}]}";
  }
  std::string policy = "{}";
  for (std::size_t layer = 1; layer < max_layers; ++layer) policy = R"({"wraps": )" + policy + "}";
  CHECK(simulate(R"({"dependencies": {)" + dependencies + R"(}, "calls": [{"to": "d0"}]})", policy)
            .value("successes") == 1);
}

}  // namespace
}  // namespace retrysim::testing
