#include "sim/analysis/verdict.hpp"

#include <algorithm>
#include <set>

namespace retrysim {

bool Verdict::passed() const {
  return all_passed(checks) && since != Since::not_recorded &&
         std::none_of(changes.begin(), changes.end(),
                      [this](const Change& change) { return fails(change); });
}

std::size_t SuiteVerdict::failures() const {
  return stale.size() +
         static_cast<std::size_t>(std::count_if(
             cases.begin(), cases.end(), [](const Verdict& verdict) { return !verdict.passed(); }));
}

SuiteVerdict judge(const std::vector<Summary>& summaries, const Baseline* baseline,
                   double tolerance) {
  SuiteVerdict suite;
  for (const Summary& summary : summaries) {
    suite.cases.push_back({.summary = &summary, .checks = check_all(summary)});
  }
  if (baseline == nullptr) return suite;

  Gate gate{.tolerance = tolerance};
  for (const BaselineCase& before : baseline->cases) {
    for (const Recorded& figure : before.metrics) {
      gate.comparisons += figure.error.value_or(0) > 0 ? 1 : 0;
    }
  }
  std::set<const BaselineCase*> met;
  for (Verdict& verdict : suite.cases) {
    const BaselineCase* before = baseline->find(verdict.summary->subject);
    verdict.since = Verdict::Since::not_recorded;
    if (before == nullptr) continue;
    met.insert(before);
    const BaselineCase now = record(*verdict.summary);
    verdict.since = Verdict::Since::nothing;
    if (now.policy_digest != before->policy_digest) verdict.since = Verdict::Since::policy;
    if (now.scenario_digest != before->scenario_digest) verdict.since = Verdict::Since::scenario;
    for (const Change& change : changes_since(*before, now, *verdict.summary, gate)) {
      if (change.is_real) verdict.changes.push_back(change);
      if (!change.is_real && change.is_worse && verdict.since == Verdict::Since::policy) {
        verdict.doubts.push_back(change);
      }
    }
  }
  for (const BaselineCase& before : baseline->cases) {
    if (!met.contains(&before)) suite.stale.push_back(before);
  }
  return suite;
}

}  // namespace retrysim
