#include "sim/policy/retry_after.hpp"

#include <algorithm>

namespace retrysim {

std::optional<Nanos> RetryAfter::wait(Nanos backoff, Nanos asked, double draw) const {
  if (mode == Mode::ignore || (asked == 0 && ignore_zero)) return backoff;
  if (asked > max && above_max == AboveMax::give_up) return std::nullopt;
  if (asked > max && above_max == AboveMax::ignore) return backoff;
  const Nanos obeyed =
      std::min(jitter.spread(std::min(asked, max), draw), saturating_add(backoff, max_extra));
  return mode == Mode::replace ? obeyed : std::max(obeyed, backoff);
}

}  // namespace retrysim
