#include "sim/world/choice_point.hpp"

#include "sim/engine/digest.hpp"
#include "sim/policy/layer.hpp"
#include "sim/world/dependency.hpp"

namespace retrysim {
namespace {

class StateHasher {
 public:
  StateHasher(const Stage& stage, const Request& current, const DigestScope& scope)
      : stage_(stage), current_(current), scope_(scope) {}

  [[nodiscard]] std::uint64_t flow_bits(const Flow& flow) const {
    Digest digest = fresh();
    digest.add(flow.step->spec, flow.state, flow.repeats_done,
               flow.parent != nullptr ? flow_bits(*flow.parent) : 0,
               flow.serving != nullptr ? request_bits(*flow.serving) : 0);
    if (flow.state == Flow::State::falling_back) {
      digest.add(flow.failure_case, flow.fallbacks_begun);
    }
    if (flow.state == Flow::State::pausing) digest.add_timer(*static_cast<const Pause*>(flow.work));
    if (flow.state != Flow::State::calling) return digest.bits();
    if (scope_.early_retries) digest.add_future(flow.retry_not_before);
    if (flow.priced) digest.add(flow.cost_with_next, flow.ceiling);
    if (!scope_.single_call) digest.add(flow.draws.bits(), flow.other_draws, flow.requests);
    add_layer(digest, *static_cast<const LayerCall*>(flow.work),
              flow.step->policy->layers.size() - 1);
    return digest.bits();
  }

  /// 0 for an abandoned request that can no longer matter.
  [[nodiscard]] std::uint64_t request_bits(const Request& request) const {
    const bool holds_key = request.key_use == Request::KeyUse::holds || !request.is_scheduled();
    const bool has_key_in_use =
        holds_key && request.key != no_key && (request.key == current_.key || is_hedged(request));
    if (request.caller == nullptr && scope_.single_call && !scope_.effects && !has_key_in_use &&
        !request.step->dependency->spec().optimistic_lock) {
      return 0;
    }
    Digest digest = fresh();
    digest.add(request.step->spec, request.stage, request.key_use, request.fault,
               request.caller != nullptr, request.key == current_.key, request.intent);
    digest.add_timer(request);
    if (!scope_.single_call || is_hedged(request)) digest.add(request.key);
    if (request.outcome != nullptr) {
      digest.add(request.outcome->status, request.outcome->retry_after,
                 request.outcome->commits_writes(), hash_text(request.outcome->text.code));
      // One that waits for its key has its service still to come.
      if (!request.is_scheduled() && request.outcome->latency) {
        digest.add(request.outcome->latency->quantile(0.5));
      }
      if (request.step->dependency->spec().optimistic_lock) {
        digest.add(request.step->dependency->has_committed_since(request));
      }
    }
    return digest.bits();
  }

  [[nodiscard]] std::uint64_t shared_bits(const Shared& shared) const {
    Digest digest = fresh();
    digest.add_timer(shared);
    if (stage_.scenario.priced) digest.add(shared.spent, shared.bills.total());
    if (scope_.effects) digest.add(shared.ledger.digest());
    const bool all_keys = !scope_.single_call || is_hedged(current_);
    digest.add(
        shared.keys.digest(digest, all_keys ? std::nullopt : std::optional(current_.key_slot())));
    for (const Request* waiting : shared.waiting_for_keys) digest.add(request_bits(*waiting));
    return digest.bits();
  }

  [[nodiscard]] Digest fresh() const { return {stage_.now(), scope_.horizon}; }

 private:
  static bool is_hedged(const Request& request) {
    const auto& layers = request.step->policy->layers;
    return std::any_of(layers.begin(), layers.end(),
                       [](const LayerSettings& layer) { return layer.hedge_after != never; });
  }

  void add_layer(Digest& digest, const LayerCall& state, std::size_t inner_layers) const {
    const LayerSettings& settings = state.layer->settings();
    digest.add(settings.max_attempts == unlimited_attempts
                   ? std::min(state.tries, scope_.last_distinct_try)
                   : state.tries,
               state.backoff_memory, state.last_retry_cost);
    digest.add_timer(state);
    const bool has_clock =
        scope_.outer_clock || state.caller != static_cast<const Flow*>(state.call);
    if (has_clock && settings.deadline.limit != never) digest.add(digest.now() - state.started);
    for (const Attempt* attempt = state.in_flight; attempt != nullptr; attempt = attempt->older) {
      digest.add(attempt->is_retry, state.layer->is_current(*attempt));
      if ((settings.timeout != never && (has_clock || settings.max_attempts > 1)) ||
          (settings.breaker && settings.breaker->slow_after != never)) {
        digest.add(digest.now() - attempt->started);
      }
      if (inner_layers > 0) {
        add_layer(digest, *static_cast<const LayerCall*>(attempt->work), inner_layers - 1);
      } else {
        digest.add(request_bits(*static_cast<const Request*>(attempt->work)));
      }
    }
    digest.add(inner_layers);
  }

  const Stage& stage_;
  const Request& current_;
  const DigestScope& scope_;
};

}  // namespace

Nanos ChoicePoint::now() const { return stage_.now(); }
const CallSpec& ChoicePoint::call() const { return *request_.step->spec; }
const std::vector<Wide>& ChoicePoint::counts() const { return stage_.counts.values(); }

std::vector<ChoicePoint::Waiting> ChoicePoint::waiting_layers() const {
  std::vector<Waiting> layers;
  for (const Request* request = &request_; request != nullptr && request->caller != nullptr;
       request = request->flow->serving) {
    for (const Caller* caller = request->caller; caller != request->flow;) {
      const auto& attempt = *static_cast<const Attempt*>(caller);
      layers.push_back({&attempt.owner->layer->settings(), now() - attempt.owner->started,
                        now() - attempt.started, attempt.owner->tries});
      caller = attempt.owner->caller;
    }
  }
  return layers;
}

std::uint64_t ChoicePoint::digest(const DigestScope& scope) const {
  const StateHasher hasher(stage_, request_, scope);
  std::uint64_t unordered = 0;
  stage_.flows.for_each([&](const Flow& flow) {
    unordered += flow.state != Flow::State::idle ? hasher.flow_bits(flow) : 0;
  });
  stage_.requests.for_each([&](const Request& request) {
    unordered += request.stage != Request::Stage::released && request.caller == nullptr
                     ? hasher.request_bits(request)
                     : 0;
  });
  Digest digest = hasher.fresh();
  digest.add(unordered, hasher.request_bits(request_),
             request_.shared != nullptr ? hasher.shared_bits(*request_.shared) : 0);
  for (const Layer* layer : stage_.layers) layer->describe(digest, scope.most_attempts);
  return digest.bits();
}

}  // namespace retrysim
