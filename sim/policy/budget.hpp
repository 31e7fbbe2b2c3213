#pragma once

#include <cstdint>
#include <vector>

#include "sim/policy/failure_list.hpp"
#include "sim/policy/window.hpp"

namespace retrysim {

/// Tokens and ratios are in millionths, so that ten credits of 0.1 make exactly one retry.
struct BudgetSettings {
  enum class Kind : std::uint8_t { bucket, ratio, concurrent };
  Kind kind = Kind::bucket;

  std::int64_t size = 0;
  std::int64_t retry_cost = million;
  std::vector<ByFailure<std::int64_t>> cost_by_failure;
  std::int64_t failure_cost = 0;
  std::int64_t retry_above = -1;
  std::int64_t success_credit = 0;
  bool refund = false;

  std::int64_t ratio = 0;
  Nanos window = never;
  std::uint32_t min_retries = 0;

  std::uint32_t concurrent = 0;
  std::int64_t concurrent_ratio = 0;
};

/// One client's allowance of retries to one dependency.
class Budget {
 public:
  void call_began(const BudgetSettings& settings, Nanos now);
  void call_ended() { --open_calls_; }
  /// `last_cost` is what the call's last retry took, or 0 if it made none.
  void call_succeeded(const BudgetSettings& settings, std::int64_t last_cost);
  void attempt_failed(const BudgetSettings& settings);

  /// If it allows the retry, call `retry_ended` once that is over or abandoned.
  bool take_retry(const BudgetSettings& settings, std::int64_t cost, Nanos now);
  void retry_ended() { --open_retries_; }

  void describe(const BudgetSettings& settings, Digest& digest) const {
    digest.add(spent_, open_calls_, open_retries_);
    recent_.describe({.duration = settings.window}, digest);
  }

 private:
  bool allows_retry(const BudgetSettings& settings, std::int64_t cost, Nanos now);

  std::int64_t spent_ = 0;  // how far the bucket is from full
  Window recent_;           // calls, and retries, which are marked
  std::int32_t open_calls_ = 0;
  std::int32_t open_retries_ = 0;
};

}  // namespace retrysim
