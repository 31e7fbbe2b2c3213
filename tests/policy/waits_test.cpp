#include <fmt/core.h>

#include "sim/analysis/bounds.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

using Waits = std::vector<double>;

Waits waits_after(const std::string& outcome, const std::string& keys, double draw = 0) {
  return waits_ms(case_from(with_api(R"({"script": [)" + outcome + "]}"),
                            R"({"max_attempts": 5, )" + keys + "}", {.pin_jitter = draw}));
}

Waits backoff(const std::string& keys, double draw = 0) {
  return waits_after(R"({"status": 503})", R"("backoff": {"base": "100ms")" + keys + "}", draw);
}

TEST_CASE("backoff grows to its cap") {
  CHECK(backoff("") == Waits{100, 200, 400, 800});
  CHECK(backoff(R"(, "factor": 3, "cap": "1s")") == Waits{100, 300, 900, 1000});
  CHECK(backoff(R"(, "step": "50ms")") == Waits{100, 150, 200, 250});
}

TEST_CASE("each jitter spreads the capped wait") {
  CHECK(backoff(R"(, "cap": "400ms", "jitter": "full")", 0.25) == Waits{25, 50, 100, 100});
  CHECK(backoff(R"(, "jitter": "equal")", 0.5) == Waits{75, 150, 300, 600});
  CHECK(backoff(R"(, "cap": "400ms", "jitter": {"scale": [0.8, 1.2]})", 1) ==
        Waits{120, 240, 480, 480});
  CHECK(backoff(R"(, "jitter": {"add": "40ms"})", 0.5) == Waits{120, 220, 420, 820});
  CHECK(backoff(R"(, "cap": "2s", "jitter": "decorrelated")", 1) == Waits{300, 900, 2000, 2000});
  CHECK(backoff(R"(, "jitter": "decorrelated")", 0.5) == Waits{200, 350, 575, 912.5});
}

TEST_CASE("a wait that overflows is never, and stays at a cap") {
  for (const char* jitter : {"none", "full", "decorrelated", "polly"}) {
    const auto policy = policy_from(fmt::format(
        R"({{"max_attempts": 3000, "backoff": {{"base": "1s", "cap": "1m", "jitter": "{}"}}}})",
        jitter));
    CHECK(wait_ranges(policy->layers[0].backoff, 2999).back().longest == minute);
  }
  const Summary summary = simulate(with_api(R"({"script": [{"status": 503}]})"),
                                   R"({"max_attempts": 100, "backoff": {"base": "1s"}})");
  CHECK(summary.value("attempts") == 34);  // 2^33 - 1 seconds fit in the clock; 2^34 - 1 do not
  CHECK(summary.value("unfinished") == 1);
  CHECK(summary["elapsed_ms"].is_never);
  CHECK(summary["wait_ms"].is_never);
}

TEST_CASE("Retry-After replaces the backoff or floors it, beyond the cap") {
  const auto with = [](const std::string& rule) {
    return waits_after(R"({"status": 429, "retry_after": "300ms"})",
                       R"("backoff": {"base": "100ms", "cap": "500ms"}, "retry_after": )" + rule,
                       1);
  };
  CHECK(with(R"("ignore")") == Waits{100, 200, 400, 500});
  CHECK(with(R"("replace")") == Waits{300, 300, 300, 300});
  CHECK(with(R"("at_least")") == Waits{300, 300, 400, 500});
  CHECK(with(R"({"mode": "replace", "jitter": {"scale": [1, 2]}})") == Waits{600, 600, 600, 600});
  CHECK(with(R"({"mode": "replace", "max": "300ms", "above_max": "give_up"})") ==
        Waits{300, 300, 300, 300});
  CHECK(with(R"({"mode": "replace", "max": "299ms", "above_max": "give_up"})").empty());
  CHECK(with(R"({"mode": "replace", "max": "250ms", "above_max": "ignore"})") ==
        Waits{100, 200, 400, 500});
  CHECK(with(R"({"mode": "replace", "max": "250ms", "above_max": "clamp"})") ==
        Waits{250, 250, 250, 250});
}

TEST_CASE("with a draw of 0.276, the agent's search ends at 2488 ms") {
  const Case subject = case_from(TESTS_DIR "/acceptance/replay/agent-tools.json", "tool-wrapper",
                                 {.pin_jitter = 0.276});
  CHECK(waits_ms(subject)[0] == 138);
  CHECK(waits_ms(subject)[1] == 2000);
  CHECK(events_of(subject, TraceEvent::Kind::call_ended)[0].at == 2488 * millisecond);
}

TEST_CASE("an exclusion wins in a failure list, and any leaves out the breaker") {
  const auto retries = [](const std::string& outcome, const std::string& list) {
    return !waits_after(outcome, R"("retry_on": )" + list).empty();
  };
  CHECK(retries(R"({"status": 502})", R"(["!501", "5xx"])"));
  CHECK_FALSE(retries(R"({"status": 501})", R"(["!501", "5xx"])"));
  CHECK(retries(R"({"status": 504})", R"(["500-504"])"));
  CHECK_FALSE(retries(R"({"status": 505})", R"(["500-504"])"));
  CHECK(retries(R"({"status": 400, "code": "busy"})", R"(["code:busy"])"));
  CHECK_FALSE(retries(R"({"status": 429, "code": "quota"})", R"([429, "!code:quota"])"));
  CHECK_FALSE(retries(R"({"status": 304})", R"(["any"])"));
  CHECK_FALSE(
      policy_from("blind-retry")->layers[0].retry_on.matches({.ending = Ending::breaker_open}));
}

TEST_CASE("the worst case multiplies through layers") {
  const WorstCase nested = worst_case(
      *policy_from(R"({"max_attempts": 2, "backoff": {"base": "1s"}, "wraps": "fixed-backoff"})"));
  CHECK(nested.requests == 6);
  CHECK(nested.time == (2 * (9000 + 430 + 680) + 1000) * millisecond);
  CHECK(
      worst_case(*policy_from(R"({"max_attempts": 2, "timeout": "1s", "retry_after": "replace"})"))
          .time == never);
  CHECK_FALSE(
      worst_case(*policy_from(R"({"max_attempts": "unlimited", "deadline": "1s"})")).requests);
  CHECK(worst_case(
            *policy_from(
                R"({"max_attempts": "unlimited", "backoff": {"base": "1s"}, "deadline": "5s"})"))
            .requests == 3);
}

}  // namespace
}  // namespace retrysim::testing
