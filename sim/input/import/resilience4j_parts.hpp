// Each resilience4j component as the keys of one policy layer.
#pragma once

#include <vector>

#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

/// An instance's blocks: the furthest that it inherits from comes first, and its own last.
using Levels = std::vector<Json>;

Json retry_keys(const Levels& levels, bool has_time_limiter, Remarks& remarks);
Json breaker_keys(const Levels& levels, bool has_time_limiter, Remarks& remarks);
Json time_limiter_keys(const Levels& levels, Remarks& remarks);

}  // namespace retrysim::importing
