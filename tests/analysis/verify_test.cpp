#include "sim/analysis/verify/verify.hpp"

#include "sim/analysis/bounds.hpp"
#include "sim/analysis/checks.hpp"
#include "sim/input/loader.hpp"
#include "sim/input/verify_input.hpp"
#include "sim/json/json_text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/generate.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

using Conclusion = Verification::Conclusion;

const std::string keyed_server = with_api(R"({"idempotency": true})", one_write);

Case question(const std::string& policy, const std::vector<std::string>& expectations,
              const std::string& scenario = keyed_server) {
  Case subject = case_from(scenario, policy);
  for (const std::string& text : expectations) {
    subject.expectations.push_back(parse_expectation(text));
  }
  return subject;
}

bool fails_when_replayed(const Case& subject, const Counterexample& found) {
  const Json scenario =
      counterexample_scenario(parse_json(*subject.scenario_source, "scenario"), subject, found);
  Sources sources;
  const Summary replay =
      run_cases(cases_of(Loader(sources).parse_study(compact_json(scenario))))[0];
  return std::any_of(
      replay.subject.expectations.begin(), replay.subject.expectations.end(),
      [&](const Expectation& expectation) { return !check(expectation, replay).passed; });
}

/// The number of outcomes in the counterexample.
std::size_t violation_length(const Case& subject) {
  const Verification result = verify(subject);
  REQUIRE(result.verdict == Conclusion::violated);
  CHECK(fails_when_replayed(subject, result.counterexample));
  return result.counterexample.steps.size();
}

TEST_CASE("verify finds each way to write twice, in one outcome") {
  const std::string policy =
      GENERATE(as<std::string>(), "blind-retry",
               R"({"max_attempts": 3, "timeout": "3s", "idempotency_key": "per_attempt"})",
               R"({"max_attempts": 2, "wraps": {"timeout": "3s", "idempotency_key": "per_call"}})",
               R"({"max_attempts": 2, "deadline": "5s", "retry_on": [], "hedge": {"after": "1s"}})",
               R"({"max_attempts": 2, "timeout": "3s", "retry_writes_on": [503]})");
  CAPTURE(policy);
  CHECK(violation_length(question(policy, {"duplicate_effects=0"})) == 1);
}

TEST_CASE("verify finds a key that expires before the last retry") {
  // The retries come up to 2 s and 2 + 1 + 2 s after the commit.
  const std::string policy =
      R"({"max_attempts": 3, "timeout": "1s", "backoff": {"base": "1s"}, "idempotency_key": "per_call"})";
  const auto with_ttl = [&](const std::string& ttl) {
    return question(policy, {"duplicate_effects=0"},
                    with_api(R"({"idempotency": {"ttl": ")" + ttl + "\"}}", one_write));
  };
  CHECK(violation_length(with_ttl("5s")) == 2);
  CHECK(verify(with_ttl("5001ms")).verdict == Conclusion::holds);
}

TEST_CASE("verify finds calls that never end") {
  CHECK(violation_length(question(R"({"max_attempts": 3})", {"unfinished=0"})) == 1);
  CHECK(
      violation_length(question(R"({"max_attempts": 2, "timeout": "1s", "retry_after": "replace"})",
                                {"unfinished=0"})) == 1);
  CHECK(violation_length(
            question(R"({"max_attempts": "unlimited", "timeout": "1s"})", {"unfinished=0"})) == 1);
}

TEST_CASE("verify finds how far each kind of deadline can be overrun") {
  // The last attempt fails just before 5 s, or begins just before it; a wait is 1 s and an attempt
  // 3 s.
  const auto [mode, longest] =
      GENERATE(table<std::string, Nanos>({{"after_attempt", 9 * second - 1},
                                          {"before_wait", 8 * second - 1},
                                          {"reserve", 5 * second},
                                          {"cancel", 5 * second}}));
  const std::string policy =
      R"({"max_attempts": 5, "timeout": "3s", "backoff": {"base": "1s", "factor": 1}, "deadline": {"limit": "5s", "mode": ")" +
      mode + "\"}}";
  CHECK(verify(question(policy, {"unfinished=0"})).longest_time == longest);
  CHECK((verify(question(policy, {"elapsed_ms<=5s"})).verdict == Conclusion::holds) ==
        (longest == 5 * second));
}

TEST_CASE("verify finds keys that expire in a wait, a slow error or a shortened Retry-After") {
  const std::string keys = GENERATE(
      as<std::string>(),
      R"("max_attempts": 2, "timeout": "1s", "deadline": "10s", "backoff": {"base": "10s", "jitter": "full"})",
      R"("max_attempts": 3)",
      R"("max_attempts": 2, "timeout": "1s", "retry_after": {"mode": "replace", "jitter": {"scale": [0.5, 0.9]}})");
  CAPTURE(keys);
  CHECK(violation_length(question(R"({"idempotency_key": "per_call", )" + keys + "}",
                                  {"duplicate_effects=0"},
                                  with_api(R"({"idempotency": {"ttl": "5s"}})", one_write))) <= 2);
}

TEST_CASE("verify finds a late commit that swallows the next call's write") {
  const std::string calls =
      R"([{"to": "api", "write": true, "payload": "x"}, {"to": "api", "write": true, "payload": "x", "after": "20s"}])";
  CHECK(violation_length(question(R"({"timeout": "1s", "idempotency_key": "by_payload"})",
                                  {"suppressed_effects=0"},
                                  with_api(R"({"idempotency": {"ttl": "5s"}})", calls))) == 1);
}

TEST_CASE("verify tries a failure just before a hedge, and a slow one with a Retry-After") {
  const auto longest = [](const std::string& policy) {
    return verify(question(policy, {"unfinished=0"})).longest_time;
  };
  CHECK(
      longest(
          R"({"max_attempts": 2, "timeout": "2s", "backoff": {"base": "1s"}, "hedge": {"after": "1500ms"}})") ==
      (1500 + 1000 + 2000) * millisecond);
  CHECK(
      longest(
          R"({"max_attempts": 2, "timeout": "3s", "deadline": {"limit": "5s", "mode": "before_wait"}, "retry_after": {"mode": "at_least", "max": "4s", "above_max": "give_up"}})") ==
      8 * second - 1);
}

TEST_CASE("no sampled run takes longer than the worst that verify finds") {
  const std::string chaos = with_api(
      R"({"idempotency": true, "latency": {"uniform": [0, "1200ms"]}, "faults": [{"fault": "hang", "probability": 0.3},
      {"status": 429, "retry_after": "700ms", "probability": 0.3}, {"status": 429, "retry_after": "1900ms", "probability": 0.3}, {"status": 503}]})",
      one_write);
  for (std::uint64_t seed = 1; seed <= 200; ++seed) {
    const std::string policy = Generator(seed).policy(1, 3);
    CAPTURE(seed, policy);
    const Nanos found = verify(question(policy, {"attempts<=3"})).longest_time;
    CHECK(simulate(chaos, policy)["elapsed_ms"].highest.value.value_or(1e300) <=
          (found == never ? 1e300 : to_milliseconds(found)));
  }
}

TEST_CASE("verify tries slow errors when timeouts are not retried") {
  CHECK(verify(question(R"({"max_attempts": 3, "timeout": "2s", "retry_on": [503]})",
                        {"unfinished=0"}))
            .longest_time == 6 * second);
}

TEST_CASE("verify passes recommended, and three keyed layers with or without a deadline") {
  const std::vector<std::string> safe{"duplicate_effects=0", "suppressed_effects=0",
                                      "unfinished=0"};
  const Verification result = verify(question("recommended", safe));
  CHECK(result.verdict == Conclusion::holds);
  CHECK(result.most_requests == 5);
  CHECK(result.longest_time == 10 * second);
  const std::string layers =
      R"("max_attempts": 3, "idempotency_key": "per_call", "wraps": {"max_attempts": 3, "backoff": {"base": "70ms", "jitter": "full"}, "wraps": "blind-retry"}})";
  for (const auto& [start, longest] : {std::pair{"{", (27 * 3000 + 3 * 210) * millisecond},
                                       {R"({"deadline": "30s", )", 30 * second}}) {
    const Verification nested = verify(question(start + layers, safe));
    CHECK(nested.verdict == Conclusion::holds);
    CHECK(nested.most_requests == 27);
    CHECK(nested.longest_time == longest);
  }
}

TEST_CASE("unlimited attempts within a deadline are verified by closing cycles") {
  const Verification result = verify(question(
      R"({"max_attempts": "unlimited", "timeout": "1s", "deadline": "3s", "idempotency_key": "per_call"})",
      {"duplicate_effects=0", "elapsed_ms<=3s"}));
  CHECK(result.verdict == Conclusion::holds);
  CHECK(result.has_cycles);
}

TEST_CASE("a search that is cut short does not hold") {
  CHECK(verify(question("recommended", {"duplicate_effects=0"}), {.max_played = 100}).verdict ==
        Conclusion::cut_short);
}

TEST_CASE("the merged search agrees with plain enumeration") {
  int holding = 0;
  int violated = 0;
  for (std::uint64_t seed = 1; seed <= 250; ++seed) {
    Generator generate(seed);
    const int layers = 1 + generate.below(2);
    const std::string policy = generate.policy(layers, layers == 1 ? 3 : 2);
    const std::string server =
        generate.one_of({"{}", R"({"idempotency": true})", R"({"idempotency": {"ttl": "1500ms"}})",
                         R"({"idempotency": {"in_flight": "wait"}})",
                         R"({"idempotency": {"in_flight": "execute", "replay_errors": true}})",
                         R"({"idempotency": true, "optimistic_lock": true})"});
    const std::string calls = generate.one_of(
        {one_write, one_write, R"([{"to": "api", "write": true, "intent": "a", "repeat": 2}])"});
    const std::string bound =
        generate.one_of({"duplicate_effects=0", "effects<=2", "unfinished=0", "elapsed_ms<=4s",
                         "attempts<=3", "early_retries<=1", "breaker_trips=0", "wait_ms<=2s"});
    CAPTURE(seed, policy, server, calls, bound);
    const Case subject = question(policy, {bound}, with_api(server, calls));
    const Verification plain = verify(subject, {.max_played = 40'000, .merge = false});
    if (plain.verdict == Conclusion::cut_short) continue;
    const Verification merged = verify(subject);
    const Verification ends = verify(subject, {.max_played_in_full = 1});
    REQUIRE(merged.verdict == plain.verdict);
    REQUIRE(ends.verdict == plain.verdict);
    if (plain.verdict == Conclusion::violated) {
      ++violated;
      CHECK(merged.counterexample.steps.size() == plain.counterexample.steps.size());
      CHECK(fails_when_replayed(subject, merged.counterexample));
      continue;
    }
    ++holding;
    CHECK(merged.covered == plain.covered);
    CHECK(merged.most_requests == plain.most_requests);
    CHECK(ends.most_requests == plain.most_requests);
    CHECK(merged.longest_time == plain.longest_time);
    if (calls == one_write) CHECK(plain.longest_time <= worst_case(*subject.policy).time);
  }
  CHECK(holding > 50);
  CHECK(violated > 30);
}

}  // namespace
}  // namespace retrysim::testing
