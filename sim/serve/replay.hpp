#pragma once

#include <vector>

#include "sim/serve/call_history.hpp"

namespace retrysim {

/// Each history has the calls in their real order. Its pointers are null.
struct Replays {
  /// With the jitter that comes closest to each real wait, so that deadlines and breakers stand
  /// where the real client's did. After the last real attempt one draws low, and the other high.
  std::vector<std::vector<PastCall>> closest;
  /// With jitter at its extremes.
  std::vector<std::vector<PastCall>> extremes;
};

/// What one client with `policy` does when it makes these calls, one after another, and gets the
/// answers that they got. An attempt that the real client left succeeds `patience` later, and one
/// that it never made succeeds at once, so every replay ends.
Replays replay(const std::vector<PastCall>& calls, const std::vector<std::uint64_t>& payloads,
               const Policy& policy, Nanos patience);

}  // namespace retrysim
