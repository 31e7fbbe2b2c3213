#include "sim/analysis/sweep.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "sim/analysis/checks.hpp"

namespace retrysim {
namespace {

std::optional<double> score_of(const std::vector<Summary>& results, const Objective& objective) {
  double sum = 0;
  double count = 0;
  for (const Summary& summary : results) {
    const std::size_t index = summary.index_of(objective.metric);
    const Estimate& estimate = summary.estimates[index];
    if (!(*summary.metrics)[index].applies) continue;
    // Leaving out a scenario with no successes, or the runs that never recovered, would flatter.
    if (!estimate.value ||
        (objective.metric == "recovery_ms" && summary.value("collapsed_runs") > 0)) {
      return std::nullopt;
    }
    sum += estimate.value.value_or(0);
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

bool dominates(const std::vector<double>& a, const std::vector<double>& b) {
  return a != b && std::equal(a.begin(), a.end(), b.begin(), std::less_equal{});
}

}  // namespace

double grid_size(const std::vector<Axis>& axes) {
  double size = 1;
  for (const Axis& axis : axes) size *= static_cast<double>(axis.values.size());
  return size;
}

std::vector<Point> grid(const std::vector<Axis>& axes, const CaseFactory& make_cases) {
  std::vector<Point> points(static_cast<std::size_t>(grid_size(axes)));
  std::vector<std::uint32_t> runs;
  for (std::size_t number = 0; number < points.size(); ++number) {
    Point& point = points[number];
    point.values.resize(axes.size());
    for (std::size_t axis = axes.size(), rest = number; axis-- > 0;
         rest /= axes[axis].values.size()) {
      point.values[axis] = axes[axis].values[rest % axes[axis].values.size()];
    }
    point.cases = make_cases(point.values);
    runs.resize(point.cases.size());
    for (std::size_t i = 0; i < runs.size(); ++i) {
      // The largest random world sets the number; one with nothing random would make it 1.
      const std::uint32_t wanted = point.cases[i].runs;
      runs[i] = runs[i] <= 1 ? wanted : wanted == 1 ? runs[i] : std::min(runs[i], wanted);
    }
  }
  for (Point& point : points) {
    for (std::size_t i = 0; i < runs.size(); ++i) point.cases[i].runs = runs[i];
  }
  return points;
}

void evaluate(const std::vector<Point*>& points, const std::vector<Objective>& objectives,
              const CaseRunner& run) {
  std::vector<Case> cases;
  for (const Point* point : points) {
    cases.insert(cases.end(), point->cases.begin(), point->cases.end());
  }
  std::vector<Summary> summaries = run(cases);
  auto next = summaries.begin();
  for (Point* point : points) {
    point->results.clear();
    while (point->results.size() < point->cases.size()) {
      point->results.push_back(std::move(*next++));
    }
    point->meets_expectations =
        std::all_of(point->results.begin(), point->results.end(),
                    [](const Summary& summary) { return all_passed(check_all(summary)); });
    point->scores.clear();
    for (const Objective& objective : objectives) {
      point->scores.push_back(score_of(point->results, objective));
    }
  }
}

void mark_front(std::vector<Point>& points, const std::vector<Axis>& axes,
                const std::vector<Objective>& objectives) {
  std::map<Values, std::vector<std::pair<std::vector<double>, Point*>>> worlds;
  for (Point& point : points) {
    if (point.results.empty()) continue;
    std::vector<double> penalties;
    for (std::size_t i = 0; i < objectives.size(); ++i) {
      penalties.push_back(penalty(point.scores[i], objectives[i]));
    }
    worlds[values_of(point.values, axes, false)].emplace_back(std::move(penalties), &point);
  }
  for (auto& [world, rivals] : worlds) {
    // In this order, a point can only be beaten by one that is already on the front.
    std::sort(rivals.begin(), rivals.end());
    std::vector<std::vector<double>> front;
    for (const auto& rival : rivals) {
      rival.second->on_front = std::none_of(front.begin(), front.end(), [&](const auto& other) {
        return dominates(other, rival.first);
      });
      if (rival.second->on_front && (front.empty() || front.back() != rival.first)) {
        front.push_back(rival.first);
      }
    }
  }
}

Values values_of(const Values& values, const std::vector<Axis>& axes, bool of_policy) {
  Values chosen;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].is_of_policy() == of_policy) chosen.push_back(values[axis]);
  }
  return chosen;
}

double penalty(std::optional<double> score, const Objective& objective) {
  if (!score) return std::numeric_limits<double>::infinity();
  return objective.maximize ? -*score : *score;
}

}  // namespace retrysim
