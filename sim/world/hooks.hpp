#pragma once

#include <functional>
#include <optional>

#include "sim/world/trace.hpp"

namespace retrysim {

/// Chooses outcomes in place of a dependency's faults and script.
class OutcomeSource {
 public:
  virtual ~OutcomeSource() = default;
  /// Null leaves the choice to the dependency. The outcome must outlive the run.
  virtual const Outcome* choose(const CallSpec& call, Nanos now) = 0;
};

/// Ways to watch or steer a run. None is needed.
struct Hooks {
  Observer* observer = nullptr;
  JitterSource* jitter = nullptr;
  OutcomeSource* outcomes = nullptr;
  /// Told now and then which fraction of a long load is done.
  const std::function<void(double)>* progress = nullptr;
};

/// Gives each call these draws in order, and then the last one again.
class FixedJitter final : public JitterSource {
 public:
  explicit FixedJitter(std::vector<double> draws) : draws_(std::move(draws)) {}

  double draw(const Call& call, const LayerSettings& /*layer*/) override {
    return draws_[std::min<std::size_t>(call.jitter_draws, draws_.size() - 1)];
  }

 private:
  std::vector<double> draws_;
};

}  // namespace retrysim
