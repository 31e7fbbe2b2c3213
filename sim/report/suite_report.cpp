#include "sim/report/suite_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/escape.hpp"
#include "sim/report/findings.hpp"
#include "sim/report/results_data.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using Since = Verdict::Since;

/// Enough digits to show on which side of a bound it lies.
std::string figure_text(double value) {
  return std::isinf(value) ? "never" : fmt::format("{:.10g}", value);
}

std::string change_text(const Change& change, const Summary& summary) {
  const std::string sample = summary.random ? fmt::format(" (seed {}, {})", summary.subject.seed,
                                                          counted(summary.subject.runs, "run"))
                                            : "";
  return fmt::format("{} got {}: baseline {}, observed {}{}",
                     (*summary.metrics)[change.metric].name(), change.is_worse ? "worse" : "better",
                     figure_text(change.before), figure_text(change.after), sample);
}

void add_baseline_findings(CaseReport& report, const Verdict& verdict,
                           const std::string& update_command) {
  const Summary& summary = *verdict.summary;
  const std::string& file = summary.subject.arguments.empty() ? "" : summary.subject.arguments[0];
  if (verdict.since == Since::not_recorded) {
    report.problems.push_back(
        {"this case is not in the baseline; record it", update_command, file});
  }
  if (verdict.since == Since::scenario) {
    std::vector<std::string> moved;
    for (const Change& change : verdict.changes) {
      moved.push_back((*summary.metrics)[change.metric].name());
    }
    if (moved.empty()) {
      report.remarks.emplace_back(
          "the scenario changed since the baseline, but its results did not");
    } else {
      report.problems.push_back(
          {fmt::format("the scenario changed since the baseline, and so did {}; the old results "
                       "say nothing of the policy, so record them again",
                       joined(moved)),
           update_command, file});
    }
    return;
  }
  for (const Change& doubt : verdict.doubts) {
    report.doubts.push_back(
        fmt::format("{} may be worse: baseline {}, observed {}. Chance could explain that; record "
                    "the baseline with more --runs to tell",
                    (*summary.metrics)[doubt.metric].name(), figure_text(doubt.before),
                    figure_text(doubt.after)));
  }
  const char* cause = verdict.since == Since::policy ? "the policy changed, and "
                                                     : "neither scenario nor policy changed, but ";
  for (const Change& change : verdict.changes) {
    if (change.is_worse) {
      report.problems.push_back(
          {cause + change_text(change, summary),
           replay_command(summary.subject, summary.estimates[change.metric].worst_run), file});
    } else {
      report.remarks.push_back(change_text(change, summary));
    }
  }
}

std::string title_of(const CaseReport& report) {
  return report.scenario + " under " + report.policy;
}

Json bound_json(double value) { return std::isinf(value) ? Json() : Json::from_number(value); }

}  // namespace

std::string expectation_text(const Expectation& expectation) {
  const std::string prefix = expectation.on_mean ? "a mean of " : "";
  const std::string low = figure_text(expectation.min.value_or(0));
  const std::string high = figure_text(expectation.max.value_or(0));
  if (expectation.min == expectation.max) return prefix + low;
  if (expectation.min && expectation.max) return fmt::format("{}{} to {}", prefix, low, high);
  return prefix + (expectation.min ? "at least " + low : "at most " + high);
}

std::string failed_check_text(const Check& check, const Summary& summary) {
  const Metric& metric = (*summary.metrics)[check.metric];
  std::string observed = check.observed ? figure_text(*check.observed)
                                        : "null, since nothing in this scenario gives it a value";
  if (check.is_never) observed = metric.kind == Metric::Kind::recovery ? "not recovered" : "never";
  const Case& subject = summary.subject;
  const std::string sample =
      check.in_one_run || subject.runs == 1
          ? fmt::format("run {}", check.run)
          : fmt::format("{}; the worst is run {}", counted(subject.runs, "run"), check.run);
  return fmt::format("{}: expected {}, observed {} (seed {}, {})", check.expectation.metric,
                     expectation_text(check.expectation), observed, subject.seed, sample);
}

std::vector<CaseReport> case_reports(const SuiteVerdict& suite, const std::string& update_command) {
  std::vector<CaseReport> reports;
  for (const Verdict& verdict : suite.cases) {
    const Case& subject = verdict.summary->subject;
    CaseReport& report = reports.emplace_back(
        CaseReport{subject.scenario->name, subject.policy->name, verdict.checks.size()});
    for (const Check& check : verdict.checks) {
      if (!check.passed) {
        report.problems.push_back({failed_check_text(check, *verdict.summary),
                                   replay_command(subject, check.run), check.expectation.file,
                                   check.expectation.line});
      }
    }
    add_baseline_findings(report, verdict, update_command);
  }
  for (const BaselineCase& stale : suite.stale) {
    reports.push_back({stale.scenario,
                       stale.policy,
                       0,
                       {{"this case is in the baseline, but was not run; if it is gone, remove it",
                         update_command}}});
  }
  return reports;
}

Document suite_document(const std::vector<CaseReport>& reports,
                        const std::vector<Summary>& summaries) {
  Table overview{.header = {"result", "scenario", "policy", "checks"}, .text_columns = 3};
  Document details;
  std::size_t failed = 0;
  for (const CaseReport& report : reports) {
    const bool passed = report.problems.empty();
    failed += passed ? 0 : 1;
    overview.rows.push_back({{passed ? "ok" : "FAIL", passed ? Tone::good : Tone::bad},
                             {shortened(report.scenario, 40)},
                             {shortened(report.policy, 40)},
                             {std::to_string(report.checks)}});
    if (!passed || !report.remarks.empty() || !report.doubts.empty()) {
      details.emplace_back(Heading{(passed ? "" : "FAIL ") + title_of(report), 2});
    }
    for (std::size_t i = 0; i < report.problems.size(); ++i) {
      const Problem& problem = report.problems[i];
      const bool command_follows =
          i + 1 < report.problems.size() && report.problems[i + 1].command == problem.command;
      details.emplace_back(
          Note{(problem.line != 0 ? fmt::format("{}:{}: ", problem.file, problem.line) : "") +
                   problem.text,
               Tone::warning, command_follows ? "" : problem.command});
    }
    for (const std::string& doubt : report.doubts) details.emplace_back(Note{doubt});
    for (const std::string& remark : report.remarks) details.emplace_back(Note{remark, Tone::good});
  }
  Document document{overview};
  for (const auto& results : by_scenario(summaries)) {
    for (const Note& note : caveats(results)) {
      if (note.tone == Tone::warning) {
        document.emplace_back(
            Note{results[0]->subject.scenario->name + ": " + note.text, Tone::quiet});
      }
    }
  }
  append(document, std::move(details));
  document.emplace_back(
      Paragraph{fmt::format("{} passed, {} failed", reports.size() - failed, failed),
                failed == 0 ? Tone::good : Tone::bad});
  return document;
}

Json checks_json(const std::vector<Check>& checks) {
  Json list = Json::array();
  for (const Check& check : checks) {
    list.items.push_back(Json::object({{"metric", check.expectation.metric},
                                       {"min", Json::from_optional(check.expectation.min)},
                                       {"max", Json::from_optional(check.expectation.max)},
                                       {"mean", Json::from_bool(check.expectation.on_mean)},
                                       {"observed", Json::from_optional(check.observed)},
                                       {"run", Json::from_integer(check.run)},
                                       {"passed", Json::from_bool(check.passed)}}));
  }
  return list;
}

Json suite_json(const SuiteVerdict& suite, const std::vector<CaseReport>& reports,
                const std::vector<Summary>& summaries) {
  Json document = results_json(summaries);
  std::vector<Json>& results = document.find("results")->items;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Verdict& verdict = suite.cases[i];
    results[i].set("passed", Json::from_bool(verdict.passed()));
    results[i].set("checks", checks_json(verdict.checks));
    Json& problems = results[i].set("problems", Json::array());
    for (const Problem& problem : reports[i].problems) {
      problems.items.push_back(
          Json::object({{"message", problem.text}, {"command", problem.command}}));
    }
    if (verdict.since == Since::no_baseline) continue;
    constexpr std::array<const char*, 5> since{"", "not_recorded", "nothing", "policy", "scenario"};
    Json changes = Json::array();
    for (const Change& change : verdict.changes) {
      changes.items.push_back(
          Json::object({{"metric", (*verdict.summary->metrics)[change.metric].name()},
                        {"before", bound_json(change.before)},
                        {"after", bound_json(change.after)},
                        {"worse", Json::from_bool(change.is_worse)}}));
    }
    results[i].set("baseline",
                   Json::object({{"changed", since[static_cast<std::size_t>(verdict.since)]},
                                 {"changes", changes}}));
  }
  Json& stale = document.set("only_in_baseline", Json::array());
  for (const BaselineCase& item : suite.stale) {
    stale.items.push_back(Json::object({{"scenario", item.scenario}, {"policy", item.policy}}));
  }
  document.set("passed", Json::from_bool(suite.failures() == 0));
  return document;
}

}  // namespace retrysim
