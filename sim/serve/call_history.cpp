#include "sim/serve/call_history.hpp"

#include <algorithm>

namespace retrysim {

void CallHistory::observe(const TraceEvent& event) {
  using Kind = TraceEvent::Kind;
  if (event.call == nullptr || event.made_by != nullptr) return;
  if (event.kind == Kind::call_began) calls_.push_back({event.call_id, event.call});
  PastCall& call = *std::partition_point(
      calls_.begin(), calls_.end(), [&](const PastCall& item) { return item.id < event.call_id; });
  if (event.kind == Kind::attempt_began) {
    const bool known = event.key != no_key && !keys_.emplace(event.call->to, event.key).second;
    call.attempts.push_back({.start = event.at, .key = event.key, .reuses_key = known});
  } else if (event.kind == Kind::attempt_ended) {
    PastAttempt& attempt = call.attempts[event.attempt - 1];
    attempt.end = event.at;
    attempt.result = event.result;
    attempt.cut = event.cut;
  } else if (event.kind == Kind::call_ended) {
    call.succeeded = event.succeeded;
    if (!event.succeeded && !event.cut) call.stop = event.result.stop;
  }
}

std::optional<Nanos> wait_before(const PastCall& call, std::size_t index) {
  if (index == 0 || call.attempts[index - 1].end > call.attempts[index].start) return std::nullopt;
  return call.attempts[index].start - call.attempts[index - 1].end;
}

}  // namespace retrysim
