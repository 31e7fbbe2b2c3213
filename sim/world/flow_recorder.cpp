#include "sim/world/flow_recorder.hpp"

namespace retrysim {
namespace {

bool is_unfinished(std::optional<Cut> cut) {
  return cut == Cut::clock_stopped || cut == Cut::never_ends;
}

Nanos age_since(const Stage& stage, Nanos start, std::optional<Cut> cut) {
  return cut == Cut::never_ends ? never : stage.now() - start;
}

Disposition disposition_of(const Flow& flow, const Result& result, std::optional<Cut> cut) {
  if (result.ok()) {
    if (result.replayed) return Disposition::replayed;
    if (flow.parent == nullptr) {
      return flow.requests > 1 ? Disposition::after_retry : Disposition::first_try;
    }
    return flow.parent->step->spec->to == flow.step->spec->to ? Disposition::corrected
                                                              : Disposition::fell_back;
  }
  if (is_unfinished(cut)) return Disposition::unfinished;
  if (flow.write && flow.may_have_committed) return Disposition::outcome_unknown;
  return result.ending == Ending::breaker_open || result.ending == Ending::throttled
             ? Disposition::rejected
             : Disposition::failed;
}

[[gnu::noinline]] void publish_workflow(Stage& stage, TraceEvent::Kind kind, const Flow& root,
                                        std::optional<Cut> cut) {
  stage.publish({.kind = kind,
                 .at = stage.now(),
                 .workflow_id = root.shared->workflow_id,
                 .workflow = root.step->program->workflow,
                 .start = root.list_started,
                 .cut = cut,
                 .succeeded = root.all_succeeded});
}

[[gnu::noinline]] void publish_call_began(Stage& stage, const Flow& flow) {
  TraceEvent event = stage.event(TraceEvent::Kind::call_began, flow);
  if (flow.serving != nullptr) {
    event.parent_call = flow.serving->call_id;
    event.parent_attempt = flow.serving->number;
  }
  stage.publish(event);
}

[[gnu::noinline]] void publish_call_ended(Stage& stage, const Flow& flow, const Result& result,
                                          std::optional<Cut> cut) {
  TraceEvent event = stage.event(TraceEvent::Kind::call_ended, flow);
  event.start = flow.call_started;
  event.attempt = flow.requests;
  event.result = result;
  if (is_unfinished(cut)) event.cut = cut;
  event.disposition = disposition_of(flow, result, cut);
  event.succeeded = result.ok();
  stage.publish(event);
}

}  // namespace

void record_workflow_began(Stage& stage, const Flow& root) {
  if (stage.observed()) publish_workflow(stage, TraceEvent::Kind::workflow_began, root, {});
}

void record_workflow_ended(Stage& stage, const Flow& root, std::optional<Cut> cut) {
  const Nanos time = age_since(stage, root.list_started, cut);
  for (const std::size_t account : root.step->program->accounts) {
    ++stage.counts.of(account, Count::workflows);
    stage.counts.of(account, Count::workflow_successes) += root.all_succeeded ? 1 : 0;
    stage.counts.of(account, Count::workflow_time) += time;
    raise(stage.counts.of(account, Count::slowest_workflow), time);
  }
  if (cut == Cut::never_ends) stage.counts[Count::elapsed] = never;
  if (stage.observed()) publish_workflow(stage, TraceEvent::Kind::workflow_ended, root, cut);
}

void record_call_began(Stage& stage, const Flow& flow) {
  if (flow.step->is_own()) {
    ++stage.counts[Count::calls];
    ++stage.counts.at(flow.step->spec->to, DependencyCount::own_calls);
  }
  if (stage.observed()) publish_call_began(stage, flow);
}

void record_call_ended(Stage& stage, const Flow& flow, const Result& result,
                       std::optional<Cut> cut) {
  const bool succeeded = result.ok();
  if (flow.write) flow.shared->ledger.call_ended(flow.intent, succeeded);
  if (stage.observed()) publish_call_ended(stage, flow, result, cut);
  if (!flow.step->is_own()) return;

  Counts& counts = stage.counts;
  const Nanos latency = age_since(stage, flow.call_started, cut);
  const Count ending = succeeded ? Count::successes : Count::failures;
  ++counts[ending];
  ++counts[disposition_of(flow, result, cut)];
  if (is_unfinished(cut)) {
    ++counts[Count::unfinished];
  } else if (!succeeded) {
    ++counts[result.stop];
  }
  counts[Count::elapsed] = stage.now();
  raise(counts[Count::slowest_call], latency);
  (succeeded ? stage.tally->success_latency : stage.tally->failure_latency).add(latency);
  for (const std::size_t account : flow.step->accounts) {
    ++counts.of(account, Count::calls);
    ++counts.of(account, ending);
    counts.of(account, Count::attempts) += flow.requests;
  }
  if (stage.recovery) {
    stage.recovery->add_call(flow.call_started, latency, succeeded, !is_unfinished(cut));
  }
  if (flow.priced) {
    flow.shared->spent = saturating_add(flow.shared->spent, flow.cost_with_next - flow.step->price);
  }
  stage.retries_since_a_call_ended = 0;
}

}  // namespace retrysim
