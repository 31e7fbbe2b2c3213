#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/time.hpp"
#include "sim/json/json.hpp"

namespace retrysim::importing {

/// Durations to three digits, some of which may be only lower bounds.
class Latencies {
 public:
  enum class Kind : std::uint8_t { answered, timed_out, cancelled };

  void add(Nanos latency, Kind kind = Kind::answered);
  void merge(const Latencies& other);

  [[nodiscard]] std::uint64_t answers_up_to(Nanos limit) const;
  [[nodiscard]] std::uint64_t count(Kind kind) const;

  struct Estimate {
    std::vector<std::pair<Nanos, double>> answers;  // rising, with the weight up to each
    double unanswered = 0;                          // the weight of those that never end

    /// Of the answers; 0 if there are none.
    [[nodiscard]] Nanos quantile(double fraction) const;
    /// A duration or percentiles, fewer of them if `brief`; null if there are no answers.
    [[nodiscard]] Json distribution(bool brief = false) const;
  };

  /// Kaplan-Meier: an attempt that was given up on hands its weight to those that lasted longer.
  /// Where too few did, nothing shows that it would have ended, so it counts as unanswered.
  [[nodiscard]] Estimate estimate() const;

 private:
  struct Bin {
    Nanos latency;
    Kind kind;
    std::uint64_t count;
  };

  void add(const Bin& more);

  std::vector<Bin> bins_;  // by latency, then by kind
};

}  // namespace retrysim::importing
