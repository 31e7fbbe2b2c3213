#include "sim/engine/time.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace retrysim {

std::string duration_text(Nanos duration) {
  if (duration == never) return "never";
  if (duration == 0) return "0ms";
  const auto in = [duration](Nanos unit) {
    return static_cast<double>(duration) / static_cast<double>(unit);
  };
  if (duration < millisecond) return fmt::format("{:.4g}us", in(microsecond));
  if (duration < second) return fmt::format("{:.4g}ms", in(millisecond));
  if (duration < 2 * minute) {
    return fmt::format("{:.{}g}s", in(second), duration < 10 * second ? 4 : 5);
  }

  constexpr std::array units{std::pair{day, 'd'}, std::pair{hour, 'h'}, std::pair{minute, 'm'},
                             std::pair{second, 's'}};
  Nanos rest = saturating_add(duration, second / 2);
  std::string text;
  for (const auto& [unit, letter] : units) {
    if (rest >= unit) text += fmt::format("{}{}", rest / unit, letter);
    rest %= unit;
  }
  return text;
}

}  // namespace retrysim
