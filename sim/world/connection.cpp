// A request as its client sees it: sent, answered or given up on.
#include <algorithm>

#include "sim/world/dependency.hpp"

namespace retrysim {
namespace {

/// A 5xx does not prove that nothing was written: the server may have failed after the commit.
bool leaves_write_in_doubt(const Request& request) {
  return request.fault == Fault::reset ||
         (request.fault == Fault::none &&
          (request.outcome->status >= 500 || request.outcome == &canned::key_in_flight));
}

}  // namespace

void Request::cancel(Cut why) { step->dependency->abandon(*this, why); }

[[gnu::flatten]] Nanos Dependency::start(Caller& caller, Call& call, IdempotencyKey key) {
  auto& flow = static_cast<Flow&>(call);
  Request& request = stage_.requests.acquire();
  caller.work = &request;
  request.caller = &caller;
  request.flow = &flow;
  request.step = flow.step;
  request.shared = flow.shared;
  request.outcome = nullptr;
  request.draws = flow.draws;
  request.intent = flow.intent;
  request.key = key;
  request.sent = stage_.now();
  request.retry_at = 0;
  request.call_id = flow.call_id;
  request.number = ++flow.requests;
  request.stage = Request::Stage::outbound;
  request.fault = Fault::none;
  request.key_use = Request::KeyUse::none;

  if (flow.step->is_own()) ++stage_.counts[Count::attempts];
  if (stage_.now() < flow.retry_not_before) {
    if (flow.step->is_own()) ++stage_.counts[Count::early_retries];
    request.outcome = flow.enforced;
    if (flow.enforced != nullptr) request.retry_at = flow.retry_not_before;
  }
  if (flow.shared != nullptr) {
    ++flow.shared->users;
    if (flow.priced) {
      request.bill = flow.shared->bills.open(
          index_, flow.step->accounts, flow.serving != nullptr ? flow.serving->bill : Bills::none);
      flow.cost_with_next = saturating_add(flow.cost_with_next, flow.step->price);
    }
    if (stage_.observed()) publish_attempt(TraceEvent::Kind::attempt_began, request, {});
  }

  if (!has_network_) return arrive(request);
  stage_.queue.schedule_in(
      request, spec_.network.sample(request.draws, Purpose::network_out, request.number),
      ranks_.network());
  return never;
}

void Dependency::reply(Request& request) {
  if (request.caller == nullptr) {
    release(request);
  } else if (request.fault == Fault::hang || request.fault == Fault::drop_response) {
    request.stage = Request::Stage::unanswered;
  } else if (has_network_) {
    // A Retry-After is worked out when the answer leaves, and counted from when it arrives.
    const Nanos delay = spec_.network.sample(request.draws, Purpose::network_back, request.number);
    if (request.retry_at != 0) request.retry_at = saturating_add(request.retry_at, delay);
    request.stage = Request::Stage::inbound;
    stage_.queue.schedule_in(request, delay, ranks_.network());
  } else {
    deliver(request);
  }
}

Result Dependency::result_of(const Request& request) const {
  if (request.fault == Fault::refused) return {.ending = Ending::refused};
  if (request.fault == Fault::reset) return {.ending = Ending::reset};
  const Outcome& outcome = *request.outcome;
  return {.replayed = request.key_use == Request::KeyUse::replayed,
          .status = outcome.status,
          .retry_after = request.retry_at == 0
                             ? outcome.retry_after
                             : std::max<Nanos>(0, request.retry_at - stage_.now()),
          .text = &outcome.text};
}

void Dependency::deliver(Request& request) {
  const Result result = result_of(request);
  Flow& flow = *request.flow;
  if (result.has_retry_after() &&
      saturating_add(stage_.now(), result.retry_after) > flow.retry_not_before) {
    flow.retry_not_before = saturating_add(stage_.now(), result.retry_after);
    flow.enforced = request.outcome->enforce ? request.outcome : nullptr;
  }
  if (request.shared != nullptr) {
    flow.may_have_committed = flow.may_have_committed || leaves_write_in_doubt(request);
    if (flow.priced) {
      if (result.ending != Ending::reset) {
        flow.cost_with_next -= flow.step->price - request.shared->bills.amount(request.bill);
      }
      if (result.ok()) request.shared->bills.mark_useful(request.bill);
    }
    if (stage_.observed()) publish_attempt(TraceEvent::Kind::attempt_ended, request, {});
  }
  Caller& caller = *request.caller;
  release(request);
  caller.answer(result);
}

void Dependency::abandon(Request& request, Cut why) {
  if (stage_.observed()) publish_attempt(TraceEvent::Kind::attempt_ended, request, why);
  request.flow->may_have_committed = true;
  request.caller = nullptr;
  if (request.stage == Request::Stage::inbound || request.stage == Request::Stage::unanswered) {
    stage_.queue.cancel(request);
    release(request);
  } else if (request.stage == Request::Stage::queued && spec_.capacity.drop_abandoned &&
             why < Cut::clock_stopped) {
    drop(request);
  }
}

void Dependency::release(Request& request) {
  request.stage = Request::Stage::released;
  stage_.release(request.shared);
  stage_.requests.release(request);
}

[[gnu::noinline]] void Dependency::publish_attempt(TraceEvent::Kind kind, const Request& request,
                                                   std::optional<Cut> cut) const {
  TraceEvent event = stage_.event(kind, request);
  event.attempt = request.number;
  event.start = request.sent;
  event.key = request.key;
  event.cut = cut;
  if (kind == TraceEvent::Kind::attempt_ended) {
    event.result = cut ? Result{.ending = Ending::timeout} : result_of(request);
  }
  stage_.publish(event);
}

}  // namespace retrysim
