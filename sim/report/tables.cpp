#include "sim/report/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/escape.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using Results = std::vector<const Summary*>;

struct Column {
  const char* title;
  const char* metric;
};

constexpr std::array main_columns{Column{"success", "success_rate"}, Column{"attempts", "attempts"},
                                  Column{"elapsed", "elapsed_ms"}, Column{"trips", "breaker_trips"},
                                  Column{"duplicates", "duplicate_effects"}};

/// Two digits are enough for an error.
std::string rough_text(double value, Unit unit) { return value_text(rounded(value, 2), unit); }

/// The most important first.
std::vector<Column> extra_columns(const Results& results) {
  const auto any = [&](const char* metric, double above = 0) {
    return std::any_of(results.begin(), results.end(),
                       [&](const Summary* summary) { return summary->value(metric) > above; });
  };
  const Summary& first = *results[0];
  const bool load = first.subject.scenario->load.has_value();
  const bool many_calls =
      any("calls", 1) || (first.subject.runs > 1 &&
                          std::any_of(results.begin(), results.end(),
                                      [](const Summary* summary) { return summary->random; }));
  std::vector<Column> columns;
  const auto add = [&](bool matters, Column column) {
    if (matters) columns.push_back(column);
  };
  add(any("unfinished") && first.subject.scenario->until == never, {"unfinished", "unfinished"});
  add(any("suppressed_effects"), {"swallowed", "suppressed_effects"});
  add(first["collapsed_runs"].value.has_value(), {"recovery", "recovery_ms"});
  add(first.subject.scenario->priced, {"cost", "cost"});
  add(any("unacknowledged_effects"), {"unacked", "unacknowledged_effects"});
  add(many_calls, {"p99", "latency_p99_ms"});
  add(load, {"peak", "peak_attempts_per_second"});
  add(any("early_retries"), {"too early", "early_retries"});
  add(any("wasted_cost"), {"wasted cost", "wasted_cost"});
  add(first.subject.scenario->priced, {"per success", "cost_per_success"});
  add(load, {"p50", "latency_p50_ms"});
  add(load && any("wasted_work_ms"), {"wasted work", "wasted_work_ms"});
  return columns;
}

Cell difference_cell(const Summary& summary, const Summary& reference, std::size_t metric) {
  const auto difference = paired_difference(summary, reference, metric);
  if (!difference || !difference->interval) return {"-", Tone::quiet};
  const Metric& about = (*summary.metrics)[metric];
  const auto signed_text = [&](double value) {
    return (value < 0 ? "-" : "+") + value_text(std::abs(value), about.unit);
  };
  const Interval interval = *difference->interval;
  Cell cell{"~", Tone::quiet};
  if (difference->is_detectable()) {
    cell.text = signed_text(difference->value);
    cell.tone = about.worse == Worse::neither                               ? Tone::plain
                : (difference->value > 0) == (about.worse == Worse::higher) ? Tone::warning
                                                                            : Tone::good;
  }
  if (interval.low < interval.high) {
    cell.margin = difference->is_detectable()
                      ? "±" + rough_text(interval.high - difference->value, about.unit)
                      : "";
    cell.interval = signed_text(interval.low) + " to " + signed_text(interval.high);
  }
  return cell;
}

void add_column(ComparisonTables& tables, const Results& results, const Column& column) {
  const std::size_t metric = results[0]->index_of(column.metric);
  tables.results.header.emplace_back(column.title);
  for (std::size_t row = 0; row < results.size(); ++row) {
    tables.results.rows[row].push_back(estimate_cell(*results[row], metric));
  }
  if (!tables.differences) return;
  tables.differences->header.emplace_back(column.title);
  for (std::size_t row = 1; row < results.size(); ++row) {
    tables.differences->rows[row - 1].push_back(
        difference_cell(*results[row], *results[0], metric));
  }
}

Table breakdown(const Results& results, const std::string& section, const std::string& noun,
                const std::vector<Column>& wanted) {
  const std::vector<Metric>& metrics = *results[0]->metrics;
  Table table{.header = {noun, "policy"}, .text_columns = 2};
  for (std::size_t first = 0, end = 0; first < metrics.size(); first = end) {
    while (end < metrics.size() && metrics[end].section == metrics[first].section &&
           metrics[end].owner == metrics[first].owner) {
      ++end;
    }
    if (metrics[first].section != section) continue;
    for (const Summary* summary : results) {
      auto& row = table.rows.emplace_back(std::vector<Cell>{
          {shortened(metrics[first].owner, 20)}, {shortened(summary->subject.policy->name, 20)}});
      for (const Column& column : wanted) {
        std::size_t index = first;
        while (metrics[index].key != column.metric) ++index;
        if (!metrics[index].applies) continue;
        row.push_back({estimate_text(summary->estimates[index], metrics[index].unit)});
        if (table.rows.size() == 1) table.header.emplace_back(column.title);
      }
    }
  }
  return table;
}

}  // namespace

Cell estimate_cell(const Summary& summary, std::size_t metric) {
  const Metric& about = (*summary.metrics)[metric];
  const Estimate& estimate = summary.estimates[metric];
  Cell cell{estimate_text(estimate, about.unit), estimate.is_never ? Tone::bad : Tone::plain};
  if (about.kind == Metric::Kind::recovery && summary.value("collapsed_runs") > 0) {
    return {estimate.is_never
                ? "not recovered"
                : fmt::format("{}/{} runs", summary.value("recovered_runs"), summary.subject.runs),
            Tone::bad};
  }
  if (!estimate.value) return cell;
  const double value = *estimate.value;
  if (value > 0 && (about.key == "duplicate_effects" || about.key == "suppressed_effects")) {
    cell.tone = Tone::bad;
  }
  if (estimate.interval && estimate.error > 0) {
    cell.margin =
        "±" + rough_text(std::max(estimate.interval->high - value, value - estimate.interval->low),
                         about.unit);
    cell.interval = value_text(estimate.interval->low, about.unit) + " to " +
                    value_text(estimate.interval->high, about.unit);
  }
  return cell;
}

ComparisonTables comparison_tables(const Results& results, std::size_t max_width) {
  const std::size_t name_width = max_width / 3 - 1;
  ComparisonTables tables{.results = {.header = {"policy"}}, .differences = {}};
  const bool random = std::any_of(results.begin(), results.end(),
                                  [](const Summary* summary) { return summary->random; });
  if (random && results.size() > 1 && results[0]->subject.runs > 1) {
    tables.differences = {
        .header = {shortened("vs " + results[0]->subject.policy->name, name_width)}};
  }
  for (const Summary* summary : results) {
    const Cell name{shortened(summary->subject.policy->name, name_width)};
    tables.results.rows.push_back({name});
    if (tables.differences && summary != results[0]) tables.differences->rows.push_back({name});
  }
  for (const Column& column : main_columns) add_column(tables, results, column);
  for (const Column& column : extra_columns(results)) {
    ComparisonTables wider = tables;
    add_column(wider, results, column);
    if (terminal_width(wider.results) > max_width ||
        (wider.differences && terminal_width(*wider.differences) > max_width)) {
      break;
    }
    tables = std::move(wider);
  }
  return tables;
}

std::vector<Table> breakdown_tables(const Results& results) {
  const Scenario& scenario = *results[0]->subject.scenario;
  const std::vector<Column> of_calls{
      {"calls", "calls"}, {"success", "success_rate"},         {"attempts", "attempts"},
      {"cost", "cost"},   {"per success", "cost_per_success"}, {"wasted", "wasted_cost"}};
  std::vector<Table> tables{breakdown(results, "workflows", "workflow",
                                      {{"begun", "workflows"},
                                       {"success", "workflow_success_rate"},
                                       {"mean time", "workflow_time_mean_ms"},
                                       {"cost", "cost"},
                                       {"wasted", "wasted_cost"}})};
  if (scenario.priced) {
    tables.push_back(breakdown(results, "turns", "turn", of_calls));
    tables.push_back(breakdown(results, "tools", "tool", of_calls));
  }
  const bool has_chain =
      std::any_of(scenario.dependencies.begin(), scenario.dependencies.end(),
                  [](const DependencySpec& dependency) { return !dependency.calls.empty(); });
  if (has_chain || scenario.priced || scenario.load) {
    tables.push_back(breakdown(results, "dependencies", "dependency",
                               {{"requests", "requests"},
                                {"amplification", "amplification"},
                                {"wasted work", "wasted_work_ms"},
                                {"cost", "cost"},
                                {"wasted", "wasted_cost"}}));
  }
  std::erase_if(tables, [&](const Table& table) {
    return table.rows.size() <= results.size();
  });  // one part is the whole
  return tables;
}

}  // namespace retrysim
