#include "sim/world/flow_runner.hpp"

#include <algorithm>

#include "sim/world/dependency.hpp"
#include "sim/world/flow_recorder.hpp"

namespace retrysim {
namespace {

/// The operation that a list of calls belongs to: the workflow, or the intent being served.
std::uint64_t intent_scope(const Flow& flow) {
  return flow.serving != nullptr ? flow.serving->intent : 0;
}

/// Unlike the call's random key, this stays the same when a call above it is retried.
std::uint64_t place_in_scope(const Flow& flow) {
  const Flow* parent = flow.parent;
  const std::uint64_t list =
      parent == nullptr
          ? intent_scope(flow)
          : combine(place_in_scope(*parent),
                    std::uint64_t{parent->failure_case} << 32U | parent->fallbacks_begun);
  return combine(list, flow.step->place | flow.repeats_done);
}

}  // namespace

[[gnu::flatten]] void Flow::answer(const Result& result) { step->runner->end_call(*this, result); }
void Pause::cancel(Cut /*why*/) { flow->step->runner->cancel_pause(*this); }
void Shared::fire() { root->step->runner->interrupt(*root, Cut::workflow_time); }

void Pause::fire() {
  FlowRunner& runner = *flow->step->runner;
  runner.cancel_pause(*this);
  runner.begin_call(*flow);
}

void FlowRunner::cancel_pause(Pause& pause) {
  stage_.queue.cancel(pause);
  stage_.pauses.release(pause);
}

inline Flow& FlowRunner::open_flow(const Step& first, RandomKey draws, Shared* shared,
                                   std::uint32_t client) {
  Flow& flow = stage_.flows.acquire();
  flow.step = &first;
  flow.shared = shared;
  flow.parent = nullptr;
  flow.serving = nullptr;
  flow.list_draws = draws;
  flow.list_started = stage_.now();
  flow.client = client;
  flow.repeats_done = 0;
  flow.all_succeeded = true;
  flow.priced = stage_.scenario.priced;
  return flow;
}

void FlowRunner::start_workflow(const Step& first, RandomKey draws, std::uint64_t workflow_id,
                                std::uint32_t client) {
  Flow& flow = open_flow(first, draws, stage_.open_shared(workflow_id, first.program), client);
  if (flow.shared != nullptr) {
    flow.shared->root = &flow;
    stage_.queue.schedule_in(*flow.shared, first.program->workflow->ceiling.time,
                             (1U << rank_bits) - 1);
    record_workflow_began(stage_, flow);
  }
  approach_call(flow, true);
}

[[gnu::flatten, gnu::noinline]] void FlowRunner::start_downstream(const Step& first,
                                                                  Request& request) {
  Flow& flow = open_flow(first, request.draws.child(request.number), request.shared, 0);
  flow.serving = &request;
  approach_call(flow, true);
}

inline void FlowRunner::approach_call(Flow& flow, bool may_begin_at_once) {
  const Step& step = *flow.step;
  flow.draws = flow.list_draws.child(step.place | flow.repeats_done);
  const Nanos delay = step.spec->after.sample(flow.draws, Purpose::think);
  if (delay == 0 && may_begin_at_once) {
    begin_call(flow);
    return;
  }
  // Later calls always pass through the queue, or a long list would overflow the stack.
  Pause& pause = stage_.pauses.acquire();
  pause.flow = &flow;
  flow.work = &pause;
  flow.state = Flow::State::pausing;
  stage_.queue.schedule_in(pause, delay, step.rank);
}

void FlowRunner::begin_call(Flow& flow) {
  const Step& step = *flow.step;
  flow.state = Flow::State::calling;
  flow.write = step.spec->write;
  flow.call_started = stage_.now();
  flow.retry_not_before = 0;
  flow.requests = flow.jitter_draws = flow.other_draws = 0;
  flow.may_have_committed = false;
  flow.call_id = ++stage_.calls_begun;
  if (flow.shared != nullptr) prepare_shared_call(flow);
  record_call_began(stage_, flow);
  step.target->start(flow, flow, step.key);
}

[[gnu::noinline]] void FlowRunner::prepare_shared_call(Flow& flow) {
  const Step& step = *flow.step;
  flow.intent = step.intent != 0 ? combine(intent_scope(flow), step.intent) : place_in_scope(flow);
  flow.payload = step.payload_for(flow.intent);
  if (!flow.priced) return;
  flow.cost_with_next = step.price;
  flow.ceiling = step.is_own() ? step.program->workflow->ceiling.cost : no_cost_limit;
  if (flow.ceiling != no_cost_limit) {
    flow.ceiling -= std::max(flow.shared->spent, saturate(flow.shared->bills.total()));
  }
}

void FlowRunner::end_call(Flow& flow, const Result& result) {
  record_call_ended(stage_, flow, result, {});
  if (result.ok()) {
    advance(flow, result);
  } else {
    handle_failure(flow, result);
  }
}

[[gnu::noinline]] void FlowRunner::handle_failure(Flow& flow, const Result& failure) {
  if (failure.stop == Stop::workflow_cost) {
    end_flow(flow, failure, true);
    return;
  }
  const std::vector<FailureCase>& cases = flow.step->spec->on_failure;
  const auto match = std::find_if(cases.begin(), cases.end(),
                                  [&](const FailureCase& item) { return item.matches(failure); });
  const auto otherwise =
      flow.step->is_own() ? FailureCase::Action::go_on : FailureCase::Action::stop;
  const auto action = match != cases.end() ? match->action : otherwise;
  if (action == FailureCase::Action::make_calls) {
    flow.failure_case = static_cast<std::uint8_t>(match - cases.begin());
    flow.fallbacks_begun = 0;
    begin_fallback(flow);
    return;
  }
  flow.all_succeeded = false;
  if (action == FailureCase::Action::stop) {
    end_flow(flow, failure, true);
  } else {
    advance(flow, failure);
  }
}

[[gnu::noinline]] void FlowRunner::begin_fallback(Flow& flow) {
  const std::uint64_t part = ~(std::uint64_t{flow.failure_case} << 32U | ++flow.fallbacks_begun);
  Flow& fallback = open_flow(*flow.step->fallbacks[flow.failure_case], flow.draws.child(part),
                             flow.shared, flow.client);
  fallback.parent = &flow;
  fallback.serving = flow.serving;
  flow.state = Flow::State::falling_back;
  flow.fallback = &fallback;
  approach_call(fallback, false);
}

inline void FlowRunner::advance(Flow& flow, const Result& last) {
  if (++flow.repeats_done == flow.step->spec->repeat) {
    if (flow.step->next == nullptr) {
      end_flow(flow, last, false);
      return;
    }
    flow.step = flow.step->next;
    flow.repeats_done = 0;
  }
  approach_call(flow, false);
}

void FlowRunner::end_flow(Flow& flow, const Result& last, bool stopped) {
  flow.all_succeeded = flow.all_succeeded && !stopped;
  if (flow.parent == nullptr && flow.serving == nullptr) {
    end_workflow(flow, {});
    return;
  }
  flow.state = Flow::State::idle;
  stage_.flows.release(flow);
  if (flow.parent == nullptr) {
    flow.serving->step->dependency->downstream_ended(*flow.serving, !stopped);
    return;
  }

  Flow& parent = *flow.parent;
  const FailureCase& chosen = parent.step->spec->on_failure[parent.failure_case];
  if (!last.ok() && last.stop != Stop::workflow_cost && parent.fallbacks_begun < chosen.times &&
      chosen.matches(last)) {
    begin_fallback(parent);
    return;
  }
  parent.all_succeeded = parent.all_succeeded && flow.all_succeeded;
  if (stopped) {
    end_flow(parent, last, true);
  } else {
    advance(parent, last);
  }
}

inline void FlowRunner::end_workflow(Flow& root, std::optional<Cut> cut) {
  record_workflow_ended(stage_, root, cut);
  if (root.shared != nullptr) stage_.queue.cancel(*root.shared);
  stage_.release(root.shared);
  root.state = Flow::State::idle;
  stage_.flows.release(root);
  if (workflow_ended && (!cut || cut == Cut::workflow_time)) workflow_ended(root.client);
}

void FlowRunner::interrupt(Flow& root, Cut why) {
  Flow* flow = &root;
  while (flow->state == Flow::State::falling_back) flow = flow->fallback;
  flow->work->cancel(why);
  if (flow->state == Flow::State::calling) {
    record_call_ended(stage_, *flow, {.ending = Ending::timeout, .stop = Stop::workflow_time}, why);
  }
  for (; flow != &root; flow = flow->parent) {
    flow->state = Flow::State::idle;
    stage_.flows.release(*flow);
  }
  root.all_succeeded = false;
  if (root.serving == nullptr) end_workflow(root, why);
}

void FlowRunner::end_run(Cut why) {
  if (stage_.flows.all_released()) return;
  std::vector<Flow*> open;
  stage_.flows.for_each([&](Flow& flow) {
    if (flow.state != Flow::State::idle && flow.parent == nullptr) open.push_back(&flow);
  });
  // Any order that earlier runs cannot change would do.
  std::sort(open.begin(), open.end(), [](const Flow* a, const Flow* b) {
    return std::pair(a->list_started, a->list_draws.bits()) <
           std::pair(b->list_started, b->list_draws.bits());
  });
  for (Flow* flow : open) interrupt(*flow, why);
}

}  // namespace retrysim
