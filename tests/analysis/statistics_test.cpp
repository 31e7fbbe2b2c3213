#include <cmath>
#include <map>

#include "sim/analysis/checks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

/// The share of 500 seeds whose interval holds each metric's true value.
std::map<std::string, double> coverage(Case subject, const std::map<std::string, double>& truths) {
  subject.runs = std::min(subject.runs, 200U);
  std::vector<Case> cases;
  for (subject.seed = 1; subject.seed <= 500; ++subject.seed) cases.push_back(subject);
  std::map<std::string, double> covered;
  for (const Summary& summary : run_cases(cases, {.keep_charts = false})) {
    for (const auto& [metric, truth] : truths) {
      covered[metric] += summary[metric].interval.value().contains(truth) ? 0.002 : 0;
    }
  }
  return covered;
}

void check_about_95_percent(const std::map<std::string, double>& covered) {
  for (const auto& [metric, share] : covered) {
    CAPTURE(metric);
    CHECK(share > 0.92);  // three standard errors
    CHECK(share < 0.99);
  }
}

TEST_CASE("intervals cover known answers about 95% of the time, for single calls") {
  const std::string scenario = with_api(
      R"({"latency": {"exponential": "100ms"}, "faults": [{"status": 503, "probability": 0.3}]})");
  check_about_95_percent(
      coverage(case_from(scenario, R"({"max_attempts": 2})"), {{"success_rate", 0.91},
                                                               {"attempts", 1.3},
                                                               {"latency_mean_ms", 130},
                                                               {"stops.attempts", 0.09}}));
  check_about_95_percent(
      coverage(case_from(scenario, "{}"),
               {{"latency_p50_ms", 100 * std::log(2)}, {"latency_p90_ms", 100 * std::log(10)}}));
}

TEST_CASE("intervals cover known answers when the calls of a run are correlated") {
  const std::string scenario =
      with_api(R"({"faults": [{"status": 503, "mean_up": "4s", "mean_down": "1s"}]})",
               R"([{"to": "api"}])", R"(, "load": {"rate": "10/s", "for": "40s"}, "runs": 10)");
  check_about_95_percent(
      coverage(case_from(scenario, "{}"), {{"success_rate", 0.8}, {"calls", 400}}));
}

TEST_CASE("pairing narrows the interval of a difference, and still covers it") {
  const std::string scenario = with_api(
      R"({"latency": {"exponential": "1s"}, "faults": [{"status": 503, "probability": 0.1}]})");
  int covered = 0;
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    const Summary quick = simulate(scenario, R"({"max_attempts": 2})", {.seed = seed});
    const Summary patient =
        simulate(scenario, R"({"max_attempts": 2, "backoff": {"base": "500ms"}})", {.seed = seed});
    const Interval paired =
        paired_difference(patient, quick, quick.index_of("elapsed_ms")).value().interval.value();
    const Interval alone = quick["elapsed_ms"].interval.value();
    REQUIRE(paired.high - paired.low < (alone.high - alone.low) / 3);
    covered += paired.contains(50) ? 1 : 0;
    REQUIRE_FALSE(
        paired_difference(patient, quick, quick.index_of("success_rate"))->is_detectable());
  }
  CHECK(covered >= 181);
}

TEST_CASE("no event in N runs has an upper bound") {
  const Summary summary =
      simulate(with_api(R"({"latency": {"exponential": "1ms"}})", one_write), "{}", {.runs = 300});
  CHECK(summary["duplicate_effects"].interval->high == Approx(-std::log(0.05) / 300));
  CHECK(summary["success_rate"].interval->low == Approx(std::pow(0.05, 1.0 / 300)));
  CHECK_FALSE(summary["latency_p999_ms"].interval);
  CHECK(t_quantile(4) == 2.77645);
}

TEST_CASE("percentiles are never low, and at most 0.4% high") {
  const Case subject =
      case_from(with_api(R"({"latency": {"lognormal": {"p50": "3ms", "p99": "20s"}}})",
                         R"([{"to": "api", "repeat": 5000}])"),
                "{}", {.runs = 1});
  std::vector<double> latencies;
  for (const TraceEvent& call : events_of(subject, TraceEvent::Kind::call_ended)) {
    latencies.push_back(to_milliseconds(call.at - call.start));
  }
  std::sort(latencies.begin(), latencies.end());
  const Summary summary = run_cases({subject})[0];
  for (const auto& [metric, rank] : {std::pair{"latency_p50_ms", 2500U},
                                     {"latency_p90_ms", 4500U},
                                     {"latency_p99_ms", 4950U},
                                     {"latency_p999_ms", 4995U}}) {
    CHECK(summary.value(metric) >= latencies[rank - 1]);
    CHECK(summary.value(metric) <= latencies[rank - 1] * 1.004);
  }
  CHECK(summary.value("latency_max_ms") == latencies.back());
}

TEST_CASE("a count must hold in every run unless its mean is asked for, and null fails") {
  const auto passes = [](const std::string& expect,
                         const std::string& dependency =
                             R"({"faults": [{"status": 503, "probability": 0.1}]})") {
    return all_passed(
        check_all(simulate(with_api(dependency, R"([{"to": "api"}])", R"(, "expect": )" + expect),
                           R"({"max_attempts": 2})")));
  };
  CHECK_FALSE(passes(R"({"attempts": {"max": 1.5}})"));
  CHECK(passes(R"({"attempts": {"mean": {"max": 1.5}}})"));
  CHECK(passes(R"({"attempts_per_call": {"max": 1.5}})"));
  CHECK_FALSE(passes(R"({"duplicate_effects": 0})"));
  CHECK_FALSE(passes(R"({"cost": {"max": 1}})"));
  CHECK_FALSE(passes(R"({"attempts": 1})", R"({"script": [{"fault": "hang"}]})"));
  CHECK(passes(R"({"unfinished": 1})", R"({"script": [{"fault": "hang"}]})"));
  const std::string no_calls =
      with_api("{}", one_write,
               R"(, "load": {"rate": "0/s", "for": "1s"}, "expect": {"duplicate_effects": 0})");
  CHECK_FALSE(all_passed(check_all(simulate(no_calls, "{}"))));
}

}  // namespace
}  // namespace retrysim::testing
