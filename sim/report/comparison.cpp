#include "sim/report/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/analysis/experiment.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/findings.hpp"
#include "sim/report/html/figures.hpp"
#include "sim/report/series_lines.hpp"
#include "sim/report/tables.hpp"
#include "sim/report/timeline.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using Results = std::vector<const Summary*>;

Document introduction(const Results& results) {
  const Scenario& scenario = *results[0]->subject.scenario;
  Document document{Heading{scenario.name}};
  if (!scenario.description.empty()) document.emplace_back(Paragraph{scenario.description});
  const bool random = std::any_of(results.begin(), results.end(),
                                  [](const Summary* summary) { return summary->random; });
  document.emplace_back(Paragraph{sampling_text(*results[0], random), Tone::quiet});
  return document;
}

std::string legend(const ComparisonTables& tables, const Scenario& scenario) {
  const auto shows = [&](const char* title) {
    return std::count(tables.results.header.begin(), tables.results.header.end(), title) != 0;
  };
  std::string text =
      tables.differences ? "Differences are paired run by run; ~ is no detectable change. " : "";
  if (shows("unacked")) {
    text += "unacked: writes that committed although their caller got no success. ";
  }
  if (shows("swallowed")) text += "swallowed: writes reported as done that never committed. ";
  if (shows("too early")) text += "too early: retries before a Retry-After had passed. ";
  if (shows("peak")) {
    text += fmt::format("peak: attempts in the busiest {}. ", duration_text(scenario.peak_window));
  }
  return text;
}

Document tables_of(const Results& results, Medium medium) {
  const ComparisonTables tables = comparison_tables(
      results, medium == Medium::terminal ? terminal_columns : 3 * terminal_columns);
  Document document{tables.results};
  if (tables.differences) document.emplace_back(*tables.differences);
  if (const std::string text = legend(tables, *results[0]->subject.scenario); !text.empty()) {
    document.emplace_back(Paragraph{text, Tone::quiet});
  }
  for (Table& table : breakdown_tables(results)) document.emplace_back(std::move(table));
  return document;
}

Document notes_of(const Results& results, bool with_commands) {
  Document document;
  for (Note& note : findings(results)) {
    if (!with_commands) note.command.clear();
    document.emplace_back(std::move(note));
  }
  for (Note& note : caveats(results)) document.emplace_back(std::move(note));
  return document;
}

Document timelines_of(const Results& results) {
  Document document;
  for (const Summary* summary : results) {
    const Case& subject = summary->subject;
    document.emplace_back(Heading{subject.policy->name, 2});
    if (const auto events = trace_run(subject, subject.first_run, max_timeline_events)) {
      document.emplace_back(timeline(*subject.scenario, *events));
    } else {
      document.emplace_back(Paragraph{
          fmt::format("{} and {} are too many for a timeline; --log FILE records them all.",
                      counted(summary->value("calls"), "call"),
                      counted(summary->value("attempts"), "attempt")),
          Tone::quiet});
    }
  }
  return document;
}

Document scenario_document(const Results& results, Medium medium, bool with_timelines) {
  Document document = introduction(results);
  if (medium == Medium::html) {
    const bool load = results[0]->subject.scenario->load.has_value();
    std::vector<Case> cases;
    for (const Summary* summary : results) cases.push_back(summary->subject);
    for (Document part :
         {notes_of(results, !with_timelines), tables_of(results, medium),
          load ? result_figures(results) : waterfall_figures(results),
          load ? waterfall_figures(results) : result_figures(results),
          with_timelines ? timelines_of(results) : Document{}, inputs_document(cases)}) {
      append(document, std::move(part));
    }
    return document;
  }
  if (with_timelines) append(document, timelines_of(results));
  append(document, tables_of(results, medium));
  if (results[0]->subject.scenario->load) document.emplace_back(sparklines(results));
  append(document, notes_of(results, !with_timelines));
  return document;
}

Document document_of(const std::vector<Summary>& summaries, Medium medium, bool with_timelines) {
  Document document;
  for (const Results& results : by_scenario(summaries)) {
    append(document, scenario_document(results, medium, with_timelines));
  }
  return document;
}

}  // namespace

Document inputs_document(const std::vector<Case>& cases) {
  Document document{Heading{"Inputs", 2}};
  std::set<std::string> shown;
  for (const Case& subject : cases) {
    for (const auto& [title, source] :
         {std::pair{"Scenario " + subject.scenario->name, subject.scenario_source.get()},
          {"Policy " + subject.policy->name, &subject.policy->source}}) {
      if (source != nullptr && !source->empty() && shown.insert(title).second) {
        document.emplace_back(listing_of(pretty_json(parse_json(*source, title)), title));
      }
    }
  }
  return document;
}

Document comparison_document(const std::vector<Summary>& summaries, Medium medium) {
  return document_of(summaries, medium, false);
}
Document run_document(const std::vector<Summary>& summaries, Medium medium) {
  return document_of(summaries, medium, true);
}

}  // namespace retrysim
