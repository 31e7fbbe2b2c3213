#include "sim/policy/backoff.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sim/engine/portable_math.hpp"

namespace retrysim {
namespace {

Nanos grown_delay(const Backoff& backoff, Nanos base, std::uint64_t retry) {
  if (backoff.step != 0) return saturate(base + Wide{backoff.step} * (retry - 1));
  if (base == 0 || backoff.factor == 1) return base;
  if (backoff.round_down == 0) {
    return to_nanos(static_cast<double>(base) * portable::power(backoff.factor, retry - 1));
  }
  // Libraries that count in whole milliseconds lose the remainder at every step.
  Nanos delay = base;
  for (std::uint64_t n = 1; n < retry && delay < backoff.cap; ++n) {
    const Nanos grown = to_nanos(static_cast<double>(delay) * backoff.factor);
    if (grown == never) return never;
    if (grown - grown % backoff.round_down <= delay) break;
    delay = grown - grown % backoff.round_down;
  }
  return delay;
}

// g(t) = 2^t tanh(sqrt(4t)); each wait is the rise of g since the last retry, over 1.4.
double polly_curve(double t) {
  const double decay = portable::exp(-2 * std::sqrt(4 * t));
  return portable::exp(t * std::numbers::ln2) * (1 - decay) / (1 + decay);
}

Nanos jittered_delay(const Backoff& backoff, Nanos base, std::uint64_t retry, double draw,
                     double& memory) {
  if (backoff.jitter.kind == Jitter::Kind::range) {
    return backoff.jitter.spread(std::min(grown_delay(backoff, base, retry), backoff.cap), draw);
  }
  const auto low = static_cast<double>(base);
  const double previous = memory;
  if (backoff.jitter.kind == Jitter::Kind::polly) {
    memory = polly_curve(static_cast<double>(retry - 1) + draw);
    return std::min(to_nanos(low * (memory - previous) / 1.4), backoff.cap);
  }
  const double high = 3 * (retry == 1 ? low : previous);
  const Nanos delay = std::min(to_nanos(low + draw * (high - low)), backoff.cap);
  memory = static_cast<double>(delay);
  return delay;
}

}  // namespace

Nanos Jitter::spread(Nanos delay, double draw) const {
  if (delay == never) return never;
  const double scale = low + draw * (high - low);
  const Nanos above = std::max(delay, from) - from;
  const Nanos scaled =
      saturating_add(from, scale == 1 ? above : to_nanos(static_cast<double>(above) * scale));
  return add == 0 ? scaled : saturating_add(scaled, to_nanos(static_cast<double>(add) * draw));
}

Nanos Backoff::wait(Nanos first_delay, std::uint64_t retry, double draw, double& memory) const {
  Nanos delay = jittered_delay(*this, first_delay, retry, draw, memory);
  if (immediate_first && retry == 1) return 0;
  if (round_down != 0 && delay != never) delay -= delay % round_down;
  return std::min(std::max(delay, floor), ceiling);
}

}  // namespace retrysim
