#include "sim/report/sweep_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/report/html/figures.hpp"
#include "sim/report/suite_report.hpp"
#include "sim/report/tables.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

constexpr std::size_t max_rows = 200;

/// The first expectation that fails, and the results in which it does.
std::optional<std::pair<Check, const Summary*>> first_failure(const std::vector<Summary>& results) {
  for (const Summary& summary : results) {
    for (const Check& check : check_all(summary)) {
      if (!check.passed) return std::pair{check, &summary};
    }
  }
  return std::nullopt;
}

std::vector<Cell> point_row(const Sweep& sweep, const Point& point) {
  std::vector<Cell> row;
  for (const std::string& value : point.values) row.push_back({value});
  if (const auto failure = first_failure(point.results); sweep.has_expectations) {
    const std::string where =
        failure && point.results.size() > 1 ? " in " + failure->second->subject.scenario->name : "";
    row.push_back(
        failure ? Cell{"fails " + (*failure->second->metrics)[failure->first.metric].key + where,
                       Tone::warning}
                : Cell{"met", Tone::good});
  }
  const bool is_best = sweep.best && sweep.best->point &&
                       values_of(sweep.points[*sweep.best->point].values, sweep.axes, true) ==
                           values_of(point.values, sweep.axes, true);
  row.push_back({is_best ? "best" : point.on_front ? "*" : "", Tone::good});
  for (std::size_t i = 0; i < sweep.objectives.size(); ++i) {
    const Summary& first = point.results[0];
    const std::optional<double> score = point.scores[i];
    row.push_back(point.results.size() == 1
                      ? estimate_cell(first, first.index_of(sweep.objectives[i].metric))
                      : Cell{score ? value_text(*score, unit_of(sweep, i)) : "-"});
    if (!row.back().margin.empty()) row.back().text += " " + std::exchange(row.back().margin, "");
    row.back().interval.clear();
  }
  return row;
}

Document best_notes(const Sweep& sweep, const BestPolicy& best) {
  Document notes;
  if (best.point) {
    notes.emplace_back(Note{
        fmt::format(
            "The best policy has {}. It met every expectation, and again on the fresh seed {}.",
            settings_text(sweep, sweep.points[*best.point], true), best.fresh_seed),
        Tone::good});
  } else {
    notes.emplace_back(Note{"No policy met every expectation, so none was written.", Tone::bad});
  }
  if (best.unconfirmed > 0) {
    notes.emplace_back(Note{fmt::format("{} met them once, but not on the fresh seed.",
                                        counted(static_cast<double>(best.unconfirmed), "policy")),
                            Tone::warning});
  }
  const auto dropped = std::count_if(sweep.points.begin(), sweep.points.end(),
                                     [](const Point& point) { return point.results.empty(); });
  if (dropped > 0) {
    notes.emplace_back(
        Note{fmt::format("{} were dropped after a few runs, and are not shown. The search made {} "
                         "runs; the full grid has {}.",
                         counted(static_cast<double>(dropped), "point"),
                         number_text(static_cast<double>(best.runs_made)),
                         number_text(static_cast<double>(best.runs_of_full_grid)))});
  }
  return notes;
}

Document grid_document(const Sweep& sweep, Medium medium) {
  std::vector<const Point*> shown;
  for (const Point& point : sweep.points) {
    if (!point.results.empty()) shown.push_back(&point);
  }
  Document document = sweep.best ? best_notes(sweep, *sweep.best) : Document{};
  if (shown.empty()) return document;
  if (sweep.has_expectations && !sweep.best) {
    const auto meeting = std::count_if(
        shown.begin(), shown.end(), [](const Point* point) { return point->meets_expectations; });
    document.emplace_back(
        Note{fmt::format("{} of {} points meet every expectation.", meeting, shown.size()),
             meeting > 0 ? Tone::good : Tone::bad});
  }
  const bool is_cut = shown.size() > max_rows;
  if (is_cut) {
    std::stable_sort(shown.begin(), shown.end(), [](const Point* a, const Point* b) {
      return std::pair(a->on_front, a->meets_expectations) >
             std::pair(b->on_front, b->meets_expectations);
    });
    shown.resize(max_rows);
  }
  Table table{.header = {}};
  for (const Axis& axis : sweep.axes) table.header.push_back(short_path(axis));
  if (sweep.has_expectations) table.header.emplace_back("expect");
  table.header.emplace_back("front");
  table.text_columns = table.header.size();
  std::vector<std::string> aims;
  for (const Objective& objective : sweep.objectives) {
    aims.push_back((objective.maximize ? "high " : "low ") +
                   table.header.emplace_back(objective.metric));
  }
  for (const Point* point : shown) table.rows.push_back(point_row(sweep, *point));
  if (medium == Medium::html) append(document, sweep_figures(sweep));
  document.emplace_back(std::move(table));
  document.emplace_back(Paragraph{
      fmt::format(
          "* is on the trade-off front for {}: no other point is as good in all and better in "
          "one.{}{}",
          joined(aims),
          sweep.points[0].cases.size() > 1 ? " Figures are means over the scenarios." : "",
          is_cut ? fmt::format(
                       " Only {} points are shown, those on the front first; --format csv has all.",
                       max_rows)
                 : ""),
      Tone::quiet});
  return document;
}

Document breaking_notes(const Sweep& sweep, const Point& point, const BreakingPoint& found) {
  const std::vector<std::string>& values = sweep.searched.values;
  const auto value = [&](std::optional<std::size_t> index) {
    return index ? values[*index] : "beyond the range searched";
  };
  const std::string subject = point.values.empty()
                                  ? "Expectations"
                                  : "With " + settings_text(sweep, point) + ", expectations";
  const std::string path = short_path(sweep.searched);
  Document notes;
  if (found.shape != BreakingPoint::Shape::breaks) {
    const bool holds = found.shape == BreakingPoint::Shape::always_holds;
    notes.emplace_back(Note{
        fmt::format("{} {} with {} at both {} and {}, so no breaking point was found between them.",
                    subject, holds ? "hold" : "fail", path, values.front(), values.back()),
        holds ? Tone::good : Tone::bad});
  } else {
    notes.emplace_back(Note{
        fmt::format("{} hold with {} at {}, and fail at {}. {}", subject, path,
                    value(found.last_holding), value(found.first_failing),
                    found.seeds == 1
                        ? "Nothing is random, so that is all the uncertainty."
                        : fmt::format("Over {} seeds, the breaking point lies between {} and {}.",
                                      found.seeds, value(found.surely_holding),
                                      value(found.surely_failing))),
        Tone::warning});
  }
  if (const auto failure = first_failure(found.failure)) {
    const auto& [check, summary] = *failure;
    notes.emplace_back(Note{fmt::format("What fails in {} is {}.", summary->subject.scenario->name,
                                        failed_check_text(check, *summary)),
                            Tone::plain, replay_command(summary->subject, check.run)});
  }
  return notes;
}

}  // namespace

std::string short_path(const Axis& axis) { return axis.path.substr(axis.path.find('.') + 1); }

std::string settings_text(const Sweep& sweep, const Point& point, bool policy_only) {
  std::string text;
  for (std::size_t i = 0; i < sweep.axes.size(); ++i) {
    if (!policy_only || sweep.axes[i].is_of_policy()) {
      text += (text.empty() ? "" : ", ") + short_path(sweep.axes[i]) + "=" + point.values[i];
    }
  }
  return text.empty() ? "no change" : text;
}

Unit unit_of(const Sweep& sweep, std::size_t objective) {
  const Summary& any =
      std::find_if(sweep.points.begin(), sweep.points.end(), [](const Point& point) {
        return !point.results.empty();
      })->results[0];
  return (*any.metrics)[any.index_of(sweep.objectives[objective].metric)].unit;
}

Document sweep_document(const Sweep& sweep, Medium medium) {
  const std::vector<Case>& cases = sweep.points[0].cases;
  std::vector<std::string> scenarios;
  for (const Case& subject : cases) {
    scenarios.push_back(fmt::format("{} (seed {}, {})", subject.scenario->name, subject.seed,
                                    counted(subject.runs, "run")));
  }
  Document document{Heading{"Sweep of " + cases[0].policy->name},
                    Paragraph{"In " + joined(scenarios) + ".", Tone::quiet}};
  for (std::size_t i = 0; i < sweep.breaking_points.size(); ++i) {
    append(document, breaking_notes(sweep, sweep.points[i], sweep.breaking_points[i]));
  }
  if (sweep.breaking_points.empty()) append(document, grid_document(sweep, medium));
  return document;
}

}  // namespace retrysim
