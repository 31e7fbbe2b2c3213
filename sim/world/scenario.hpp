#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/policy/policy.hpp"
#include "sim/world/outcome.hpp"

namespace retrysim {

constexpr std::size_t max_dependencies = 1000;
constexpr std::uint32_t max_clients = 2'000'000;

struct CallSpec;

/// What a workflow does after a failed call.
struct FailureCase {
  enum class Action : std::uint8_t { go_on, stop, make_calls };

  std::optional<FailureList> on;  // every failure if absent
  Action action = Action::go_on;
  std::vector<CallSpec> calls;
  /// `calls` are made again while they end in a failure that matches, this many times in all.
  std::uint32_t times = 1;

  [[nodiscard]] bool matches(const Result& failure) const { return !on || on->matches(failure); }
};

struct Tokens {
  std::uint32_t input = 0;
  std::uint32_t output = 0;
};

struct CallSpec {
  std::size_t to = 0;  // an index into the scenario's dependencies
  bool write = false;
  std::optional<std::string> intent;
  Distribution after;
  std::uint32_t repeat = 1;
  std::string name;
  std::optional<std::uint32_t> turn;
  Tokens tokens;
  std::optional<std::string> payload;
  std::optional<std::string> key;
  std::shared_ptr<const Policy> policy;  // null unless it has a fixed one
  std::vector<FailureCase> on_failure;   // the first that matches applies
};

struct RateLimit {
  /// A burst of 0 stands for the rate's count.
  struct Burst {
    std::uint32_t requests = 0;
    std::uint32_t tokens = 0;
  };

  std::optional<Rate> requests;
  std::optional<Rate> tokens;
  Burst burst;
};

struct Capacity {
  static constexpr std::uint32_t unlimited = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t workers = unlimited;
  std::uint32_t queue = unlimited;
  bool last_in_first_out = false;
  bool drop_abandoned = false;
};

struct Idempotency {
  enum class InFlight : std::uint8_t { conflict, wait, execute };

  Nanos ttl = never;
  InFlight in_flight = InFlight::conflict;
  bool replay_errors = false;
};

/// A time in which all service, including that already begun, takes `factor` times as long.
struct Slowdown {
  Nanos from = 0;
  Nanos until = never;
  double factor = 1;  // infinite for a stall
};

struct Price {
  Money per_request = 0;
  Money per_million_input = 0;
  Money per_million_output = 0;

  [[nodiscard]] Money of_tokens(Tokens tokens) const {
    return saturate(
        (Wide{per_million_input} * tokens.input + Wide{per_million_output} * tokens.output) /
        million);
  }
};

struct DependencySpec {
  std::string name;
  Distribution latency;
  Distribution network;
  bool latency_per_call = false;
  std::vector<ScriptStep> script;
  bool script_per_call = false;
  std::vector<TimedFault> faults;
  std::vector<Slowdown> slowdowns;  // in order, without overlap
  std::optional<RateLimit> rate_limit;
  Capacity capacity;
  std::optional<Idempotency> idempotency;
  bool optimistic_lock = false;
  std::vector<CallSpec> calls;
  std::shared_ptr<const Policy> policy;  // for `calls`; null for the one under test
  Price price;
};

struct Ceiling {
  Money cost = no_cost_limit;
  Nanos time = never;
};

struct Workflow {
  std::string name;  // empty unless it is part of a mix
  double weight = 1;
  std::vector<CallSpec> calls;
  Ceiling ceiling;
};

struct Load {
  enum class Form : std::uint8_t { herd, open, closed };
  struct Phase {
    Rate rate;
    Nanos length = 0;
  };

  Form form = Form::herd;
  std::uint32_t clients = 1;
  std::vector<Phase> phases;  // open
  bool even = false;
  Distribution think;  // closed
  Nanos length = 0;

  /// When the last workflow may begin.
  [[nodiscard]] Nanos end() const;
};

/// The world that policies meet. Immutable while it runs, and shared by all threads.
struct Scenario {
  std::string name;
  std::string description;
  std::vector<DependencySpec> dependencies;  // their calls form no cycle
  std::vector<Workflow> workflows;
  std::optional<Load> load;
  Nanos until = never;
  Nanos peak_window = second;
  bool priced = false;
  std::string rate_card_revision;
  std::vector<double> jitter;  // if set, the draws for the run's waits; the last one repeats

  [[nodiscard]] std::uint32_t clients() const { return load ? load->clients : 1; }
};

/// Visits `calls` and, at any depth, those that their failures lead to.
void for_each_call(const std::vector<CallSpec>& calls,
                   const std::function<void(const CallSpec&)>& visit);
/// Visits the calls of every workflow and every dependency.
void for_each_call(const Scenario& scenario, const std::function<void(const CallSpec&)>& visit);

/// False if every call has a fixed policy.
bool uses_policy_under_test(const Scenario& scenario);
bool has_writes(const Scenario& scenario);
/// Whether runs can differ, under any policy or under `policy`.
bool is_random(const Scenario& scenario, bool jitter_pinned);
bool is_random(const Policy& policy, bool jitter_pinned);
/// The workflows' own calls in one run, roughly.
double expected_calls(const Scenario& scenario);
/// For each dependency, the length of the longest chain of calls below it.
std::vector<std::uint32_t> chain_heights(const Scenario& scenario);
/// The name under which a call is logged and billed.
const std::string& tool_name(const Scenario& scenario, const CallSpec& call);

}  // namespace retrysim
