#include "sim/world/counts.hpp"

#include <algorithm>

namespace retrysim {

CountLayout::CountLayout(const Scenario& scenario)
    : scenario_(&scenario), size_(index(scenario.dependencies.size(), DependencyCount{})) {
  for (const Workflow& workflow : scenario.workflows) {
    for_each_call(workflow.calls, [&](const CallSpec& call) {
      for (const Account& account : accounts_of(workflow, &call)) {
        if (!offsets_.emplace(account, size_).second) continue;
        accounts_.emplace_back(account, size_);
        size_ += index(Count::unfinished);
      }
    });
  }
  std::stable_sort(accounts_.begin(), accounts_.end(),
                   [](const auto& a, const auto& b) { return a.first.kind < b.first.kind; });
  for (const DependencySpec& dependency : scenario.dependencies) {
    first_outcomes_.push_back(outcomes() + dependency.faults.size() + dependency.script.size());
  }
}

std::vector<Account> CountLayout::accounts_of(const Workflow& workflow,
                                              const CallSpec* call) const {
  std::vector<Account> accounts;
  if (!workflow.name.empty()) accounts.push_back({Account::Kind::workflow, workflow.name});
  if (call == nullptr) return accounts;
  if (call->turn) accounts.push_back({Account::Kind::turn, std::to_string(*call->turn)});
  if (scenario_->priced || !call->name.empty()) {
    accounts.push_back({Account::Kind::tool, tool_name(*scenario_, *call)});
  }
  return accounts;
}

std::vector<std::size_t> CountLayout::offsets(const Workflow& workflow,
                                              const CallSpec* call) const {
  std::vector<std::size_t> result;
  for (const Account& account : accounts_of(workflow, call)) result.push_back(offsets_.at(account));
  return result;
}

}  // namespace retrysim
