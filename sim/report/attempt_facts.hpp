// What logs, traces and metrics all say about an attempt that has ended.
#pragma once

#include <string>

#include "sim/world/trace.hpp"

namespace retrysim {

/// How it failed: "503", "timeout", "cancelled", "unfinished". Empty for a success.
std::string error_type(const TraceEvent& ended);

/// Neither a success nor a hedge that lost the race.
inline bool is_error(const TraceEvent& ended) {
  return !ended.result.ok() && ended.cut != Cut::hedge_lost;
}

/// The call's tokens, or none if the client can tell that the request was not served.
Tokens tokens_used(const TraceEvent& attempt_ended);

}  // namespace retrysim
