// The life of calls and attempts in a layer. Whether and when to retry is in layer_decisions.cpp.
#include "sim/policy/layer.hpp"

#include <algorithm>

namespace retrysim {
namespace {

template <class Settings>
const Settings* if_present(const std::optional<Settings>& settings) {
  return settings ? &*settings : nullptr;
}

IdempotencyKey fresh_key(Call& call) { return combine(~call.draws.bits(), ++call.other_draws); }

}  // namespace

[[gnu::flatten]] void LayerCall::fire() {
  if (in_flight != nullptr) {
    layer->hedge(*this);
    return;
  }
  layer->context_.listener.waited(*call, layer->now() - waiting_since);
  layer->begin_attempt(*this);
}

void LayerCall::prefetch(bool further) const {
  further ? prefetch_record(call) : prefetch_record(this);
}

void LayerCall::cancel(Cut why) { layer->cancel(*this, why); }
void Attempt::fire() { owner->layer->expire(*this); }
[[gnu::flatten]] void Attempt::answer(const Result& result) {
  owner->layer->end_attempt(*this, result);
}

Layer::Layer(const Policy& policy, std::size_t index, LayerContext& context, Target& inner,
             Ranks ranks)
    : settings_(policy.layers[index]),
      context_(context),
      queue_(context.queue),
      inner_(inner),
      ranks_(ranks),
      inner_layers_(static_cast<Rank>(policy.layers.size() - 1 - index)),
      max_cost_(
          std::min_element(policy.layers.begin(), policy.layers.end(),
                           [](const auto& a, const auto& b) { return a.max_cost < b.max_cost; })
              ->max_cost),
      watches_health_(settings_.breaker || settings_.throttle),
      draws_jitter_(settings_.draws_jitter()),
      breaker_settings_(if_present(settings_.breaker)),
      budget_settings_(if_present(settings_.retry_budget)),
      throttle_settings_(if_present(settings_.throttle)) {}

void Layer::reset(std::size_t clients) {
  if (breaker_settings_ != nullptr) breakers_.assign(clients, {});
  if (budget_settings_ != nullptr) budgets_.assign(clients, {});
  if (throttle_settings_ != nullptr) throttles_.assign(clients, {});
  if (settings_.make_rule) {
    rules_.resize(clients);
    std::generate(rules_.begin(), rules_.end(), settings_.make_rule);
  }
}

void Layer::describe(Digest& digest, std::uint64_t most_attempts) const {
  // An outer layer also sees rejections by the breakers within it, which are not requests.
  const bool can_open =
      breaker_settings_ != nullptr &&
      (inner_layers_ > 0 ||
       std::max(breaker_settings_->failures, breaker_settings_->min_calls) <= most_attempts);
  if (can_open) breakers_[0].describe(*breaker_settings_, digest);
  if (budget_settings_ != nullptr) budgets_[0].describe(*budget_settings_, digest);
}

[[gnu::flatten]] Nanos Layer::start(Caller& caller, Call& call, IdempotencyKey key) {
  if (call.write && key == no_key) {
    if (settings_.idempotency_key == KeyScope::per_call) key = fresh_key(call);
    if (settings_.idempotency_key == KeyScope::by_payload) key = scramble(call.payload);
  }
  LayerCall& state = context_.calls.acquire();
  caller.work = &state;
  state.layer = this;
  state.caller = &caller;
  state.call = &call;
  state.in_flight = nullptr;
  state.started = now();
  state.key = key;
  state.backoff_memory = 0;
  state.last_retry_cost = 0;
  state.tries = 0;
  if (budget_settings_ != nullptr) budgets_[call.client].call_began(*budget_settings_, now());

  if (const auto stop = check_cost(call)) {
    give_up(state, {.ending = Ending::unaffordable, .stop = *stop}, *stop);
  } else {
    begin_attempt(state);
  }
  return never;
}

void Layer::begin_attempt(LayerCall& state) {
  ++state.tries;
  if (watches_health_ && !admit(state)) return;

  Call& call = *state.call;
  Attempt& attempt = context_.attempts.acquire();
  attempt.owner = &state;
  attempt.older = state.in_flight;
  attempt.link = &state.in_flight;
  if (attempt.older != nullptr) attempt.older->link = &attempt.older;
  state.in_flight = &attempt;
  attempt.started = now();
  attempt.is_retry = state.tries > 1;
  if (breaker_settings_ != nullptr) attempt.breaker_epoch = breakers_[call.client].epoch();
  if (settings_.hedge_after != never && state.tries < settings_.max_attempts) {
    queue_.schedule_in(state, settings_.hedge_after, ranks_.hedge(inner_layers_));
  }

  const bool key_each_try =
      settings_.idempotency_key == KeyScope::per_attempt && call.write && state.key == no_key;
  const auto generation = attempt.generation;
  const Nanos answer_by = inner_.start(attempt, call, key_each_try ? fresh_key(call) : state.key);
  if (attempt.generation != generation) return;  // answered already

  const Nanos timeout = saturating_add(now(), settings_.timeout);
  const Nanos deadline = saturating_add(state.started, settings_.deadline.cuts_at());
  if (answer_by <= std::min(timeout, deadline)) return;
  queue_.schedule(
      attempt, std::min(timeout, deadline),
      timeout <= deadline ? ranks_.timeout(inner_layers_) : ranks_.deadline(inner_layers_));
}

/// A null `result` means that the attempt was cancelled.
inline void Layer::release(Attempt& attempt, const Result* result) {
  queue_.cancel(attempt);
  *attempt.link = attempt.older;
  if (attempt.older != nullptr) attempt.older->link = attempt.link;
  if (watches_health_) record_health(attempt, result);
  if (budget_settings_ != nullptr && attempt.is_retry) {
    budgets_[attempt.owner->call->client].retry_ended();
  }
  ++attempt.generation;
  context_.attempts.release(attempt);
}

void Layer::end_attempt(Attempt& attempt, const Result& result) {
  LayerCall& state = *attempt.owner;
  release(attempt, &result);
  if (!result.ok()) {
    fail(state, result);
    return;
  }
  const std::uint32_t client = state.call->client;
  if (budget_settings_ != nullptr) {
    budgets_[client].call_succeeded(*budget_settings_, state.last_retry_cost);
  }
  if (!rules_.empty()) rules_[client]->call_succeeded(now());
  finish(state, result);
}

void Layer::expire(Attempt& attempt) {
  const Result timeout{.ending = Ending::timeout};
  if (now() - attempt.started < settings_.timeout) {
    give_up(*attempt.owner, timeout, Stop::deadline);
    return;
  }
  attempt.work->cancel(Cut::timeout);
  end_attempt(attempt, timeout);
}

[[gnu::noinline]] void Layer::give_up(LayerCall& state, Result failure, Stop stop) {
  // A call that ends on one of the client's own rejections or cost limits stops for that reason.
  if (failure.ending == Ending::breaker_open) {
    failure.stop = Stop::breaker;
  } else if (failure.ending == Ending::throttled) {
    failure.stop = Stop::throttle;
  } else if (failure.stop != Stop::max_cost && failure.stop != Stop::workflow_cost) {
    failure.stop = stop;
    if (stop == Stop::breaker) {
      failure.breaker_open_for = breakers_[state.call->client].time_left_open(now());
    }
  }
  finish(state, failure);
}

inline void Layer::close(LayerCall& state, Cut why) {
  queue_.cancel(state);
  while (Attempt* attempt = state.in_flight) {
    attempt->work->cancel(why);
    release(*attempt, nullptr);
  }
  if (budget_settings_ != nullptr) budgets_[state.call->client].call_ended();
  context_.calls.release(state);
}

void Layer::finish(LayerCall& state, const Result& result) {
  close(state, result.ok() ? Cut::hedge_lost : Cut::deadline);
  state.caller->answer(result);
}

void Layer::cancel(LayerCall& state, Cut why) {
  if (state.in_flight == nullptr) {
    const bool endless = why == Cut::never_ends;
    context_.listener.waited(*state.call, endless ? never : now() - state.waiting_since);
    if (budget_settings_ != nullptr) budgets_[state.call->client].retry_ended();
  }
  close(state, why);
}

}  // namespace retrysim
