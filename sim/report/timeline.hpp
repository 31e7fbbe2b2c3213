#pragma once

#include <vector>

#include "sim/report/document.hpp"
#include "sim/world/trace.hpp"

namespace retrysim {

/// A run with more events than this is only summarized.
constexpr std::size_t max_timeline_events = 600;

/// The events of a run as a story, one to a line.
Listing timeline(const Scenario& scenario, const std::vector<TraceEvent>& events);

}  // namespace retrysim
