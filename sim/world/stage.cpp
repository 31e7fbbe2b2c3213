#include "sim/world/stage.hpp"

#include <algorithm>

#include "sim/engine/errors.hpp"

namespace retrysim {
namespace {

bool keeps_workflow_state(const Scenario& scenario) {
  return scenario.priced ||
         std::any_of(scenario.dependencies.begin(), scenario.dependencies.end(),
                     [](const DependencySpec& dependency) { return dependency.script_per_call; }) ||
         std::any_of(scenario.workflows.begin(), scenario.workflows.end(),
                     [](const Workflow& workflow) { return workflow.ceiling.time != never; });
}

[[noreturn, gnu::noinline]] void stop_runaway(const std::string& dependency) {
  throw JobError("ten million attempts were made without any call ending, the last to \"" +
                 dependency +
                 "\": the policy never gives up on a failure that never stops. Give it "
                 "\"max_attempts\" or a \"deadline\", or give the scenario an \"until\"");
}

}  // namespace

Stage::Stage(const Scenario& world)
    : scenario(world),
      layout(world),
      has_writes(retrysim::has_writes(world)),
      counts(layout.size()),
      sampler(counts, world.peak_window),
      recovery(RecoveryMeter::for_scenario(world)),
      needs_shared_(has_writes || keeps_workflow_state(world)) {}

void Stage::begin_run(RandomKey key, Tally& into, const Hooks& run_hooks) {
  settle_all();  // in case an exception ended the last run
  queue.reset();
  if (!flows.all_released()) flows.for_each([](Flow& flow) { flow.state = Flow::State::idle; });
  flows.release_all();
  pauses.release_all();
  if (!requests.all_released()) {
    requests.for_each([](Request& request) { request.stage = Request::Stage::released; });
  }
  requests.release_all();
  counts.clear();
  sampler.begin_run(into.series);
  if (recovery) recovery->reset();
  tally = &into;
  hooks = run_hooks;
  run_key = key;
  calls_begun = 0;
  retries_since_a_call_ended = 0;
}

Shared* Stage::open_shared(std::uint64_t workflow_id, const Program* program) {
  if (!needs_shared_ && !observed()) return nullptr;
  Shared& shared = shared_.acquire();
  shared.workflow_id = workflow_id;
  shared.users = 1;
  shared.program = program;
  shared.spent = 0;
  return &shared;
}

[[gnu::flatten, gnu::noinline]] void Stage::settle(Shared& shared) {
  if (has_writes) {
    shared.ledger.settle(counts);
    shared.keys.clear();
    shared.waiting_for_keys.clear();
  }
  if (scenario.priced) {
    for (const std::size_t account : shared.program->accounts) {
      raise(counts.of(account, Count::dearest_workflow), shared.bills.total());
    }
    shared.bills.settle(counts);
  }
  shared.script_positions.clear();
  shared.users = 0;
  shared_.release(shared);
}

void Stage::settle_all() {
  if (shared_.all_released()) return;
  shared_.for_each([this](Shared& shared) {
    if (shared.users != 0) settle(shared);
  });
}

[[gnu::noinline]] TraceEvent Stage::layer_event(TraceEvent::Kind kind, const Flow& flow,
                                                const LayerSettings& layer) const {
  TraceEvent result = event(kind, flow);
  result.layer = &layer;
  result.layers_within = static_cast<std::uint32_t>(&flow.step->policy->layers.back() - &layer);
  return result;
}

void Stage::retry_planned(Call& call, const LayerSettings& layer, const Result& failure, Nanos wait,
                          WaitReason reason) {
  const auto& flow = static_cast<Flow&>(call);
  if (++retries_since_a_call_ended >= max_retries_without_an_end) {
    stop_runaway(scenario.dependencies[flow.step->spec->to].name);
  }
  if (!observed()) return;
  TraceEvent retry = layer_event(TraceEvent::Kind::retry, flow, layer);
  retry.attempt = flow.requests;
  retry.result = failure;
  retry.wait = wait;
  retry.reason = reason;
  publish(retry);
}

void Stage::waited(Call& call, Nanos time) {
  if (static_cast<Flow&>(call).step->is_own()) counts[Count::wait] += time;
}

void Stage::rejected(Call& call, const LayerSettings& layer, const Result& rejection) {
  const auto& flow = static_cast<Flow&>(call);
  if (flow.step->is_own()) {
    ++counts[rejection.ending == Ending::throttled ? Count::throttled : Count::breaker_rejections];
  }
  if (!observed()) return;
  TraceEvent refusal = layer_event(TraceEvent::Kind::rejection, flow, layer);
  refusal.result = rejection;
  publish(refusal);
}

void Stage::breaker_changed(Call& call, const LayerSettings& layer, Breaker::State state) {
  const auto& flow = static_cast<Flow&>(call);
  if (state == Breaker::State::open && layer.breaker) {
    ++counts.at(flow.step->spec->to, DependencyCount::breaker_trips);
    if (flow.step->is_own()) {
      ++counts[Count::breaker_trips];
      sampler.breaker_opened(now(), layer.breaker->open_for);
    }
  }
  if (!observed()) return;
  TraceEvent change = layer_event(TraceEvent::Kind::breaker, flow, layer);
  change.breaker_state = state;
  publish(change);
}

}  // namespace retrysim
