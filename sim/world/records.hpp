// The pooled records of a run. There can be a million of each, so every field counts.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/engine/event_queue.hpp"
#include "sim/policy/call.hpp"
#include "sim/world/bills.hpp"
#include "sim/world/key_store.hpp"
#include "sim/world/ledger.hpp"

namespace retrysim {

class Dependency;
class FlowRunner;
struct Flow;
struct Request;

/// A workflow of the scenario, ready to run.
struct Program {
  const Workflow* workflow = nullptr;
  std::vector<std::size_t> accounts;  // the whole run's among them
};

/// A call of the scenario, tied to its policy and its dependency.
struct Step {
  const CallSpec* spec = nullptr;
  FlowRunner* runner = nullptr;
  const Policy* policy = nullptr;
  Target* target = nullptr;  // the policy's outermost layer
  Dependency* dependency = nullptr;
  const Program* program = nullptr;         // null for a downstream call
  const DependencySpec* made_by = nullptr;  // null for one of the scenario's own
  const Step* next = nullptr;
  std::uint64_t place = 0;  // its index in its list, above the bits that count repeats
  Rank rank = 0;
  // Hashes; 0 where the file gives none.
  std::uint64_t intent = 0;
  std::uint64_t payload = 0;
  IdempotencyKey key = no_key;
  Money token_price = 0;
  Money price = 0;                     // of one served request
  std::vector<const Step*> fallbacks;  // the first step for each case of `on_failure`
  std::vector<std::size_t> accounts;

  [[nodiscard]] bool is_own() const { return program != nullptr; }
  [[nodiscard]] std::uint64_t payload_for(std::uint64_t call_intent) const {
    return payload != 0 ? payload : call_intent;
  }
};

/// What the calls and requests of one workflow share. It lasts until the last of them has ended,
/// and is left out of runs that need none of it. Its timer is the workflow's ceiling on time.
struct Shared final : Event {
  std::uint64_t workflow_id = 0;
  std::uint32_t users = 0;
  const Program* program = nullptr;
  Flow* root = nullptr;
  Money spent = 0;  // as far as the client can tell
  Ledger ledger;
  KeyStore keys;
  Bills bills;
  std::vector<Request*> waiting_for_keys;
  IdMap<std::uint64_t> script_positions;  // by call

  void fire() override;
};

/// A list of calls being made one after another, and the call that it is on: a workflow, a
/// server's downstream calls, or what follows a failure in either.
struct Flow final : Call, Caller {
  enum class State : std::uint8_t { idle, pausing, calling, falling_back };

  const Step* step = nullptr;
  Shared* shared = nullptr;
  Flow* parent = nullptr;      // the flow whose failed call led to this one
  Request* serving = nullptr;  // the request that this flow, or its parent, works for
  RandomKey list_draws;
  Nanos list_started = 0;
  Nanos call_started = 0;
  Nanos retry_not_before = 0;
  union {
    const Outcome* enforced = nullptr;  // while calling: what a retry before then gets
    Flow* fallback;                     // while falling back
  };
  std::uint64_t intent = 0;
  std::uint32_t call_id = 0;
  std::uint32_t repeats_done = 0;
  std::uint32_t requests = 0;
  std::uint16_t fallbacks_begun = 0;
  std::uint8_t failure_case = 0;
  State state = State::idle;
  bool all_succeeded = true;
  bool may_have_committed = false;

  void answer(const Result& result) override;
};

/// The time before a flow's next call.
struct Pause final : Event, Work {
  Flow* flow = nullptr;

  void fire() override;
  void cancel(Cut why) override;
};

/// One request, from the moment it is sent until both sides are done with it.
struct Request final : Event, Work {
  enum class Stage : std::uint8_t {
    released,
    outbound,
    refusing,
    queued,
    dropped,
    in_service,
    inbound,
    unanswered
  };
  /// What the server's store of keys made of it.
  enum class KeyUse : std::uint8_t { none, holds, replayed, refused };

  Caller* caller = nullptr;  // null once the client has left
  Flow* flow = nullptr;      // valid as long as `caller` is
  const Step* step = nullptr;
  Shared* shared = nullptr;
  const Outcome* outcome = nullptr;
  RandomKey draws;
  std::uint64_t intent = 0;
  IdempotencyKey key = no_key;
  Nanos sent = 0;
  Nanos service_started = 0;
  Nanos retry_at = 0;  // if set, its Retry-After counts down to this time
  std::uint32_t call_id = 0;
  std::uint32_t number = 0;  // within its call, from 1
  std::uint32_t version_read = 0;
  Bills::Id bill = Bills::none;
  Stage stage = Stage::released;
  Fault fault = Fault::none;
  KeyUse key_use = KeyUse::none;

  /// Its key at its dependency.
  [[nodiscard]] std::uint64_t key_slot() const { return key + step->spec->to; }
  [[nodiscard]] bool is_executed() const {
    return key_use != KeyUse::replayed && key_use != KeyUse::refused;
  }

  void fire() override;
  void prefetch(bool further) const override;
  void cancel(Cut why) override;
};

}  // namespace retrysim
