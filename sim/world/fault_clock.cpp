#include "sim/world/fault_clock.hpp"

#include <algorithm>
#include <cmath>

#include "sim/engine/errors.hpp"

namespace retrysim {

void FaultClock::reset(RandomKey key) {
  if (fault_->mean_up == 0) return;
  key_ = key;
  changes_ = 0;
  next_change_ = fault_->from;
  // The first spell is an outage as often as any later moment is in one. `change` flips this.
  const auto down = static_cast<double>(fault_->mean_down);
  down_ = key.uniform(Purpose::outage) >= down / (down + static_cast<double>(fault_->mean_up));
}

[[gnu::noinline]] void FaultClock::change() {
  if (++changes_ > 100'000'000) {
    throw JobError(
        "a random outage came and went a hundred million times in one run: raise its \"mean_up\" "
        "and \"mean_down\", or give it an \"until\"");
  }
  down_ = !down_;
  const auto spell = Distribution::exponential(down_ ? fault_->mean_down : fault_->mean_up);
  next_change_ = saturating_add(next_change_, spell.sample(key_, Purpose::outage, changes_));
}

[[gnu::noinline]] Nanos finish_time(const std::vector<Slowdown>& slowdowns, Nanos start,
                                    Nanos work) {
  Nanos now = start;
  for (const Slowdown& slowdown : slowdowns) {
    if (slowdown.until <= now) continue;
    if (now < slowdown.from) {
      if (work <= slowdown.from - now) break;
      work -= slowdown.from - now;
      now = slowdown.from;
    }
    if (!std::isinf(slowdown.factor)) {
      const Nanos slowed = to_nanos(static_cast<double>(work) * slowdown.factor);
      if (slowed <= slowdown.until - now) return now + slowed;
      work -= std::min(work, to_nanos(static_cast<double>(slowdown.until - now) / slowdown.factor));
    }
    now = slowdown.until;
  }
  return saturating_add(now, work);
}

}  // namespace retrysim
