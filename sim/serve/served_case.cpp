#include "sim/serve/served_case.hpp"

#include <fmt/core.h>

#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim {
namespace {

void check_playable(const Study& study, const DependencySpec& dependency, bool has_policy) {
  const auto check_status = [&](const Outcome& outcome) {
    if (outcome.status >= 200) return;
    throw InputError(fmt::format("{}: {} answers {}, but an HTTP response needs 200 or above",
                                 study.reference, in_quotes(dependency.name), outcome.status));
  };
  for (const Outcome& step : dependency.script) check_status(step);
  for (const Outcome& fault : dependency.faults) check_status(fault);
  for_each_call(dependency.calls, [&](const CallSpec& call) {
    if (has_policy || dependency.policy || call.policy) return;
    throw InputError(fmt::format(
        "{}: {} makes its own calls with the policy under test; give one, such as -p recommended",
        study.reference, in_quotes(dependency.name)));
  });
}

/// A real request does not say how many tokens it takes, so each counts as the scenario's largest.
std::vector<Tokens> largest_tokens(const Scenario& scenario) {
  const auto total = [](Tokens tokens) { return std::uint64_t{tokens.input} + tokens.output; };
  std::vector<Tokens> largest(scenario.dependencies.size());
  for_each_call(scenario, [&](const CallSpec& call) {
    if (total(call.tokens) > total(largest[call.to])) largest[call.to] = call.tokens;
  });
  return largest;
}

}  // namespace

Case served_case(const Study& study, const Policy* under_test, const Sampling& sampling) {
  Scenario scenario = *study.scenario;
  const std::vector<Tokens> tokens = largest_tokens(scenario);
  scenario.workflows = {Workflow{}};
  for (std::size_t to = 0; to < scenario.dependencies.size(); ++to) {
    check_playable(study, scenario.dependencies[to], under_test != nullptr);
    for (const bool write : {false, true}) {
      scenario.workflows[0].calls.push_back({.to = to, .write = write, .tokens = tokens[to]});
    }
  }
  scenario.load.reset();
  scenario.until = never;
  scenario.priced = false;

  Policy policy = under_test != nullptr ? *under_test : Policy{.layers = {LayerSettings{}}};
  policy.name = "the client";
  Study served = study;
  served.scenario = std::make_shared<const Scenario>(std::move(scenario));
  served.policies = {{std::make_shared<const Policy>(std::move(policy))}};
  return cases_of(served, {.seed = sampling.seed, .runs = 1})[0];
}

}  // namespace retrysim
