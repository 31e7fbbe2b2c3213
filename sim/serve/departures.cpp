#include "sim/serve/departures.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "sim/serve/replay.hpp"

namespace retrysim {
namespace {

using Kind = Departure::Kind;

/// Delays can only lengthen a wait that follows an answer, but timers may fire a little early.
constexpr Nanos timer_slack = 5 * millisecond;

Nanos length_of(const PastAttempt& attempt) { return attempt.end - attempt.start; }

Departure::KeyUse key_use(const PastAttempt& attempt) {
  using enum Departure::KeyUse;
  return attempt.key == no_key ? none : attempt.reuses_key ? reused : fresh;
}

using Calls = std::vector<const PastCall*>;

Calls calls_at(const std::vector<std::vector<PastCall>>& histories, std::size_t index) {
  Calls calls;
  for (const std::vector<PastCall>& history : histories) {
    if (index < history.size()) calls.push_back(&history[index]);
  }
  return calls;
}

/// Follows one real call, attempt by attempt, beside those of its replays that have got as far.
class Comparison {
 public:
  Comparison(const PastCall& real, Calls closest, Calls extremes, const Prediction& prediction,
             std::vector<Departure>& found)
      : real_(real),
        replays_(std::move(closest)),
        extremes_(std::move(extremes)),
        prediction_(prediction),
        found_(found) {}

  void run() {
    for (; index_ < real_.attempts.size(); ++index_) {
      const std::optional<Stop> stop = replays_[0]->stop;
      if (!narrow([&](const PastCall& call) { return call.attempts.size() > index_; })) {
        add(Kind::extra_attempt).stop = stop;
        return;
      }
      if (index_ > 0) compare_wait();
      compare_key();
      if (!compare_ending()) return;
    }
    if (prediction_.client_finished && !real_.succeeded &&
        !narrow([&](const PastCall& call) { return call.attempts.size() == index_; })) {
      add(Kind::missing_attempt);
    }
  }

 private:
  using Test = std::function<bool(const PastCall&)>;

  /// Keeps the replays that pass, unless none does.
  bool narrow(const Test& test) {
    const auto fails = [&](const PastCall* call) { return !test(*call); };
    if (std::all_of(replays_.begin(), replays_.end(), fails)) return false;
    std::erase_if(replays_, fails);
    return true;
  }

  Departure& add(Kind kind) { return found_.emplace_back(Departure{kind, real_.id, index_ + 1}); }

  void compare_time(Kind kind, const Calls& replays,
                    const std::function<Nanos(const PastCall&)>& measure, Nanos early) {
    Departure result{kind, real_.id, index_ + 1, measure(real_), never, 0};
    for (const PastCall* call : replays) {
      result.shortest = std::min(result.shortest, measure(*call));
      result.longest = std::max(result.longest, measure(*call));
    }
    if (result.observed < result.shortest - early ||
        result.observed - prediction_.tolerance > result.longest) {
      found_.push_back(result);
    }
  }

  void compare_wait() {
    const Nanos tolerance = prediction_.tolerance;
    Calls all = replays_;
    std::copy_if(extremes_.begin(), extremes_.end(), std::back_inserter(all),
                 [&](const PastCall* call) { return call->attempts.size() > index_; });
    const auto overlaps = [&](const PastCall* call) { return !wait_before(*call, index_); };
    if (overlaps(&real_) || std::any_of(all.begin(), all.end(), overlaps)) {
      const auto spacing = [&](const PastCall& call) {
        return call.attempts[index_].start - call.attempts[index_ - 1].start;
      };
      compare_time(Kind::spacing, all, spacing, tolerance);
      return;
    }
    compare_time(
        Kind::wait, all,
        [&](const PastCall& call) { return wait_before(call, index_).value_or(0); },
        real_.attempts[index_ - 1].cut ? tolerance : std::min(tolerance, timer_slack));
  }

  void compare_key() {
    const Departure::KeyUse observed = key_use(real_.attempts[index_]);
    const Departure::KeyUse expected = key_use(replays_[0]->attempts[index_]);
    if (observed == expected || std::exchange(key_departed_, true)) return;
    Departure& departure = add(Kind::key);
    departure.observed_key = observed;
    departure.expected_key = expected;
  }

  /// False if the client and the policy learned different things, so that the rest cannot compare.
  bool compare_ending() {
    const PastAttempt& real = real_.attempts[index_];
    if (real.cut == Cut::clock_stopped) return false;
    const auto gave_up = [&](const PastCall& call) {
      const std::optional<Cut> cut = call.attempts[index_].cut;
      return cut && cut != Cut::hedge_lost;
    };
    const auto length = [&](const PastCall& call) { return length_of(call.attempts[index_]); };
    if (narrow([&](const PastCall& call) { return gave_up(call) == gave_up(real_); })) {
      if (gave_up(real_)) compare_time(Kind::timeout, replays_, length, prediction_.tolerance);
      return true;
    }
    Departure& departure = add(gave_up(real_) ? Kind::left_early : Kind::timeout);
    departure.observed = length_of(real);
    if (!gave_up(real_)) departure.shortest = departure.longest = length(*replays_[0]);
    return false;
  }

  const PastCall& real_;
  Calls replays_;
  Calls extremes_;
  const Prediction& prediction_;
  std::vector<Departure>& found_;
  std::size_t index_ = 0;
  bool key_departed_ = false;
};

}  // namespace

std::vector<Departure> departures(const std::vector<PastCall>& calls,
                                  const std::vector<std::uint64_t>& payloads,
                                  const Prediction& prediction) {
  const Replays replays = replay(calls, payloads, prediction.policy, prediction.tolerance);
  std::vector<Departure> found;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    Calls closest = calls_at(replays.closest, index);
    if (closest.empty()) {
      found.push_back({.kind = Kind::extra_attempt, .call_id = calls[index].id, .attempt = 1});
      break;
    }
    Comparison(calls[index], std::move(closest), calls_at(replays.extremes, index), prediction,
               found)
        .run();
  }
  return found;
}

}  // namespace retrysim
