#include "sim/input/verify_input.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "sim/engine/errors.hpp"
#include "sim/input/quantities.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

Json outcome_json(const Outcome& outcome) {
  Json json = Json::object();
  outcome.fault == Fault::none ? json.set("status", Json::from_integer(outcome.status))
                               : json.set("fault", std::string(name_of(outcome.fault)));
  if (!outcome.text.code.empty()) json.set("code", outcome.text.code);
  if (outcome.latency) json.set("latency", exact_duration(outcome.latency->quantile(0.5)));
  if (outcome.retry_after != no_retry_after) {
    json.set("retry_after",
             outcome.retry_after == never ? "9999999999s" : exact_duration(outcome.retry_after));
  }
  if (outcome.commits) json.set("commits", Json::from_bool(*outcome.commits));
  return json;
}

Json expectations_json(const std::vector<Expectation>& expectations) {
  Json json = Json::object();
  for (const Expectation& expectation : expectations) {
    Json bounds = Json::object();
    if (expectation.min) bounds.set("min", Json::from_number(*expectation.min));
    if (expectation.max) bounds.set("max", Json::from_number(*expectation.max));
    json.set(expectation.metric, expectation.min == expectation.max ? bounds["min"] : bounds);
  }
  return json;
}

}  // namespace

Expectation parse_expectation(const std::string& text) {
  std::string compact = text;
  std::erase(compact, ' ');
  const std::size_t start = std::min(compact.find_first_of("<=>"), compact.size());
  const std::size_t end = std::min(compact.find_first_not_of("<=>", start), compact.size());
  const std::string relation = compact.substr(start, end - start);
  const std::string number = compact.substr(end);
  Expectation expectation{.metric = compact.substr(0, start)};
  char* stop = nullptr;
  double value = std::strtod(number.c_str(), &stop);
  const auto duration = expectation.metric.ends_with("_ms") ? parse_duration(number) : std::nullopt;
  if (duration) value = to_milliseconds(*duration);
  const bool is_value = duration || (!number.empty() && *stop == 0 && value >= 0 && value < 1e300);
  if (!is_value || (relation != "=" && relation != "==" && relation != "<=" && relation != ">=")) {
    throw InputError(
        "retrysim verify: --expect takes METRIC=N, METRIC<=N or METRIC>=N, in quotes so that the "
        "shell leaves it alone; not " +
        in_quotes(text));
  }
  if (relation != "<=") expectation.min = value;
  if (relation != ">=") expectation.max = value;
  return expectation;
}

Json default_verify_scenario() {
  return parse_json(
      R"({"name": "one-write", "dependencies": {"server": {"idempotency": true}}, "calls": [{"to": "server", "write": true}]})",
      "scenario");
}

Json verify_scenario(const Study& study) {
  bool has_random_pause = false;
  for_each_call(*study.scenario, [&](const CallSpec& call) {
    has_random_pause = has_random_pause || call.after.is_random();
  });
  if (has_random_pause || study.scenario->workflows.size() > 1) {
    throw InputError(study.reference +
                     R"(: verify needs one workflow, and a fixed duration for every "after")");
  }
  if (!uses_policy_under_test(*study.scenario)) {
    throw InputError(
        study.reference +
        R"(: every call has a fixed "policy", so the one to verify would never be used)");
  }
  Json scenario = parse_json(*study.source, study.reference);
  scenario.set("name", study.scenario->name);
  for (const char* key : {"load", "until", "jitter", "peak_window"}) scenario.erase(key);
  for (Json& dependency : scenario.find("dependencies")->items) {
    for (const char* key : {"latency", "latency_per", "network", "script", "script_per", "faults",
                            "slowdowns", "rate_limit", "capacity"}) {
      dependency.erase(key);
    }
  }
  return scenario;
}

Json counterexample_scenario(Json scenario, const Case& subject, const Counterexample& found) {
  scenario.erase("name");
  scenario.items
      .insert(
          scenario.items.begin(),
          Json(fmt::format("The shortest sequence of outcomes that breaks an expectation of {}.",
                           subject.policy->name)))
      ->key = "description";
  std::vector<Json>& dependencies = scenario.find("dependencies")->items;
  for (const Counterexample::Step& step : found.steps) {
    Json& dependency = dependencies[step.dependency];
    (dependency.has("script") ? *dependency.find("script")
                              : dependency.set("script", Json::array()))
        .items.push_back(outcome_json(step.outcome));
  }
  for (Json& dependency : dependencies) {
    if (Json* script = dependency.find("script"); script != nullptr && !found.endless_until) {
      script->items.push_back(outcome_json(canned::success));
    }
  }
  // Later waits take the low end, as they did in the search.
  Json& jitter = scenario.set("jitter", Json::array());
  for (const double draw : found.jitter) jitter.items.push_back(Json::from_number(draw));
  if (found.jitter.empty() || found.jitter.back() != 0) {
    jitter.items.push_back(Json::from_number(0));
  }
  if (!subject.is_random()) scenario.erase("jitter");
  if (found.endless_until) scenario.set("until", exact_duration(*found.endless_until));
  scenario.set("policies", Json::array({parse_json(subject.policy->source, subject.policy->name)}));
  scenario.set("expect", expectations_json(subject.expectations));
  return scenario;
}

}  // namespace retrysim
