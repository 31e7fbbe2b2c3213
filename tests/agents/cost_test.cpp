#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

// A request costs 1, and the tokens of `prompt` 2 × 3 + 4 = 10, so the digits of a sum count each.
constexpr const char* card = R"(, "rate_card": {"revision": "r1", "rates":
    {"api": {"per_request": 1, "input_per_million": 3000, "output_per_million": 40000}}})";
constexpr const char* prompt = R"("to": "api", "tokens": {"input": 2000, "output": 100})";
constexpr const char* three_tries = R"({"max_attempts": 3, "timeout": "30s"})";

/// `call` is further keys of the one call, and `more` of the scenario; each after a comma.
Summary priced(const std::string& dependency, const std::string& policy,
               const std::string& call = "", const std::string& more = "") {
  return simulate(with_api(dependency, fmt::format("[{{{}{}}}]", prompt, call), card + more),
                  policy);
}

double cost_of(const std::string& outcome) {
  return priced(R"({"script": [)" + outcome + "]}", "no-retry").value("cost");
}

}  // namespace

TEST_CASE("a 71 s prompt under a 30 s timeout gives no answer and three bills") {
  const Summary summary = priced(R"({"latency": "71s"})", three_tries);
  CHECK(summary.value("successes") == 0);
  CHECK(summary.value("cost") == 33);
  CHECK(summary.value("wasted_cost") == 33);
  CHECK_FALSE(summary["cost_per_success"].value);
}

TEST_CASE("tokens are charged for whatever is served, even if no answer arrives") {
  for (const char* served : {R"({"status": 200})", R"({"status": 500})", R"({"fault": "hang"})",
                             R"({"fault": "drop_response"})", R"({"fault": "reset"})"}) {
    CHECK(cost_of(served) == 11);
  }
  CHECK(cost_of(R"({"status": 500, "billed": false})") == 1);
  CHECK(cost_of(R"({"fault": "refused"})") == 0);
}

TEST_CASE("a request that is turned away costs the request alone") {
  CHECK(priced(R"({"rate_limit": {"requests": "1/m"}})", "no-retry", R"(, "repeat": 3)")
            .value("cost") == 11 + 1 + 1);
  const std::string herd = R"(, "load": {"clients": 3})";
  CHECK(priced(R"({"latency": "1s", "capacity": {"workers": 1, "queue": 1}})", "no-retry", "", herd)
            .value("cost") == 11 + 11 + 1);
}

TEST_CASE("a request abandoned in the queue is billed, unless the server drops it") {
  const auto cost = [](bool drops) {
    return priced(fmt::format(R"({{"latency": "5s",
                      "capacity": {{"workers": 1, "drop_abandoned": {}}}}})",
                              drops),
                  "no-retry", "", R"(, "load": {"clients": 3})")
        .value("cost");
  };
  CHECK(cost(false) == 33);
  CHECK(cost(true) == 11 + 1 + 1);
}

TEST_CASE("an attempt that a breaker rejects is free") {
  const Summary summary =
      priced(R"({"script": [{"status": 503}]})",
             R"({"breaker": {"failures": 2, "open_for": "1m"}})", R"(, "repeat": 5)");
  CHECK(summary.value("cost") == 22);
}

TEST_CASE("only the attempt whose answer was used is not wasted") {
  const Summary retried = priced(R"({"script": [{"status": 503, "repeat": 2}, {"status": 200}]})",
                                 three_tries, R"(, "repeat": 2)");
  CHECK(retried.value("cost") == 44);
  CHECK(retried.value("wasted_cost") == 22);
  CHECK(retried.value("cost_per_success") == 22);

  const Summary hedged =
      priced(R"({"latency": "1s"})", R"({"max_attempts": 2, "hedge": {"after": "100ms"}})");
  CHECK(hedged.value("cost") == 22);
  CHECK(hedged.value("wasted_cost") == 11);
}

TEST_CASE("a replay costs a request, and makes use of the work that it replays") {
  const Summary summary =
      priced(R"({"idempotency": true, "script": [{"fault": "drop_response"}, {"status": 200}]})",
             "recommended", R"(, "write": true)");
  CHECK(summary.value("cost") == 12);
  CHECK(summary.value("wasted_cost") == 0);
}

TEST_CASE("cost is reported by workflow, turn, tool and dependency, downstream calls included") {
  const Summary summary = simulate(R"({
      "dependencies": {
        "agent": {"calls": [{"to": "index"}], "policy": {}, "script": [{"status": 500}, {"status": 200}]},
        "index": {}, "mail": {}},
      "rate_card": {"revision": "r1", "rates": {
        "agent": {"per_request": 100}, "index": {"per_request": 10}, "mail": {"per_request": 1}}},
      "workflows": [{"name": "support", "calls": [
        {"to": "agent", "name": "research", "turn": 1},
        {"to": "mail", "name": "notify", "turn": 1},
        {"to": "mail", "name": "notify", "turn": 2, "repeat": 2}]}]})",
                                   three_tries);
  for (const auto& [owner, cost, wasted] : {std::tuple{"", 223, 110},
                                            {"workflows.support.", 223, 110},
                                            {"turns.1.", 221, 110},
                                            {"turns.2.", 2, 0},
                                            {"tools.research.", 220, 110},
                                            {"tools.notify.", 3, 0},
                                            {"dependencies.agent.", 200, 100},
                                            {"dependencies.index.", 20, 10}}) {
    INFO(owner);
    CHECK(summary.value(owner + std::string("cost")) == cost);
    CHECK(summary.value(owner + std::string("wasted_cost")) == wasted);
  }
  CHECK(summary.value("turns.1.cost_per_success") == 221.0 / 2);
  CHECK(summary.value("tools.notify.cost_per_success") == 1);
}

TEST_CASE("whole workflows have a success rate, a time and a cost") {
  // Four workflows of two calls of 1 s. The first retries once; the second loses a call.
  const Summary summary = priced(
      R"({"latency": "1s", "script_per": "dependency",
          "script": [{"status": 503}, {"status": 200, "repeat": 2}, {"status": 400}, {"status": 200}]})",
      three_tries, R"(, "repeat": 2)",
      R"(, "load": {"rate": "1/10s", "for": "40s", "arrivals": "even"})");
  CHECK(summary.value("workflows") == 4);
  CHECK(summary.value("workflow_success_rate") == 0.75);
  CHECK(summary.value("workflow_time_mean_ms") == 9000.0 / 4);
  CHECK(summary.value("workflow_time_max_ms") == 3000);
  CHECK(summary.value("workflow_cost_mean") == 99.0 / 4);
  CHECK(summary.value("workflow_cost_max") == 33);
}

TEST_CASE("max_cost allows a request that meets it exactly, and none that could pass it") {
  for (const auto& [limit, attempts] : {std::pair{"10.999", 0}, {"21.999", 1}, {"22", 2}}) {
    const Summary summary =
        priced(R"({"latency": "71s"})",
               fmt::format(R"({{"max_attempts": 9, "timeout": "30s", "max_cost": {}}})", limit));
    CHECK(summary.value("attempts") == attempts);
    CHECK(summary.value("cost") == 11 * attempts);
    CHECK(summary.value("stops.max_cost") == 1);
  }
}

TEST_CASE("max_cost counts what a refusal really cost, and binds hedges") {
  // After four requests at 1 each, a fifth could make 15.
  CHECK(priced(R"({"script": [{"status": 503, "billed": false}]})",
               R"({"max_attempts": 9, "max_cost": 14})")
            .value("attempts") == 4);
  CHECK(priced(R"({"latency": "71s"})",
               R"({"max_attempts": 9, "max_cost": 22, "hedge": {"after": "1s"}})")
            .value("cost") == 22);
}

TEST_CASE("max_cost binds the layers that it wraps") {
  const Summary summary =
      priced(R"({"script": [{"status": 503}]})", R"({"max_cost": 22, "wraps": "blind-retry"})");
  CHECK(summary.value("cost") == 22);
  CHECK(summary.value("stops.max_cost") == 1);
}

TEST_CASE("a ceiling on cost stops the workflow, across calls and within one") {
  const std::string ceiling = R"(, "ceiling": {"cost": 25})";
  for (const char* dependency : {"{}", R"({"latency": "71s"})"}) {
    const Summary summary = priced(dependency, three_tries, R"(, "repeat": 5)", ceiling);
    CHECK(summary.value("cost") == 22);
    CHECK(summary.value("stops.workflow_cost") == 1);
    CHECK(summary.value("workflow_success_rate") == 0);
  }
}

TEST_CASE("a ceiling on time cuts the call in flight, which is still billed") {
  const Summary summary = priced(R"({"latency": "4s"})", three_tries, R"(, "repeat": 5)",
                                 R"(, "ceiling": {"time": "10s"})");
  CHECK(summary.value("successes") == 2);
  CHECK(summary.value("stops.workflow_time") == 1);
  CHECK(summary.value("workflow_time_max_ms") == 10'000);
  CHECK(summary.value("cost") == 33);
  CHECK(summary.value("wasted_cost") == 11);
}

TEST_CASE("there are no prices but the scenario's, and tokens are never free by mistake") {
  const std::string calls = fmt::format("[{{{}}}]", prompt);
  CHECK_FALSE(simulate(with_api("{}", calls), "no-retry")["cost"].value);
  CHECK_THAT(scenario_error(with_api("{}", calls, R"(, "ceiling": {"cost": 1})")),
             has_text(R"(needs a "rate_card")"));
  CHECK_THAT(scenario_error(fmt::format(R"({{"dependencies": {{"api": {{}}, "db": {{}}}},
      "calls": {}, "rate_card": {{"revision": "r1", "rates": {{"db": {{}}}}}}}})",
                                        calls)),
             has_text("has no price"));
}

}  // namespace retrysim::testing
