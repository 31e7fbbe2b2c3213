#pragma once

#include <vector>

#include "sim/world/scenario.hpp"

namespace retrysim {

/// Says when a fault is on. Random outages depend on the key alone, not on the traffic, so every
/// policy meets the same ones.
class FaultClock {
 public:
  explicit FaultClock(const TimedFault& fault) : fault_(&fault) {}

  void reset(RandomKey key);

  /// `now` must not go back.
  bool is_on(Nanos now) {
    if (now < fault_->from || now >= fault_->until) return false;
    if (fault_->every != 0) return (now - fault_->from) % fault_->every < fault_->lasts;
    while (now >= next_change_) change();
    return down_;
  }

  [[nodiscard]] const TimedFault& fault() const { return *fault_; }

 private:
  void change();

  const TimedFault* fault_;
  RandomKey key_;
  std::uint64_t changes_ = 0;
  Nanos next_change_ = never;
  bool down_ = true;
};

/// When `work` that begins at `start` is done.
Nanos finish_time(const std::vector<Slowdown>& slowdowns, Nanos start, Nanos work);

}  // namespace retrysim
