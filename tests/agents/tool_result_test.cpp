#include "sim/report/tool_result.hpp"

#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

using Words = std::vector<std::string>;

constexpr const char* one_read = R"([{"to": "api"}])";
constexpr const char* two_tries =
    R"({"max_attempts": 2, "timeout": "1s", "idempotency_key": "per_call"})";
constexpr const char* trips_at_once = R"({"breaker": {"failures": 1, "open_for": "30s"}})";

struct Told {
  Words dispositions;
  Words results;
};

Told told_in(const std::string& scenario, const std::string& policy) {
  const Case subject = case_from(scenario, policy);
  Told told;
  for (const TraceEvent& call : events_of(subject, TraceEvent::Kind::call_ended)) {
    told.dispositions.emplace_back(name_of(call.disposition));
    told.results.push_back(tool_result(call));
  }
  return told;
}

/// "api" follows the script, and "spare" always succeeds.
std::string scripted(const std::string& steps, const std::string& calls) {
  return fmt::format(R"({{"dependencies": {{"spare": {{}},
      "api": {{"latency": "100ms", "idempotency": true, "script": [{}]}}}}, "calls": {}}})",
                     steps, calls);
}

Told told(const std::string& steps, const std::string& calls = one_read,
          const std::string& policy = two_tries) {
  return told_in(scripted(steps, calls), policy);
}

std::string result_of(const std::string& steps, const std::string& calls = one_read,
                      const std::string& policy = two_tries) {
  return told(steps, calls, policy).results.back();
}

std::string failing_over(const std::string& on_failure) {
  return R"([{"to": "api", "on_failure": )" + on_failure + R"(}, {"to": "spare"}])";
}

}  // namespace

TEST_CASE("each call ends with one disposition") {
  const std::string ok = R"({"status": 200})";
  const std::string down = R"({"status": 503})";
  const std::string lost = R"({"fault": "drop_response"})";
  CHECK(told(ok).dispositions == Words{"first_try"});
  CHECK(told(down + "," + ok).dispositions == Words{"after_retry"});
  CHECK(told(lost + "," + ok, one_write).dispositions == Words{"replayed"});
  CHECK(told(lost, one_write).dispositions == Words{"outcome_unknown"});
  CHECK(told(lost).dispositions == Words{"failed"});
  CHECK(told(lost, one_read, "{}").dispositions == Words{"unfinished"});
  CHECK(told(down, R"([{"to": "api", "repeat": 2}])", trips_at_once).dispositions ==
        Words{"failed", "rejected"});
  CHECK(told(R"({"status": 400},)" + ok, failing_over(one_read)).dispositions ==
        Words{"failed", "corrected", "first_try"});
  CHECK(told(down, failing_over(R"([{"to": "spare"}])")).dispositions ==
        Words{"failed", "fell_back", "first_try"});
}

TEST_CASE("invalid arguments pass the body on, on one line and at a bounded length") {
  CHECK(result_of(R"({"status": 400, "body": "unknown priority"})", one_write) ==
        "Invalid arguments: unknown priority. Correct them and call the tool again.");
  CHECK_THAT(result_of(R"({"status": 422, "body": "which day?"})"), has_text("day? Correct"));
  CHECK_THAT(result_of(R"({"status": "INVALID_ARGUMENT"})"), has_text("arguments. Correct"));
  const std::string result =
      result_of(R"({"status": 400, "body": "a\nb)" + std::string(9000, 'c') + R"("})");
  CHECK(result.size() < 600);
  CHECK(result.find('\n') == std::string::npos);
}

TEST_CASE("no other failure's body or code reaches the model") {
  for (int status = 401; status <= 599; ++status) {
    if (status == 422) continue;
    const std::string step =
        fmt::format(R"({{"status": {}, "code": "SECRET", "body": "SECRET"}})", status);
    CHECK_THAT(result_of(step) + result_of(step, one_write), !has_text("SECRET"));
  }
  for (const char* step : {R"({"fault": "reset", "status": 400, "body": "SECRET"})",
                           R"({"status": "FAILED_PRECONDITION", "body": "SECRET"})",
                           R"({"status": 200, "body": "SECRET"})"}) {
    CHECK_THAT(result_of(step), !has_text("SECRET"));
  }
}

TEST_CASE("a caller that is not authorised or is denied is told not to retry") {
  CHECK_THAT(result_of(R"({"status": 401})"), has_text("Not authorised. Do not retry"));
  CHECK_THAT(result_of(R"({"status": 403})"), has_text("denied. Do not retry"));
}

TEST_CASE("a temporary failure gives the attempts, the time and any Retry-After") {
  CHECK_THAT(result_of(R"({"fault": "hang"})"), has_text("after 2 attempts in 2s. Go on"));
  CHECK_THAT(result_of(R"({"status": 429, "retry_after": "45s"})", one_write),
             has_text("after 2 attempts in 200ms. Wait 45s"));
}

TEST_CASE("an open breaker says how long it stays open, and to go on without the tool") {
  const Words results =
      told(R"({"status": 503})", R"([{"to": "api"}, {"to": "api", "after": "12s"}])", trips_at_once)
          .results;
  CHECK_THAT(results.at(0), has_text("for 30s. Go on without it."));
  CHECK_THAT(results.at(1), has_text("for 18s. Go on without it."));
}

TEST_CASE("a write that may have committed is never to be tried again unchecked") {
  const std::string unknown =
      "The outcome is unknown: the write may have taken effect. Check whether it did before "
      "repeating it.";
  const std::string hang = R"({"fault": "hang"})";
  for (const std::string& steps :
       Words{hang, R"({"fault": "reset"})", R"({"status": 500})", R"({"latency": "5s"})",
             hang + R"(, {"status": 400})", hang + R"(, {"status": 429, "retry_after": "1s"})"}) {
    INFO(steps);
    CHECK(result_of(steps, one_write) == unknown);
  }
  CHECK(result_of(hang, one_write, "{}") == unknown);
  CHECK(result_of(R"({"status": 503})", one_write, trips_at_once) == unknown);
  CHECK(told_in(with_api(R"({"latency": "5s"})", one_write, R"(, "ceiling": {"time": "1s"})"), "{}")
            .results == Words{unknown});
  CHECK(told(R"({"fault": "refused"})", one_write).dispositions == Words{"failed"});
}

TEST_CASE("someone else's record reads exactly like one that does not exist") {
  const Told missing = told(R"({"status": 404, "body": "no such row"})");
  CHECK_THAT(missing.results.at(0), has_text("Not found"));
  for (const int status : {400, 403}) {
    const Told foreign =
        told(fmt::format(R"({{"status": {}, "code": "not_owner", "body": "it is 7's"}})", status));
    CHECK(foreign.results == missing.results);
    CHECK(foreign.dispositions == missing.dispositions);
  }
}

TEST_CASE("the client's own limits say that they stopped the call") {
  const auto last = [](const std::string& more, const std::string& policy) {
    return told_in(with_api(R"({"latency": "1s", "script": [{"status": 503}]})",
                            R"([{"to": "api", "repeat": 50}])", more),
                   policy)
        .results.back();
  };
  CHECK_THAT(last(R"(, "ceiling": {"time": "500ms"})", "{}"), has_text("time limit"));
  CHECK_THAT(last(R"(, "rate_card": {"revision": "1", "rates": {"api": {"per_request": 2}}})",
                  R"({"max_cost": 1})"),
             has_text("cost limit"));
  // With no padding and no accepted request, it rejects everything after the first.
  CHECK_THAT(last("", R"({"throttle": {"window": "1h", "padding": 0}})"), has_text("held back"));
}

TEST_CASE("on_failure chooses by failure") {
  const std::string calls = failing_over(R"({"on": [400], "then": [{"to": "api"}],
      "otherwise": {"on": ["5xx"], "then": [{"to": "spare"}], "otherwise": "stop"}})");
  const auto after = [&](int status) {
    return told(fmt::format(R"({{"status": {}}}, {{"status": 200}})", status), calls, "{}")
        .dispositions;
  };
  CHECK(after(400) == Words{"failed", "corrected", "first_try"});
  CHECK(after(503) == Words{"failed", "fell_back", "first_try"});
  CHECK(after(403) == Words{"failed"});
}

TEST_CASE("on_failure repeats only while the failure matches, and at most so many times") {
  const std::string calls = failing_over(R"({"on": [400], "then": [{"to": "api"}], "times": 3})");
  const auto run = [&](const std::string& steps) { return simulate(scripted(steps, calls), "{}"); };
  const Summary hopeless = run(R"({"status": 400})");
  CHECK(hopeless.value("dependencies.api.requests") == 1 + 3);
  CHECK(hopeless.value("workflow_success_rate") == 0);
  const Summary mended = run(R"({"status": 400, "repeat": 2}, {"status": 200})");
  CHECK(mended.value("dependencies.api.requests") == 1 + 2);
  CHECK(mended.value("workflow_success_rate") == 1);
  CHECK(run(R"({"status": 400}, {"status": 403})").value("dependencies.api.requests") == 1 + 1);
}

}  // namespace retrysim::testing
