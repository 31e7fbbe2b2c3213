// The top level of a scenario file, and the rules that span its parts.
#include <fmt/core.h>

#include <algorithm>

#include "sim/analysis/metric.hpp"
#include "sim/input/policy_format.hpp"
#include "sim/input/scenario_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::formats {
namespace {

struct StudyFile : Scenario {
  std::vector<Study::Entry> policies;
  std::vector<Expectation> expectations;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint32_t> runs;
  std::optional<RateCard> rate_card;
  Ceiling ceiling;
};

Format<Study::Entry> policy_entry() {
  const auto with_expectations = Object<Study::Entry>("a policy with expectations")
                                     .key("policy", policy(), &Study::Entry::policy,
                                          "A path, the name of a built-in, or an object.")
                                     .required()
                                     .key("expect", expectations(), &Study::Entry::expectations,
                                          "Overrides the scenario's, metric by metric.")
                                     .format();
  const auto bare = convert(
      policy(), [](std::shared_ptr<const Policy> read) { return Study::Entry{std::move(read)}; });
  return {either_shape(bare.shape, with_expectations.shape),
          [=](const Json& json, Reading& reading) {
            return (json.has("policy") || json.has("expect") ? with_expectations : bare)
                .parse(json, reading);
          }};
}

Format<StudyFile> make_format() {
  const auto peak_window = checked(duration(), [](Nanos& window, const Json& json,
                                                  Reading& reading) {
    if (window < millisecond || window > day || window % microsecond != 0) {
      reading.fail(json, R"("peak_window" must be a whole number of microseconds, from 1ms to 1d)");
    }
  });
  Object<StudyFile> file("a scenario");
  return described<StudyFile>(file, &StudyFile::name, &StudyFile::description)
      .key("dependencies", dependencies(), &StudyFile::dependencies,
           "The services that are called, by name.")
      .required()
      .key(
          "calls", calls(),
          [](StudyFile& to, std::vector<CallSpec> from) {
            to.workflows = {{.calls = std::move(from)}};
          },
          "One workflow: its calls, one after another.")
      .excludes({"workflows"})
      .key("workflows", workflows(), &StudyFile::workflows, "A weighted mix of workflows.")
      .key("ceiling", ceiling(), &StudyFile::ceiling,
           "Limits on the cost and time of each workflow.")
      .key("load", load(), &StudyFile::load,
           "Runs the workflow many times. Without it, one client runs it once.")
      .key("rate_card",
           either(rate_card(), convert(name(), [](const std::string&) { return RateCard{}; })),
           &StudyFile::rate_card, "Prices, or the path of a file of them.")
      .key("until", duration(), &StudyFile::until, "Stops the clock at this time.")
      .key("peak_window", peak_window, &StudyFile::peak_window,
           "The window in which the peak rate of attempts is counted.")
      .by_default(R"("1s")")
      .key("jitter", list(number(0, 1)), &StudyFile::jitter,
           "Fixed draws for the run's waits, in order; the last one repeats.")
      .key("seed", seed(), &StudyFile::seed, "The seed, unless --seed gives one.")
      .by_default("1")
      .key("runs", count(1, max_runs), &StudyFile::runs,
           "The number of runs, unless --runs gives one.")
      .key("policies", list(policy_entry(), 0, 1000), &StudyFile::policies,
           "The policies to try; the first is the reference.")
      .key("expect", expectations(), &StudyFile::expectations,
           "What `retrysim test` checks, by metric.")
      .mistaken_for({"assert", "assertions"})
      .at_least_one_of({"calls", "workflows"})
      .format();
}

const Format<StudyFile>& file_format() {
  static const Format<StudyFile> format = make_format();
  return format;
}

void report_cycle(const Scenario& scenario, const Json& json, const Reading& reading) {
  std::vector<std::size_t> path;
  std::vector<bool> visited(scenario.dependencies.size());
  const std::function<void(std::size_t)> visit = [&](std::size_t index) {
    if (const auto start = std::find(path.begin(), path.end(), index); start != path.end()) {
      std::string cycle;
      for (auto step = start; step != path.end(); ++step) {
        cycle += in_quotes(scenario.dependencies[*step].name) + " calls ";
      }
      reading.fail_at_key(json.items[path.back()]["calls"],
                          fmt::format("dependencies may not call in a circle: {}{}", cycle,
                                      in_quotes(scenario.dependencies[index].name)));
    }
    if (visited[index]) return;
    visited[index] = true;
    path.push_back(index);
    for_each_call(scenario.dependencies[index].calls,
                  [&](const CallSpec& call) { visit(call.to); });
    path.pop_back();
  };
  for (std::size_t index = 0; index < visited.size(); ++index) visit(index);
}

/// A price that misses its dependency would make a run look cheaper than it is.
void apply_prices(StudyFile& file, const RateCard& card, const Json& json, const Reading& reading) {
  const Json& rates = json["rate_card"]["rates"];
  const bool is_shared_file = rates.where.origin != json.where.origin;
  std::vector<bool> priced(file.dependencies.size());
  for (const auto& [name, price] : card.rates) {
    const auto index = static_cast<std::size_t>(
        std::find(reading.dependencies.begin(), reading.dependencies.end(), name) -
        reading.dependencies.begin());
    if (index < priced.size()) {
      priced[index] = true;
      file.dependencies[index].price = price;
    } else if (!is_shared_file) {
      reading.fail_at_key(rates[name], fmt::format("there is no dependency {}{}", in_quotes(name),
                                                   suggest(name, reading.dependencies)));
    }
  }
  for_each_call(file, [&](const CallSpec& call) {
    if (priced[call.to] || call.tokens.input + call.tokens.output == 0) return;
    reading.fail_at_key(json["rate_card"],
                        fmt::format("calls to {0} use tokens, but the rate card has no price for "
                                    "it; add one, or {0}: {{}} if it is free",
                                    in_quotes(reading.dependencies[call.to])));
  });
  if (std::count(priced.begin(), priced.end(), true) == 0) {
    reading.fail_at_key(json["rate_card"],
                        "the rate card prices none of this scenario's dependencies");
  }
  file.rate_card_revision = card.revision;
}

void check_metric_names(const Scenario& scenario, const Json& json, const Reading& reading) {
  std::vector<const Json*> blocks{&json["expect"]};
  for (const Json& entry : json["policies"].items) blocks.push_back(&entry["expect"]);
  if (std::all_of(blocks.begin(), blocks.end(),
                  [](const Json* block) { return block->items.empty(); })) {
    return;
  }
  std::vector<std::string> names;
  for (const Metric& metric : metrics_of(scenario)) names.push_back(metric.name());
  for (const Json* block : blocks) {
    for (const Json& item : block->items) {
      if (!block->is_object() || std::count(names.begin(), names.end(), item.key) != 0) continue;
      reading.fail_at_key(
          item, fmt::format("there is no metric {}{}", in_quotes(item.key),
                            suggest(item.key, names, "; `retrysim list metrics` names them")));
    }
  }
}

void check_across_parts(StudyFile& file, const Json& json, const Reading& reading) {
  for (const Json& dependency : json["dependencies"].items) {
    if (json.has("load") && dependency.has("script") && !dependency.has("script_per")) {
      reading.fail_at_key(
          dependency["script"],
          R"(with a "load", a script needs "script_per": "call" (each call meets it from the start) or "dependency" (all share it))");
    }
  }
  for (std::size_t i = 0; i < file.workflows.size(); ++i) {
    const Json& own = json.has("calls") ? json : json["workflows"].items[i];
    if (!own.has("ceiling") || &own == &json) file.workflows[i].ceiling = file.ceiling;
    if (file.workflows[i].ceiling.cost != no_cost_limit && !json.has("rate_card")) {
      reading.fail_at_key((own.has("ceiling") ? own : json)["ceiling"],
                          R"(a ceiling on cost needs a "rate_card")");
    }
  }
}

}  // namespace

Study read_study(const Json& json, Mistakes& mistakes) {
  Reading reading{mistakes};
  if (json["dependencies"].is_object()) {
    for (const Json& dependency : json["dependencies"].items) {
      reading.dependencies.push_back(dependency.key);
    }
  }
  StudyFile file = file_format().read(json, reading);
  const bool parts_are_sound = mistakes.size() == 0;
  if (!file.dependencies.empty()) {
    check_across_parts(file, json, reading);
    if (parts_are_sound) report_cycle(file, json["dependencies"], reading);
    if (parts_are_sound && file.rate_card) apply_prices(file, *file.rate_card, json, reading);
    file.priced = json.has("rate_card");
    check_metric_names(file, json, reading);
  }
  mistakes.throw_if_any();

  Json world = json;
  for (const char* key : {"$schema", "name", "description", "policies", "expect", "seed", "runs"}) {
    world.erase(key);
  }
  return {.scenario = std::make_shared<const Scenario>(std::move(static_cast<Scenario&>(file))),
          .source = std::make_shared<const std::string>(compact_json(world)),
          .policies = std::move(file.policies),
          .expectations = std::move(file.expectations),
          .seed = file.seed,
          .runs = file.runs};
}

Shape study_shape() { return file_format().shape; }

}  // namespace retrysim::formats
