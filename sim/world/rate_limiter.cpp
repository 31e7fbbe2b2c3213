#include "sim/world/rate_limiter.hpp"

#include <algorithm>

namespace retrysim {

RateLimiter::Bucket::Bucket(const std::optional<Rate>& limit, std::uint32_t burst) {
  if (!limit) return;
  unit = Wide{million} * limit->period;
  refill_per_nano = limit->millionths;
  size = burst != 0 ? unit * burst : refill_per_nano * limit->period;
}

void RateLimiter::Bucket::refill(Nanos elapsed) {
  used = std::max<Wide>(0, used - refill_per_nano * elapsed);
}

Nanos RateLimiter::Bucket::time_until_fits(std::int64_t amount) const {
  const Wide missing = used + unit * amount - size;
  if (missing <= 0) return 0;
  if (unit * amount > size || refill_per_nano == 0) return never;
  return saturate((missing + refill_per_nano - 1) / refill_per_nano);
}

void RateLimiter::reset() {
  requests_.used = tokens_.used = 0;
  refilled_at_ = 0;
}

Nanos RateLimiter::take(Nanos now, std::int64_t tokens) {
  requests_.refill(now - refilled_at_);
  tokens_.refill(now - refilled_at_);
  refilled_at_ = now;
  const Nanos wait = std::max(requests_.time_until_fits(1), tokens_.time_until_fits(tokens));
  if (wait == 0) {
    requests_.used += requests_.unit;
    tokens_.used += tokens_.unit * tokens;
  }
  return wait;
}

}  // namespace retrysim
