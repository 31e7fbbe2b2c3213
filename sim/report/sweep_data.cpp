// A sweep's results for programs: JSON and CSV.
#include "sim/report/escape.hpp"
#include "sim/report/results_data.hpp"
#include "sim/report/suite_report.hpp"
#include "sim/report/sweep_report.hpp"

namespace retrysim {
namespace {

Json values_json(const Sweep& sweep, const Point& point) {
  Json values = Json::object();
  for (std::size_t i = 0; i < sweep.axes.size(); ++i) {
    values.set(sweep.axes[i].path, point.values[i]);
  }
  return values;
}

Json breaking_point_json(const Sweep& sweep, const BreakingPoint& found) {
  constexpr std::array<const char*, 3> shapes{"breaks", "always_holds", "never_holds"};
  const auto value = [&](std::optional<std::size_t> index) {
    return index ? Json(sweep.searched.values[*index]) : Json();
  };
  return Json::object({{"path", sweep.searched.path},
                       {"result", shapes[static_cast<std::size_t>(found.shape)]},
                       {"holds_at", value(found.last_holding)},
                       {"fails_at", value(found.first_failing)},
                       {"holds_on_every_seed_at", value(found.surely_holding)},
                       {"fails_on_every_seed_at", value(found.surely_failing)},
                       {"seeds", Json::from_integer(found.seeds)}});
}

std::string breaking_points_csv(const Sweep& sweep) {
  std::string header;
  std::string rows;
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    Json fields = values_json(sweep, sweep.points[i]);
    for (Json& field : breaking_point_json(sweep, sweep.breaking_points[i]).items) {
      fields.items.push_back(std::move(field));
    }
    for (const Json& field : fields.items) {
      const char* end = &field == &fields.items.back() ? "\n" : ",";
      if (i == 0) header += escape_csv(field.key) + end;
      rows += escape_csv(field.text) + end;
    }
  }
  return header + rows;
}

}  // namespace

Json sweep_json(const Sweep& sweep) {
  Json document = Json::object({{"format", Json::from_integer(results_format)}});
  Json& results = document.set("results", Json::array());
  for (const Point& point : sweep.points) {
    for (const Summary& summary : point.results) {
      Json& result = results.items.emplace_back(result_json(summary, nullptr, false));
      const std::vector<Check> checks = check_all(summary);
      result.set("point", values_json(sweep, point));
      result.set("passed", Json::from_bool(all_passed(checks)));
      result.set("checks", checks_json(checks));
      result.set("front", Json::from_bool(point.on_front));
    }
  }
  if (sweep.best) {
    document.set(
        "best",
        Json::object(
            {{"point",
              sweep.best->point ? values_json(sweep, sweep.points[*sweep.best->point]) : Json()},
             {"fresh_seed", Json::from_integer(sweep.best->fresh_seed)},
             {"runs", Json::from_integer(sweep.best->runs_made)},
             {"runs_of_full_grid", Json::from_integer(sweep.best->runs_of_full_grid)}}));
  }
  if (sweep.breaking_points.empty()) return document;
  Json& found = document.set("breaking_points", Json::array());
  for (std::size_t i = 0; i < sweep.points.size(); ++i) {
    found.items.emplace_back(breaking_point_json(sweep, sweep.breaking_points[i]))
        .set("point", values_json(sweep, sweep.points[i]));
  }
  return document;
}

std::string sweep_csv(const Sweep& sweep) {
  if (!sweep.breaking_points.empty()) return breaking_points_csv(sweep);
  std::vector<const Summary*> rows;
  std::vector<CsvColumn> columns;
  for (const Axis& axis : sweep.axes) columns.push_back({axis.path, {}});
  columns.insert(columns.end(), {{"passed", {}}, {"front", {}}});
  for (const Point& point : sweep.points) {
    for (const Summary& summary : point.results) {
      rows.push_back(&summary);
      Values fields = point.values;
      fields.insert(fields.end(), {all_passed(check_all(summary)) ? "true" : "false",
                                   point.on_front ? "true" : "false"});
      for (std::size_t i = 0; i < fields.size(); ++i) columns[i].values.push_back(fields[i]);
    }
  }
  return results_csv(rows, columns);
}

}  // namespace retrysim
