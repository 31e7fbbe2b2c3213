#pragma once

#include <cstdint>
#include <memory>

#include "sim/world/hooks.hpp"
#include "sim/world/scenario.hpp"
#include "sim/world/tally.hpp"

namespace retrysim {

/// One scenario under one policy, which must both outlive it. It is for one thread, and can make
/// any number of runs; none depends on those before it.
class World {
 public:
  World(const Scenario& scenario, const Policy& policy);
  ~World();

  [[nodiscard]] const CountLayout& layout() const;

  /// Plays run number `run` (from 1) and adds it to `tally`. Throws JobError on a runaway.
  void run(std::uint64_t seed, std::uint32_t run, Tally& tally, const Hooks& hooks = {});
  /// Those of the last run, by the layout.
  [[nodiscard]] const std::vector<Wide>& last_counts() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace retrysim
