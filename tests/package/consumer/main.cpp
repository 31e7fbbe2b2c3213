#include <iostream>
#include <sim/retrysim.hpp>
#include <utility>

using namespace retrysim;

// Waits of 1, 1, 2, 3, 5, ... seconds.
class Fibonacci : public RetryRule {
  std::optional<Nanos> wait_after(const FailedAttempt& failure) override {
    if (failure.result.status == 400) return std::nullopt;
    Nanos wait = second;
    Nanos next = second;
    for (unsigned n = 1; n < failure.attempt; ++n) wait = std::exchange(next, wait + next);
    return wait;
  }
};

int main() try {
  LayerSettings layer;
  layer.max_attempts = 6;
  layer.timeout = 3 * second;
  layer.make_rule = [] { return std::make_unique<Fibonacci>(); };

  Sources sources;
  Study study = Loader(sources).study("short-outage");
  study.policies = {{std::make_shared<Policy>(Policy{.name = "fibonacci", .layers = {layer}})}};

  const std::vector<Summary> results = run_cases(cases_of(study));
  std::cout << results[0].value("attempts") << " attempts in " << results[0].value("elapsed_ms")
            << " ms\n";
  return all_passed(check_all(results[0])) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
