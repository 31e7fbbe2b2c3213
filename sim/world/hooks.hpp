#pragma once

#include <functional>
#include <optional>

#include "sim/world/trace.hpp"

namespace retrysim {

class ChoicePoint;

/// Chooses outcomes in place of a dependency's faults and script.
class OutcomeSource {
 public:
  virtual ~OutcomeSource() = default;
  /// Null leaves the choice to the dependency. The outcome must outlive the run.
  virtual const Outcome* choose(const ChoicePoint& point) = 0;
};

/// Ways to watch or steer a run. None is needed.
struct Hooks {
  Observer* observer = nullptr;
  JitterSource* jitter = nullptr;
  OutcomeSource* outcomes = nullptr;
  /// Told now and then which fraction of a long load is done.
  const std::function<void(double)>* progress = nullptr;
};

/// Gives these draws in order, and then the last one again.
class FixedJitter final : public JitterSource {
 public:
  explicit FixedJitter(std::vector<double> draws) : draws_(std::move(draws)) {}

  void rewind() { next_ = 0; }
  double draw() override { return draws_[std::min(next_++, draws_.size() - 1)]; }

 private:
  std::vector<double> draws_;
  std::size_t next_ = 0;
};

}  // namespace retrysim
