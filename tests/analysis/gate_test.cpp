#include <fmt/core.h>

#include "sim/analysis/verdict.hpp"
#include "sim/input/baseline_file.hpp"
#include "sim/input/loader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

/// Every built-in scenario, under its own policies if `policy` is empty.
std::vector<Summary> suite(const std::string& policy, std::uint64_t seed = 1) {
  Sources sources(Sources::Contents{});
  Loader loader(sources);
  std::vector<Study> studies;
  for (const std::string& name : loader.expand(std::string(all_built_ins))) {
    studies.push_back(loader.study(name));
    if (!policy.empty()) studies.back().policies = {{policy_from(policy)}};
  }
  return run_cases(cases_of(studies, {.seed = seed}), {.keep_charts = false});
}

Baseline baseline_of(const std::vector<Summary>& summaries) {
  Baseline baseline;
  for (const Summary& summary : summaries) baseline.cases.push_back(record(summary));
  return parse_baseline(baseline_text(baseline), "baseline");
}

/// Expectations are left out: this is about the baseline alone.
std::string regressions(const std::vector<Summary>& summaries, const Baseline& baseline,
                        double tolerance = 0.02) {
  std::string found;
  for (const Verdict& verdict : judge(summaries, &baseline, tolerance).cases) {
    for (const Change& change : verdict.changes) {
      if (change.is_worse) {
        found += fmt::format("{}/{}:{} ", verdict.summary->subject.scenario->name,
                             verdict.summary->subject.policy->name,
                             (*verdict.summary->metrics)[change.metric].name());
      }
    }
  }
  return found;
}

/// Holds each seed against the baselines of up to ten seeds before it.
std::pair<int, int> false_alarms(std::uint64_t seeds) {
  std::vector<Baseline> baselines;
  int alarms = 0;
  int trials = 0;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const std::vector<Summary> summaries = suite("", seed);
    CAPTURE(seed);
    CHECK(judge(summaries).failures() == 0);
    for (std::size_t back = 1; back <= std::min<std::size_t>(10, baselines.size());
         ++back, ++trials) {
      const std::string found = regressions(summaries, baselines[baselines.size() - back]);
      if (!found.empty()) WARN(fmt::format("alarm {}: {}", ++alarms, found));
    }
    baselines.push_back(baseline_of(summaries));
  }
  return {alarms, trials};
}

TEST_CASE("other seeds raise no alarm") { CHECK(false_alarms(5).first == 0); }

TEST_CASE("measure false alarms", "[.measure]") {
  const auto [alarms, trials] = false_alarms(106);
  WARN(fmt::format("{} false alarms in {} trials", alarms, trials));
  CHECK(alarms * 100 <= trials);
}

TEST_CASE("the built-in scenarios catch each harmful edit of recommended") {
  const auto edited = [](const std::string& keys) {
    return suite(R"({"extends": "recommended")" + keys + "}");
  };
  const Baseline baseline = baseline_of(edited(""));
  CHECK(regressions(edited(""), baseline).empty());
  CHECK_THAT(regressions(edited(R"(, "idempotency_key": null)"), baseline),
             has_text("dropped-charge/policy:duplicate_effects"));
  CHECK_THAT(regressions(edited(R"(, "backoff": {"cap": null})"), baseline),
             has_text("dead-service/policy:elapsed_ms"));
  CHECK_THAT(regressions(edited(R"(, "backoff": {"jitter": null})"), baseline),
             has_text("thundering-herd/policy:attempts"));
  CHECK_THAT(regressions(edited(R"(, "retry_after": null)"), baseline),
             has_text("rate-limited/policy:early_retries"));
  CHECK_THAT(regressions(edited(R"(, "retry_budget": null)"), baseline),
             has_text("retry-storm/policy:"));
  CHECK_THAT(regressions(edited(R"(, "wraps": {"max_attempts": 2})"), baseline),
             has_text("dead-service/policy:attempts"));
}

TEST_CASE("scripted results compare exactly, random ones within a tolerance") {
  const auto with = [](const std::string& dependency, const std::string& base) {
    return std::vector{simulate(with_api(dependency),
                                R"({"max_attempts": 2, "backoff": {"base": ")" + base + "\"}}")};
  };
  const std::string scripted = R"({"script": [{"status": 503}]})";
  CHECK_THAT(regressions(with(scripted, "1000.001ms"), baseline_of(with(scripted, "1s"))),
             has_text("elapsed_ms"));
  CHECK(regressions(with(scripted, "900ms"), baseline_of(with(scripted, "1s"))).empty());
  const std::string random = R"({"latency": {"uniform": [0, "1ms"]}, "script": [{"status": 503}]})";
  CHECK(regressions(with(random, "1010ms"), baseline_of(with(random, "1s"))).empty());
  CHECK_THAT(regressions(with(random, "1010ms"), baseline_of(with(random, "1s")), 0.005),
             has_text("elapsed_ms"));
}

TEST_CASE("a regression that only a few runs show is caught at the default number of runs") {
  const std::string hangs =
      with_api(R"({"latency": "10ms", "faults": [{"fault": "hang", "probability": 0.04}]})");
  CHECK_THAT(regressions({simulate(hangs, R"({"timeout": "1h"})")},
                         baseline_of({simulate(hangs, R"({"timeout": "1s"})")})),
             has_text("elapsed_ms"));
  const std::string errors = with_api(R"({"faults": [{"status": 503, "probability": 0.05}]})");
  CHECK_THAT(regressions({simulate(errors, "{}")},
                         baseline_of({simulate(errors, R"({"max_attempts": 3})")})),
             has_text("success_rate"));
}

TEST_CASE("a first duplicate fails, however rare and whatever the tolerance") {
  const std::string scenario = with_api(
      R"({"idempotency": true, "faults": [{"fault": "drop_response", "probability": 0.002}]})",
      one_write);
  const std::vector unsafe{
      simulate(scenario, R"({"max_attempts": 2, "timeout": "1s"})", {.runs = 1000})};
  REQUIRE(unsafe[0].value("duplicate_effects") < 0.006);
  const Baseline safe = baseline_of(
      {simulate(scenario, R"({"max_attempts": 2, "timeout": "1s", "idempotency_key": "per_call"})",
                {.runs = 1000})});
  CHECK_THAT(regressions(unsafe, safe, 1), has_text("duplicate_effects"));
}

}  // namespace
}  // namespace retrysim::testing
