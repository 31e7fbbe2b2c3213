#pragma once

#include <cstdint>
#include <vector>

#include "sim/world/scenario.hpp"

namespace retrysim {

class Stage;
struct Request;

/// What a digest may leave out, since the search that asks for it cannot be affected by it.
struct DigestScope {
  bool effects = true;
  bool early_retries = true;
  /// There is one call, so no later one can meet its keys, breakers or budgets.
  bool single_call = false;
  /// If false, how much of the outermost layer's time is left is no part of the state.
  bool outer_clock = true;
  /// The most attempts that any breaker can see.
  std::uint64_t most_attempts = UINT64_MAX;
  /// In a layer with unlimited attempts, all tries from this one on wait alike.
  std::uint32_t last_distinct_try = unlimited_attempts;
  Nanos horizon = never;
};

/// A view of a run at the moment at which a request needs its outcome.
class ChoicePoint {
 public:
  /// A layer that is waiting for this request.
  struct Waiting {
    const LayerSettings* layer;
    Nanos call_age;
    Nanos attempt_age;
    std::uint32_t tries;
  };

  ChoicePoint(Stage& stage, const Request& request) : stage_(stage), request_(request) {}

  [[nodiscard]] Nanos now() const;
  [[nodiscard]] const CallSpec& call() const;
  /// Innermost first, through the calls of any servers above it.
  [[nodiscard]] std::vector<Waiting> waiting_layers() const;
  /// The run's counts so far, by CountLayout.
  [[nodiscard]] const std::vector<Wide>& counts() const;

  /// Equal for two points from which the same outcomes lead to the same events, at the same
  /// distances in time. It holds for one workflow with no network, limits or random draws.
  [[nodiscard]] std::uint64_t digest(const DigestScope& scope) const;

 private:
  Stage& stage_;
  const Request& request_;
};

}  // namespace retrysim
