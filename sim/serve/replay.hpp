#pragma once

#include <vector>

#include "sim/serve/call_history.hpp"

namespace retrysim {

/// What one client with `policy` does when it makes these calls, one after another, and gets the
/// answers that they got. There is one history for each extreme of jitter; its pointers are null.
///
/// An attempt that the real client left succeeds `patience` later, and one that it never made
/// succeeds at once, so every replay ends.
std::vector<std::vector<PastCall>> replay(const std::vector<PastCall>& calls,
                                          const std::vector<std::uint64_t>& payloads,
                                          const Policy& policy, Nanos patience);

}  // namespace retrysim
