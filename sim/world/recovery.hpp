#pragma once

#include <optional>
#include <vector>

#include "sim/world/scenario.hpp"

namespace retrysim {

struct Span {
  Nanos from;
  Nanos until;
};

/// Faults and slowdowns with an end, and phases of load above the last phase's rate.
std::vector<Span> disturbances(const Scenario& scenario);

/// Finds how long a load takes to get back to normal after its last disturbance.
///
/// A call is good if it succeeds within twice the time of the slowest success before the first
/// disturbance. The system has recovered at the moment from which the share of good calls is at
/// least nine tenths of what it was then. That moment is where the running shortfall peaks, which
/// needs no window and is not misled by a few unlucky calls.
class RecoveryMeter {
 public:
  /// Nothing unless the load goes on after a disturbance.
  static std::optional<RecoveryMeter> for_scenario(const Scenario& scenario);

  void reset();
  void add_call(Nanos started, Nanos latency, bool succeeded, bool finished);
  /// `never` if the shortfall was still growing in the last tenth of the time observed.
  [[nodiscard]] Nanos recovery_time() const;

 private:
  struct Bin {
    std::int64_t calls = 0;
    std::int64_t good = 0;
  };

  RecoveryMeter(Span disturbed, Nanos end, std::uint32_t looping_clients);
  [[nodiscard]] bool is_prompt(Nanos latency) const;

  Span disturbed_;
  Nanos bin_width_;
  /// In a closed loop, a client that is stuck makes no calls that could count against it.
  std::uint32_t looping_clients_;
  std::int64_t stuck_ = 0;
  Bin before_;
  Nanos slowest_before_ = 0;
  std::vector<Bin> after_;  // by the time at which calls began
};

}  // namespace retrysim
