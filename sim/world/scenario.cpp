#include "sim/world/scenario.hpp"

#include <algorithm>

namespace retrysim {
namespace {

template <class Range, class Test>
bool any(const Range& range, Test test) {
  return std::any_of(range.begin(), range.end(), test);
}

bool has_random_latency(const Outcome& outcome) {
  return outcome.latency && outcome.latency->is_random();
}

bool is_random(const DependencySpec& dependency) {
  return dependency.latency.is_random() || dependency.network.is_random() ||
         any(dependency.script, has_random_latency) ||
         any(dependency.faults, [](const TimedFault& fault) {
           return has_random_latency(fault) || fault.mean_up != 0 ||
                  (fault.probability > 0 && fault.probability < 1);
         });
}

double workflows_begun(const Scenario& scenario, double calls_per_workflow) {
  if (!scenario.load) return 1;
  const Load& load = *scenario.load;
  if (load.form == Load::Form::herd) return load.clients;
  if (load.form == Load::Form::closed) {
    const auto latency = static_cast<double>(
        scenario.dependencies[scenario.workflows[0].calls[0].to].latency.quantile(0.5));
    const double cycle =
        static_cast<double>(load.think.quantile(0.5)) + calls_per_workflow * latency;
    return load.clients * (1 + static_cast<double>(std::min(load.length, scenario.until)) /
                                   std::max<double>(cycle, millisecond));
  }
  double total = 0;
  Nanos left = scenario.until;
  for (const Load::Phase& phase : load.phases) {
    total += phase.rate.per_second() * static_cast<double>(std::min(phase.length, left)) / second;
    left -= std::min(phase.length, left);
  }
  return total;
}

}  // namespace

Nanos Load::end() const {
  Nanos total = length;
  for (const Phase& phase : phases) total = saturating_add(total, phase.length);
  return total;
}

void for_each_call(const std::vector<CallSpec>& calls,
                   const std::function<void(const CallSpec&)>& visit) {
  for (const CallSpec& call : calls) {
    visit(call);
    for (const FailureCase& failure_case : call.on_failure) {
      for_each_call(failure_case.calls, visit);
    }
  }
}

void for_each_call(const Scenario& scenario, const std::function<void(const CallSpec&)>& visit) {
  for (const Workflow& workflow : scenario.workflows) for_each_call(workflow.calls, visit);
  for (const DependencySpec& dependency : scenario.dependencies) {
    for_each_call(dependency.calls, visit);
  }
}

bool uses_policy_under_test(const Scenario& scenario) {
  bool found = false;
  const auto look = [&](const CallSpec& call) { found = found || !call.policy; };
  for (const Workflow& workflow : scenario.workflows) for_each_call(workflow.calls, look);
  for (const DependencySpec& dependency : scenario.dependencies) {
    if (!dependency.policy) for_each_call(dependency.calls, look);
  }
  return found;
}

bool has_writes(const Scenario& scenario) {
  bool found = false;
  for_each_call(scenario, [&](const CallSpec& call) { found = found || call.write; });
  return found;
}

bool is_random(const Policy& policy, bool jitter_pinned) {
  return any(policy.layers, [&](const LayerSettings& layer) {
    return layer.throttle.has_value() || (!jitter_pinned && layer.draws_jitter());
  });
}

bool is_random(const Scenario& scenario, bool jitter_pinned) {
  bool random = scenario.workflows.size() > 1 ||
                any(scenario.dependencies, [&](const DependencySpec& dependency) {
                  return is_random(dependency) ||
                         (dependency.policy && is_random(*dependency.policy, jitter_pinned));
                });
  for_each_call(scenario, [&](const CallSpec& call) {
    random =
        random || call.after.is_random() || (call.policy && is_random(*call.policy, jitter_pinned));
  });
  if (!scenario.load) return random;
  const Load& load = *scenario.load;
  return random || load.think.is_random() ||
         (load.form == Load::Form::open && (!load.even || load.clients > 1));
}

double expected_calls(const Scenario& scenario) {
  double calls = 0;
  double weights = 0;
  for (const Workflow& workflow : scenario.workflows) {
    weights += workflow.weight;
    for (const CallSpec& call : workflow.calls) calls += workflow.weight * call.repeat;
  }
  return calls / weights * workflows_begun(scenario, calls / weights);
}

std::vector<std::uint32_t> chain_heights(const Scenario& scenario) {
  std::vector<std::uint32_t> heights(scenario.dependencies.size());
  std::vector<bool> known(heights.size());
  const std::function<std::uint32_t(std::size_t)> height = [&](std::size_t index) {
    if (!known[index]) {
      known[index] = true;
      for_each_call(scenario.dependencies[index].calls, [&](const CallSpec& call) {
        heights[index] = std::max(heights[index], height(call.to) + 1);
      });
    }
    return heights[index];
  };
  for (std::size_t index = 0; index < heights.size(); ++index) height(index);
  return heights;
}

const std::string& tool_name(const Scenario& scenario, const CallSpec& call) {
  return call.name.empty() ? scenario.dependencies[call.to].name : call.name;
}

}  // namespace retrysim
