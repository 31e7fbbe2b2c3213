// The charts of an HTML report.
#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

struct Sweep;

/// One for each policy, on one time axis: client over server.
Document waterfall_figures(const std::vector<const Summary*>& results);
/// Time series for a load, latency distributions, and how calls ended.
Document result_figures(const std::vector<const Summary*>& results);
Document sweep_figures(const Sweep& sweep);

}  // namespace retrysim
