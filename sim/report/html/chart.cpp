#include "sim/report/html/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/engine/portable_math.hpp"
#include "sim/report/escape.hpp"
#include "sim/report/wording.hpp"

namespace retrysim::html {
namespace {

constexpr double top_margin = 10;
constexpr double right_margin = 20;
constexpr double bottom_margin = 42;

/// 1, 2 or 5 times a power of ten, for about five steps.
double round_step(double span) {
  double power = 1;
  while (power * 50 < span) power *= 10;
  while (power * 5 >= span && power > 1e-12) power /= 10;
  for (const double multiple : {1, 2, 5}) {
    if (span / (power * multiple) <= 6.5) return power * multiple;
  }
  return power * 10;
}

std::vector<double> multiples(double step, double low, double high) {
  std::vector<double> ticks;
  for (auto i = static_cast<long long>(std::ceil(low / step - 1e-9));
       static_cast<double>(i) <= high / step + 1e-9 && ticks.size() < 20; ++i) {
    ticks.push_back(static_cast<double>(i) * step);
  }
  return ticks;
}

std::vector<double> ticks_of(const Scale& scale) {
  if (!scale.ticks.empty()) return scale.ticks;
  if (!scale.logarithmic) {
    return multiples(round_step(scale.high - scale.low), scale.low, scale.high);
  }
  std::vector<double> ticks;
  for (double tick = scale.low; tick <= scale.high * 1.001;) {
    ticks.push_back(tick);
    if (scale.high / scale.low < 200 && tick * 2 < scale.high) {
      ticks.insert(ticks.end(), {tick * 2, tick * 5});
    }
    tick *= scale.high / scale.low > 2e7 ? 100 : 10;
  }
  return ticks;
}

std::string tick_text(const Scale& scale, double value) {
  return escape_markup(scale.tick_text ? scale.tick_text(value) : number_text(value));
}

std::string element(const std::string& tag, const std::string& attributes, const std::string& style,
                    const std::string& hover) {
  if (hover.empty()) return fmt::format(R"(<{} class="{}" {}/>)", tag, style, attributes);
  std::string title;
  for (const Paragraph& line : listing_of(hover).lines) {
    title += (title.empty() ? "" : "\n") + escape_markup(line.text);
  }
  return fmt::format(R"(<{0} class="{1}" {2}><title>{3}</title></{0}>)", tag, style, attributes,
                     title);
}

std::string diamond_path(double x, double y) {
  return fmt::format(R"(d="M{:.1f} {:.1f}l6 6 -6 6 -6 -6z")", x, y - 6);
}

}  // namespace

double Scale::fraction(double value) const {
  value = std::clamp(value, low, high);
  return logarithmic ? portable::log(value / low) / portable::log(high / low)
                     : (value - low) / (high - low);
}

Scale time_scale(const std::string& label, double high) {
  std::pair<const char*, Nanos> unit{"ms", millisecond};
  for (const auto& larger :
       {std::pair{"s", second}, {"minutes", minute}, {"hours", hour}, {"days", day}}) {
    if (high >= static_cast<double>(larger.second) * (larger.second == second ? 1 : 5)) {
      unit = larger;
    }
  }
  const auto length = static_cast<double>(unit.second);
  high = high > 0 ? high : length;
  return {.label = fmt::format("{} ({})", label, unit.first),
          .high = high,
          .tick_text = [length](double value) { return number_text(value / length); },
          .ticks = multiples(round_step(high / length) * length, 0, high)};
}

Scale round_scale(std::string label, double low, double high) {
  if (high - low <= high * 1e-6) {
    std::tie(low, high) = std::pair(low * 0.9, high > 0 ? high * 1.1 : 1);
  }
  const double step = round_step(high - low);
  return {.label = std::move(label),
          .low = std::floor(low / step) * step,
          .high = std::ceil(high / step) * step};
}

Plot::Plot(Scale x, Scale y, double height, double left_margin)
    : x_(std::move(x)), y_(std::move(y)), height_(height), left_(left_margin) {}

double Plot::x(double value) const {
  return left_ + x_.fraction(value) * (chart_width - left_ - right_margin);
}
double Plot::y(double value) const {
  return height_ - bottom_margin - y_.fraction(value) * (height_ - bottom_margin - top_margin);
}

void Plot::box(double left, double top, double right, double bottom, const std::string& style,
               const std::string& hover) {
  body_ += element("rect",
                   fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}")", left, top,
                               std::max(right - left, 0.0), bottom - top),
                   style, hover);
}

void Plot::line(const std::vector<std::pair<double, double>>& points, const std::string& style) {
  std::string list;
  for (const auto& [at_x, at_y] : points) list += fmt::format("{:.1f},{:.1f} ", at_x, at_y);
  body_ += element("polyline", "points=\"" + list + "\"", style, "");
}

void Plot::dot(double at_x, double at_y, double radius, const std::string& style,
               const std::string& hover) {
  body_ += element("circle", fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="{}")", at_x, at_y, radius),
                   style, hover);
}

void Plot::diamond(double at_x, double at_y, const std::string& style, const std::string& hover) {
  body_ += element("path", diamond_path(at_x, at_y), style, hover);
}

void Plot::text(double at_x, double at_y, const std::string& content, const std::string& style) {
  body_ += fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, at_x, at_y,
                       escape_markup(content));
}

std::string Plot::svg(const std::string& title) const {
  const double bottom = y(y_.low);
  std::string axes;
  for (const double tick : ticks_of(x_)) {
    const std::string label = tick_text(x_, tick);
    const double label_x = std::min(
        x(tick),
        chart_width - 4.2 * static_cast<double>(display_width(label)));  // kept in the picture
    axes +=
        fmt::format(R"(<path class="grid" d="M{:.1f} {}V{:.1f}"/>)", x(tick), top_margin, bottom);
    axes += fmt::format(R"(<text class="tick middle" x="{:.1f}" y="{:.1f}">{}</text>)", label_x,
                        bottom + 16, label);
  }
  axes += fmt::format(R"(<text class="middle" x="{:.1f}" y="{:.1f}">{}</text>)",
                      (x(x_.low) + x(x_.high)) / 2, height_ - 6, escape_markup(x_.label));
  if (!y_.label.empty()) {
    for (const double tick : ticks_of(y_)) {
      axes += fmt::format(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text class="tick end" x="{3}" y="{4:.1f}">{5}</text>)",
          left_, y(tick), chart_width - right_margin, left_ - 5, y(tick) + 4, tick_text(y_, tick));
    }
    axes += fmt::format(
        R"x(<text class="middle" transform="translate(12 {:.1f}) rotate(-90)">{}</text>)x",
        (bottom + top_margin) / 2, escape_markup(y_.label));
  }
  return fmt::format(R"(<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}">{}{}</svg>)",
                     chart_width, height_, escape_markup(title), axes, body_);
}

std::string series_style(std::size_t index) { return fmt::format("c{} d{}", index % 7, index % 5); }

std::string legend(const std::vector<LegendItem>& items) {
  std::string html = R"(<ul class="legend">)";
  for (const LegendItem& item : items) {
    const std::array<std::string, 4> samples{
        element("polyline", R"(points="0,7 26,7")", "line " + item.style, ""),
        element("rect", R"(x="5" y="2" width="16" height="10")", item.style, ""),
        element("circle", R"(cx="13" cy="7" r="4.5")", item.style, ""),
        element("path", diamond_path(13, 7), item.style, "")};
    html += fmt::format(R"(<li><svg viewBox="0 0 26 14" aria-hidden="true">{}</svg>{}</li>)",
                        samples[static_cast<std::size_t>(item.shape)], escape_markup(item.label));
  }
  return html + "</ul>";
}

Figure figure(const std::string& title, const Plot& plot, const std::string& legend_html,
              const std::string& remark) {
  return {fmt::format("<figure><figcaption>{}<small>{}</small></figcaption>{}{}</figure>",
                      escape_markup(title), escape_markup(remark), plot.svg(title), legend_html)};
}

}  // namespace retrysim::html
