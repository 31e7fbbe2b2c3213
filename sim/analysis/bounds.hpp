#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/policy/policy.hpp"

namespace retrysim {

struct WaitRange {
  Nanos shortest = 0;
  Nanos longest = 0;
};

/// The backoff before retries 1 to `count`, over all jitter draws and kinds of failure.
std::vector<WaitRange> wait_ranges(const Backoff& backoff, std::size_t count);

/// The longest wait that a Retry-After can cause when the backoff is `backoff`.
Nanos longest_retry_after(const RetryAfter& retry_after, Nanos backoff);

/// Limits that one call cannot pass, whatever the server does. They follow from the settings
/// alone, so a breaker, a budget or a failure list may keep a call well short of them.
struct WorstCase {
  std::optional<double> requests;  // none if there is no limit
  Nanos time = never;
};

WorstCase worst_case(const Policy& policy);

/// The attempts after which a layer's own breaker stops a lone call whose attempts all fail, if
/// that is before `max_attempts`.
std::optional<std::uint32_t> attempts_until_breaker(const LayerSettings& layer);

}  // namespace retrysim
