#include "tests/support/simulate.hpp"

#include "sim/engine/errors.hpp"
#include "sim/input/loader.hpp"

namespace retrysim::testing {
namespace {

std::string error_of(const std::function<void(Loader&)>& read) {
  Sources sources;
  Loader loader(sources);
  try {
    read(loader);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace

std::shared_ptr<const Policy> policy_from(const std::string& policy) {
  Sources sources;
  return policy.find('{') != std::string::npos ? Loader(sources).parse_policy(policy)
                                               : Loader(sources).policy(policy);
}

Case case_from(const std::string& scenario, const std::string& policy, const Sampling& sampling) {
  Sources sources;
  Study study = scenario.find('{') != std::string::npos ? Loader(sources).parse_study(scenario)
                                                        : Loader(sources).study(scenario);
  study.policies = {{policy_from(policy)}};
  return cases_of(study, sampling)[0];
}

Summary simulate(const std::string& scenario, const std::string& policy, const Sampling& sampling) {
  return run_cases({case_from(scenario, policy, sampling)}, {.jobs = 1})[0];
}

std::string with_api(const std::string& dependency, const std::string& calls,
                     const std::string& more) {
  return R"({"dependencies": {"api": )" + dependency + R"(}, "calls": )" + calls + more + "}";
}

std::vector<TraceEvent> events_of(const Case& subject, TraceEvent::Kind kind) {
  std::vector<TraceEvent> events = trace_run(subject, 1, 10'000'000).value();
  std::erase_if(events, [kind](const TraceEvent& event) { return event.kind != kind; });
  return events;
}

std::vector<double> waits_ms(const Case& subject) {
  std::vector<double> waits;
  for (const TraceEvent& retry : events_of(subject, TraceEvent::Kind::retry)) {
    waits.push_back(to_milliseconds(retry.wait));
  }
  return waits;
}

std::string scenario_error(const std::string& scenario) {
  return error_of([&](Loader& loader) { loader.parse_study(scenario); });
}

std::string policy_error(const std::string& policy) {
  return error_of([&](Loader& loader) { loader.parse_policy(policy); });
}

}  // namespace retrysim::testing
