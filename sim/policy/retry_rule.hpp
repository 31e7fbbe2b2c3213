#pragma once

#include <cstdint>
#include <optional>

#include "sim/policy/result.hpp"

namespace retrysim {

struct FailedAttempt {
  Result result;
  std::uint32_t attempt;  // from 1
  bool write;
  Nanos now;
  Nanos call_age;
  double draw;  // in [0, 1], for jitter; the only randomness that keeps results repeatable
};

/// A retry decision written in C++. It takes the place of a layer's `retry_on`, `backoff` and
/// `retry_after`; the layer's other limits still apply. Each client gets a new one for each
/// dependency and run, so it may keep state without locks.
class RetryRule {
 public:
  virtual ~RetryRule() = default;

  /// The wait before the next attempt, or nothing to give up.
  virtual std::optional<Nanos> wait_after(const FailedAttempt& failure) = 0;
  virtual void call_succeeded(Nanos /*now*/) {}
};

}  // namespace retrysim
