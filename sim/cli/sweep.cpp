#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/shards.hpp"
#include "sim/cli/simulation.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/settings.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/sweep_report.hpp"
#include "sim/report/wording.hpp"

namespace retrysim::cli {
namespace {

constexpr std::size_t breaking_point_values = 1024;

/// The scenarios and the one policy of a sweep, and the cases that settings make of them.
class Space {
 public:
  explicit Space(Job& job) : sampling_(sampling_of(job)), studies_(load_studies(job)) {
    for (const Study& study : studies_) {
      if (study.policies.size() != 1 ||
          study.policies[0].policy->source != studies_[0].policies[0].policy->source) {
        throw InputError(
            "retrysim sweep: a sweep varies one policy; give it with -p, such as -p recommended");
      }
    }
  }

  /// `count` is for a range that gives none.
  [[nodiscard]] Axis axis(const Setting& setting, std::optional<std::size_t> count = {}) const {
    Axis result{setting.path, {}};
    for (const std::string& item : split_values(setting.value)) {
      const auto range = ValueRange::parse(item);
      for (const std::string& value :
           range ? range->values(takes_only_whole(setting.path, *range), count) : Values{item}) {
        if (count || std::count(result.values.begin(), result.values.end(), value) == 0) {
          result.values.push_back(value);
        }
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Case> cases(const std::vector<Axis>& axes, const Values& values) const {
    std::vector<Setting> settings;
    for (std::size_t i = 0; i < axes.size(); ++i) settings.push_back({axes[i].path, values[i]});
    std::vector<Study> changed;
    for (const Study& study : studies_) changed.push_back(with_settings(study, settings));
    return cases_of(changed, sampling_);
  }

  [[nodiscard]] const std::vector<Study>& studies() const { return studies_; }

 private:
  [[nodiscard]] bool takes_only_whole(const std::string& path, const ValueRange& range) const {
    const auto sample = range.fractional_sample();
    try {
      if (sample) with_settings(studies_[0], {{path, *sample}});
    } catch (const InputError& error) {
      return std::string_view(error.what()).find("whole number") != std::string_view::npos;
    }
    return false;
  }

  Sampling sampling_;
  std::vector<Study> studies_;
};

std::vector<Objective> objectives_of(const Job& job, const Space& space) {
  std::vector<Objective> objectives;
  std::map<std::string, std::size_t> seen;
  for (const Arguments::Place& place : job.arguments.places) {
    if (place.flag != "minimize" && place.flag != "maximize") continue;
    for (const std::string& metric :
         split_values(job.arguments.all(place.flag)[seen[place.flag]++])) {
      objectives.push_back({metric, place.flag == "maximize"});
    }
  }
  if (objectives.empty()) return {{"success_rate", true}, {"attempts_per_call", false}};
  for (const Objective& objective : objectives) {
    bool applies = false;
    for (const Study& study : space.studies()) {
      std::vector<std::string> names;
      for (const Metric& metric : metrics_of(*study.scenario)) {
        applies =
            (names.emplace_back(metric.name()) == objective.metric && metric.applies) || applies;
      }
      if (std::count(names.begin(), names.end(), objective.metric) == 0) {
        throw InputError(
            fmt::format("retrysim sweep: {} has no metric {}{}", study.scenario->name,
                        in_quotes(objective.metric),
                        suggest(objective.metric, names, "; `retrysim list metrics` names them")));
      }
    }
    if (!applies) {
      throw InputError(fmt::format("retrysim sweep: {} is null in every scenario of this sweep",
                                   in_quotes(objective.metric)));
    }
  }
  return objectives;
}

std::vector<Axis> axes_of(const Arguments& arguments, const Space& space) {
  std::vector<Axis> axes;
  for (const std::string& text : arguments.all("vary")) {
    const Setting setting = parse_setting("vary", text);
    if (std::any_of(axes.begin(), axes.end(),
                    [&](const Axis& axis) { return axis.path == setting.path; })) {
      throw InputError("retrysim sweep: " + setting.path + " is varied twice");
    }
    axes.push_back(space.axis(setting));
  }
  if (axes.empty() && !arguments.has("breaking-point")) {
    throw InputError(
        "retrysim sweep: nothing is varied; add --vary, such as --vary policy.max_attempts=1,2,3");
  }
  const double cases = grid_size(axes) * static_cast<double>(space.studies().size());
  if (cases > max_sweep_cases) {
    throw InputError(fmt::format(
        "retrysim sweep: points times scenarios is {}, above the limit of {}; vary fewer values",
        number_text(cases), max_sweep_cases));
  }
  return axes;
}

void state_size(const std::vector<Point>& points, const char* remark) {
  double runs = 0;
  double calls = 0;
  for (const Point& point : points) {
    for (const Case& subject : point.cases) {
      runs += subject.runs;
      calls += subject.runs * expected_calls(*subject.scenario);
    }
  }
  note(fmt::format("retrysim: {} in {}: {} and about {}{}",
                   counted(static_cast<double>(points.size()), "point"),
                   counted(static_cast<double>(points[0].cases.size()), "scenario"),
                   counted(runs, "run"), counted(rounded(calls, 2), "call"), remark));
}

void find_breaking_points(Job& job, const Space& space, Sweep& sweep, const CaseRunner& run) {
  const Setting setting = parse_setting("breaking-point", job.arguments.all("breaking-point")[0]);
  if (job.arguments.has("best") || split_values(setting.value).size() != 1 ||
      !ValueRange::parse(setting.value)) {
    throw InputError(
        "retrysim sweep: --breaking-point takes PATH=LOW..HIGH, and cannot go with --best");
  }
  std::vector<Axis> axes = sweep.axes;
  sweep.searched = axes.emplace_back(space.axis(setting, breaking_point_values));
  const auto cases_at = [&](Values values, std::size_t index) {
    values.push_back(sweep.searched.values[index]);
    return space.cases(axes, values);
  };
  sweep.points = grid(sweep.axes, [&](const Values& values) {
    return cases_at(values, sweep.searched.values.size() / 2);
  });
  state_size(sweep.points, ", for each of up to 70 probes");
  for (const Point& point : sweep.points) {
    sweep.breaking_points.push_back(find_breaking_point(
        sweep.searched.values.size(),
        [&](std::size_t index) { return cases_at(point.values, index); }, run));
  }
}

void write_best(Job& job, const Sweep& sweep, std::size_t point) {
  Json policy = parse_json(sweep.points[point].cases[0].policy->source, "policy");
  policy.erase("name");
  policy.set("description", fmt::format("{} with {}, chosen by a sweep.",
                                        sweep.points[point].cases[0].policy->name,
                                        settings_text(sweep, sweep.points[point], true)));
  job.open(job.arguments.all("best")[0]).write(pretty_json(policy));
}

void explore_grid(Job& job, const Space& space, Sweep& sweep, const CaseRunner& run) {
  const auto best_file = job.arguments.text("best");
  if (best_file) job.check_output(*best_file);
  sweep.points =
      grid(sweep.axes, [&](const Values& values) { return space.cases(sweep.axes, values); });
  state_size(sweep.points, best_file ? "; --best drops clear losers early" : "");
  if (best_file) {
    sweep.best = find_best_policy(sweep.points, sweep.axes, sweep.objectives, run);
    if (sweep.best->point) write_best(job, sweep, *sweep.best->point);
  } else {
    std::vector<Point*> all;
    for (Point& point : sweep.points) all.push_back(&point);
    evaluate(all, sweep.objectives, run);
  }
  mark_front(sweep.points, sweep.axes, sweep.objectives);
}

ExitCode sweep(Job& job) {
  const Space space(job);
  Sweep result{.axes = axes_of(job.arguments, space), .objectives = objectives_of(job, space)};
  result.has_expectations =
      std::any_of(space.studies().begin(), space.studies().end(), [](const Study& study) {
        return !study.expectations.empty() || !study.policies[0].expectations.empty();
      });
  for (const char* flag : {"best", "breaking-point"}) {
    if (job.arguments.has(flag) && !result.has_expectations) {
      throw InputError(fmt::format(R"(retrysim sweep: --{} needs a scenario with "expect")", flag));
    }
  }
  const CaseRunner run = [&job](const std::vector<Case>& cases) {
    return simulate(job, cases, false);
  };
  job.arguments.has("breaking-point") ? find_breaking_points(job, space, result, run)
                                      : explore_grid(job, space, result, run);

  if (job.format() == "json") {
    job.print(sweep_json(result));
  } else if (job.format() == "csv") {
    job.output().write(sweep_csv(result));
  } else {
    Document document = sweep_document(result, job.medium());
    if (job.medium() == Medium::html) append(document, inputs_document(cases_of(space.studies())));
    job.print(document);
  }
  return result.best && !result.best->point ? check_failed : fine;
}

Command describe() {
  return {
      .name = "sweep",
      .operands = "SCENARIO...",
      .summary = "Vary a policy or a scenario; find trade-offs and breaking points.",
      .details =
          "Every point meets the same seeds. A PATH starts with policy. or scenario. and follows "
          "the JSON, with list items counted from 0.",
      .examples = {"retrysim sweep shared-rate-limit -p recommended --vary "
                   "policy.max_attempts=1,2,3 --vary policy.backoff.base=50ms..2s",
                   "retrysim sweep shared-rate-limit -p recommended --breaking-point "
                   "scenario.load.rate=1/s..20/s"},
      .flags = simulation_flags(
          {runs_flag(),
           {"vary", "PATH=VALUES",
            "A list such as 1,2,3 or a range such as 50ms..2s or 50ms..2s:8. Repeat it for a grid.",
            0, true},
           {"maximize", "METRIC",
            "A metric for the trade-off front (default: success_rate). Earlier ones matter more to "
            "--best.",
            0, true},
           {"minimize", "METRIC", "The same, where less is better (default: attempts_per_call).", 0,
            true},
           {"best", "FILE",
            "Write the best policy that meets every expectation, also on a fresh seed. Exit 1 if "
            "none does."},
           {"breaking-point", "PATH=LOW..HIGH",
            "Find the value at which expectations stop holding."},
           shard_flag()}),
      .formats = result_formats(),
      .run = shardable<sweep>};
}

const Registration registration(50, describe);

}  // namespace
}  // namespace retrysim::cli
