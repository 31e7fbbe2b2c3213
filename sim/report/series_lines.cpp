#include "sim/report/series_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/escape.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

constexpr std::size_t chart_columns = 72;
constexpr std::size_t label_columns = 24;

std::string bars(const std::vector<double>& values, double top) {
  constexpr std::array<const char*, 9> levels{".", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string text;
  for (const double value : values) {
    text += levels[static_cast<std::size_t>(std::ceil(value / top * 8))];
  }
  return text;
}

}  // namespace

SeriesLines::SeriesLines(const std::vector<const Summary*>& results,
                         const std::vector<Series>& aligned, Series::Line line)
    : rows(results.size()) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const double scale = (line >= Series::queue ? 1.0 : second) /
                         static_cast<double>(aligned[i].width()) / results[i]->subject.runs;
    for (const Series::Bucket& bucket : aligned[i].buckets()) {
      top = std::max(top, rows[i].emplace_back(static_cast<double>(bucket[line]) * scale));
    }
  }
}

std::vector<Series> aligned_series(const std::vector<const Summary*>& results,
                                   std::size_t max_buckets) {
  Series all;
  for (const Summary* summary : results) all.merge(summary->series);
  const auto factor = static_cast<Nanos>((all.buckets().size() + max_buckets - 1) / max_buckets);
  all.widen_to(all.width() * factor);
  std::vector<Series> aligned;
  for (const Summary* summary : results) {
    aligned.emplace_back(all.width(), std::vector<Series::Bucket>(all.buckets().size()))
        .merge(summary->series);
  }
  return aligned;
}

Listing sparklines(const std::vector<const Summary*>& results) {
  const std::vector<Series> aligned = aligned_series(results, chart_columns);
  const Nanos width = aligned[0].width();
  const std::size_t buckets = aligned[0].buckets().size();
  Listing chart;
  for (const auto& [line, title] : {std::pair{Series::attempts, "attempts/s"},
                                    {Series::successes, "successes/s"},
                                    {Series::queue, "queue length"},
                                    {Series::open_breakers, "open breakers"}}) {
    const auto [rows, top] = SeriesLines(results, aligned, line);
    if (top == 0) continue;
    chart.lines.push_back({fmt::format("{}, 0 to {}", title, number_text(top)), Tone::quiet});
    for (std::size_t i = 0; i < results.size(); ++i) {
      const std::string name =
          shortened(printable(results[i]->subject.policy->name), label_columns - 3);
      chart.lines.push_back({"  " + name +
                             std::string(label_columns - 2 - display_width(name), ' ') +
                             bars(rows[i], top)});
    }
  }
  chart.lines.push_back(
      {fmt::format("{:{}}0 to {}, {} to a column", "", label_columns,
                   duration_text(saturate(Wide{width} * buckets)), duration_text(width)),
       Tone::quiet});
  return chart;
}

}  // namespace retrysim
