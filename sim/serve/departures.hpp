#pragma once

#include <vector>

#include "sim/serve/call_history.hpp"

namespace retrysim {

/// A place where a real client did what a policy would not have done.
struct Departure {
  enum class Kind : std::uint8_t {
    extra_attempt,    // the policy stops before `attempt`, for `stop`
    missing_attempt,  // the policy would have made `attempt`
    wait,             // from the end of the attempt before
    spacing,          // from the start of the attempt before, where attempts overlap
    left_early,       // the client left an attempt that the policy would still wait for
    timeout,          // it stayed longer, or left sooner, than the policy's timeout or deadline
    key,
  };
  enum class KeyUse : std::uint8_t { none, fresh, reused };

  Kind kind;
  std::uint64_t call_id = 0;
  std::size_t attempt = 0;  // from 1
  Nanos observed = 0;
  Nanos shortest = 0;  // what the policy allows, over all jitter draws
  Nanos longest = 0;
  std::optional<Stop> stop{};  // none if the policy would wait for ever
  KeyUse observed_key{};
  KeyUse expected_key{};
};

struct Prediction {
  const Policy& policy;
  /// How much a real time may differ before it is a departure.
  Nanos tolerance = 0;
  /// False if the client was interrupted, and so may have had attempts still to make.
  bool client_finished = true;
};

/// Gives the simulator's own client the answers that the real one got, one call after another,
/// and compares the two.
std::vector<Departure> departures(const std::vector<PastCall>& calls,
                                  const std::vector<std::uint64_t>& payloads,
                                  const Prediction& prediction);

}  // namespace retrysim
