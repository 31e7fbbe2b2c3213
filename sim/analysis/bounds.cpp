#include "sim/analysis/bounds.hpp"

#include <algorithm>

namespace retrysim {
namespace {

/// Beyond this many retries, each wait is taken to be as long as any can be.
constexpr std::size_t retries_listed = 100'000;

Nanos longest_backoff(const Backoff& backoff) {
  double memory = 0;
  Nanos base = backoff.base;
  for (const auto& item : backoff.base_by_failure) base = std::max(base, item.value);
  if (backoff.jitter.kind == Jitter::Kind::range) {
    return backoff.wait(base, unlimited_attempts, 1, memory);
  }
  return std::min(std::max(backoff.cap, backoff.floor), backoff.ceiling);
}

Nanos with_retry_after(const LayerSettings& layer, Nanos backoff) {
  return layer.make_rule ? never
                         : std::max(backoff, longest_retry_after(layer.retry_after, backoff));
}

/// None if there is no limit.
std::optional<std::uint32_t> most_attempts(const LayerSettings& layer,
                                           const std::vector<WaitRange>& waits, Nanos window) {
  const bool can_skip_backoff = layer.retry_after.mode == RetryAfter::Mode::replace ||
                                layer.hedge_after != never || layer.make_rule;
  Nanos age = 0;
  for (std::size_t retry = 0; retry < waits.size() && !can_skip_backoff; ++retry) {
    if (!layer.deadline.allows_retry(age, waits[retry].shortest, layer.timeout)) return retry + 1;
    age = saturating_add(age, waits[retry].shortest);
    if (age > window) return retry + 1;
  }
  if (layer.max_attempts == unlimited_attempts) return std::nullopt;
  return layer.max_attempts;
}

Nanos within_deadline(const Deadline& deadline, Nanos attempt, Nanos wait) {
  switch (deadline.mode) {
    case Deadline::Mode::cancel:
      return deadline.limit;
    case Deadline::Mode::reserve:
      return std::max(deadline.limit, attempt);
    case Deadline::Mode::before_wait:
      return saturating_add(deadline.limit, attempt);
    case Deadline::Mode::after_attempt:
      break;
  }
  return saturating_add(saturating_add(deadline.limit, wait), attempt);
}

/// `window` is the time after which an outer layer cuts this one.
WorstCase layer_worst_case(const std::vector<LayerSettings>& layers, std::size_t index,
                           Nanos window) {
  if (index == layers.size()) return {1, never};
  const LayerSettings& layer = layers[index];
  const WorstCase inner = layer_worst_case(
      layers, index + 1, std::min({window, layer.timeout, layer.deadline.cuts_at()}));
  const Nanos attempt = std::min(layer.timeout, inner.time);
  const auto waits =
      wait_ranges(layer.backoff, std::min<std::size_t>(layer.max_attempts - 1, retries_listed));
  const auto attempts = most_attempts(layer, waits, window);

  Wide time = attempts ? Wide{attempt} * *attempts : never;
  Nanos longest_wait = 0;
  const std::size_t retries = attempts.value_or(unlimited_attempts) - 1;
  for (std::size_t retry = 0; retry < std::min(retries, waits.size()); ++retry) {
    const Nanos wait = with_retry_after(layer, waits[retry].longest);
    longest_wait = std::max(longest_wait, wait);
    time += wait;
  }
  if (retries > waits.size()) {
    longest_wait = std::max(longest_wait, with_retry_after(layer, longest_backoff(layer.backoff)));
    time += Wide{longest_wait} * (retries - waits.size());
  }
  WorstCase worst{
      .time = std::min(saturate(time), within_deadline(layer.deadline, attempt, longest_wait))};
  if (attempts && inner.requests) worst.requests = *attempts * *inner.requests;
  return worst;
}

}  // namespace

std::vector<WaitRange> wait_ranges(const Backoff& backoff, std::size_t count) {
  std::vector<Nanos> bases{backoff.base};
  for (const auto& item : backoff.base_by_failure) bases.push_back(item.value);
  std::vector<WaitRange> ranges(count, {never, 0});
  for (const Nanos base : bases) {
    // A wait is monotonic in its own draw and in those before it, so the ends are enough.
    for (const double earlier_draws : {0.0, 1.0}) {
      double memory = 0;
      for (std::size_t retry = 0; retry < count; ++retry) {
        for (const double draw : {0.0, 1.0}) {
          double scratch = memory;
          const Nanos wait = backoff.wait(base, retry + 1, draw, scratch);
          ranges[retry] = {std::min(ranges[retry].shortest, wait),
                           std::max(ranges[retry].longest, wait)};
        }
        (void)backoff.wait(base, retry + 1, earlier_draws, memory);
      }
    }
  }
  return ranges;
}

Nanos longest_retry_after(const RetryAfter& retry_after, Nanos backoff) {
  return retry_after.wait(backoff, retry_after.max, 1).value_or(backoff);
}

WorstCase worst_case(const Policy& policy) { return layer_worst_case(policy.layers, 0, never); }

std::optional<std::uint32_t> attempts_until_breaker(const LayerSettings& layer) {
  if (!layer.breaker || layer.breaker->counts ||
      layer.retry_on.matches({.ending = Ending::breaker_open})) {
    return std::nullopt;
  }
  const std::uint32_t failures = layer.breaker->failures;
  if (failures == 0 || failures >= layer.max_attempts) return std::nullopt;
  return failures;
}

}  // namespace retrysim
