#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/engine/time.hpp"

namespace retrysim {

/// "250ms", "1.5s", "1h 30m" or "0". Exact to the nanosecond; too large a value is `never`.
std::optional<Nanos> parse_duration(std::string_view text);

/// "600/s" or "100/10s", with a count of at most 10^12.
std::optional<Rate> parse_rate(std::string_view text);

/// Short text that `parse_duration` turns back into exactly `duration`.
std::string exact_duration(Nanos duration);

}  // namespace retrysim
