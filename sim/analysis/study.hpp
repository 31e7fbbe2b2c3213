#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/world/scenario.hpp"

namespace retrysim {

constexpr std::uint32_t max_runs = 1'000'000'000;

struct Expectation {
  std::string metric;
  std::optional<double> min;
  std::optional<double> max;
  bool on_mean = false;
  std::string file;  // where it was written; empty if it is implied
  std::uint32_t line = 0;

  [[nodiscard]] bool allows(double value) const {
    return value >= min.value_or(value) && value <= max.value_or(value);
  }
};

/// One scenario under one policy, and how to run it.
struct Case {
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<const Policy> policy;
  std::uint64_t seed = 1;
  std::uint32_t runs = 1;
  std::uint32_t first_run = 1;
  std::optional<double> pin_jitter{};
  std::vector<Expectation> expectations{};
  /// The words that select it on a command line, such as {"outage.json", "-p", "mine.json"}.
  std::vector<std::string> arguments{};
  /// The scenario as self-contained JSON, less its name, policies, expectations, seed and runs.
  std::shared_ptr<const std::string> scenario_source{};

  [[nodiscard]] bool is_random() const;
};

/// A scenario file: a world, the policies to try in it, and what is expected of them.
struct Study {
  struct Entry {
    std::shared_ptr<const Policy> policy;
    std::vector<Expectation> expectations{};  // these override the study's, metric by metric
    std::string reference{};                  // if it was given on the command line
  };

  std::string reference;  // a path, or the name of a built-in
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<const std::string> source;
  std::vector<Entry> policies;
  std::vector<Expectation> expectations;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint32_t> runs;
  std::vector<std::string> more_arguments{};  // that changed it after it was read
};

/// What a command line may override.
struct Sampling {
  std::optional<std::uint64_t> seed{};
  std::optional<std::uint32_t> runs{};
  std::optional<double> pin_jitter{};
};

/// For a scenario in which something is random.
std::uint32_t default_runs(const Scenario& scenario);

/// One case for each policy, all with the same seed and number of runs.
std::vector<Case> cases_of(const Study& study, const Sampling& sampling = {});
std::vector<Case> cases_of(const std::vector<Study>& studies, const Sampling& sampling = {});

}  // namespace retrysim
