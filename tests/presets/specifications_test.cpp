// Systems that were read and not run. The figures are from their own test suites, or follow from
// their formulas.
#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

using Kind = TraceEvent::Kind;
using Numbers = std::vector<double>;

std::string always(const std::string& outcome) {
  return with_api(R"({"script": [)" + outcome + "]}");
}
std::string down() { return always(R"({"status": 503})"); }

std::string with_changes(const std::string& preset, const std::string& changes) {
  return fmt::format(R"({{"extends": "{}", {}}})", preset, changes);
}

Numbers waits(const std::string& scenario, const std::string& policy, double draw) {
  return waits_ms(case_from(scenario, policy, {.pin_jitter = draw}));
}

double attempts(const std::string& outcome, const std::string& policy) {
  return simulate(always(outcome), policy, {.pin_jitter = 0}).value("attempts");
}

/// A step for each letter: Success or Failure, in lower case if it takes 5 s.
std::string script_of(const std::string& letters) {
  std::string steps;
  for (const char letter : letters) {
    steps += fmt::format(R"({}{{"status": {}, "latency": "{}"}})", steps.empty() ? "" : ",",
                         letter == 'S' || letter == 's' ? 200 : 503, letter < 'a' ? "100ms" : "5s");
  }
  return R"({"script": [)" + steps + "]}";
}

std::string calls(std::size_t count) {
  return fmt::format(R"([{{"to": "api", "repeat": {}}}])", count);
}

/// The states that the breaker entered: Open, Half-open, Closed.
std::string breaker_states(const std::string& scenario, const std::string& policy) {
  std::string states;
  const Case subject = case_from(scenario, policy);
  for (const TraceEvent& change : events_of(subject, Kind::breaker)) {
    states += "COH"[static_cast<int>(change.breaker_state)];
  }
  return states;
}

}  // namespace

TEST_CASE("envoy retries any 5xx or lost connection once, within 15 s") {
  for (const char* outcome : {R"({"status": 501})", R"({"fault": "reset"})"}) {
    CHECK(attempts(outcome, "envoy") == 2);
  }
  CHECK(attempts(R"({"status": 429})", "envoy") == 1);
  const Summary hung = simulate(always(R"({"fault": "hang"})"), "envoy");
  CHECK(hung.value("attempts") == 1);
  CHECK(hung.value("elapsed_ms") == 15'000);
}

TEST_CASE("envoy waits whole milliseconds below a doubling bound") {
  CHECK(waits(down(), with_changes("envoy", R"("max_attempts": 6)"), 0.9999) ==
        Numbers{24, 49, 99, 199, 249});
  CHECK(waits(down(),
              with_changes("envoy",
                           R"("max_attempts": 8, "backoff": {"base": "5ms", "cap": "100ms"})"),
              0.9999) == Numbers{4, 9, 19, 39, 79, 99, 99});
  // Its test draws 27, modulo the bound: 2 of 25, and 27 of 30.
  CHECK(waits_ms(
            case_from(with_api(script_of("F"), calls(1), R"(, "jitter": [0.1, 0.92])"),
                      with_changes("envoy", R"("max_attempts": 3, "backoff": {"cap": "30ms"})"))) ==
        Numbers{2, 27});
}

TEST_CASE("envoy's rate-limited backoff stretches a hint by half, and discards a long one") {
  const std::string policy = with_changes("envoy", R"("retry_after": {"mode": "replace",
      "jitter": {"scale": [1, 1.5]}, "max": "300s", "above_max": "ignore"})");
  const std::string hinted = always(R"({"status": 503, "retry_after": "500ms"})");
  CHECK(waits(hinted, policy, 22.0 / 250) == Numbers{522});
  CHECK(waits(hinted, policy, 249.0 / 250) == Numbers{749});
  CHECK(waits(always(R"({"status": 503, "retry_after": "301s"})"), policy, 0.5) == Numbers{12});
  CHECK(waits(hinted, "envoy", 0.5) == Numbers{12});
}

TEST_CASE("envoy allows three retries at once, or a share of the open calls; istio any number") {
  // A hundred calls begin within 100 ms, and fail a second later, before any retry has ended.
  const std::string crowd =
      with_api(R"({"latency": "1s", "faults": [{"status": "UNAVAILABLE"}]})", calls(1),
               R"(, "load": {"rate": "1000/s", "for": "100ms", "arrivals": "even"})");
  CHECK(simulate(crowd, "envoy").value("attempts") == 103);
  CHECK(simulate(crowd, with_changes("envoy", R"("retry_budget": {"concurrent_ratio": 0.2})"))
            .value("attempts") == 120);
  CHECK(simulate(crowd, "istio").value("attempts") == 300);
}

TEST_CASE("istio retries twice, but not a plain 503, a reset or a timeout") {
  for (const char* outcome :
       {R"({"fault": "refused"})", R"({"status": "UNAVAILABLE"})", R"({"status": "CANCELLED"})"}) {
    CHECK(attempts(outcome, "istio") == 3);
  }
  for (const char* outcome : {R"({"status": 503})", R"({"fault": "reset"})"}) {
    CHECK(attempts(outcome, "istio") == 1);
  }
  const std::string hang = R"({"fault": "hang"})";
  CHECK(attempts(hang, with_changes("istio", R"("timeout": "1s")")) == 1);
  CHECK(simulate(always(hang), "istio").value("unfinished") == 1);
}

TEST_CASE("istio's backoff is the upper bound of the first wait") {
  const std::string policy = with_changes(
      "istio", R"("max_attempts": 4, "retry_on": ["reset", 503], "backoff": {"base": "10ms"})");
  CHECK(waits(down(), policy, 0.9999) == Numbers{9, 19, 39});
  CHECK(waits(down(), policy, 0) == Numbers{0, 0, 0});
}

TEST_CASE("resilience4j waits 500 ms, and truncates each step of growth") {
  CHECK(waits(always(R"({"status": 400})"), "resilience4j", 0) == Numbers{500, 500});
  CHECK(waits(down(),
              with_changes("resilience4j", R"("max_attempts": 6, "backoff": {"factor": 1.5})"),
              0) == Numbers{500, 750, 1125, 1687, 2530});
  const std::string capped_last = with_changes("resilience4j", R"("backoff":
      {"factor": 2, "jitter": {"scale": [0.5, 1.5]}, "ceiling": "600ms"})");
  CHECK(waits(down(), capped_last, 0) == Numbers{250, 500});
  CHECK(waits(down(), capped_last, 1) == Numbers{600, 600});
}

TEST_CASE("resilience4j's default breaker opens on the hundredth attempt, and is retried") {
  const Summary summary = simulate(with_api(script_of("F"), calls(35)), "resilience4j");
  CHECK(summary.value("attempts") == 100);
  CHECK(summary.value("breaker_rejections") == 35 * 3 - 100);
  CHECK(summary.value("wait_ms") == 35 * 1000);
}

TEST_CASE("resilience4j's breaker judges failures, slow calls and probes by rate") {
  const std::string policy = with_changes("resilience4j", R"("max_attempts": 1, "breaker":
      {"window": "20s", "min_calls": 5, "slow_rate": 0.5, "slow_after": "4s", "open_for": "5s",
       "probes": 4})");
  const auto states = [&](const std::string& letters) {
    return breaker_states(with_api(script_of(letters), calls(letters.size())), policy);
  };
  CHECK(states("SSSFF").empty());
  CHECK(states("SSSFFF") == "O");
  CHECK(states("fsFS").empty());
  CHECK(states("fsFSs") == "O");

  const auto with_probes = [](const std::string& probes) {
    return with_api(script_of("SSSFFF" + probes), R"([{"to": "api", "repeat": 6},
        {"to": "api", "after": "3s"}, {"to": "api", "after": "3s"}, {"to": "api", "repeat": 3}])");
  };
  CHECK(breaker_states(with_probes("FFSF"), policy) == "OHO");
  CHECK(breaker_states(with_probes("FSSS"), policy) == "OHC");
  CHECK(simulate(with_probes("FSSS"), policy).value("breaker_rejections") == 1);
}

TEST_CASE("dotnet-standard waits along Polly's curve, or for the Retry-After") {
  const Numbers curve = waits(down(), "dotnet-standard", 0.5);
  REQUIRE(curve.size() == 3);
  CHECK(curve[0] == Approx(1794.8).margin(0.05));
  CHECK(curve[1] == Approx(2186.0).margin(0.05));
  CHECK(curve[2] == Approx(4071.5).margin(0.05));
  CHECK(waits(down(), R"({"max_attempts": 5, "backoff": {"base": "2s", "jitter": "polly"}})", 0.5)
            .at(3) == Approx(8092.0).margin(0.05));
  CHECK(waits(always(R"({"status": 429, "retry_after": "1s"})"), "dotnet-standard", 0.5) ==
        Numbers{1000, 1000, 1000});
  CHECK(attempts(R"({"status": 409})", "dotnet-standard") == 1);
}

TEST_CASE("dotnet-standard sleeps into its 30 s limit") {
  const Summary told_to_wait =
      simulate(always(R"({"status": 429, "retry_after": "120s"})"), "dotnet-standard");
  CHECK(told_to_wait.value("attempts") == 1);
  CHECK(told_to_wait.value("elapsed_ms") == 30'000);
  // Attempts begin at 0, 11.8 s and 24 s.
  const Summary hung =
      simulate(always(R"({"fault": "hang"})"), "dotnet-standard", {.pin_jitter = 0.5});
  CHECK(hung.value("attempts") == 3);
  CHECK(hung.value("elapsed_ms") == 30'000);
}

TEST_CASE("dotnet-standard's breaker opens at a tenth of 100 attempts, on a failure only") {
  const auto run = [](const std::string& script, std::size_t count) {
    return simulate(with_api(R"({"script": [)" + script + "]}", calls(count)), "dotnet-standard",
                    {.pin_jitter = 0});
  };
  const std::string ten_failures = R"({"status": 503, "retry_after": 0, "repeat": 10})";
  // A 404 is no failure of the service, so it counts as a success.
  const Summary tripped = run(R"({"status": 404, "repeat": 90},)" + ten_failures, 93);
  CHECK(tripped.value("attempts") == 100);
  CHECK(tripped.value("breaker_trips") == 1);
  CHECK(tripped.value("breaker_rejections") == 1);  // which is not retried
  const Summary spared = run(ten_failures + R"(, {"status": 200})", 100);
  CHECK(spared.value("attempts") == 108);
  CHECK(spared.value("breaker_trips") == 0);
}

TEST_CASE("Polly's constant and linear waits are jittered by a quarter") {
  const auto policy = [](const char* growth) {
    return fmt::format(R"({{"max_attempts": 4,
        "backoff": {{"base": "1s", {}, "jitter": {{"scale": [0.75, 1.25]}}}}}})",
                       growth);
  };
  for (const auto& [draw, wait] : {std::pair{0.0, 750}, {0.4, 950}, {0.6, 1050}, {1.0, 1250}}) {
    CHECK(waits(down(), policy(R"("factor": 1)"), draw).at(2) == wait);
  }
  CHECK(waits(down(), policy(R"("step": "1s")"), 0.4).at(2) == 2850);
}

TEST_CASE("temporal doubles from 1 s to 100 s, and gives up at once on a wait past its limit") {
  CHECK(waits(with_api(script_of("FFFFFFFFFS")), "temporal", 0) ==
        Numbers{1e3, 2e3, 4e3, 8e3, 16e3, 32e3, 64e3, 100e3, 100e3});
  const std::string ten_failures =
      with_api(R"({"script": [{"status": 400, "repeat": 10}, {"status": 200}]})");
  CHECK(
      waits(ten_failures, with_changes("temporal", R"("backoff": {"base": "2s", "factor": 3})"), 0)
          .at(3) == 54e3);
  const std::string uncapped = R"("backoff": {"base": "2s", "cap": null})";
  CHECK(waits(ten_failures, with_changes("temporal", uncapped), 0).at(9) == 1024e3);
  // The first nine waits take 1022 s, which leaves 60.
  const Summary expired =
      simulate(ten_failures, with_changes("temporal", uncapped + R"(, "deadline": "1082s")"));
  CHECK(expired.value("attempts") == 10);
  CHECK(expired.value("elapsed_ms") == 1022e3);
}

TEST_CASE("gRPC's throttle takes a token for each failure, and needs more than half") {
  const Case subject = case_from(with_api(script_of("SFFSFFSFFFSSSSSFSF"), calls(12)), R"({
      "max_attempts": 4, "retry_on": [503], "retry_budget":
      {"size": 10, "retry_cost": 0, "failure_cost": 1, "retry_above": 5, "success_credit": 0.5}})");
  Numbers made;
  std::string results;
  for (const TraceEvent& call : events_of(subject, Kind::call_ended)) {
    made.push_back(call.attempt);
    results += call.succeeded ? 'S' : 'F';
  }
  CHECK(made == Numbers{1, 3, 3, 2, 1, 1, 1, 1, 1, 1, 2, 1});
  CHECK(results == "SSSFFSSSSSSF");
}

TEST_CASE("Finagle's budget grants a share of recent calls, and a reserve") {
  const auto retries = [](const std::string& made, int reserve) {
    const Summary summary = simulate(with_api(R"({"script": [{"status": 503}]})", made),
                                     fmt::format(R"({{"max_attempts": 2, "retry_budget":
        {{"ratio": 0.1, "window": "1s", "min_retries": {}}}}})",
                                                 reserve));
    return summary.value("attempts") - summary.value("calls");
  };
  CHECK(retries(calls(10'000), 0) == 1000);
  CHECK(retries(calls(10'000), 10) == 1010);
  // Calls that have left the window earn nothing.
  CHECK(retries(R"([{"to": "api", "repeat": 100, "after": "1s"}])", 0) == 0);
}

TEST_CASE("an adaptive throttle with K = 2 rejects a third when a third are accepted") {
  const auto rejected = [](const std::string& dependency) {
    const Summary summary =
        simulate(with_api(dependency, R"([{"to": "api", "repeat": 20000, "after": "10ms"}])"),
                 R"({"throttle": {"window": "10s"}})", {.runs = 1});
    return summary.value("throttled") / summary.value("calls");
  };
  CHECK(rejected(R"({"rate_limit": {"requests": "100/3s", "burst": {"requests": 10}}})") ==
        Approx(1.0 / 3).margin(0.03));
  CHECK(rejected("{}") == 0);
}

TEST_CASE("jitter from a minimum moves the lower end of the range, and does not clip it") {
  const std::string policy = with_changes("tenacity", R"("backoff": {"jitter": {"from": "3s"}})");
  CHECK(waits(down(), policy, 0.5) == Numbers{3000, 3000, 3500, 5500, 9500});
}

TEST_CASE("botocore backs off from a dependency's rate limit") {
  const std::string limited = with_api(R"({"rate_limit": {"requests": "1/s"}})", calls(2));
  CHECK(waits(limited, "botocore", 0.5) == Numbers{500, 1000});
}

}  // namespace retrysim::testing
