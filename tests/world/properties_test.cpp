// Laws that hold for any scenario and policy, tried on seeded random ones.
#include <map>

#include "sim/analysis/bounds.hpp"
#include "sim/input/shard_file.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/results_data.hpp"
#include "sim/world/world.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/generate.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

using Kind = TraceEvent::Kind;

void for_random_cases(const std::string& outer_keys,
                      const std::function<void(const std::string&, const std::string&)>& law) {
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    Generator generate(seed);
    const std::string scenario = generate.scenario();
    const std::string policy = generate.policy(1 + generate.below(3), 3, outer_keys);
    CAPTURE(seed, scenario, policy);
    law(scenario, policy);
  }
}

std::vector<TraceEvent> own_calls(const Case& subject) {
  std::vector<TraceEvent> calls = events_of(subject, Kind::call_ended);
  std::erase_if(calls, [](const TraceEvent& call) { return call.made_by != nullptr; });
  return calls;
}

TEST_CASE("the clock never goes back, and all that begins ends") {
  for_random_cases("{}", [](const std::string& scenario, const std::string& policy) {
    const Case subject = case_from(scenario, policy);
    const std::vector<TraceEvent> events = trace_run(subject, 1, 1'000'000).value();
    CHECK(std::is_sorted(events.begin(), events.end(),
                         [](const TraceEvent& a, const TraceEvent& b) { return a.at < b.at; }));
    std::map<Kind, int> seen;
    for (const TraceEvent& event : events) ++seen[event.kind];
    CHECK(seen[Kind::attempt_began] == seen[Kind::attempt_ended]);
    CHECK(seen[Kind::call_began] == seen[Kind::call_ended]);
    CHECK(seen[Kind::workflow_began] == seen[Kind::workflow_ended]);
  });
}

TEST_CASE(
    "no call passes the product of its layers' attempts, or the worst case that show prints") {
  for_random_cases("{}", [](const std::string& scenario, const std::string& policy) {
    const Case subject = case_from(scenario, policy);
    std::uint32_t product = 1;
    for (const LayerSettings& layer : subject.policy->layers) product *= layer.max_attempts;
    const WorstCase worst = worst_case(*subject.policy);
    for (const TraceEvent& call : own_calls(subject)) {
      REQUIRE(call.attempt <= product);
      REQUIRE(call.attempt <= worst.requests.value());
      REQUIRE((call.cut == Cut::never_ends ? never : call.at - call.start) <= worst.time);
    }
  });
}

TEST_CASE("a cancel deadline is never overrun") {
  for_random_cases(R"({"deadline": "1700ms"})",
                   [](const std::string& scenario, const std::string& policy) {
                     const Summary summary = simulate(scenario, policy, {.runs = 5});
                     CHECK_FALSE(summary["latency_max_ms"].is_never);
                     CHECK(summary.value("latency_max_ms") <= 1700);
                   });
}

TEST_CASE("a key held by the outermost layer never duplicates on a server that honours it") {
  double replays = 0;
  for_random_cases(R"({"idempotency_key": "per_call"})",
                   [&](const std::string& scenario, const std::string& policy) {
                     const Summary summary = simulate(scenario, policy, {.runs = 5});
                     CHECK(summary["duplicate_effects"].value == 0);
                     CHECK(summary["suppressed_effects"].value == 0);
                     replays += summary.value("dependencies.api.replays");
                   });
  CHECK(replays > 100);
}

TEST_CASE("a wrapper that does nothing changes no result but the stop reason, which is its own") {
  for_random_cases("{}", [](const std::string& scenario, const std::string& policy) {
    const Summary bare = simulate(scenario, policy, {.runs = 3});
    const Summary wrapped = simulate(scenario, R"({"wraps": )" + policy + "}", {.runs = 3});
    for (std::size_t i = 0; i < bare.estimates.size(); ++i) {
      CAPTURE((*bare.metrics)[i].name());
      if ((*bare.metrics)[i].section != "stops") {
        REQUIRE(bare.estimates[i].value == wrapped.estimates[i].value);
      }
    }
  });
}

TEST_CASE("the same seed gives the same bytes, on any number of threads and when watched") {
  struct Idle final : RunObserver {
    void begin_run(const Case& /*subject*/, std::uint32_t /*run*/) override {}
    void observe(const TraceEvent& /*event*/) override {}
    void finish() override {}
  } idle;
  for_random_cases("{}", [&](const std::string& scenario, const std::string& policy) {
    const std::vector<Case> cases{case_from(scenario, policy, {.seed = 9, .runs = 5})};
    const std::string expected = compact_json(results_json(run_cases(cases, {.jobs = 1})));
    CHECK(compact_json(results_json(run_cases(cases, {.jobs = 3}))) == expected);
    CHECK(compact_json(results_json(run_cases(cases, {.observer = &idle}))) == expected);
  });
}

TEST_CASE("a run does not depend on those before it, and its tally survives a shard") {
  for_random_cases("{}", [](const std::string& scenario, const std::string& policy) {
    const Case subject = case_from(scenario, policy);
    World used(*subject.scenario, *subject.policy);
    World fresh(*subject.scenario, *subject.policy);
    std::vector<Tally> tallies(3, Tally(used.layout()));
    used.run(1, 1, tallies[0]);
    used.run(1, 2, tallies[1]);
    fresh.run(1, 2, tallies[2]);
    CHECK(tally_text(tallies[1]) == tally_text(parse_tally(tally_text(tallies[2]), used.layout())));
  });
}

TEST_CASE("counts add up") {
  for_random_cases("{}", [](const std::string& scenario, const std::string& policy) {
    const Summary summary = simulate(scenario, policy, {.runs = 1});
    std::map<std::string, double> sums;
    for (std::size_t i = 0; i < summary.estimates.size(); ++i) {
      sums[(*summary.metrics)[i].section] += summary.estimates[i].value.value_or(0);
    }
    CHECK(summary.value("successes") + summary.value("unfinished") + sums["stops"] ==
          summary.value("calls"));
    CHECK(sums["dispositions"] == summary.value("calls"));
    CHECK(sums["duplicates"] == summary.value("duplicate_effects"));
    CHECK(summary.value("wasted_cost") <= summary.value("cost"));
    Wide attempts = 0;
    for (const Series::Bucket& bucket : summary.series.buckets()) {
      attempts += bucket[Series::attempts];
    }
    CHECK(static_cast<double>(attempts) == summary.value("attempts"));
  });
}

}  // namespace
}  // namespace retrysim::testing
