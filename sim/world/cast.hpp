#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "sim/policy/layer.hpp"
#include "sim/world/dependency.hpp"
#include "sim/world/flow_runner.hpp"

namespace retrysim {

/// The dependencies, policy layers and steps of a scenario under one policy, wired together.
class Cast {
 public:
  Cast(Stage& stage, const Policy& under_test);

  /// After the stage has begun its run.
  void begin_run();
  /// Counts what is still open, and works out the counts that follow from others.
  void end_run(Cut why);

  [[nodiscard]] FlowRunner& runner() { return runner_; }
  [[nodiscard]] Dependency& dependency(std::size_t index) { return dependencies_[index]; }
  /// One for each workflow.
  [[nodiscard]] const std::vector<const Step*>& first_steps() const { return first_steps_; }
  /// New work arrives after the workers of every dependency have been freed.
  [[nodiscard]] Rank arrival_rank() const {
    return dependencies_[callers_first_.front()].ranks().send();
  }

 private:
  const Step* compile(const std::vector<CallSpec>& calls, const Program* program,
                      const DependencySpec* made_by);
  Target& route(const DependencySpec* made_by, const Policy& policy, std::size_t to);

  Stage& stage_;
  const Policy& under_test_;
  FlowRunner runner_;
  LayerContext layer_context_;
  FixedJitter scripted_jitter_;
  std::deque<Dependency> dependencies_;
  std::deque<Layer> layers_;
  std::vector<std::uint32_t> layer_clients_;
  std::deque<Program> programs_;
  std::deque<Step> steps_;
  std::vector<const Step*> first_steps_;
  std::vector<std::size_t> callers_first_;
  std::map<std::tuple<const DependencySpec*, const Policy*, std::size_t>, Target*> routes_;
};

}  // namespace retrysim
