#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/policy/listener.hpp"
#include "sim/world/scenario.hpp"

namespace retrysim {

/// How a call ended, as its caller can tell.
enum class Disposition : std::uint8_t {
  first_try,
  after_retry,
  replayed,
  corrected,
  fell_back,
  failed,
  rejected,
  outcome_unknown,
  unfinished,
};
constexpr std::array<std::string_view, 9> disposition_names{
    "first_try", "after_retry", "replayed",        "corrected", "fell_back",
    "failed",    "rejected",    "outcome_unknown", "unfinished"};
constexpr std::string_view name_of(Disposition disposition) {
  return disposition_names[static_cast<std::size_t>(disposition)];
}

/// Why an intent committed again.
enum class DuplicateCause : std::uint8_t {
  keyless,
  key_ignored,
  new_key,
  key_expired,
  key_in_flight
};
constexpr std::array<std::string_view, 5> duplicate_cause_names{"no_key", "key_ignored", "new_key",
                                                                "key_expired", "key_in_flight"};
constexpr std::string_view name_of(DuplicateCause cause) {
  return duplicate_cause_names[static_cast<std::size_t>(cause)];
}

/// One thing that happened in a run. Its pointers lead into the scenario and the policy.
struct TraceEvent {
  enum class Kind : std::uint8_t {
    workflow_began,  // workflow
    workflow_ended,  // workflow, start, succeeded, cut
    call_began,      // parent_call, parent_attempt
    call_ended,      // start, attempt (how many), result or cut, disposition
    attempt_began,   // attempt, key
    attempt_ended,   // attempt, start, result or cut
    retry,           // layer, attempt (so far), result, wait, reason
    rejection,       // layer, result
    breaker,         // layer, breaker_state
    service_ended,   // attempt, start, result, fault, abandoned
    effect,          // attempt, key, duplicate
    charge,          // attempt, cost, tokens_billed (or else it is the price of the request)
  };

  Kind kind;
  Nanos at = 0;
  std::uint64_t workflow_id = 0;
  std::uint64_t call_id = 0;                // from 1, in order of beginning; 0 for none
  const CallSpec* call = nullptr;           // for all but workflow events
  const DependencySpec* made_by = nullptr;  // null for the scenario's own calls
  const Workflow* workflow = nullptr;
  const LayerSettings* layer = nullptr;
  std::uint32_t layers_within = 0;  // that `layer` wraps
  std::uint64_t parent_call = 0;
  std::uint32_t parent_attempt = 0;
  std::uint32_t attempt = 0;
  Nanos start = 0;
  Nanos wait = 0;
  Result result{};
  std::optional<Cut> cut{};
  std::optional<DuplicateCause> duplicate{};
  IdempotencyKey key = no_key;
  Money cost = 0;
  WaitReason reason{};
  Breaker::State breaker_state{};
  Disposition disposition{};
  Fault fault{};
  bool abandoned = false;
  bool succeeded = false;
  bool tokens_billed = false;
};

/// Timelines, logs and traces watch a run through this.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Events come in time order.
  virtual void observe(const TraceEvent& event) = 0;
};

}  // namespace retrysim
