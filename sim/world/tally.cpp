#include "sim/world/tally.hpp"

namespace retrysim {
namespace {

inline void extend(Spread& spread, const Spread& later, bool first) {
  spread.sum += later.sum;
  if (first || later.lowest < spread.lowest) {
    spread.lowest = later.lowest;
    spread.lowest_run = later.lowest_run;
  }
  if (first || later.highest > spread.highest) {
    spread.highest = later.highest;
    spread.highest_run = later.highest_run;
  }
}

}  // namespace

void Tally::add_run(std::uint32_t run, const std::vector<Wide>& values) {
  const bool first = runs++ == 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    extend(counts[i], {values[i], values[i], values[i], run, run}, first);
  }
}

void Tally::merge(const Tally& later) {
  if (later.runs == 0) return;
  for (std::size_t i = 0; i < counts.size(); ++i) extend(counts[i], later.counts[i], runs == 0);
  for (std::size_t i = 0; i < fired.size(); ++i) fired[i] += later.fired[i];
  runs += later.runs;
  success_latency.merge(later.success_latency);
  failure_latency.merge(later.failure_latency);
  series.merge(later.series);
}

}  // namespace retrysim
