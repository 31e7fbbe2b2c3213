#pragma once

#include <vector>

#include "sim/analysis/baseline.hpp"
#include "sim/analysis/checks.hpp"

namespace retrysim {

/// What `test` makes of one case.
struct Verdict {
  /// What differs from the baseline's input.
  enum class Since : std::uint8_t { no_baseline, not_recorded, nothing, policy, scenario };

  const Summary* summary = nullptr;
  std::vector<Check> checks;
  Since since = Since::no_baseline;
  std::vector<Change> changes;
  /// Worse since a change of policy, but not beyond chance. They fail nothing.
  std::vector<Change> doubts;

  /// Results from another scenario can vouch for nothing, so any change in them fails.
  [[nodiscard]] bool fails(const Change& change) const {
    return change.is_worse || since == Since::scenario;
  }
  [[nodiscard]] bool passed() const;
};

struct SuiteVerdict {
  std::vector<Verdict> cases;
  std::vector<BaselineCase> stale;  // in the baseline, but not in the suite

  [[nodiscard]] std::size_t failures() const;
};

/// `summaries` must outlive the result. `baseline` may be null.
SuiteVerdict judge(const std::vector<Summary>& summaries, const Baseline* baseline = nullptr,
                   double tolerance = Gate{}.tolerance);

}  // namespace retrysim
