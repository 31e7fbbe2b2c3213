#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/report/escape.hpp"
#include "sim/report/html/chart.hpp"
#include "sim/report/html/figures.hpp"
#include "sim/report/sweep_report.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using namespace html;
using Shape = LegendItem::Shape;

constexpr std::size_t max_dots = 2000;

class SweepCharts {
 public:
  explicit SweepCharts(const Sweep& sweep) : sweep_(sweep) {
    const std::size_t stride = sweep.points.size() / max_dots + 1;
    for (std::size_t i = 0; i < sweep.points.size(); ++i) {
      const Point& point = sweep.points[i];
      const bool is_scored =
          !point.scores.empty() && std::all_of(point.scores.begin(), point.scores.end(),
                                               [](auto score) { return score.has_value(); });
      if (is_scored && (point.on_front || scramble(i) % stride == 0)) points_.push_back(&point);
    }
    std::stable_partition(points_.begin(), points_.end(),
                          [](const Point* point) { return !point->on_front; });
    if (stride > 1) remark_ = "the front, and a sample of the other points";
  }

  [[nodiscard]] bool empty() const { return points_.empty(); }

  [[nodiscard]] Figure front(std::size_t across) const {
    Plot plot(scale(across), scale(0), 300, 66);
    for (const Point* point : points_) {
      draw(plot, plot.x(score(*point, across)), plot.y(score(*point, 0)), *point);
    }
    return figure("Trade-off", plot, key(), remark_);
  }

  [[nodiscard]] Figure by_axis(std::size_t axis, std::size_t objective) const {
    const std::vector<std::string>& values = sweep_.axes[axis].values;
    Scale across{.label = short_path(sweep_.axes[axis]),
                 .low = -0.5,
                 .high = static_cast<double>(values.size()) - 0.5,
                 .tick_text = [&](double index) {
                   return shortened(printable(values[static_cast<std::size_t>(index)]),
                                    values.size() > 4 ? 8 : 14);
                 }};
    for (std::size_t index = 0; index < values.size(); index += (values.size() + 6) / 7) {
      across.ticks.push_back(static_cast<double>(index));
    }
    Plot plot(across, scale(objective), 250, 66);
    for (const Point* point : points_) {
      const auto index =
          std::find(values.begin(), values.end(), point->values[axis]) - values.begin();
      draw(plot, plot.x(static_cast<double>(index)), plot.y(score(*point, objective)), *point);
    }
    return figure(sweep_.objectives[objective].metric + " by " + across.label, plot, key(),
                  remark_);
  }

 private:
  static double score(const Point& point, std::size_t objective) {
    return point.scores[objective].value_or(0);
  }

  [[nodiscard]] Scale scale(std::size_t objective) const {
    const auto [lowest, highest] =
        std::minmax_element(points_.begin(), points_.end(), [&](const Point* a, const Point* b) {
          return score(*a, objective) < score(*b, objective);
        });
    const Objective& aim = sweep_.objectives[objective];
    Scale result =
        round_scale(aim.metric + (aim.maximize ? " (higher is better)" : " (lower is better)"),
                    score(**lowest, objective), score(**highest, objective));
    result.tick_text = [unit = unit_of(sweep_, objective)](double value) {
      return value_text(value, unit);
    };
    return result;
  }

  void draw(Plot& plot, double x, double y, const Point& point) const {
    std::string hover = printable(settings_text(sweep_, point));
    for (std::size_t i = 0; i < point.scores.size(); ++i) {
      hover += fmt::format("\n{}: {}", sweep_.objectives[i].metric,
                           value_text(score(point, i), unit_of(sweep_, i)));
    }
    const char* style = point.meets_expectations ? "fill c0" : "hollow c1";
    point.on_front ? plot.diamond(x, y, style, hover) : plot.dot(x, y, 3.5, style, hover);
  }

  [[nodiscard]] std::string key() const {
    std::vector<LegendItem> items{
        {"on the front", "fill c0", Shape::diamond},
        {sweep_.has_expectations ? "meets expectations" : "other points", "fill c0", Shape::dot}};
    if (sweep_.has_expectations) items.push_back({"fails one", "hollow c1", Shape::dot});
    return legend(items);
  }

  const Sweep& sweep_;
  std::vector<const Point*> points_;
  std::string remark_;
};

}  // namespace

Document sweep_figures(const Sweep& sweep) {
  const SweepCharts charts(sweep);
  Document document;
  if (charts.empty()) return document;
  for (std::size_t objective = 1; objective < sweep.objectives.size(); ++objective) {
    document.emplace_back(charts.front(objective));
  }
  for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
    document.emplace_back(charts.by_axis(axis, 0));
  }
  return document;
}

}  // namespace retrysim
