#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/study.hpp"

namespace retrysim {

/// Outcomes and jitter draws that break an expectation.
struct Counterexample {
  struct Step {
    std::size_t dependency;
    Outcome outcome;
  };

  std::vector<Step> steps;  // in order of arrival; later requests succeed
  std::vector<double> jitter;
  /// If set, the last step repeats without end, and the call is still open at this time.
  std::optional<Nanos> endless_until;
};

struct Verification {
  enum class Conclusion : std::uint8_t { holds, violated, cut_short };

  Conclusion verdict = Conclusion::holds;
  Counterexample counterexample;
  std::uint64_t played = 0;  // sequences that went through the engine
  double covered = 0;        // all that those stand for, unless one of the next two is set
  bool has_cycles = false;   // attempts can go on without limit
  bool ends_only = false;    // each state was only tried at its earliest and latest time
  std::size_t depth = 0;     // the most outcomes in one sequence
  std::uint64_t most_requests = 0;
  Nanos longest_time = 0;
  std::vector<std::string> statuses;
  bool tried_retry_after = false;
  bool tried_commits = false;
};

struct VerifyOptions {
  static constexpr std::size_t max_depth = 1000;

  std::uint64_t max_played = 20'000'000;
  /// After this many, it tries again with only the earliest and latest way to each state.
  std::uint64_t max_played_in_full = 250'000;
  bool merge = true;  // plain enumeration is for checking the merged search
  std::function<void(double)> progress{};
};

/// The metrics that a search can check, apart from "stops.REASON".
const std::vector<std::string>& verifiable_metrics();

/// Plays every sequence of outcomes that matters against the case's policy, shortest first, and
/// stops at the first length at which one breaks an expectation. Sequences that leave the engine
/// in the same state are merged. The scenario must be one workflow in which nothing is random, and
/// whose dependencies have no delays, faults or limits of their own. Throws InputError.
Verification verify(const Case& subject, const VerifyOptions& options = {});

}  // namespace retrysim
