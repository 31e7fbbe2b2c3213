// Against queueing theory, and against figures from running two other simulators:
// aws-samples/aws-arch-backoff-simulator (200 trials a cell) and DogukanKat/retrystorm (30 seeds).
#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

std::vector<std::vector<std::string>> read_rows(const std::string& name) {
  std::ifstream file(TESTS_DIR "/validation/" + name);
  std::vector<std::vector<std::string>> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::istringstream fields(line);
    rows.emplace_back();
    for (std::string field; std::getline(fields, field, ',');) rows.back().push_back(field);
  }
  return rows;
}

double erlang_b(int workers, double offered) {
  double loss = 1;
  for (int n = 1; n <= workers; ++n) loss = offered * loss / (n + offered * loss);
  return loss;
}

Summary queue(const std::string& latency, const std::string& capacity, int rate) {
  return simulate(
      with_api(fmt::format(R"({{"latency": {}, "capacity": {}}})", latency, capacity),
               R"([{"to": "api"}])",
               fmt::format(R"(, "load": {{"rate": "{}/s", "for": "500s"}}, "runs": 20)", rate)),
      "{}");
}

TEST_CASE("M/M/c has the mean time that Erlang's C formula gives, in either order") {
  const auto [workers, rate] = GENERATE(table<int, int>({{1, 7}, {4, 30}, {10, 80}}));
  const double offered = rate * 0.1;
  const double loss = erlang_b(workers, offered);
  const double expected =
      100 + loss / (1 - offered / workers * (1 - loss)) * 100 / (workers - offered);
  for (const char* order : {"fifo", "lifo"}) {
    const Estimate mean = queue(R"({"exponential": "100ms"})",
                                fmt::format(R"({{"workers": {}, "order": "{}"}})", workers, order),
                                rate)["latency_mean_ms"];
    CHECK(*mean.value == Approx(expected).margin(4 * mean.error));
    CHECK(mean.error < 0.03 * expected);
  }
}

TEST_CASE(
    "a server with no queue loses what Erlang's B formula gives, whatever its service times") {
  for (const char* latency :
       {R"({"exponential": "100ms"})", R"("100ms")", R"({"uniform": [0, "200ms"]})"}) {
    CHECK(1 - queue(latency, R"({"workers": 5, "queue": 0})", 40).value("success_rate") ==
          Approx(erlang_b(5, 4)).margin(0.004));
  }
}

TEST_CASE("contention matches every cell of AWS's backoff and jitter table") {
  const std::map<std::string, std::string> backoffs{
      {"None", R"("base": 0)"},
      {"Exponential", R"("base": "10ms")"},
      {"EqualJitter", R"("base": "10ms", "jitter": "equal")"},
      {"FullJitter", R"("base": "10ms", "jitter": "full")"},
      {"Decorr", R"("base": "5ms", "jitter": "decorrelated")"}};
  const auto rows = read_rows("aws_backoff_jitter.csv");
  REQUIRE(rows.size() == 95);
  constexpr double runs = 50;
  for (const auto& row : rows) {
    CAPTURE(row[0], row[1]);
    const std::string scenario = with_api(
        R"({"network": {"normal": {"mean": "10ms", "stddev": "2ms"}}, "latency": {"normal": {"mean": "20ms", "stddev": "2.828ms"}}, "optimistic_lock": true})",
        one_write, R"(, "load": {"clients": )" + row[0] + "}");
    const Summary summary =
        simulate(scenario,
                 R"({"max_attempts": "unlimited", "retry_on": [409], "backoff": {"cap": "2s", )" +
                     backoffs.at(row[1]) + "}}",
                 {.runs = runs});
    for (const auto& [metric, column] : {std::pair{"attempts", 3U}, {"elapsed_ms", 6U}}) {
      CHECK(summary.value(metric) ==
            Approx(std::stod(row[column]))
                .margin(4 * std::stod(row[column + 1]) * std::sqrt(1 / runs + 1.0 / 200)));
    }
  }
}

TEST_CASE("goodput before, during and after an overload matches retrystorm") {
  const std::string retries =
      R"({"max_attempts": 6, "timeout": "50ms", "backoff": {"base": "25ms", )";
  const std::map<std::string, std::string> policies{
      {"no-retry", R"({"timeout": "50ms"})"},
      {"backoff-jitter", retries + R"("cap": "1s", "jitter": "full"}})"},
      {"token-bucket",
       retries + R"("factor": 1}, "retry_budget": {"size": 100, "success_credit": 0.1}})"}};
  int compared = 0;
  for (const auto& row : read_rows("retrystorm_metastable.csv")) {
    if (!policies.contains(row[0])) continue;
    CAPTURE(row[0], ++compared);
    const Summary summary =
        simulate(TESTS_DIR "/acceptance/load/retry-storm.json", policies.at(row[0]), {.runs = 10});
    const auto goodput = [&](std::size_t from, std::size_t until) {
      Wide successes = 0;
      for (std::size_t i = from; i < until; ++i) {
        successes += summary.series.buckets()[i][Series::successes];
      }
      return static_cast<double>(successes) / static_cast<double>(until - from) / 10;
    };
    CHECK(goodput(0, 20) == Approx(std::stod(row[1])).margin(8));
    CHECK(goodput(20, 30) == Approx(std::stod(row[3])).margin(2.5));
    CHECK(goodput(30, 60) == Approx(std::stod(row[5])).margin(8));
    CHECK(summary.value("collapsed_runs") / 10 == std::stod(row[10]) / 30);
  }
  CHECK(compared == 3);
}

}  // namespace
}  // namespace retrysim::testing
