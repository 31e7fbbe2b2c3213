#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/world/trace.hpp"

namespace retrysim {

struct SampleWorkflow {
  std::uint32_t run = 1;
  std::vector<TraceEvent> events;  // none if no workflow began
  bool is_cut = false;
};

/// A workflow worth drawing: one with a duplicate if there is one, and otherwise the one with the
/// most attempts. Only the first half million events of a run are searched.
SampleWorkflow sample_workflow(const Summary& summary);

}  // namespace retrysim
