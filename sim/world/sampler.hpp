#pragma once

#include <array>
#include <vector>

#include "sim/world/counts.hpp"
#include "sim/world/series.hpp"

namespace retrysim {

/// A level and its integral over time.
class Gauge {
 public:
  void change(std::int64_t by, Nanos now) {
    level_ += by;
    offset_ -= Wide{by} * now;
  }
  [[nodiscard]] std::int64_t level() const { return level_; }
  /// `time` must not be before the last change.
  [[nodiscard]] Wide integral(Nanos time) const { return offset_ + Wide{level_} * time; }

 private:
  std::int64_t level_ = 0;
  Wide offset_ = 0;
};

/// Builds the time series and the peak rate. The run proceeds in slices that cross no bucket
/// boundary, and the sampler reads the running totals between them, so events pay nothing for it.
class Sampler {
 public:
  Sampler(Counts& counts, Nanos peak_window);

  void begin_run(Series& series);
  /// Ends the last slice, starts one at `time` and returns its last instant.
  Nanos next_slice(Nanos time);
  void end_run(Nanos time);

  void queue_changed(std::int64_t by, Nanos now) { queue_.change(by, now); }
  void breaker_opened(Nanos now, Nanos open_for);

 private:
  static constexpr Nanos steps_per_window = 10;
  struct PeakStep {
    Nanos number = 0;
    Wide attempts = 0;
  };

  void take_totals();
  void take_levels(Nanos until);

  Counts& counts_;
  Series* series_ = nullptr;
  Nanos step_;
  Nanos slice_start_ = 0;
  Nanos levels_taken_to_ = 0;
  Series::Bucket taken_{};
  Gauge queue_;
  Gauge open_breakers_;
  std::vector<Nanos> breaker_expiries_;  // a min-heap
  std::array<PeakStep, steps_per_window> recent_steps_{};
};

}  // namespace retrysim
