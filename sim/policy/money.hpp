#pragma once

#include <cstdint>
#include <limits>

namespace retrysim {

/// In 10^-12 of the rate card's currency, so that the price of a single token is exact.
using Money = std::int64_t;

constexpr double money_per_unit = 1e12;
constexpr Money no_cost_limit = std::numeric_limits<Money>::max();

}  // namespace retrysim
