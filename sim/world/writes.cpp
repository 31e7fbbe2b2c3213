// What a server does with a write: idempotency keys, the optimistic lock and the commit.
#include <algorithm>

#include "sim/world/dependency.hpp"

namespace retrysim {
namespace {

bool holds_key(const Request& request) { return request.key_use == Request::KeyUse::holds; }

/// A retry that is turned away for coming early repeats the status, not the side effect.
bool would_commit(const Request& request) {
  return request.retry_at == 0 && request.outcome->commits_writes();
}

}  // namespace

/// False if the request must wait for another with its key.
[[gnu::flatten, gnu::noinline]] bool Dependency::check_key(Request& request) {
  if (!spec_.idempotency) {
    ++count(DependencyCount::ignored_keys);
    return true;
  }
  if (!would_commit(request)) return true;

  Shared& shared = *request.shared;
  const auto [verdict, stored] =
      shared.keys.look_up(request.key_slot(), request.step->payload_for(request.intent),
                          *spec_.idempotency, stage_.now());
  switch (verdict) {
    case KeyStore::Verdict::execute:
      request.key_use = Request::KeyUse::holds;
      break;
    case KeyStore::Verdict::replay:
      request.key_use = Request::KeyUse::replayed;
      request.outcome = stored.outcome;
      ++count(DependencyCount::replays);
      if (stage_.scenario.priced) shared.bills.replay(request.bill, stored.bill);
      break;
    case KeyStore::Verdict::mismatch:
      request.key_use = Request::KeyUse::refused;
      request.outcome = &canned::key_reused;
      break;
    case KeyStore::Verdict::in_flight:
      if (spec_.idempotency->in_flight == Idempotency::InFlight::wait) {
        shared.waiting_for_keys.push_back(&request);
        return false;
      }
      request.key_use = Request::KeyUse::refused;
      request.outcome = &canned::key_in_flight;
      break;
  }
  return true;
}

[[gnu::flatten, gnu::noinline]] void Dependency::finish_write(Request& request) {
  if (!request.is_executed()) return;
  if (spec_.optimistic_lock && would_commit(request) && has_committed_since(request)) {
    request.outcome = &canned::write_conflict;
  }
  const bool commits = would_commit(request);
  if (commits) commit(request);
  if (request.key == no_key || !spec_.idempotency) return;

  const Outcome* answer = commits ? request.outcome : nullptr;
  if (request.outcome->status >= 400) {
    answer = spec_.idempotency->replay_errors ? request.outcome
             : commits                        ? &canned::success
                                              : nullptr;
  }
  request.shared->keys.finish(
      request.key_slot(), request.step->payload_for(request.intent), holds_key(request),
      {answer, saturating_add(stage_.now(), spec_.idempotency->ttl), request.bill}, stage_.now());
  if (holds_key(request) && !request.shared->waiting_for_keys.empty()) wake_key_waiters(request);
}

void Dependency::commit(Request& request) {
  ++version_;
  ++count(DependencyCount::effects);
  auto same_key_cause = DuplicateCause::key_ignored;
  if (spec_.idempotency) {
    same_key_cause = spec_.idempotency->in_flight == Idempotency::InFlight::execute &&
                             request.shared->keys.has_overlapped(request.key_slot())
                         ? DuplicateCause::key_in_flight
                         : DuplicateCause::key_expired;
  }
  const auto duplicate = request.shared->ledger.commit(request.intent, request.key, same_key_cause);
  if (duplicate) {
    ++count(DependencyCount::duplicate_effects);
    ++stage_.counts[*duplicate];
  }
  if (!stage_.observed()) return;
  TraceEvent event = stage_.event(TraceEvent::Kind::effect, request);
  event.attempt = request.number;
  event.key = request.key;
  event.duplicate = duplicate;
  stage_.publish(event);
}

void Dependency::wake_key_waiters(const Request& holder) {
  std::vector<Request*>& waiting = holder.shared->waiting_for_keys;
  const auto first = std::stable_partition(
      waiting.begin(), waiting.end(),
      [&](const Request* other) { return other->key_slot() != holder.key_slot(); });
  const std::vector<Request*> woken(first, waiting.end());
  waiting.erase(first, waiting.end());
  for (Request* request : woken) serve(*request, false);
}

}  // namespace retrysim
