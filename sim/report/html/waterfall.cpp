#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/analysis/sample_workflow.hpp"
#include "sim/report/escape.hpp"
#include "sim/report/html/chart.hpp"
#include "sim/report/html/figures.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using namespace html;
using Kind = TraceEvent::Kind;
using Shape = LegendItem::Shape;

constexpr double row_height = 24;
constexpr std::size_t max_rows_in_lane = 8;

enum Lane : std::uint8_t { client, breaker, server, lane_count };

struct Bar {
  Lane lane;
  Nanos start;
  Nanos end;
  const char* style;
  std::string label;
  std::string hover;
  const char* mark = nullptr;  // the style of a commit at its end
  std::uint64_t call_id = 0;
  std::size_t row = 0;
};

const std::array<LegendItem, 8> meanings{{{"success", "fine", Shape::box},
                                          {"error", "error", Shape::box},
                                          {"timed out or cut", "cut", Shape::box},
                                          {"wait", "wait", Shape::line},
                                          {"breaker open", "open", Shape::box},
                                          {"server at work", "work", Shape::box},
                                          {"commit", "commit", Shape::diamond},
                                          {"duplicate", "duplicate", Shape::diamond}}};

Bar attempt_bar(const TraceEvent& event, const std::string& subject) {
  const std::string ending =
      event.cut ? std::string(name_of(*event.cut)) : printable(result_text(event.result));
  const bool endless = event.cut == Cut::never_ends;
  return {client,
          event.start,
          endless ? never : event.at,
          event.cut           ? "cut"
          : event.result.ok() ? "fine"
                              : "error",
          endless ? "never answered" : ending,
          fmt::format("{}: {}{}", subject, ending,
                      endless ? "" : " after " + duration_text(event.at - event.start))};
}

std::vector<Bar> bars_of(const Scenario& scenario, const std::vector<TraceEvent>& events) {
  std::vector<Bar> bars;
  std::map<std::pair<std::uint64_t, std::uint32_t>, bool> commits;  // whether each is a duplicate
  for (const TraceEvent& event : events) {
    if (event.call == nullptr || (event.made_by != nullptr && event.kind != Kind::effect &&
                                  event.kind != Kind::service_ended)) {
      continue;
    }
    const std::size_t bars_before = bars.size();
    const std::string subject = fmt::format(
        "{}, attempt {}", printable(scenario.dependencies[event.call->to].name), event.attempt);
    if (event.kind == Kind::effect) {
      commits[{event.call_id, event.attempt}] = event.duplicate.has_value();
    } else if (event.kind == Kind::attempt_ended) {
      bars.push_back(attempt_bar(event, subject));
    } else if (event.kind == Kind::retry && event.wait > 0) {
      bars.push_back(
          {client, event.at, saturating_add(event.at, event.wait), "wait", "",
           fmt::format("wait {}: {}", duration_text(event.wait), name_of(event.reason))});
    } else if (event.kind == Kind::rejection) {
      bars.push_back({breaker, event.at, event.at, "error", "",
                      "attempt rejected: " + result_text(event.result)});
    } else if (event.kind == Kind::breaker && event.breaker_state == Breaker::State::open) {
      const Nanos open_for = event.layer->breaker.value_or(BreakerSettings{}).open_for;
      bars.push_back({breaker, event.at, saturating_add(event.at, open_for), "open", "open",
                      "breaker opens for " + duration_text(open_for)});
    } else if (event.kind == Kind::breaker) {
      const bool closes = event.breaker_state == Breaker::State::closed;
      bars.push_back({breaker, event.at, event.at, closes ? "fine" : "cut", "",
                      closes ? "breaker closes" : "breaker is half-open"});
    } else if (event.kind == Kind::service_ended) {
      Bar& bar = bars.emplace_back(
          Bar{server, event.start, event.at, "work", event.result.replayed ? "replay" : "",
              fmt::format("{}: {} in {}{}", subject, event.result.replayed ? "replayed" : "served",
                          duration_text(event.at - event.start),
                          event.abandoned ? ", after its client left" : "")});
      if (const auto commit = commits.find({event.call_id, event.attempt});
          commit != commits.end()) {
        bar.mark = commit->second ? "duplicate" : "commit";
        bar.hover += commit->second ? "\nDUPLICATE commit" : "\ncommit";
      }
    }
    if (bars.size() > bars_before) bars.back().call_id = event.call_id;
  }
  std::stable_sort(bars.begin(), bars.end(),
                   [](const Bar& a, const Bar& b) { return a.start < b.start; });
  return bars;
}

/// Gives each call, and bars that would hide one another, rows of their own while there is room.
/// Returns the rows that each lane needs.
std::array<std::size_t, lane_count> stack(std::vector<Bar>& bars, Nanos thinnest) {
  struct Row {
    Nanos free_from = 0;
    std::uint64_t call_id = 0;
  };
  std::array<std::vector<Row>, lane_count> lanes;
  for (Bar& bar : bars) {
    std::vector<Row>& rows = lanes[bar.lane];
    const bool is_wait = bar.style == std::string_view("wait");
    auto row = std::find_if(rows.begin(), rows.end(), [&](const Row& candidate) {
      return (bar.lane != client || candidate.call_id == bar.call_id) &&
             (is_wait || bar.lane == breaker || candidate.free_from <= bar.start);
    });
    if (row == rows.end()) {
      row = rows.size() < max_rows_in_lane
                ? rows.emplace(rows.end())
                : std::min_element(
                      rows.begin(), rows.end(),
                      [](const Row& a, const Row& b) { return a.free_from < b.free_from; });
    }
    if (!is_wait) *row = {std::max(bar.end, saturating_add(bar.start, thinnest)), bar.call_id};
    bar.row = static_cast<std::size_t>(row - rows.begin());
  }
  return {std::max<std::size_t>(lanes[client].size(), 1), lanes[breaker].size(),
          std::max<std::size_t>(lanes[server].size(), 1)};
}

void draw(Plot& plot, const Bar& bar, Nanos origin, double middle, bool is_named) {
  const double left = plot.x(static_cast<double>(bar.start - origin));
  const double right = std::max(plot.x(static_cast<double>(bar.end - origin)), left + 3);
  const double half = bar.style == std::string_view("wait") ? 2 : 8;
  plot.box(left, middle - half, right, middle + half, bar.style, bar.hover);
  if (!bar.label.empty() && static_cast<double>(bar.label.size()) * 7.2 + 6 < right - left) {
    plot.text((left + right) / 2, middle + 4, bar.label, "inside middle");
  }
  if (bar.mark == nullptr) return;
  plot.diamond(right, middle, bar.mark, bar.hover);
  if (is_named) {
    const bool fits_left = right > chart_width / 2;
    plot.text(fits_left ? right - 9 : right + 9, middle + 4, "duplicate",
              fits_left ? "flag end" : "flag");
  }
}

Figure waterfall(const Summary& summary, const SampleWorkflow& sample, Nanos span) {
  const Scenario& scenario = *summary.subject.scenario;
  std::vector<Bar> bars = bars_of(scenario, sample.events);
  const auto rows = stack(bars, span / 150);
  const auto total = static_cast<double>(rows[client] + rows[breaker] + rows[server]);
  Plot plot(time_scale("Time from its start", static_cast<double>(span) * 1.03),
            {.label = "", .high = total}, 52 + row_height * total, 64);
  const auto top_of = [&](Lane lane) {
    return total - static_cast<double>((lane > client ? rows[client] : 0) +
                                       (lane > breaker ? rows[breaker] : 0));
  };
  plot.box(plot.x(0), plot.y(top_of(server)), plot.x(1e300), plot.y(0), "shade");
  for (const auto& [lane, name] :
       {std::pair{client, "client"}, {breaker, "breaker"}, {server, "server"}}) {
    if (rows[lane] > 0) plot.text(plot.x(0) - 8, plot.y(top_of(lane) - 0.5) + 4, name, "end");
  }
  const auto first_duplicate = std::find_if(bars.begin(), bars.end(), [](const Bar& bar) {
    return bar.mark != nullptr && bar.mark == std::string_view("duplicate");
  });
  for (auto bar = bars.begin(); bar != bars.end(); ++bar) {
    draw(plot, *bar, sample.events.front().at,
         plot.y(top_of(bar->lane) - static_cast<double>(bar->row) - 0.5), bar == first_duplicate);
  }

  std::vector<LegendItem> items;
  std::copy_if(
      meanings.begin(), meanings.end(), std::back_inserter(items), [&](const LegendItem& item) {
        return std::any_of(bars.begin(), bars.end(), [&](const Bar& bar) {
          return item.style == bar.style || (bar.mark != nullptr && item.style == bar.mark);
        });
      });
  std::vector<std::string> remarks;
  if (scenario.load) {
    remarks.push_back(fmt::format("workflow {}, begun at {}", sample.events.front().workflow_id + 1,
                                  duration_text(sample.events.front().at)));
  }
  if (summary.random) remarks.push_back(fmt::format("run {}", sample.run));
  if (sample.is_cut) remarks.emplace_back("only its start");
  std::string remark;
  for (const std::string& part : remarks) remark += (remark.empty() ? "" : ", ") + part;
  return figure(summary.subject.policy->name, plot, legend(items), remark);
}

}  // namespace

Document waterfall_figures(const std::vector<const Summary*>& results) {
  std::vector<SampleWorkflow> samples;
  std::vector<Nanos> spans;
  for (const Summary* summary : results) {
    const std::vector<TraceEvent>& events = samples.emplace_back(sample_workflow(*summary)).events;
    spans.push_back(events.empty() ? 0 : events.back().at - events.front().at);
  }
  Document document{Heading{
      results[0]->subject.scenario->load ? "A workflow with many attempts" : "The workflow", 2}};
  for (std::size_t i = 0; i < results.size(); ++i) {
    // Policies share an axis, unless that would shrink one to a sliver.
    Nanos span = std::max(spans[i], millisecond);
    for (const Nanos other : spans) {
      span = other / 30 < spans[i] || spans[i] == 0 ? std::max(span, other) : span;
    }
    if (!samples[i].events.empty()) document.emplace_back(waterfall(*results[i], samples[i], span));
  }
  return document;
}

}  // namespace retrysim
