#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/input/policy_format.hpp"
#include "sim/input/scenario_formats.hpp"

namespace retrysim::formats {
namespace {

using Cases = std::vector<FailureCase>;

const Format<CallSpec>& call_format();
const Format<Cases>& on_failure_format();

Format<Cases> on_failure() {
  constexpr unsigned types =
      type_bit(Json::Type::string) | type_bit(Json::Type::array) | type_bit(Json::Type::object);
  return {
      reference_shape("on_failure", types,
                      R"("continue", "stop", a list of calls, or an object with "on" and "then")"),
      [](const Json& json, Reading& reading) { return on_failure_format().read(json, reading); }};
}

Format<Cases> make_on_failure_format() {
  using Action = FailureCase::Action;
  const auto action =
      either(convert(choice<Action>({"continue", "stop"}),
                     [](Action chosen) { return Cases{{.action = chosen}}; }),
             convert(calls(), [](std::vector<CallSpec> made) {
               return Cases{{.action = Action::make_calls, .calls = std::move(made)}};
             }));
  // Keys are read in this order, so "then" has made the first case before the others change it.
  const auto first_case = [](Cases& cases) -> FailureCase& {
    return cases.empty() ? cases.emplace_back() : cases[0];
  };
  const auto conditional =
      Object<Cases>("a choice by failure")
          .key(
              "then", action, [](Cases& to, Cases from) { to = std::move(from); },
              R"("continue", "stop", or the calls to make.)")
          .required()
          .key(
              "on", failure_list(),
              [=](Cases& to, FailureList on) { first_case(to).on = std::move(on); },
              "The failures that it is for. All, if absent.")
          .key(
              "times", count(1, 10'000),
              [=](Cases& to, std::uint32_t times) { first_case(to).times = times; },
              "The calls are made again while they end in such a failure, up to this many times in "
              "all.")
          .by_default("1")
          .key(
              "otherwise", on_failure(),
              [](Cases& to, const Cases& rest) { to.insert(to.end(), rest.begin(), rest.end()); },
              "What follows other failures.")
          .needs({"on"})
          .format();
  return either(action, checked(conditional, [](Cases& cases, const Json& json, Reading& reading) {
                  if (json.has("times") && cases[0].action != Action::make_calls) {
                    reading.fail_at_key(json["times"],
                                        R"("times" needs a list of calls in "then")");
                  }
                }));
}

Format<std::size_t> dependency_name() {
  return {name().shape, [](const Json& json, Reading& reading) -> std::size_t {
            const std::vector<std::string>& known = reading.dependencies;
            const auto found = std::find(known.begin(), known.end(), json.text);
            if (found != known.end()) return static_cast<std::size_t>(found - known.begin());
            if (!known.empty()) {
              reading.fail(json, fmt::format("there is no dependency {}{}", in_quotes(json.text),
                                             suggest(json.text, known)));
            }
            return 0;
          }};
}

Format<CallSpec> make_call_format() {
  const auto tokens = Object<Tokens>("a count of tokens")
                          .key("input", count(0), &Tokens::input, "Input tokens.")
                          .key("output", count(0), &Tokens::output, "Output tokens.")
                          .format();
  const std::vector<std::string> write_key{"write"};
  return Object<CallSpec>("a call")
      .key("to", dependency_name(), &CallSpec::to, "The dependency that it calls.")
      .required()
      .mistaken_for({"dependency", "target"})
      .key("description", text(), discard, "What it is for.")
      .key("write", boolean(), &CallSpec::write, "It intends exactly one side effect.")
      .by_default("false")
      .key("intent", name(), &CallSpec::intent,
           "Calls of one workflow with the same intent are one operation.")
      .key("payload", any_value(), &CallSpec::payload,
           "What is written. By default unique to the intent.")
      .needs(write_key)
      .key("key", name(), &CallSpec::key, "An idempotency key of the application's own.")
      .needs(write_key)
      .mistaken_for({"idempotency_key"})
      .key("after", distribution(), &CallSpec::after,
           "A pause before the call, or before each repeat.")
      .key("repeat", count(), &CallSpec::repeat, "Makes this many separate calls.")
      .by_default("1")
      .key("name", name(), &CallSpec::name, "The tool's name, for logs and costs.")
      .key("turn", count(0), &CallSpec::turn, "The agent's turn, for logs and costs.")
      .key("tokens", tokens, &CallSpec::tokens,
           "What each request uses, for rate limits and costs.")
      .key("policy", policy(), &CallSpec::policy, "A fixed policy, in place of the one under test.")
      .key("on_failure", on_failure(), &CallSpec::on_failure, "What follows if it fails.")
      .format();
}

const Format<CallSpec>& call_format() {
  static const Format<CallSpec> format = make_call_format();
  return format;
}

const Format<Cases>& on_failure_format() {
  static const Format<Cases> format = make_on_failure_format();
  return format;
}

}  // namespace

Format<std::vector<CallSpec>> calls() {
  return list(Format<CallSpec>{
      reference_shape("call", type_bit(Json::Type::object), R"(a call such as {"to": "api"})"),
      [](const Json& json, Reading& reading) { return call_format().parse(json, reading); }});
}

Json call_schema() { return call_format().shape.schema(false); }
Json on_failure_schema() { return on_failure_format().shape.schema(false); }

Format<Ceiling> ceiling() {
  return Object<Ceiling>("a ceiling")
      .key("cost", money(), &Ceiling::cost,
           "The workflow stops rather than send a request that could take it above this.")
      .key("time", positive_duration(), &Ceiling::time,
           "The workflow is cut when it has run this long.")
      .at_least_one_of({"cost", "time"})
      .format();
}

Format<std::vector<Workflow>> workflows() {
  const auto workflow =
      Object<Workflow>("a workflow")
          .key("name", name(), &Workflow::name, "Its name in reports.")
          .required()
          .key("description", text(), discard, "What it is for.")
          .key("weight", number(0.000001, 1e9), &Workflow::weight,
               "Its share of the load, relative to the others.")
          .by_default("1")
          .key("calls", calls(), &Workflow::calls, "Its calls, one after another.")
          .required()
          .key("ceiling", ceiling(), &Workflow::ceiling,
               "Limits on each run of it, in place of the scenario's.")
          .format();
  return checked(list(workflow, 1, 1000), [](std::vector<Workflow>& mix, const Json& json,
                                             Reading& reading) {
    std::set<std::string> names;
    for (std::size_t i = 0; i < mix.size(); ++i) {
      if (!names.insert(mix[i].name).second) {
        reading.fail(json.items[i]["name"], fmt::format("two workflows are called {}; rename one",
                                                        in_quotes(mix[i].name)));
      }
    }
  });
}

}  // namespace retrysim::formats
