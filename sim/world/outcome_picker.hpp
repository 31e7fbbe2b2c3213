#pragma once

#include <optional>
#include <vector>

#include "sim/world/fault_clock.hpp"
#include "sim/world/rate_limiter.hpp"
#include "sim/world/stage.hpp"

namespace retrysim {

/// Decides the outcome of each request that reaches one dependency.
class OutcomePicker {
 public:
  OutcomePicker(Stage& stage, std::size_t dependency);

  void reset();

  /// False if the rate limit refuses the request, which then holds that answer.
  bool pass_rate_limit(Request& request) {
    return !limiter_ || take_from_limiter(*limiter_, request);
  }

  /// The first fault that fires, or the next step of the script, or plain success.
  const Outcome& pick(const Request& request);

 private:
  bool take_from_limiter(RateLimiter& limiter, Request& request);
  const Outcome& next_in_script(const Request& request);

  Stage& stage_;
  const DependencySpec& spec_;
  std::size_t index_;
  std::size_t first_outcome_;
  std::optional<RateLimiter> limiter_;
  std::vector<FaultClock> faults_;
  std::vector<std::uint64_t> script_ends_;  // how many requests the script has met after each step
  std::uint64_t script_position_ = 0;
};

}  // namespace retrysim
