#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/time.hpp"
#include "sim/policy/failure_list.hpp"

namespace retrysim {

struct Jitter {
  enum class Kind : std::uint8_t { range, decorrelated, polly };

  Kind kind = Kind::range;
  /// A range turns d into d × low .. d × high + add.
  double low = 1;
  double high = 1;
  Nanos add = 0;
  Nanos from = 0;  // only the part of d above this is scaled, and a shorter d is raised to it

  [[nodiscard]] bool is_random() const { return kind != Kind::range || low != high || add != 0; }
  [[nodiscard]] Nanos spread(Nanos delay, double draw) const;
};

struct Backoff {
  Nanos base = 0;
  double factor = 2;
  Nanos step = 0;  // if set, waits grow by this much in place of `factor`
  Nanos cap = never;
  Jitter jitter;
  Nanos floor = 0;  // `floor` and `ceiling` apply after jitter
  Nanos ceiling = never;
  Nanos round_down = 0;
  bool immediate_first = false;
  std::vector<ByFailure<Nanos>> base_by_failure;

  /// The wait before retry number `retry`, from 1. `draw` is in [0, 1]. `memory` starts at 0
  /// and carries what the decorrelated and polly curves keep from one retry to the next.
  [[nodiscard]] Nanos wait(Nanos first_delay, std::uint64_t retry, double draw,
                           double& memory) const;
};

}  // namespace retrysim
