#pragma once

#include <cstdint>
#include <vector>

#include "sim/world/counts.hpp"
#include "sim/world/histogram.hpp"
#include "sim/world/series.hpp"

namespace retrysim {

/// One count over several runs.
struct Spread {
  Wide sum = 0;
  Wide lowest = 0;
  Wide highest = 0;
  std::uint32_t lowest_run = 0;  // the first run with that value
  std::uint32_t highest_run = 0;
};

/// Everything measured in some runs of one scenario under one policy. It holds only integers.
struct Tally {
  explicit Tally(const CountLayout& layout) : counts(layout.size()), fired(layout.outcomes()) {}

  /// Runs must be added, and tallies merged, in order of run number.
  void add_run(std::uint32_t run, const std::vector<Wide>& values);
  void merge(const Tally& later);

  std::uint32_t runs = 0;
  std::vector<Spread> counts;       // by CountLayout
  std::vector<std::int64_t> fired;  // how often each fault and script step applied
  Histogram success_latency;
  Histogram failure_latency;  // unfinished calls too
  Series series;
};

}  // namespace retrysim
