#pragma once

#include <memory>
#include <vector>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/pool.hpp"
#include "sim/policy/call.hpp"
#include "sim/policy/listener.hpp"
#include "sim/policy/policy.hpp"
#include "sim/policy/ranks.hpp"

namespace retrysim {

class Layer;
struct Attempt;

/// One call's passage through one layer. Its timer starts the next attempt: after a wait if none
/// is in flight, and otherwise as a hedge.
struct LayerCall final : Event, Work {
  Layer* layer = nullptr;
  Caller* caller = nullptr;
  Call* call = nullptr;
  Attempt* in_flight = nullptr;  // a list, newest first
  Nanos started = 0;
  Nanos waiting_since = 0;
  IdempotencyKey key = no_key;
  double backoff_memory = 0;
  std::int64_t last_retry_cost = 0;
  std::uint32_t tries = 0;

  void fire() override;
  void prefetch(bool further) const override;
  void cancel(Cut why) override;
};

/// Its timer is the timeout or the call's deadline, whichever comes first.
struct Attempt final : Event, Caller {
  LayerCall* owner = nullptr;
  Attempt* older = nullptr;
  Attempt** link = nullptr;  // the pointer that leads here
  Nanos started = 0;
  std::uint16_t generation = 0;  // changes on release
  bool is_retry = false;
  Breaker::Epoch breaker_epoch = 0;

  void fire() override;
  void answer(const Result& result) override;
};

/// What all the layers of one run share.
struct LayerContext {
  LayerContext(EventQueue& events, Arena& memory, PolicyListener& policy_listener)
      : queue(events), listener(policy_listener), calls(memory), attempts(memory) {}

  EventQueue& queue;
  PolicyListener& listener;
  JitterSource* jitter = nullptr;
  Pool<LayerCall> calls;
  Pool<Attempt> attempts;
};

/// Runs one layer of a policy against one target, for any number of clients.
class Layer final : public Target {
 public:
  Layer(const Policy& policy, std::size_t index, LayerContext& context, Target& inner, Ranks ranks);

  /// Gives each of `clients` a fresh breaker, budget, throttle and rule.
  void reset(std::size_t clients);

  Nanos start(Caller& caller, Call& call, IdempotencyKey key) override;

  [[nodiscard]] const LayerSettings& settings() const { return settings_; }
  /// Whether the breaker will still count this attempt.
  [[nodiscard]] bool is_current(const Attempt& attempt) const {
    return breakers_.empty() ||
           breakers_[attempt.owner->call->client].epoch() == attempt.breaker_epoch;
  }
  /// Adds the first client's breaker and budget. No breaker will see more than `most_attempts`.
  void describe(Digest& digest, std::uint64_t most_attempts) const;

 private:
  friend struct LayerCall;
  friend struct Attempt;

  void begin_attempt(LayerCall& state);
  bool admit(LayerCall& state);
  void end_attempt(Attempt& attempt, const Result& result);
  void expire(Attempt& attempt);
  void release(Attempt& attempt, const Result* result);
  void record_health(const Attempt& attempt, const Result* result);
  void fail(LayerCall& state, const Result& failure);
  void hedge(LayerCall& state);
  void consult_rule(LayerCall& state, const Result& failure);
  void retry(LayerCall& state, const Result& failure, Nanos wait, WaitReason reason);
  std::optional<Stop> check_attempts(const LayerCall& state) const;
  std::optional<Stop> check_resources(LayerCall& state, const Result& failure, Nanos wait);
  std::optional<Stop> check_cost(const Call& call) const;
  double draw_jitter(Call& call);
  void finish(LayerCall& state, const Result& result);
  void give_up(LayerCall& state, Result failure, Stop stop);
  void close(LayerCall& state, Cut why);
  void cancel(LayerCall& state, Cut why);
  [[nodiscard]] Nanos now() const { return queue_.now(); }

  const LayerSettings& settings_;
  LayerContext& context_;
  EventQueue& queue_;
  Target& inner_;
  Ranks ranks_;
  Rank inner_layers_;
  Money max_cost_;  // the lowest in the policy, since all layers spend from one call
  bool watches_health_;
  bool draws_jitter_;
  // Indexed by client; null or empty where the layer has no such mechanism.
  const BreakerSettings* breaker_settings_;
  const BudgetSettings* budget_settings_;
  const ThrottleSettings* throttle_settings_;
  std::vector<Breaker> breakers_;
  std::vector<Budget> budgets_;
  std::vector<Throttle> throttles_;
  std::vector<std::unique_ptr<RetryRule>> rules_;
};

}  // namespace retrysim
