#pragma once

#include <cstdint>

#include "sim/engine/time.hpp"

namespace retrysim {

/// A limit on a whole call. Libraries disagree on what that means, hence the modes.
struct Deadline {
  enum class Mode : std::uint8_t { cancel, before_wait, reserve, after_attempt };

  Nanos limit = never;
  Mode mode = Mode::cancel;

  /// The age at which the attempt in flight is cut.
  [[nodiscard]] Nanos cuts_at() const { return mode == Mode::cancel ? limit : never; }

  [[nodiscard]] bool allows_retry(Nanos age, Nanos wait, Nanos timeout) const {
    if (limit == never) return true;
    if (mode == Mode::after_attempt) return age < limit;
    const Nanos next_start = saturating_add(age, wait);
    return mode == Mode::reserve ? saturating_add(next_start, timeout) <= limit
                                 : next_start < limit;
  }
};

}  // namespace retrysim
