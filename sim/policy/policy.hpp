#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/policy/backoff.hpp"
#include "sim/policy/breaker.hpp"
#include "sim/policy/budget.hpp"
#include "sim/policy/deadline.hpp"
#include "sim/policy/money.hpp"
#include "sim/policy/retry_after.hpp"
#include "sim/policy/retry_rule.hpp"
#include "sim/policy/throttle.hpp"

namespace retrysim {

constexpr std::uint32_t unlimited_attempts = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t max_layers = 16;

enum class KeyScope : std::uint8_t { none, per_attempt, per_call, by_payload };

/// One layer, from the outside in: deadline, retry loop, throttle, breaker, timeout.
struct LayerSettings {
  std::string name;
  std::uint32_t max_attempts = 1;
  Nanos timeout = never;
  Deadline deadline;
  Nanos hedge_after = never;
  Money max_cost = no_cost_limit;
  KeyScope idempotency_key = KeyScope::none;
  FailureList retry_on = FailureList::transient();
  std::optional<FailureList> retry_writes_on;
  Backoff backoff;
  RetryAfter retry_after;
  std::optional<BreakerSettings> breaker;
  std::optional<BudgetSettings> retry_budget;
  std::optional<ThrottleSettings> throttle;
  /// Called from several threads at once.
  std::function<std::unique_ptr<RetryRule>()> make_rule;

  [[nodiscard]] const FailureList& retry_list(bool write) const {
    return write && retry_writes_on ? *retry_writes_on : retry_on;
  }
  [[nodiscard]] bool draws_jitter() const {
    return backoff.jitter.is_random() || retry_after.jitter.is_random() || make_rule != nullptr;
  }
};

/// Immutable while it runs, and shared by all threads.
struct Policy {
  std::string name;
  std::string description;
  /// Outermost first. Each attempt of a layer is one whole call of the next.
  std::vector<LayerSettings> layers;
  /// Self-contained JSON, with `extends` and `wraps` resolved. Empty for a policy made in C++.
  std::string source;
};

}  // namespace retrysim
