#include "sim/serve/departures.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim {
namespace {

using Kind = Departure::Kind;
using Kinds = std::vector<Kind>;
using Attempts = std::vector<PastAttempt>;

/// Answered at once.
PastAttempt got(std::uint16_t status, Nanos at_ms, Nanos retry_after = no_retry_after) {
  return {at_ms * millisecond, at_ms * millisecond, {.status = status, .retry_after = retry_after}};
}

PastAttempt left(Nanos from_ms, Nanos to_ms, Cut why = Cut::timeout) {
  return {from_ms * millisecond, to_ms * millisecond, {.ending = Ending::timeout}, why};
}

std::vector<Departure> compare(const std::string& policy, const std::vector<Attempts>& made,
                               bool finished = true) {
  const CallSpec spec;
  std::vector<PastCall> calls;
  for (const Attempts& attempts : made) {
    calls.push_back({calls.size() + 1, &spec, attempts, attempts.back().result.ok()});
  }
  return departures(calls, std::vector<std::uint64_t>(calls.size()),
                    {*testing::policy_from(policy), 100 * millisecond, finished});
}

Kinds kinds(const std::string& policy, const Attempts& attempts, bool finished = true) {
  Kinds found;
  for (const Departure& departure : compare(policy, {attempts}, finished)) {
    found.push_back(departure.kind);
  }
  return found;
}

TEST_CASE("a wait may be late by the tolerance, but hardly early") {
  const std::string policy = R"({"max_attempts": 2, "backoff": {"base": "1s", "jitter": "equal"}})";
  for (const Nanos wait : {495, 750, 1100}) {
    CHECK(kinds(policy, {got(503, 0), got(200, wait)}).empty());
  }
  for (const Nanos wait : {0, 494, 1101}) {
    const std::vector<Departure> found = compare(policy, {{got(503, 0), got(200, wait)}});
    REQUIRE(found.size() == 1);
    CHECK(found[0].observed == wait * millisecond);
    CHECK(found[0].shortest == 500 * millisecond);
    CHECK(found[0].longest == second);
  }
}

TEST_CASE("a wait that depends on two draws has its whole range") {
  // With g(t) = 2^t tanh(sqrt(4t)), the second wait is from 0 to g(2) / 1.4 = 2.837 s.
  const std::string policy = R"({"max_attempts": 3, "backoff": {"base": "1s", "jitter": "polly"}})";
  CHECK(kinds(policy, {got(503, 0), got(503, 0), got(200, 2900)}).empty());
  CHECK(kinds(policy, {got(503, 0), got(503, 0), got(200, 2950)}) == Kinds{Kind::wait});
}

TEST_CASE("the policy is told Retry-After in whole seconds, as the client was") {
  const std::string policy = R"({"max_attempts": 2, "retry_after": "replace"})";
  CHECK(kinds(policy, {got(429, 0, 1200 * millisecond), got(200, 2000)}).empty());
  CHECK(kinds(policy, {got(429, 0, 1200 * millisecond), got(200, 1200)}) == Kinds{Kind::wait});
}

TEST_CASE("too many attempts and too few are departures") {
  const std::string policy = R"({"max_attempts": 2})";
  CHECK(compare(policy, {{got(400, 0), got(200, 0)}}).at(0).stop == Stop::not_retryable);
  CHECK(compare(policy, {{got(503, 0), got(503, 0), got(503, 0)}}).at(0).stop == Stop::attempts);
  CHECK(kinds(policy, {got(503, 0)}) == Kinds{Kind::missing_attempt});
  CHECK(kinds(policy, {got(503, 0)}, false).empty());
  CHECK(kinds(R"({"max_attempts": "unlimited"})", {got(503, 0)}) == Kinds{Kind::missing_attempt});
}

TEST_CASE("where jitter decides whether the deadline allows a retry, either is right") {
  const std::string policy =
      R"({"max_attempts": 2, "deadline": "1s", "backoff": {"base": "2s", "jitter": "full"}})";
  CHECK(kinds(policy, {got(503, 0)}).empty());
  CHECK(kinds(policy, {got(503, 0), got(200, 900)}).empty());
  CHECK(kinds(policy, {got(503, 0), got(200, 1500)}) == Kinds{Kind::extra_attempt});
}

TEST_CASE("a deadline is counted with the waits that the client really made") {
  const std::string policy = R"({"max_attempts": 3, "deadline": "3s",
      "backoff": {"base": "2s", "factor": 1, "jitter": "full"}})";
  CHECK(kinds(policy, {got(503, 0), got(503, 1900), got(200, 2900)}).empty());
  CHECK(compare(policy, {{got(503, 0), got(503, 1900), got(200, 3100)}}).at(0).stop ==
        Stop::deadline);
  CHECK(kinds(policy, {got(503, 0), got(503, 500)}) == Kinds{Kind::missing_attempt});
  CHECK(kinds(policy, {got(503, 0), left(700, 3000)}).empty());
  CHECK(kinds(policy, {got(503, 0), left(700, 2500)}) == Kinds{Kind::left_early});
}

TEST_CASE("the time at which a client gives up an attempt is held against the timeout") {
  const std::string policy = R"({"timeout": "1s"})";
  CHECK(kinds(policy, {left(0, 901)}).empty());
  CHECK(kinds(policy, {left(0, 1100)}).empty());
  CHECK(kinds(policy, {left(0, 899)}) == Kinds{Kind::left_early});
  CHECK(kinds(policy, {left(0, 1101)}) == Kinds{Kind::timeout});
  CHECK(kinds(policy, {{0, 2 * second, {.status = 200}}}) == Kinds{Kind::timeout});
  CHECK(kinds("{}", {left(0, 1000)}) == Kinds{Kind::left_early});
}

TEST_CASE("the simulator's own client never departs from its policy") {
  const std::string policy = GENERATE("recommended", "tool-wrapper", "stripe-node", "cockatiel",
                                      "dotnet-standard", "aws-sdk-js", "resilience4j");
  const std::string scenario = testing::with_api(
      R"({"latency": {"uniform": ["10ms", "4s"]}, "faults": [
          {"status": 503, "probability": 0.4}, {"fault": "reset", "probability": 0.2},
          {"status": 429, "retry_after": "2s", "probability": 0.2}]})",
      R"([{"to": "api", "write": true}])");
  const Case subject = testing::case_from(scenario, policy);
  for (std::uint32_t run = 1; run <= 100; ++run) {
    CallHistory history;
    observe_run(subject, run, history);
    CAPTURE(policy, run);
    CHECK(departures(history.calls(), {1}, {*subject.policy, 10 * millisecond}).empty());
  }
}

TEST_CASE("hedges are timed from start to start") {
  const std::string policy = R"({"max_attempts": 2, "hedge": {"after": "300ms"}})";
  CHECK(kinds(policy, {left(0, 320, Cut::hedge_lost), got(200, 310)}).empty());
  CHECK(kinds(policy, {left(0, 620, Cut::hedge_lost), got(200, 610)}) == Kinds{Kind::spacing});
}

TEST_CASE("a breaker remembers earlier calls, and recovers between them") {
  const std::string policy = R"({"breaker": {"failures": 1, "open_for": "10s"}})";
  CHECK(compare(policy, {{got(503, 0)}, {got(200, 10'000)}}).empty());
  const std::vector<Departure> found = compare(policy, {{got(503, 0)}, {got(200, 9000)}});
  REQUIRE(found.size() == 1);
  CHECK(found[0].call_id == 2);
  CHECK(found[0].stop == Stop::breaker);
}

}  // namespace
}  // namespace retrysim
