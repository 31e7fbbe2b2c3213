#pragma once

#include <string>
#include <string_view>

#include "sim/analysis/baseline.hpp"

namespace retrysim {

/// Throws InputError; `name` is the file's, for messages.
Baseline parse_baseline(std::string_view text, const std::string& name);

/// Sorted, with one metric on each line, so that a diff shows just what changed.
std::string baseline_text(Baseline baseline);

}  // namespace retrysim
