#include "sim/policy/breaker.hpp"

#include <algorithm>

namespace retrysim {

bool Breaker::admit(const BreakerSettings& settings, Nanos now) {
  if (state_ == State::closed) return true;
  if (time_left_open(now) > 0) return false;
  if (state_ == State::open) enter(State::half_open);
  if (probes_admitted_ == settings.probes) return false;
  ++probes_admitted_;
  return true;
}

void Breaker::record(const BreakerSettings& settings, Epoch admitted_in, Verdict verdict,
                     Nanos latency, Nanos now) {
  if (admitted_in != epoch_) return;
  if (verdict == Verdict::ignored) {
    if (state_ == State::half_open) --probes_admitted_;
    return;
  }
  const bool failed = verdict == Verdict::failure;
  const bool slow = latency > settings.slow_after;
  const State next = state_ == State::closed ? judge_closed(settings, failed, slow, now)
                                             : judge_probe(settings, failed, slow, now);
  if (next == state_) return;
  enter(next);
  open_until_ = saturating_add(now, settings.open_for);
}

Breaker::State Breaker::judge_closed(const BreakerSettings& settings, bool failed, bool slow,
                                     Nanos now) {
  if (settings.failures != 0) {
    failures_in_a_row_ = failed ? failures_in_a_row_ + 1 : 0;
    return failures_in_a_row_ >= settings.failures ? State::open : State::closed;
  }
  recent_.add(settings.window, now, failed, slow);
  if (settings.only_on_failure && !failed) return State::closed;
  return recent_.size() >= settings.min_calls && rates_reached(settings) ? State::open
                                                                         : State::closed;
}

Breaker::State Breaker::judge_probe(const BreakerSettings& settings, bool failed, bool slow,
                                    Nanos now) {
  recent_.add({}, now, failed, slow);
  if (settings.probe_rule == BreakerSettings::ProbeRule::all) {
    if (failed || slow) return State::open;
    return recent_.size() == settings.probes ? State::closed : State::half_open;
  }
  if (recent_.size() < std::min(settings.probes, settings.min_calls)) return State::half_open;
  return rates_reached(settings) ? State::open : State::closed;
}

bool Breaker::rates_reached(const BreakerSettings& settings) const {
  const auto reached = [this](std::size_t mark, std::int64_t rate) {
    return rate != 0 && recent_.marked(mark) * million >= rate * recent_.size();
  };
  return reached(0, settings.failure_rate) || reached(1, settings.slow_rate);
}

void Breaker::enter(State state) {
  state_ = state;
  ++epoch_;
  recent_.clear();
  failures_in_a_row_ = 0;
  probes_admitted_ = 0;
}

}  // namespace retrysim
