// Whether a layer lets an attempt go, and whether and when it tries again.
#include <algorithm>

#include "sim/policy/layer.hpp"

namespace retrysim {

[[gnu::noinline]] bool Layer::admit(LayerCall& state) {
  Call& call = *state.call;
  Result rejection;
  if (throttle_settings_ != nullptr &&
      !throttles_[call.client].admit(*throttle_settings_, now(),
                                     call.draws.uniform(Purpose::throttle, call.other_draws++))) {
    rejection.ending = Ending::throttled;
  } else {
    if (breaker_settings_ == nullptr) return true;
    Breaker& breaker = breakers_[call.client];
    const Breaker::Epoch before = breaker.epoch();
    const bool admitted = breaker.admit(*breaker_settings_, now());
    if (breaker.epoch() != before) {
      context_.listener.breaker_changed(call, settings_, breaker.state());
    }
    if (admitted) return true;
    rejection = {.ending = Ending::breaker_open, .breaker_open_for = breaker.time_left_open(now())};
  }
  context_.listener.rejected(call, settings_, rejection);
  if (budget_settings_ != nullptr && state.tries > 1) budgets_[call.client].retry_ended();
  fail(state, rejection);
  return false;
}

[[gnu::flatten, gnu::noinline]] void Layer::record_health(const Attempt& attempt,
                                                          const Result* result) {
  Call& call = *attempt.owner->call;
  const auto counted = [&](const std::optional<FailureList>& counts) {
    return !result->ok() && (counts ? *counts : settings_.retry_on).matches(*result);
  };
  if (throttle_settings_ != nullptr && result != nullptr) {
    throttles_[call.client].record(*throttle_settings_, now(),
                                   !counted(throttle_settings_->counts));
  }
  if (breaker_settings_ == nullptr) return;

  auto verdict = Breaker::Verdict::ignored;
  if (result != nullptr && counted(breaker_settings_->counts)) {
    verdict = Breaker::Verdict::failure;
  } else if (result != nullptr && (result->ok() || breaker_settings_->uncounted ==
                                                       BreakerSettings::Uncounted::success)) {
    verdict = Breaker::Verdict::success;
  }
  Breaker& breaker = breakers_[call.client];
  const Breaker::Epoch before = breaker.epoch();
  breaker.record(*breaker_settings_, attempt.breaker_epoch, verdict, now() - attempt.started,
                 now());
  if (breaker.epoch() != before) {
    context_.listener.breaker_changed(call, settings_, breaker.state());
  }
}

inline std::optional<Stop> Layer::check_attempts(const LayerCall& state) const {
  const Call& call = *state.call;
  if (breaker_settings_ != nullptr && breakers_[call.client].time_left_open(now()) > 0 &&
      !settings_.retry_list(call.write).matches({.ending = Ending::breaker_open})) {
    return Stop::breaker;
  }
  if (state.tries >= settings_.max_attempts) return Stop::attempts;
  return std::nullopt;
}

/// The budget comes last, because passing it takes from it.
inline std::optional<Stop> Layer::check_resources(LayerCall& state, const Result& failure,
                                                  Nanos wait) {
  if (!settings_.deadline.allows_retry(now() - state.started, wait, settings_.timeout)) {
    return Stop::deadline;
  }
  if (const auto stop = check_cost(*state.call)) return stop;
  if (budget_settings_ == nullptr) return std::nullopt;
  const std::int64_t cost =
      choose(budget_settings_->cost_by_failure, failure, budget_settings_->retry_cost);
  if (!budgets_[state.call->client].take_retry(*budget_settings_, cost, now())) {
    return Stop::retry_budget;
  }
  state.last_retry_cost = cost;
  return std::nullopt;
}

std::optional<Stop> Layer::check_cost(const Call& call) const {
  if (!call.priced) return std::nullopt;
  if (call.cost_with_next > max_cost_) return Stop::max_cost;
  return call.cost_with_next > call.ceiling ? std::optional(Stop::workflow_cost) : std::nullopt;
}

inline double Layer::draw_jitter(Call& call) {
  if (!draws_jitter_) return 0;
  const double draw = context_.jitter != nullptr
                          ? context_.jitter->draw()
                          : call.draws.uniform(Purpose::jitter, call.jitter_draws);
  ++call.jitter_draws;
  return draw;
}

/// Asks the rule that a C++ user has written.
[[gnu::noinline]] void Layer::consult_rule(LayerCall& state, const Result& failure) {
  Call& call = *state.call;
  const auto wait = rules_[call.client]->wait_after(
      {failure, state.tries, call.write, now(), now() - state.started, draw_jitter(call)});
  if (const auto stop = wait ? check_attempts(state) : Stop::not_retryable) {
    give_up(state, failure, *stop);
  } else {
    retry(state, failure, std::max<Nanos>(wait.value_or(0), 0), WaitReason::rule);
  }
}

[[gnu::flatten, gnu::noinline]] void Layer::fail(LayerCall& state, const Result& failure) {
  Call& call = *state.call;
  const bool retryable = settings_.retry_list(call.write).matches(failure);
  if (budget_settings_ != nullptr && retryable) {
    budgets_[call.client].attempt_failed(*budget_settings_);
  }
  if (state.in_flight != nullptr) {
    if (!retryable) queue_.cancel(state);  // no more hedges, but those in flight may still win
    return;
  }
  queue_.cancel(state);
  if (!rules_.empty()) {
    consult_rule(state, failure);
    return;
  }
  if (const auto stop = retryable ? check_attempts(state) : Stop::not_retryable) {
    give_up(state, failure, *stop);
    return;
  }

  // Both jitters share a draw, so that max(backoff, Retry-After) can be jittered as a whole.
  const double draw = draw_jitter(call);
  const Backoff& backoff = settings_.backoff;
  Nanos wait = backoff.wait(choose(backoff.base_by_failure, failure, backoff.base), state.tries,
                            draw, state.backoff_memory);
  WaitReason reason = wait == 0 ? WaitReason::immediate : WaitReason::backoff;
  if (failure.has_retry_after()) {
    const auto obeyed = settings_.retry_after.wait(wait, failure.retry_after, draw);
    if (!obeyed) {
      give_up(state, failure, Stop::retry_after);
      return;
    }
    if (*obeyed != wait) reason = WaitReason::retry_after;
    wait = *obeyed;
  }
  retry(state, failure, wait, reason);
}

inline void Layer::retry(LayerCall& state, const Result& failure, Nanos wait, WaitReason reason) {
  if (const auto stop = check_resources(state, failure, wait)) {
    give_up(state, failure, *stop);
    return;
  }
  context_.listener.retry_planned(*state.call, settings_, failure, wait, reason);
  state.waiting_since = now();
  // Queued even when the wait is 0, so that the stack stays shallow and other clients get a turn.
  queue_.schedule_in(state, wait, ranks_.send());
}

[[gnu::noinline]] void Layer::hedge(LayerCall& state) {
  const Result no_answer_yet{.ending = Ending::timeout};
  if (check_attempts(state) || check_resources(state, no_answer_yet, 0)) return;
  context_.listener.retry_planned(*state.call, settings_, no_answer_yet, 0, WaitReason::hedge);
  begin_attempt(state);
}

}  // namespace retrysim
