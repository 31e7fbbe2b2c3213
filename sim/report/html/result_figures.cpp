#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/portable_math.hpp"
#include "sim/report/escape.hpp"
#include "sim/report/html/chart.hpp"
#include "sim/report/html/figures.hpp"
#include "sim/report/series_lines.hpp"
#include "sim/report/wording.hpp"
#include "sim/world/recovery.hpp"

namespace retrysim {
namespace {

using namespace html;
using Results = std::vector<const Summary*>;
using Shape = LegendItem::Shape;

std::vector<LegendItem> policy_legend(const Results& results) {
  std::vector<LegendItem> items;
  for (const Summary* summary : results) {
    items.push_back({summary->subject.policy->name, series_style(items.size())});
  }
  return items;
}

/// Random outages differ from run to run, and a fault that is always on has no window to show.
std::vector<Span> shaded_spans(Scenario scenario, Nanos end) {
  std::vector<Span> spans;
  for (DependencySpec& dependency : scenario.dependencies) {
    for (const TimedFault& fault : dependency.faults) {
      const Nanos last = std::min(fault.until, end);
      if (fault.every == 0 && fault.mean_up == 0 && (fault.from > 0 || fault.until != never)) {
        spans.push_back({fault.from, last});
      }
      for (Nanos start = fault.from; fault.every != 0 && fault.every > end / 200 && start < last;
           start = saturating_add(start, fault.every)) {
        spans.push_back({start, std::min(saturating_add(start, fault.lasts), last)});
      }
    }
    dependency.faults.clear();
  }
  for (const Span span : disturbances(scenario)) spans.push_back(span);
  return spans;
}

std::optional<Figure> time_chart(const Results& results, const std::vector<Series>& aligned,
                                 Series::Line line, const std::string& title,
                                 const std::string& label) {
  const auto [rows, top] = SeriesLines(results, aligned, line);
  if (top == 0 && line != Series::successes) return std::nullopt;
  const auto width = static_cast<double>(aligned[0].width());
  const double end = width * static_cast<double>(rows[0].size());
  Plot plot(time_scale("Time", end), round_scale(label, 0, top));
  std::vector<LegendItem> items = policy_legend(results);
  for (const Span span : shaded_spans(*results[0]->subject.scenario, to_nanos(end))) {
    plot.box(plot.x(static_cast<double>(span.from)), plot.y(1e300),
             plot.x(static_cast<double>(span.until)), plot.y(0), "shade");
    if (items.size() == results.size()) items.push_back({"fault or spike", "shade", Shape::box});
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::pair<double, double>> points;
    for (const double value : rows[i]) {
      points.emplace_back(plot.x((static_cast<double>(points.size()) + 0.5) * width),
                          plot.y(value));
    }
    plot.line(points, "line " + series_style(i));
  }
  for (std::size_t bucket = 0; bucket < rows[0].size(); ++bucket) {
    const double start = static_cast<double>(bucket) * width;
    std::string hover = fmt::format("{} to {}", duration_text(to_nanos(start)),
                                    duration_text(to_nanos(start + width)));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      hover += fmt::format("\n{}: {}", shortened(printable(items[i].label), 30),
                           number_text(rows[i][bucket]));
    }
    plot.box(plot.x(start), plot.y(1e300), plot.x(start + width), plot.y(0), "probe", hover);
  }
  return figure(title, plot, legend(items));
}

Scale latency_scale(const Results& results) {
  double shortest = 1e19;
  double longest = 0;
  for (const Summary* summary : results) {
    double below = 0;
    for (const Histogram::Bucket& bucket : summary->latencies) {
      if (bucket.largest == 0 || bucket.largest == never) continue;
      below +=
          static_cast<double>(bucket.count) / (summary->value("calls") * summary->subject.runs);
      if (below >= 0.01) shortest = std::min(shortest, static_cast<double>(bucket.largest));
      longest = std::max(longest, static_cast<double>(bucket.largest));
    }
  }
  Scale scale{.label = "Latency (log scale)",
              .low = millisecond,
              .logarithmic = true,
              .tick_text = [](double value) {
                return value < 1e9 ? duration_text(to_nanos(value))
                                   : number_text(value / 1e9) + "s";
              }};
  while (scale.low >= shortest && scale.low > microsecond) scale.low /= 10;
  while (scale.low * 10 < std::min(shortest, longest)) scale.low *= 10;
  scale.high = scale.low * 10;
  while (scale.high < longest) scale.high *= 10;
  return scale;
}

Figure latency_chart(const Results& results) {
  constexpr int steps = 120;
  const Scale scale = latency_scale(results);
  const auto latency_at = [&](double step) {
    return scale.low * portable::exp(step / steps * portable::log(scale.high / scale.low));
  };
  Plot plot(scale, {.label = "Calls that had ended (%)", .high = 100});
  std::vector<std::string> hovers;
  for (int step = 0; step <= steps; ++step) {
    hovers.push_back("Ended within " + duration_text(to_nanos(latency_at(step))));
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::vector<Histogram::Bucket>& buckets = results[i]->latencies;
    double total = 0;
    for (const Histogram::Bucket& bucket : buckets) total += static_cast<double>(bucket.count);
    std::vector<std::pair<double, double>> points;
    double below = 0;
    auto next = buckets.begin();
    for (int step = 0; step <= steps && total > 0; ++step) {
      for (; next != buckets.end() &&
             static_cast<double>(next->largest) <= latency_at(step) * (1 + 1e-9);
           ++next) {
        below += static_cast<double>(next->count);
      }
      points.emplace_back(plot.x(latency_at(step)), plot.y(100 * below / total));
      hovers[static_cast<std::size_t>(step)] +=
          fmt::format("\n{}: {}", shortened(printable(results[i]->subject.policy->name), 30),
                      percent_text(below / total));
    }
    plot.line(points, "line " + series_style(i));
  }
  for (int step = 0; step <= steps; ++step) {
    plot.box(plot.x(latency_at(step - 0.5)), plot.y(100), plot.x(latency_at(step + 0.5)), plot.y(0),
             "probe", hovers[static_cast<std::size_t>(step)]);
  }
  return figure("Latency", plot, legend(policy_legend(results)), "all calls, failed ones too");
}

Figure endings_chart(const Results& results) {
  std::vector<std::pair<std::string, std::string>> endings{{"successes", "succeeded"}};
  for (const std::string_view stop : stop_names) {
    endings.emplace_back("stops." + std::string(stop), "stopped: " + std::string(stop));
  }
  endings.emplace_back("unfinished", "unfinished");
  std::erase_if(endings, [&](const auto& ending) {
    return ending.first != "successes" &&
           std::all_of(results.begin(), results.end(),
                       [&](const Summary* summary) { return summary->value(ending.first) == 0; });
  });
  const auto rows = static_cast<double>(results.size());
  Plot plot({.label = "Share of calls (%)", .high = 100}, {.label = "", .high = rows},
            52 + 34 * rows, 130);
  std::vector<LegendItem> items;
  for (const auto& ending : endings) {
    items.push_back({ending.second,
                     items.empty() ? "fine" : fmt::format("fill c{}", 1 + (items.size() - 1) % 6),
                     Shape::box});
  }
  for (std::size_t row = 0; row < results.size(); ++row) {
    const Summary& summary = *results[row];
    const double middle = plot.y(rows - static_cast<double>(row) - 0.5);
    plot.text(plot.x(0) - 6, middle + 4, shortened(printable(summary.subject.policy->name), 15),
              "end");
    double start = 0;
    for (std::size_t i = 0; i < endings.size(); ++i) {
      const double share = summary.value(endings[i].first) / summary.value("calls");
      if (!(share > 0)) continue;
      plot.box(plot.x(100 * start), middle - 11, plot.x(100 * (start + share)), middle + 11,
               items[i].style,
               fmt::format("{}\n{}: {}", printable(summary.subject.policy->name), endings[i].second,
                           percent_text(share)));
      start += share;
    }
  }
  return figure("How calls ended", plot, legend(items));
}

}  // namespace

Document result_figures(const std::vector<const Summary*>& results) {
  Document document;
  if (results[0]->subject.scenario->load) {
    document.emplace_back(Heading{"Over time", 2});
    const std::vector<Series> aligned = aligned_series(results, Series::max_buckets);
    for (const auto& [line, title, label] :
         {std::tuple{Series::successes, "Goodput", "Successes per second"},
          {Series::attempts, "Attempts", "Attempts per second"},
          {Series::queue, "Queue", "Requests waiting"},
          {Series::open_breakers, "Breakers", "Breakers open"}}) {
      if (auto chart = time_chart(results, aligned, line, title, label)) {
        document.emplace_back(std::move(*chart));
      }
    }
  }
  append(document, {Heading{"All calls", 2}, latency_chart(results), endings_chart(results)});
  return document;
}

}  // namespace retrysim
