// The parts of a policy that decide how long it waits, and those that protect its dependency.
#pragma once

#include "sim/input/value_formats.hpp"
#include "sim/policy/policy.hpp"

namespace retrysim::formats {

Format<Backoff> backoff();
Format<RetryAfter> retry_after();
Format<Deadline> deadline();

Format<BreakerSettings> breaker();
Format<BudgetSettings> retry_budget();
Format<ThrottleSettings> throttle();

/// A list of `{"on": FAILURES, KEY: VALUE}`.
template <class Value>
Format<std::vector<ByFailure<Value>>> by_failure(const std::string& key, Format<Value> value) {
  return list(
      Object<ByFailure<Value>>("a case")
          .key("on", failure_list(), &ByFailure<Value>::on, "The failures that it is for.")
          .required()
          .key(key, std::move(value), &ByFailure<Value>::value, "The value after one of them.")
          .required()
          .format(),
      1, 16);
}

}  // namespace retrysim::formats
