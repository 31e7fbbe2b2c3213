#pragma once

#include <optional>

#include "sim/policy/failure_list.hpp"
#include "sim/policy/window.hpp"

namespace retrysim {

struct ThrottleSettings {
  double multiplier = 2;
  Nanos window = never;
  double padding = 1;
  std::optional<FailureList> counts;  // the layer's `retry_on` if absent
};

/// Client-side adaptive throttling. It rejects an attempt with probability
/// (requests - multiplier × accepts) / (requests + padding), over a moving window.
class Throttle {
 public:
  bool admit(const ThrottleSettings& settings, Nanos now, double draw) {
    recent_.expire({.duration = settings.window}, now);
    const auto requests = static_cast<double>(recent_.size());
    const double excess = requests - settings.multiplier * static_cast<double>(recent_.marked());
    if (draw * (requests + settings.padding) >= excess) return true;
    record(settings, now, false);
    return false;
  }

  /// Attempts count when they end; otherwise those in flight would look like refusals.
  void record(const ThrottleSettings& settings, Nanos now, bool accepted) {
    recent_.add({.duration = settings.window}, now, accepted);
  }

 private:
  Window recent_;
};

}  // namespace retrysim
