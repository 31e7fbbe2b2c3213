#include "sim/world/cast.hpp"

#include <algorithm>
#include <numeric>

namespace retrysim {
namespace {

std::uint64_t hash_or_zero(const std::optional<std::string>& text) {
  return text ? hash_text(*text) | 1U : 0;
}

std::size_t bytes_per_client(const LayerSettings& layer) {
  return (layer.breaker ? sizeof(Breaker) : 0) + (layer.retry_budget ? sizeof(Budget) : 0) +
         (layer.throttle ? sizeof(Throttle) : 0);
}

}  // namespace

Cast::Cast(Stage& stage, const Policy& under_test)
    : stage_(stage),
      under_test_(under_test),
      runner_(stage),
      layer_context_(stage.queue, stage.memory, stage),
      scripted_jitter_(stage.scenario.jitter),
      callers_first_(stage.scenario.dependencies.size()) {
  const Scenario& scenario = stage.scenario;
  const std::vector<std::uint32_t> heights = chain_heights(scenario);
  std::iota(callers_first_.begin(), callers_first_.end(), 0);
  std::stable_sort(callers_first_.begin(), callers_first_.end(),
                   [&](std::size_t a, std::size_t b) { return heights[a] > heights[b]; });
  for (std::size_t i = 0; i < heights.size(); ++i) {
    dependencies_.emplace_back(stage, i, Ranks(heights[i]));
  }
  for (Dependency& dependency : dependencies_) {
    dependency.set_downstream(compile(dependency.spec().calls, nullptr, &dependency.spec()));
  }
  for (const Workflow& workflow : scenario.workflows) {
    Program& program =
        programs_.emplace_back(Program{&workflow, stage.layout.offsets(workflow, nullptr)});
    program.accounts.push_back(0);
    first_steps_.push_back(compile(workflow.calls, &program, nullptr));
  }
}

const Step* Cast::compile(const std::vector<CallSpec>& calls, const Program* program,
                          const DependencySpec* made_by) {
  const Policy& usual = made_by != nullptr && made_by->policy ? *made_by->policy : under_test_;
  const Step* next = nullptr;
  for (std::size_t index = calls.size(); index-- > 0;) {
    const CallSpec& call = calls[index];
    Step& step = steps_.emplace_back();
    step.spec = &call;
    step.runner = &runner_;
    step.policy = call.policy ? call.policy.get() : &usual;
    step.target = &route(made_by, *step.policy, call.to);
    step.dependency = &dependencies_[call.to];
    step.program = program;
    step.made_by = made_by;
    step.next = next;
    step.place = std::uint64_t{index} << 32U;
    step.rank = step.dependency->ranks().send();
    step.intent = hash_or_zero(call.intent);
    step.payload = hash_or_zero(call.payload);
    step.key = call.write ? hash_or_zero(call.key) : no_key;
    step.token_price = step.dependency->spec().price.of_tokens(call.tokens);
    step.price = saturating_add(step.dependency->spec().price.per_request, step.token_price);
    if (program != nullptr) step.accounts = stage_.layout.offsets(*program->workflow, &call);
    for (const FailureCase& item : call.on_failure) {
      step.fallbacks.push_back(compile(item.calls, program, made_by));
    }
    next = &step;
  }
  return next;
}

/// Calls from one client to one dependency under one policy share its breakers and budgets.
Target& Cast::route(const DependencySpec* made_by, const Policy& policy, std::size_t to) {
  Target*& target = routes_[{made_by, &policy, to}];
  if (target != nullptr) return *target;
  target = &dependencies_[to];
  for (std::size_t index = policy.layers.size(); index-- > 0;) {
    target =
        &layers_.emplace_back(policy, index, layer_context_, *target, dependencies_[to].ranks());
    stage_.layers.push_back(&layers_.back());
    layer_clients_.push_back(made_by != nullptr ? 1 : stage_.scenario.clients());
    stage_.memory.take(layer_clients_.back() * bytes_per_client(policy.layers[index]));
  }
  return *target;
}

void Cast::begin_run() {
  scripted_jitter_.rewind();
  layer_context_.calls.release_all();
  layer_context_.attempts.release_all();
  layer_context_.jitter = stage_.hooks.jitter == nullptr && !stage_.scenario.jitter.empty()
                              ? &scripted_jitter_
                              : stage_.hooks.jitter;
  for (Dependency& dependency : dependencies_) dependency.reset();
  for (std::size_t i = 0; i < layers_.size(); ++i) layers_[i].reset(layer_clients_[i]);
}

void Cast::end_run(Cut why) {
  runner_.end_run(why);
  stage_.settle_all();
  Counts& counts = stage_.counts;
  for (const std::size_t index : callers_first_) {
    const Wide needed = saturate(counts.at(index, DependencyCount::needed) +
                                 counts.at(index, DependencyCount::own_calls));
    counts.at(index, DependencyCount::needed) = needed;
    for (const CallSpec& call : stage_.scenario.dependencies[index].calls) {
      counts.at(call.to, DependencyCount::needed) += needed * call.repeat;
    }
    counts[Count::effects] += counts.at(index, DependencyCount::effects);
    counts[Count::duplicate_effects] += counts.at(index, DependencyCount::duplicate_effects);
    counts[Count::wasted_work] += counts.at(index, DependencyCount::wasted_work);
  }
  if (stage_.recovery) {
    counts[Count::recovery] = stage_.recovery->recovery_time();
    ++counts[counts[Count::recovery] == never ? Count::collapsed : Count::recovered];
  }
}

}  // namespace retrysim
