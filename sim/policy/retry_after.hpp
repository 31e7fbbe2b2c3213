#pragma once

#include <cstdint>
#include <optional>

#include "sim/policy/backoff.hpp"

namespace retrysim {

/// How a server's Retry-After changes the wait.
struct RetryAfter {
  enum class Mode : std::uint8_t { ignore, replace, at_least };
  enum class AboveMax : std::uint8_t { clamp, ignore, give_up };

  Mode mode = Mode::ignore;
  Jitter jitter;
  Nanos max = never;
  AboveMax above_max = AboveMax::clamp;
  Nanos max_extra = never;  // the most that it can add to the backoff
  bool ignore_zero = false;

  /// The wait when the backoff is `backoff` and the server asks for `asked`; none to give up.
  [[nodiscard]] std::optional<Nanos> wait(Nanos backoff, Nanos asked, double draw) const;
};

}  // namespace retrysim
