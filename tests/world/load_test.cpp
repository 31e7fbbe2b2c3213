#include <map>

#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

std::string under(const std::string& load, const std::string& dependency = "{}",
                  const std::string& more = "") {
  return with_api(dependency, R"([{"to": "api"}])", R"(, "load": )" + load + more);
}

TEST_CASE("each form of load starts the workflows that it should") {
  CHECK(
      simulate(under(R"({"rate": "3/s", "for": "2s", "arrivals": "even"})"), "{}").value("calls") ==
      6);
  CHECK(
      simulate(
          under(
              R"({"arrivals": "even", "phases": [{"rate": "1/s", "for": "2s"}, {"rate": "0/s", "for": "5s"}, {"rate": "10/s", "for": "1s"}]})"),
          "{}")
          .value("elapsed_ms") == 7900);
  CHECK(simulate(under(R"({"clients": 4, "think": "1s", "for": "10s"})", R"({"latency": "1s"})"),
                 "{}")
            .value("calls") == 20);
  CHECK(simulate(under(R"({"clients": 4})"), "{}").value("calls") == 4);
  const Estimate poisson =
      simulate(under(R"({"rate": "50/s", "for": "2s"})"), "{}", {.runs = 10'000})["calls"];
  CHECK(*poisson.value == Approx(100).margin(0.4));
  CHECK(poisson.error == Approx(0.1).epsilon(0.4));  // the variance of a Poisson count is its mean
}

TEST_CASE("workflows are mixed by weight") {
  const Summary summary = simulate(
      R"({"dependencies": {"api": {}}, "load": {"clients": 40000}, "runs": 1, "workflows": [
      {"name": "read", "weight": 3, "calls": [{"to": "api"}]}, {"name": "buy", "calls": [{"to": "api", "repeat": 2}]}]})",
      "{}");
  CHECK(summary.value("workflows.read.workflows") == Approx(30'000).margin(350));
  CHECK(summary.value("workflows.buy.calls") == 2 * summary.value("workflows.buy.workflows"));
}

TEST_CASE("every policy meets the same arrivals, faults and latencies") {
  const std::string scenario = under(
      R"({"rate": "50/s", "for": "5s"})",
      R"({"latency": {"exponential": "50ms"}, "faults": [{"status": 503, "probability": 0.4}, {"status": 500, "mean_up": "1s", "mean_down": "1s"}]})");
  const auto first_attempts = [&](const std::string& policy) {
    const Case subject = case_from(scenario, policy);
    std::map<std::uint64_t, std::tuple<Nanos, Nanos, int>> seen;
    for (const TraceEvent& attempt : events_of(subject, TraceEvent::Kind::attempt_ended)) {
      if (attempt.attempt == 1) {
        seen[attempt.workflow_id] = {attempt.start, attempt.at, attempt.result.status};
      }
    }
    return seen;
  };
  CHECK(first_attempts("{}").size() > 200);
  CHECK(first_attempts("{}") == first_attempts("fixed-backoff"));
}

TEST_CASE("at the same 20% average, independent failures fail 0.8% of calls and one outage 19%") {
  const std::string policy = R"({"max_attempts": 3, "backoff": {"base": "333ms"}})";
  const auto failed = [&](const std::string& when) {
    return 1 - simulate(under(R"({"rate": "100/s", "for": "100s"})",
                              R"({"faults": [{"status": 503, )" + when + "}]}"),
                        policy, {.runs = 40})
                   .value("success_rate");
  };
  CHECK(failed(R"("probability": 0.2)") == Approx(0.008).margin(0.0006));
  CHECK(failed(R"("from": "40s", "until": "60s")") ==
        Approx(0.19).margin(0.003));  // the last second's calls outlast it
  CHECK(failed(R"("every": "10s", "for": "2s")") == Approx(0.1).margin(0.003));
}

TEST_CASE("a random outage is down for its share of the time, from the first instant") {
  const std::string dependency =
      R"({"faults": [{"status": 503, "mean_up": "4s", "mean_down": "1s"}]})";
  CHECK(simulate(with_api(dependency), "{}", {.runs = 20'000}).value("success_rate") ==
        Approx(0.8).margin(0.012));
  // Both attempts fail with probability 0.2 (0.2 + 0.8 exp(-1.25)).
  CHECK(simulate(with_api(dependency), R"({"max_attempts": 2, "backoff": {"base": "1s"}})",
                 {.runs = 20'000})
            .value("success_rate") == Approx(0.9142).margin(0.008));
}

TEST_CASE("a call open at until counts at its age, and one that cannot end is infinitely slow") {
  const Summary stopped =
      simulate(with_api(R"({"latency": "9s"})", one_write, R"(, "until": "4s")"), "{}");
  CHECK(stopped.value("unfinished") == 1);
  CHECK(stopped.value("latency_max_ms") == 4000);
  CHECK(stopped["effects"].value == 0);
  CHECK(simulate(with_api(R"({"latency": "4s"})", one_write, R"(, "until": "4s")"), "{}")
            .value("successes") == 1);

  const Summary hung = simulate(
      under(
          R"({"clients": 10})",
          R"({"latency": "1s", "script": [{"fault": "hang"}, {"status": 200}], "script_per": "dependency"})"),
      "{}");
  CHECK(hung.value("latency_p90_ms") == 1000);
  CHECK(hung.value("success_latency_mean_ms") == 1000);
  for (const char* metric : {"latency_p99_ms", "latency_mean_ms", "latency_max_ms", "elapsed_ms"}) {
    CHECK(hung[metric].is_never);
  }
}

TEST_CASE(
    "the series has round buckets, with calls where they start and successes where they end") {
  const Summary summary = simulate(
      under(R"({"rate": "2/s", "for": "60s", "arrivals": "even"})", R"({"latency": "1s"})"), "{}");
  CHECK(summary.series.width() == second);
  CHECK(static_cast<int>(summary.series.buckets()[0][Series::calls]) == 2);
  CHECK(static_cast<int>(summary.series.buckets()[0][Series::successes]) == 0);
  const Summary queued = simulate(
      under(R"({"clients": 4})", R"({"latency": "15s", "capacity": {"workers": 1}})"), "{}");
  for (std::size_t i = 0; i < 60; ++i) {
    CHECK(static_cast<Nanos>(queued.series.buckets()[i][Series::queue]) ==
          static_cast<Nanos>(3 - i / 15) * second);
  }
}

TEST_CASE("the peak is found even where a burst straddles a whole second") {
  const std::string burst =
      R"({"arrivals": "even", "phases": [{"rate": "0/s", "for": "700ms"}, {"rate": "100/s", "for": "600ms"}]})";
  CHECK(simulate(under(burst), "{}").value("peak_attempts_per_second") == 60);
  CHECK(simulate(under(burst, "{}", R"(, "peak_window": "100ms")"), "{}")
            .value("peak_attempts_per_second") == 100);
}

TEST_CASE("a closed loop has not recovered while its clients are stuck") {
  const std::string scenario =
      under(R"({"clients": 50, "think": "100ms", "for": "60s"})",
            R"({"latency": "10ms", "faults": [{"fault": "hang", "from": "5s", "until": "6s"}]})",
            R"(, "until": "60s")");
  CHECK(simulate(scenario, "{}").value("collapsed_runs") == 1);
  // All hang at 5.06 s, and are back 20.1 s later.
  CHECK(simulate(scenario, R"({"timeout": "20s"})").value("recovery_ms") ==
        Approx(19'160).margin(110));
}

TEST_CASE("recovery waits for a backlog to drain, and for a breaker to close") {
  // A 10 s stall leaves 500 requests, which drain at 100 - 50 a second.
  const std::string load = R"({"rate": "50/s", "for": "60s", "arrivals": "even"})";
  const std::string stalls =
      R"({"latency": "10ms", "capacity": {"workers": 1}, "slowdowns": [{"from": "10s", "until": "20s", "factor": "stall"}]})";
  CHECK(simulate(under(load, stalls), "{}").value("recovery_ms") == Approx(10'000).margin(50));
  const std::string outage =
      under(load, R"({"faults": [{"status": 503, "from": "10s", "until": "20s"}]})");
  CHECK(simulate(outage, "{}")["recovery_ms"].value == 0);
  CHECK(
      simulate(outage, R"({"breaker": {"failures": 1, "open_for": "25s"}})").value("recovery_ms") ==
      Approx(15'000).margin(40));
  const Summary stuck = simulate(outage, R"({"breaker": {"failures": 1, "open_for": "1h"}})");
  CHECK(stuck["recovery_ms"].is_never);
  CHECK(stuck.value("collapsed_runs") == 1);
  CHECK_FALSE(simulate(under(load), "{}")["collapsed_runs"].value);
}

}  // namespace
}  // namespace retrysim::testing
