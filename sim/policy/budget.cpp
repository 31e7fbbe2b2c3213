#include "sim/policy/budget.hpp"

#include <algorithm>

namespace retrysim {

void Budget::call_began(const BudgetSettings& settings, Nanos now) {
  ++open_calls_;
  if (settings.kind == BudgetSettings::Kind::ratio) {
    recent_.add({.duration = settings.window}, now, false);
  }
}

void Budget::call_succeeded(const BudgetSettings& settings, std::int64_t last_cost) {
  const std::int64_t credit =
      settings.refund && last_cost != 0 ? last_cost : settings.success_credit;
  spent_ = std::max<std::int64_t>(0, spent_ - credit);
}

void Budget::attempt_failed(const BudgetSettings& settings) {
  spent_ = std::min(settings.size, spent_ + settings.failure_cost);
}

bool Budget::allows_retry(const BudgetSettings& settings, std::int64_t cost, Nanos now) {
  if (settings.kind == BudgetSettings::Kind::bucket) {
    const std::int64_t balance = settings.size - spent_;
    return balance >= cost && balance > settings.retry_above;
  }
  if (settings.kind == BudgetSettings::Kind::concurrent) {
    return open_retries_ <
           std::max<std::int64_t>(settings.concurrent,
                                  open_calls_ * settings.concurrent_ratio / million);
  }
  recent_.expire({.duration = settings.window}, now);
  const std::int64_t calls = recent_.size() - recent_.marked();
  return recent_.marked() < settings.min_retries + calls * settings.ratio / million;
}

bool Budget::take_retry(const BudgetSettings& settings, std::int64_t cost, Nanos now) {
  if (!allows_retry(settings, cost, now)) return false;
  ++open_retries_;
  if (settings.kind == BudgetSettings::Kind::bucket) spent_ += cost;
  if (settings.kind == BudgetSettings::Kind::ratio) {
    recent_.add({.duration = settings.window}, now, true);
  }
  return true;
}

}  // namespace retrysim
