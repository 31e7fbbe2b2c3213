#pragma once

#include <cstdint>
#include <optional>

#include "sim/policy/failure_list.hpp"
#include "sim/policy/window.hpp"

namespace retrysim {

/// Rates are in millionths, so that "at or above" is exact.
struct BreakerSettings {
  enum class ProbeRule : std::uint8_t { all, rate };
  enum class Uncounted : std::uint8_t { ignore, success };

  std::uint32_t failures = 0;  // in a row; 0 if the breaker goes by rates
  std::int64_t failure_rate = 0;
  std::int64_t slow_rate = 0;
  Nanos slow_after = never;
  WindowSize window;
  std::uint32_t min_calls = 1;
  bool only_on_failure = false;  // otherwise a success that fills `min_calls` can open it
  Nanos open_for = 0;
  std::uint32_t probes = 1;
  ProbeRule probe_rule = ProbeRule::all;
  std::optional<FailureList> counts;  // the layer's `retry_on` if absent
  Uncounted uncounted = Uncounted::ignore;
};

/// One client's breaker for one dependency. It has no timer: it becomes half-open when asked.
class Breaker {
 public:
  enum class State : std::uint8_t { closed, open, half_open };
  enum class Verdict : std::uint8_t { success, failure, ignored };
  /// Changes with every change of state, so that late results can be told apart.
  using Epoch = std::uint32_t;

  /// Whether an attempt may go now. If so, report its end with the `epoch()` after this call.
  bool admit(const BreakerSettings& settings, Nanos now);
  void record(const BreakerSettings& settings, Epoch admitted_in, Verdict verdict, Nanos latency,
              Nanos now);

  [[nodiscard]] Nanos time_left_open(Nanos now) const {
    return state_ == State::open && now < open_until_ ? open_until_ - now : 0;
  }
  void describe(const BreakerSettings& settings, Digest& digest) const {
    digest.add(state_, time_left_open(digest.now()), failures_in_a_row_, probes_admitted_);
    recent_.describe(settings.window, digest);
  }
  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] Epoch epoch() const { return epoch_; }

 private:
  void enter(State state);
  [[nodiscard]] bool rates_reached(const BreakerSettings& settings) const;
  [[nodiscard]] State judge_closed(const BreakerSettings& settings, bool failed, bool slow,
                                   Nanos now);
  [[nodiscard]] State judge_probe(const BreakerSettings& settings, bool failed, bool slow,
                                  Nanos now);

  Window recent_;  // marks: failed, slow
  Nanos open_until_ = 0;
  Epoch epoch_ = 0;
  std::uint32_t failures_in_a_row_ = 0;
  std::uint32_t probes_admitted_ = 0;
  State state_ = State::closed;
};

constexpr std::array<std::string_view, 3> breaker_state_names{"closed", "open", "half_open"};
constexpr std::string_view name_of(Breaker::State state) {
  return breaker_state_names[static_cast<std::size_t>(state)];
}

}  // namespace retrysim
