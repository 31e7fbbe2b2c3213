// A request as its server sees it: admitted, queued, served.
#include "sim/world/dependency.hpp"

#include "sim/world/flow_runner.hpp"

namespace retrysim {

[[gnu::flatten]] void Request::fire() {
  Dependency& dependency = *step->dependency;
  if (stage == Stage::in_service) {
    dependency.end_service(*this);
  } else if (stage == Stage::outbound) {
    dependency.arrive(*this);
  } else if (stage == Stage::inbound) {
    dependency.deliver(*this);
  } else {
    dependency.reply(*this);
  }
}

void Request::prefetch(bool further) const {
  if (!further) {
    prefetch_record(this);
    prefetch_record(flow);
  }
  if (caller == nullptr) return;
  // Nearly always an attempt, and the flow's outermost layer. A wrong guess only wastes a fetch.
  constexpr std::ptrdiff_t line = 64;
  const auto* record =
      further ? reinterpret_cast<const char*>(flow->work) : reinterpret_cast<const char*>(caller);
  for (const std::ptrdiff_t offset : {-line / 2, line / 2, line + line / 4}) {
    __builtin_prefetch(record + offset);
  }
}

Dependency::Dependency(Stage& stage, std::size_t index, Ranks ranks)
    : stage_(stage),
      spec_(stage.scenario.dependencies[index]),
      index_(index),
      counts_(&stage.counts.at(index, DependencyCount{})),
      ranks_(ranks),
      has_network_(!spec_.network.is_zero()),
      picker_(stage, index) {}

void Dependency::reset() {
  picker_.reset();
  queue_.clear();
  queued_ = busy_workers_ = version_ = 0;
}

Nanos Dependency::arrive(Request& request) {
  ++count(DependencyCount::requests);
  const bool admitted = picker_.pass_rate_limit(request);
  if (admitted && request.outcome == nullptr) request.outcome = &picker_.pick(request);
  request.fault = request.outcome->fault;
  if (request.fault == Fault::refused) {
    const auto& delay = request.outcome->latency;
    request.stage = Request::Stage::refusing;
    if (delay) {
      stage_.queue.schedule_in(request,
                               delay->sample(request.draws, Purpose::latency, request.number),
                               ranks_.network());
    } else {
      reply(request);
    }
    return never;
  }

  if (stage_.scenario.priced) charge(request, false);
  if (admitted) {
    if (busy_workers_ < spec_.capacity.workers) {
      ++busy_workers_;
      request.service_started = stage_.now();
      return serve(request, true);
    }
    if (queued_ < spec_.capacity.queue) {
      enqueue(request);
      return never;
    }
    ++count(DependencyCount::shed);
    request.outcome = &canned::queue_full;
    request.fault = Fault::none;
    request.retry_at = 0;
  }
  reply(request);
  return never;
}

[[gnu::noinline]] void Dependency::enqueue(Request& request) {
  request.stage = Request::Stage::queued;
  queue_.push_back(&request);
  ++queued_;
  stage_.sampler.queue_changed(1, stage_.now());
  if (request.caller == nullptr && spec_.capacity.drop_abandoned) drop(request);
  raise(count(DependencyCount::peak_queue), queued_);
}

[[gnu::noinline]] void Dependency::drop(Request& request) {
  request.stage = Request::Stage::dropped;
  ++count(DependencyCount::dropped);
  leave_queue();
}

/// Also clears dropped requests from both ends, so that the next one taken is live.
void Dependency::leave_queue() {
  --queued_;
  stage_.sampler.queue_changed(-1, stage_.now());
  if (!spec_.capacity.drop_abandoned) return;
  for (; !queue_.empty() && queue_.front()->stage == Request::Stage::dropped; queue_.pop_front()) {
    release(*queue_.front());
  }
  for (; !queue_.empty() && queue_.back()->stage == Request::Stage::dropped; queue_.pop_back()) {
    release(*queue_.back());
  }
}

Nanos Dependency::serve(Request& request, bool may_end_at_once) {
  request.stage = Request::Stage::in_service;
  request.version_read = version_;
  if (request.key != no_key && !check_key(request)) return never;

  Nanos work = 0;
  if (request.is_executed()) {
    const Outcome& outcome = *request.outcome;
    work =
        (outcome.latency ? *outcome.latency : spec_.latency)
            .sample(request.draws, Purpose::latency, spec_.latency_per_call ? 0 : request.number);
    if (stage_.scenario.priced && outcome.billed) charge(request, true);
  }
  const Nanos end = spec_.slowdowns.empty() ? saturating_add(stage_.now(), work)
                                            : finish_time(spec_.slowdowns, stage_.now(), work);
  if (end == stage_.now() && may_end_at_once) {
    end_service(request);
    return never;
  }
  stage_.queue.schedule(request, end, ranks_.service_end());
  return request.fault == Fault::none && !has_network_ && downstream_ == nullptr ? end : never;
}

void Dependency::end_service(Request& request) {
  if (downstream_ != nullptr && request.is_executed()) {
    downstream_->runner->start_downstream(*downstream_, request);
  } else {
    complete(request);
  }
}

[[gnu::flatten, gnu::noinline]] void Dependency::downstream_ended(Request& request,
                                                                  bool succeeded) {
  if (!succeeded) {
    request.outcome = &canned::downstream_failed;
    request.retry_at = 0;
  }
  complete(request);
}

void Dependency::complete(Request& request) {
  if (request.step->spec->write) finish_write(request);
  const Nanos work = stage_.now() - request.service_started;
  count(DependencyCount::work) += work;
  if (request.caller == nullptr) {
    ++count(DependencyCount::abandoned);
    count(DependencyCount::wasted_work) += work;
  }
  if (stage_.observed()) publish_service(request);
  if (queued_ == 0) {
    --busy_workers_;
  } else {
    serve_next();
  }
  reply(request);
}

[[gnu::noinline]] void Dependency::serve_next() {
  const bool newest = spec_.capacity.last_in_first_out;
  Request& next = newest ? *queue_.back() : *queue_.front();
  newest ? queue_.pop_back() : queue_.pop_front();
  leave_queue();
  next.service_started = stage_.now();
  serve(next, false);  // ending it here could recurse through the whole queue
}

[[gnu::noinline]] void Dependency::charge(const Request& request, bool for_tokens) {
  const Money amount = for_tokens ? request.step->token_price : spec_.price.per_request;
  request.shared->bills.charge(request.bill, amount);
  if (!stage_.observed() || amount == 0) return;
  TraceEvent event = stage_.event(TraceEvent::Kind::charge, request);
  event.attempt = request.number;
  event.cost = amount;
  event.tokens_billed = for_tokens;
  stage_.publish(event);
}

[[gnu::noinline]] void Dependency::publish_service(const Request& request) const {
  TraceEvent event = stage_.event(TraceEvent::Kind::service_ended, request);
  event.attempt = request.number;
  event.start = request.service_started;
  event.result = result_of(request);
  event.fault = request.fault;
  event.abandoned = request.caller == nullptr;
  stage_.publish(event);
}

}  // namespace retrysim
