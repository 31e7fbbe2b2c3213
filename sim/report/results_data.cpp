#include "sim/report/results_data.hpp"

#include <fmt/core.h>

#include <map>

#include "sim/report/escape.hpp"
#include "sim/report/findings.hpp"

namespace retrysim {
namespace {

/// A metric whose interval says nothing is left out: one that is 0 in every run of a dependency.
bool has_reported_interval(const Metric& metric, const Estimate& estimate) {
  return estimate.interval && (metric.section.empty() || estimate.error > 0);
}

Json interval_json(Interval interval) {
  return Json::array({Json::from_number(interval.low), Json::from_number(interval.high)});
}

/// Metrics come grouped by section and owner, so only the last member can be the one wanted.
Json& last_or_new(Json& object, const std::string& name) {
  if (object.items.empty() || object.items.back().key != name) {
    object.items.emplace_back(Json::object()).key = name;
  }
  return object.items.back();
}

void add_member(Json& object, std::string name, Json value) {
  object.items.emplace_back(std::move(value)).key = std::move(name);
}

Json differences_json(const Summary& summary, const Summary& reference) {
  Json differences = Json::object();
  for (std::size_t i = 0; i < summary.estimates.size() && (*summary.metrics)[i].section.empty();
       ++i) {
    const auto difference = paired_difference(summary, reference, i);
    if (!difference || !difference->interval) continue;
    differences.set((*summary.metrics)[i].key,
                    Json::object({{"value", Json::from_number(difference->value)},
                                  {"interval", interval_json(*difference->interval)},
                                  {"detectable", Json::from_bool(difference->is_detectable())}}));
  }
  return differences;
}

Json series_json(const Summary& summary) {
  const double width = to_milliseconds(summary.series.width());
  const double runs = summary.subject.runs;
  Json buckets = Json::array();
  for (const Series::Bucket& bucket : summary.series.buckets()) {
    const auto index = static_cast<double>(buckets.items.size());
    Json point = Json::object();
    add_member(point, "start_ms", Json::from_number(index * width));
    add_member(point, "end_ms", Json::from_number((index + 1) * width));
    constexpr std::array<const char*, Series::line_count> names{"calls", "attempts", "successes",
                                                                "queue_length", "open_breakers"};
    for (std::size_t line = 0; line < names.size(); ++line) {
      add_member(point, names[line],
                 Json::from_number(static_cast<double>(bucket[line]) /
                                   (line >= Series::queue ? runs * width * 1e6 : runs)));
    }
    buckets.items.push_back(std::move(point));
  }
  return buckets;
}

std::string csv_number(std::optional<double> value) {
  return value ? fmt::format("{}", *value) : "";
}

}  // namespace

Json result_json(const Summary& summary, const Summary* reference, bool with_series) {
  const Case& subject = summary.subject;
  Json result = Json::object({{"scenario", subject.scenario->name},
                              {"policy", subject.policy->name},
                              {"seed", Json::from_integer(subject.seed)},
                              {"runs", Json::from_integer(subject.runs)}});
  if (subject.first_run != 1) result.set("run", Json::from_integer(subject.first_run));
  result.set("clients", Json::from_integer(subject.scenario->clients()));
  result.set("peak_window_ms", Json::from_number(to_milliseconds(subject.scenario->peak_window)));
  if (subject.scenario->priced) {
    result.set("rate_card_revision", subject.scenario->rate_card_revision);
  }

  Json intervals = Json::object();
  for (std::size_t i = 0; i < summary.estimates.size(); ++i) {
    const Metric& metric = (*summary.metrics)[i];
    const Estimate& estimate = summary.estimates[i];
    Json& section = last_or_new(result, metric.section.empty() ? "metrics" : metric.section);
    add_member(metric.owner.empty() ? section : last_or_new(section, metric.owner), metric.key,
               Json::from_optional(estimate.value));
    if (has_reported_interval(metric, estimate)) {
      add_member(intervals, metric.name(), interval_json(estimate.interval.value_or(Interval{})));
    }
  }
  result.set("intervals", std::move(intervals));
  if (reference != nullptr) {
    result.set("reference", reference->subject.policy->name);
    result.set("differences", differences_json(summary, *reference));
  }
  Json& notes = result.set("notes", Json::array());
  for (const Note& note : caveats({&summary})) notes.items.emplace_back(note.text);
  if (with_series) result.set("series", series_json(summary));
  return result;
}

Json results_json(const std::vector<Summary>& summaries) {
  Json document = Json::object({{"format", Json::from_integer(results_format)}});
  Json& results = document.set("results", Json::array());
  for (const auto& group : by_scenario(summaries)) {
    for (const Summary* summary : group) {
      results.items.push_back(result_json(*summary, summary != group[0] ? group[0] : nullptr));
    }
  }
  return document;
}

std::string results_csv(const std::vector<Summary>& summaries,
                        const std::vector<CsvColumn>& extra) {
  std::vector<const Summary*> rows;
  for (const Summary& summary : summaries) rows.push_back(&summary);
  return results_csv(rows, extra);
}

std::string results_csv(const std::vector<const Summary*>& summaries,
                        const std::vector<CsvColumn>& extra) {
  // Every scenario has these sections, at the start of its metrics and in the same order.
  const auto is_column = [](const Metric& metric) {
    return metric.section.empty() || metric.section == "stops";
  };
  std::string text = "scenario,policy";
  for (const CsvColumn& column : extra) text += "," + escape_csv(column.title);
  text += ",seed,runs";
  for (const Metric& metric : summaries.empty() ? std::vector<Metric>() : *summaries[0]->metrics) {
    if (is_column(metric)) {
      text += fmt::format(fmt::runtime(metric.section.empty() ? ",{0},{0}_low,{0}_high" : ",{0}"),
                          metric.name());
    }
  }
  for (std::size_t row = 0; row < summaries.size(); ++row) {
    const Summary& summary = *summaries[row];
    text += "\n" + escape_csv(summary.subject.scenario->name) + "," +
            escape_csv(summary.subject.policy->name);
    for (const CsvColumn& column : extra) text += "," + escape_csv(column.values[row]);
    text += fmt::format(",{},{}", summary.subject.seed, summary.subject.runs);
    for (std::size_t i = 0; is_column((*summary.metrics)[i]); ++i) {
      const Estimate& estimate = summary.estimates[i];
      text += "," + csv_number(estimate.value);
      if ((*summary.metrics)[i].section.empty()) {
        text += estimate.interval
                    ? fmt::format(",{},{}", estimate.interval->low, estimate.interval->high)
                    : ",,";
      }
    }
  }
  return text + "\n";
}

}  // namespace retrysim
