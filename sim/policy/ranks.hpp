#pragma once

#include "sim/engine/event_queue.hpp"
#include "sim/policy/policy.hpp"

namespace retrysim {

/// The order of events that concern one dependency at one instant. Workers are freed before
/// requests arrive, answers come before timers, and inner timers before outer ones. All of that
/// happens for a dependency before it does for those that call it.
class Ranks {
 public:
  /// `height` is the length of the longest chain of calls below the dependency.
  explicit Ranks(std::uint32_t height) : base_(height * static_cast<Rank>(4 + 3 * max_layers)) {}

  [[nodiscard]] Rank service_end() const { return base_; }
  [[nodiscard]] Rank network() const { return base_ + 1; }
  [[nodiscard]] Rank send() const { return base_ + 2; }
  /// `inner_layers` is the number of layers that the timer's own layer wraps.
  [[nodiscard]] Rank timeout(Rank inner_layers) const { return base_ + 3 + 3 * inner_layers; }
  [[nodiscard]] Rank hedge(Rank inner_layers) const { return timeout(inner_layers) + 1; }
  [[nodiscard]] Rank deadline(Rank inner_layers) const { return timeout(inner_layers) + 2; }
  [[nodiscard]] Rank last() const { return timeout(max_layers); }

 private:
  Rank base_;
};

}  // namespace retrysim
