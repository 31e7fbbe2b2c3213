#pragma once

#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

/// What a person should notice about each policy, the gravest first.
std::vector<Note> findings(const std::vector<const Summary*>& results);

/// What makes results mean less than they seem to: faults that never fired, ignored keys.
std::vector<Note> caveats(const std::vector<const Summary*>& results);

}  // namespace retrysim
