#include "sim/report/attempt_facts.hpp"

namespace retrysim {

std::string error_type(const TraceEvent& ended) {
  if (ended.cut == Cut::hedge_lost) return "cancelled";
  if (ended.cut == Cut::clock_stopped || ended.cut == Cut::never_ends) return "unfinished";
  const Result& result = ended.result;
  if (result.ok()) return "";
  return result.ending == Ending::response ? std::to_string(result.status)
                                           : std::string(name_of(result.ending));
}

Tokens tokens_used(const TraceEvent& attempt_ended) {
  const Result& result = attempt_ended.result;
  if (result.ending == Ending::refused || result.replayed) return {};
  for (const Outcome* unserved : {&canned::rate_limited, &canned::too_large, &canned::queue_full,
                                  &canned::key_in_flight, &canned::key_reused}) {
    if (result.text == &unserved->text) return {};
  }
  return attempt_ended.call->tokens;
}

}  // namespace retrysim
