#include "sim/analysis/study.hpp"

#include <algorithm>

namespace retrysim {

bool Case::is_random() const {
  const bool pinned = pin_jitter || !scenario->jitter.empty();
  return retrysim::is_random(*scenario, pinned) || retrysim::is_random(*policy, pinned);
}

std::uint32_t default_runs(const Scenario& scenario) {
  const double calls = expected_calls(scenario);
  if (!scenario.load) return calls <= 100 ? 1000 : 100;
  for (const std::uint32_t runs : {100U, 50U, 20U, 10U}) {
    if (calls * runs <= 1e6) return runs;
  }
  return 5;
}

std::vector<Case> cases_of(const Study& study, const Sampling& sampling) {
  std::vector<Case> cases;
  for (const Study::Entry& entry : study.policies) {
    Case& added = cases.emplace_back(Case{.scenario = study.scenario,
                                          .policy = entry.policy,
                                          .seed = sampling.seed.value_or(study.seed.value_or(1)),
                                          .pin_jitter = sampling.pin_jitter,
                                          .scenario_source = study.source});
    for (const Expectation& general : study.expectations) {
      const auto same_metric = [&](const Expectation& own) { return own.metric == general.metric; };
      if (std::none_of(entry.expectations.begin(), entry.expectations.end(), same_metric)) {
        added.expectations.push_back(general);
      }
    }
    added.expectations.insert(added.expectations.end(), entry.expectations.begin(),
                              entry.expectations.end());
    added.arguments = entry.reference.empty()
                          ? std::vector<std::string>{study.reference, "--only", entry.policy->name}
                          : std::vector<std::string>{study.reference, "-p", entry.reference};
    added.arguments.insert(added.arguments.end(), study.more_arguments.begin(),
                           study.more_arguments.end());
  }
  const bool random =
      std::any_of(cases.begin(), cases.end(), [](const Case& item) { return item.is_random(); });
  const std::uint32_t runs =
      sampling.runs.value_or(study.runs.value_or(random ? default_runs(*study.scenario) : 1));
  for (Case& item : cases) item.runs = runs;
  return cases;
}

std::vector<Case> cases_of(const std::vector<Study>& studies, const Sampling& sampling) {
  std::vector<Case> cases;
  for (const Study& study : studies) {
    for (Case& subject : cases_of(study, sampling)) cases.push_back(std::move(subject));
  }
  return cases;
}

}  // namespace retrysim
