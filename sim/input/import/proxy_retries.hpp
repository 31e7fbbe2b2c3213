// How Envoy retries. Istio's configs compile to the same settings, with other defaults.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/engine/time.hpp"
#include "sim/input/import/failures.hpp"
#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

struct ProxyRetries {
  std::uint32_t retries = 0;  // after the first attempt
  Failures retry_on;
  Nanos route_timeout = 0;  // 0 is none, here and below
  Nanos per_try_timeout = 0;
  bool hedges = false;  // on the per-try timeout
  Nanos base_interval = 25 * millisecond;
  Nanos max_interval = 0;
  Json retry_after;
  Location where;

  [[nodiscard]] bool ever_retries() const { return retries > 0 && (hedges || !retry_on.empty()); }
};

constexpr std::uint32_t max_proxy_retries = 999'999'999;

/// What these words of a `retry_on` match. `statuses` are those of "retriable-status-codes".
Failures proxy_conditions(const std::vector<std::string>& words, const std::vector<Json>& statuses,
                          const Location& where, Remarks& remarks);

/// A limit on concurrent retries that grows with the open calls. Either argument may be null.
Json proxy_budget(const Json& percent, const Json& least, const Location& where, Remarks& remarks);
/// A fixed one.
Json proxy_retry_limit(std::uint32_t concurrent);

Json proxy_policy(const ProxyRetries& proxy, Remarks& remarks);

}  // namespace retrysim::importing
