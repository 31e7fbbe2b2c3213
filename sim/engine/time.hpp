#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace retrysim {

/// A duration, or an instant counted from the start of a run. Never negative.
using Nanos = std::int64_t;

/// Holds sums of durations and money without overflow or rounding.
__extension__ using Wide = __int128;

constexpr Nanos never = std::numeric_limits<Nanos>::max();
constexpr Nanos microsecond = 1000;
constexpr Nanos millisecond = 1000 * microsecond;
constexpr Nanos second = 1000 * millisecond;
constexpr Nanos minute = 60 * second;
constexpr Nanos hour = 60 * minute;
constexpr Nanos day = 24 * hour;

constexpr Nanos saturating_add(Nanos a, Nanos b) {
  Nanos sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? never : sum;
}

constexpr Nanos saturate(Wide value) { return value > never ? never : static_cast<Nanos>(value); }

/// Rounds to the nearest nanosecond. Negative values become 0; huge ones and NaN become `never`.
constexpr Nanos to_nanos(double value) {
  if (!(value < 0x1p63)) [[unlikely]] {
    return never;
  }
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the value is positive, and llround is a call.
  return value > 0 ? static_cast<Nanos>(value + 0.5) : 0;
}

constexpr double to_milliseconds(Nanos time) { return static_cast<double>(time) / 1e6; }

/// `millionths` / 10^6 events in every `period`.
struct Rate {
  std::int64_t millionths = 0;
  Nanos period = second;

  [[nodiscard]] double per_second() const {
    return static_cast<double>(millionths) * 1e3 / static_cast<double>(period);
  }
};

constexpr std::int64_t million = 1'000'000;

/// For people, rounded to about four digits: "138ms", "2.488s", "1h30m", "never".
std::string duration_text(Nanos duration);

}  // namespace retrysim
