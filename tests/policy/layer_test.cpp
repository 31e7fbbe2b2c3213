#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

const std::string down = R"({"script": [{"status": 503}]})";
const std::string hanging = R"({"script": [{"fault": "hang"}]})";

std::string calls(int count, const std::string& after = "0") {
  return R"([{"to": "api", "repeat": )" + std::to_string(count) + R"(, "after": ")" + after +
         "\"}]";
}

TEST_CASE("an answer exactly at a timeout or a deadline is in time") {
  for (const char* policy :
       {R"({"timeout": "1s"})", R"({"deadline": "1s"})", R"({"timeout": "1s", "wraps": {}})"}) {
    CHECK(simulate(with_api(R"({"latency": "1s"})"), policy).value("successes") == 1);
    CHECK(simulate(with_api(R"({"latency": "500ms", "network": "250ms"})"), policy)
              .value("successes") == 1);
    CHECK(simulate(with_api(R"({"latency": "1000000001ns"})"), policy).value("successes") == 0);
  }
}

TEST_CASE("inner timers fire before outer ones") {
  const Summary summary =
      simulate(with_api(R"({"script": [{"fault": "hang"}, {"status": 200}]})"),
               R"({"timeout": "1s", "wraps": {"max_attempts": 2, "timeout": "1s"}})");
  CHECK(summary.value("successes") == 1);
  CHECK(summary.value("elapsed_ms") == 1000);
}

TEST_CASE("each deadline mode ends a hanging call at its own time") {
  // Attempts take 2 s and waits 1 s.
  const auto [deadline, elapsed] = GENERATE(
      table<std::string, double>({{R"("4s")", 4000},
                                  {R"("3s")", 2000},
                                  {R"({"limit": "4s", "mode": "before_wait"})", 5000},
                                  {R"({"limit": "5s", "mode": "reserve"})", 5000},
                                  {R"({"limit": "4999ms", "mode": "reserve"})", 2000},
                                  {R"({"limit": "5s", "mode": "after_attempt"})", 5000},
                                  {R"({"limit": "5001ms", "mode": "after_attempt"})", 8000}}));
  const Summary summary = simulate(
      with_api(hanging),
      R"({"max_attempts": 9, "timeout": "2s", "backoff": {"base": "1s", "factor": 1}, "deadline": )" +
          deadline + "}");
  CHECK(summary.value("elapsed_ms") == elapsed);
  CHECK(summary.value("stops.deadline") == 1);
}

TEST_CASE("a wait that is cut counts only the time waited") {
  CHECK(simulate(with_api(down),
                 R"({"timeout": "1s", "wraps": {"max_attempts": 2, "backoff": {"base": "5s"}}})")
            .value("wait_ms") == 1000);
}

TEST_CASE("a breaker rejects while it is open, and one probe decides") {
  // Calls at 1, 2, ... 9 s. It opens at 2 s, fails its probe at 5 s and closes at 8 s.
  const Summary summary =
      simulate(with_api(R"({"faults": [{"status": 503, "until": "6s"}]})", calls(9, "1s")),
               R"({"breaker": {"failures": 2, "open_for": "3s"}})");
  CHECK(summary.value("breaker_trips") == 2);
  CHECK(summary.value("breaker_rejections") == 4);
  CHECK(summary.value("successes") == 2);
  CHECK(summary.value("breaker_open_ms") == 6000);
}

TEST_CASE("failures outside a breaker's list neither count nor reset it") {
  const std::string policy = R"({"breaker": {"failures": 2, "open_for": "1m"}})";
  const auto trips = [&](const std::string& middle) {
    return simulate(with_api(R"({"script": [{"status": 503}, {"status": )" + middle +
                                 R"(}, {"status": 503}]})",
                             calls(3)),
                    policy)
        .value("breaker_trips");
  };
  CHECK(trips("404") == 1);
  CHECK(trips("200") == 0);
}

TEST_CASE("a rate breaker opens at its rate exactly, once it has enough calls") {
  const auto attempts = [](const std::string& breaker) {
    return simulate(with_api(R"({"script": [{"status": 200, "repeat": 7}, {"status": 503}]})",
                             calls(30, "1s")),
                    R"({"breaker": {"open_for": "1h", )" + breaker + "}}")
        .value("attempts");
  };
  CHECK(attempts(R"("failure_rate": 0.3, "window": 10)") == 10);
  CHECK(attempts(R"("failure_rate": 0.31, "window": 10)") == 11);
  CHECK(attempts(R"("failure_rate": 0.1, "window": 20)") == 20);
  CHECK(attempts(R"("failure_rate": 0.5, "window": "4s")") == 9);
}

TEST_CASE("a cancelled probe frees its place, and results from before a trip are ignored") {
  const std::string script = R"({"script": [{"status": 503}, {"fault": "hang"}, {"status": 200}]})";
  CHECK(simulate(with_api(script, calls(3, "2s")),
                 R"({"deadline": "1s", "breaker": {"failures": 1, "open_for": "1s"}})")
            .value("successes") == 1);
  const Summary together =
      simulate(with_api(R"({"latency": "1s", "faults": [{"status": 503}]})", calls(1),
                        R"(, "load": {"rate": "10/s", "for": "1s", "arrivals": "even"})"),
               R"({"breaker": {"failures": 1, "open_for": "100ms"}})");
  CHECK(together.value("breaker_trips") == 1);
}

TEST_CASE("a call that retries on an open breaker waits through its rejections") {
  const Summary summary = simulate(
      with_api(down),
      R"({"max_attempts": 4, "retry_on": [503, "breaker_open"], "backoff": {"base": "1s"}, "breaker": {"failures": 1, "open_for": "1h"}})");
  CHECK(summary.value("attempts") == 1);
  CHECK(summary.value("breaker_rejections") == 3);
  CHECK(summary.value("elapsed_ms") == 7000);
  CHECK(summary.value("stops.breaker") == 1);
}

TEST_CASE("each client has its own breaker") {
  CHECK(simulate(
            with_api(R"({"faults": [{"status": 503}]})", calls(5), R"(, "load": {"clients": 7})"),
            R"({"breaker": {"failures": 2, "open_for": "1h"}})")
            .value("attempts") == 14);
}

TEST_CASE("ten credits of 0.1 buy exactly one retry") {
  const auto attempts = [](int successes) {
    const std::string script =
        R"({"script": [{"status": 503, "repeat": 2}, {"status": 200, "repeat": )" +
        std::to_string(successes) + R"(}, {"status": 503}]})";
    return simulate(with_api(script, calls(successes + 2)),
                    R"({"max_attempts": 2, "retry_budget": {"size": 1, "success_credit": 0.1}})")
        .value("attempts");
  };
  CHECK(attempts(9) == 2 + 9 + 1);
  CHECK(attempts(10) == 2 + 10 + 2);
}

TEST_CASE("a ratio budget allows its share of recent calls") {
  CHECK(
      simulate(
          with_api(down, calls(100)),
          R"({"max_attempts": 3, "retry_budget": {"ratio": 0.2, "window": "10s", "min_retries": 5}})")
          .value("attempts") == 125);
  CHECK(
      simulate(
          with_api(down, calls(100, "10s")),
          R"({"max_attempts": 3, "retry_budget": {"ratio": 0.5, "window": "10s", "min_retries": 1}})")
          .value("attempts") == 200);
}

TEST_CASE("a limit on concurrent retries holds through waits and attempts") {
  const std::string burst =
      with_api(R"({"latency": "1s", "faults": [{"status": 503, "until": "1s"}]})", calls(1, "0"),
               R"(, "load": {"rate": "100/s", "for": "1s", "arrivals": "even"})");
  CHECK(simulate(
            burst,
            R"({"max_attempts": 2, "backoff": {"base": "1s"}, "retry_budget": {"concurrent": 3}})")
            .value("successes") == 3);
  // Call k fails while 101 - k first attempts and r retries are open; r < (101 - k + r) / 5 ends at
  // r = 20.
  CHECK(
      simulate(
          burst,
          R"({"max_attempts": 2, "backoff": {"base": "1s"}, "retry_budget": {"concurrent": 3, "concurrent_ratio": 0.2}})")
          .value("successes") == 20);
}

TEST_CASE("adaptive throttling sends the multiplier times what is accepted") {
  const std::string limited = with_api(R"({"rate_limit": {"requests": "100/s"}})", calls(1),
                                       R"(, "load": {"rate": "1000/s", "for": "200s"}, "runs": 1)");
  const Summary summary = simulate(limited, R"({"throttle": {"multiplier": 2, "window": "2s"}})");
  CHECK(summary.value("attempts") == Approx(2 * 100 * 200).epsilon(0.05));
  CHECK(summary.value("stops.throttle") == summary.value("calls") - summary.value("attempts"));
}

TEST_CASE("only the last attempt in flight can fail a hedged call") {
  const std::string policy = R"({"max_attempts": 2, "hedge": {"after": "1s"}})";
  const Summary first_wins =
      simulate(with_api(R"({"script": [{"latency": "3s"}, {"status": 400}]})"), policy);
  CHECK(first_wins.value("successes") == 1);
  CHECK(first_wins.value("elapsed_ms") == 3000);
  CHECK(simulate(with_api(R"({"latency": "1s"})"), policy).value("attempts") == 1);
  CHECK(simulate(with_api(R"({"latency": "9s"})"),
                 R"({"max_attempts": 9, "hedge": {"after": "1s"}, "retry_budget": {"size": 2}})")
            .value("attempts") == 3);
}

TEST_CASE("a rule written in C++ decides the waits, within its layer's limits") {
  struct Linear final : RetryRule {
    std::optional<Nanos> wait_after(const FailedAttempt& /*failure*/) override {
      return ++failures * second;
    }
    Nanos failures = 0;
  };
  Case subject = case_from(with_api(R"({"script": [{"status": 400}]})", calls(2)),
                           R"({"max_attempts": 9, "deadline": "7s"})", {.runs = 3});
  Policy policy = *subject.policy;
  policy.layers[0].make_rule = [] { return std::make_unique<Linear>(); };
  subject.policy = std::make_shared<Policy>(policy);
  CHECK(waits_ms(subject) ==
        std::vector<double>{1000, 2000, 3000, 5000});  // 4 s and 6 s would reach the deadline
  CHECK(run_cases({subject})[0].value("attempts") == 6);
}

TEST_CASE("a policy that never gives up is stopped, and the cause named") {
  CHECK_THROWS_WITH(
      simulate(with_api(down),
               R"({"max_attempts": "unlimited", "backoff": {"base": "1s", "factor": 1}})"),
      has_text("ten million attempts"));
}

}  // namespace
}  // namespace retrysim::testing
