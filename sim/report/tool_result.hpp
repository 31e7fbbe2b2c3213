#pragma once

#include <string>

#include "sim/world/trace.hpp"

namespace retrysim {

/// What a model should be told about a call that has ended: what happened, and what to do next.
/// Only the body of a 400 or a 422 is passed on; others can hold stack traces and secrets.
std::string tool_result(const TraceEvent& call_ended);

}  // namespace retrysim
