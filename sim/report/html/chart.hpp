// Inline SVG charts. They need no script: hovering shows an element's title.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/report/document.hpp"

namespace retrysim::html {

constexpr double chart_width = 460;

struct Scale {
  std::string label;  // with its unit
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::function<std::string(double)> tick_text{};  // plain numbers by default
  std::vector<double> ticks{};                     // round values by default

  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double fraction(double value) const;
};

/// From 0 to `high`, with a unit of time that suits it. Values are in nanoseconds.
Scale time_scale(const std::string& label, double high);
/// Widened to round values.
Scale round_scale(std::string label, double low, double high);

/// The area within a chart's axes. Text passed to it is escaped.
class Plot {
 public:
  /// With no label on `y`, there is no vertical axis.
  Plot(Scale x, Scale y, double height = 250, double left_margin = 58);

  [[nodiscard]] double x(double value) const;
  [[nodiscard]] double y(double value) const;

  /// These take positions in the picture, from `x` and `y`. `hover` may be empty.
  void box(double left, double top, double right, double bottom, const std::string& style,
           const std::string& hover = "");
  void line(const std::vector<std::pair<double, double>>& points, const std::string& style);
  void dot(double at_x, double at_y, double radius, const std::string& style,
           const std::string& hover);
  void diamond(double at_x, double at_y, const std::string& style, const std::string& hover);
  void text(double at_x, double at_y, const std::string& content, const std::string& style);

  [[nodiscard]] std::string svg(const std::string& title) const;

 private:
  Scale x_;
  Scale y_;
  double height_;
  double left_;
  std::string body_;
};

/// Each series has a colour and a dash pattern, so that neither is needed alone.
std::string series_style(std::size_t index);

struct LegendItem {
  std::string label;
  std::string style;
  enum class Shape : std::uint8_t { line, box, dot, diamond } shape = Shape::line;
};

std::string legend(const std::vector<LegendItem>& items);
Figure figure(const std::string& title, const Plot& plot, const std::string& legend_html,
              const std::string& remark = "");

}  // namespace retrysim::html
