#pragma once

#include <functional>
#include <vector>

#include "sim/analysis/study.hpp"
#include "sim/world/choice_point.hpp"
#include "sim/world/world.hpp"

namespace retrysim {

/// Plays a case from its start with chosen outcomes and jitter. When the outcomes run out, every
/// further request succeeds, so each replay is also a whole sequence in its own right.
class Replayer final : OutcomeSource, JitterSource {
 public:
  explicit Replayer(const Case& subject)
      : world_(*subject.scenario, *subject.policy), tally_(world_.layout()) {}

  /// Returns the run's counts. `jitter` is extended with a low draw for each wait that comes before
  /// the outcomes run out.
  const std::vector<Wide>& play() {
    next_outcome_ = next_draw_ = 0;
    dependencies.clear();
    world_.run(1, 1, tally_, {.jitter = this, .outcomes = this});
    return world_.last_counts();
  }

  /// Nothing if the outcomes did not run out.
  [[nodiscard]] std::optional<std::size_t> draws_before_frontier() const {
    return ran_out() ? std::optional(jitter.size()) : std::nullopt;
  }

  std::vector<const Outcome*> outcomes;
  std::vector<double> jitter;
  bool repeat_last = false;  // in place of the successes
  /// Called at the first request that has no outcome.
  std::function<void(const ChoicePoint&)> at_frontier;
  /// The dependency that met each outcome in the last replay.
  std::vector<std::size_t> dependencies;

 private:
  const Outcome* choose(const ChoicePoint& point) override {
    const std::size_t index = next_outcome_++;
    if (index < outcomes.size()) {
      dependencies.push_back(point.call().to);
      return outcomes[index];
    }
    if (index == outcomes.size() && at_frontier) at_frontier(point);
    return repeat_last && point.call().to == dependencies.back() ? outcomes.back()
                                                                 : &canned::success;
  }

  [[nodiscard]] bool ran_out() const { return next_outcome_ > outcomes.size(); }

  double draw() override {
    if (next_draw_ == jitter.size() && !ran_out()) jitter.push_back(0);
    if (next_draw_ == jitter.size()) return 0;
    return jitter[next_draw_++];
  }

  World world_;
  Tally tally_;
  std::size_t next_outcome_ = 0;
  std::size_t next_draw_ = 0;
};

}  // namespace retrysim
