#include "sim/input/baseline_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "sim/input/value_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

using namespace formats;

Format<std::vector<Recorded>> recorded_metrics() {
  const auto value = number(0, 1e150);
  const auto exact =
      convert(either(value, convert(choice<int>({"never"}),
                                    [](int) { return std::numeric_limits<double>::infinity(); })),
              [](double read) { return Recorded{.value = read}; });
  const auto figure =
      either(exact, Object<Recorded>("an estimate")
                        .key("value", value, &Recorded::value, "The estimate.")
                        .required()
                        .key("error", value, &Recorded::error, "Its standard error.")
                        .required()
                        .format());
  return {map_shape(figure.shape), [figure](const Json& json, Reading& reading) {
            std::vector<Recorded> metrics;
            for (const Json& item : json.items) {
              metrics.emplace_back(figure.read(item, reading)).metric = item.key;
            }
            if (metrics.empty()) {
              reading.fail(
                  json,
                  "a case needs at least one metric; record the baseline again with --update");
            }
            return metrics;
          }};
}

Format<Baseline> file_format() {
  const auto one_case =
      Object<BaselineCase>("a case")
          .key("scenario", text(), &BaselineCase::scenario, "The scenario's name.")
          .required()
          .key("policy", text(), &BaselineCase::policy, "The policy's name.")
          .required()
          .key("scenario_digest", text(), &BaselineCase::scenario_digest,
               "Tells whether the scenario has changed.")
          .required()
          .key("policy_digest", text(), &BaselineCase::policy_digest,
               "Tells whether the policy has changed.")
          .required()
          .key("seed", seed(), &BaselineCase::seed, "The seed.")
          .required()
          .key("runs", count(1, max_runs), &BaselineCase::runs, "The number of runs.")
          .required()
          .key("metrics", recorded_metrics(), &BaselineCase::metrics, "The results.")
          .required()
          .format();
  return checked(
      Object<Baseline>("a baseline")
          .key("format", count(), discard, "The format's number.")
          .required()
          .key("cases", list(one_case, 0), &Baseline::cases, "One for each scenario and policy.")
          .required()
          .format(),
      [](Baseline& baseline, const Json& json, Reading& reading) {
        std::set<std::pair<std::string, std::string>> seen;
        for (std::size_t i = 0; i < baseline.cases.size(); ++i) {
          if (!seen.emplace(baseline.cases[i].scenario, baseline.cases[i].policy).second) {
            reading.fail(json["cases"].items[i], "this case is in the baseline twice; keep one");
          }
        }
      });
}

Json case_json(const BaselineCase& item) {
  Json metrics = Json::object();
  for (const Recorded& figure : item.metrics) {
    const Json value = std::isinf(figure.value) ? Json("never") : Json::from_number(figure.value);
    metrics.set(figure.metric,
                figure.error
                    ? Json::object({{"value", value}, {"error", Json::from_number(*figure.error)}})
                    : value);
  }
  return Json::object({{"scenario", item.scenario},
                       {"policy", item.policy},
                       {"scenario_digest", item.scenario_digest},
                       {"policy_digest", item.policy_digest},
                       {"seed", Json::from_integer(item.seed)},
                       {"runs", Json::from_integer(item.runs)},
                       {"metrics", metrics}});
}

}  // namespace

Baseline parse_baseline(std::string_view text, const std::string& name) {
  const Json json = parse_json(text, name);
  if (!json.has("format") || !json.has("cases")) {
    throw_mistake(json.where, R"(this is not a baseline: it has no "format" and "cases")");
  }
  if (json["format"].number > baseline_format) {
    throw_mistake(
        json["format"].where,
        fmt::format(
            "this baseline has format {}, and this retrysim reads format {}; upgrade retrysim",
            json["format"].text, baseline_format));
  }
  Mistakes mistakes;
  Reading reading{mistakes};
  Baseline baseline = file_format().read(json, reading);
  mistakes.throw_if_any();
  return baseline;
}

std::string baseline_text(Baseline baseline) {
  std::sort(baseline.cases.begin(), baseline.cases.end(),
            [](const BaselineCase& a, const BaselineCase& b) {
              return std::tie(a.scenario, a.policy) < std::tie(b.scenario, b.policy);
            });
  Json cases = Json::array();
  for (const BaselineCase& item : baseline.cases) cases.items.push_back(case_json(item));
  return pretty_json(
      Json::object({{"format", Json::from_integer(baseline_format)}, {"cases", cases}}));
}

}  // namespace retrysim
