#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "sim/cli/recorders.hpp"
#include "sim/cli/shards.hpp"
#include "sim/cli/simulation.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/baseline_file.hpp"
#include "sim/report/escape.hpp"
#include "sim/report/results_data.hpp"
#include "sim/report/suite_report.hpp"
#include "sim/report/wording.hpp"

namespace retrysim::cli {
namespace {

bool is_selected(const Arguments& arguments, const std::string& scenario,
                 const std::string& policy) {
  const auto matches = [&](const std::string& text, const std::string& pattern) {
    return fnmatch(("*" + pattern + "*").c_str(), text.c_str(), 0) == 0;
  };
  const std::vector<std::string> patterns = arguments.all("filter");
  const std::vector<std::string> only = arguments.all("only");
  return (only.empty() || std::count(only.begin(), only.end(), policy) != 0) &&
         (patterns.empty() ||
          std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
            return matches(scenario + "/" + policy, pattern);
          }));
}

std::string update_command(const Arguments& arguments) {
  std::vector<std::string> words = arguments.words_without(
      {"update", "format", "output", "junit", "log", "otlp", "otlp-metrics", "jobs", "shard"});
  words.emplace_back("--update");
  return shell_command(words);
}

std::optional<Baseline> load_baseline(Job& job) {
  const auto path = job.arguments.text("baseline");
  for (const char* flag : {"update", "tolerance"}) {
    if (!path && job.arguments.has(flag)) {
      throw InputError(fmt::format("retrysim test: --{} needs --baseline FILE", flag));
    }
  }
  if (!path) return std::nullopt;
  const std::string* text = job.sources.read(*path, 8 * max_file_bytes);
  if (text != nullptr && !(text->empty() && job.arguments.has("update"))) {
    return parse_baseline(*text, *path);
  }
  if (!job.arguments.has("update")) note(fmt::format("{}: there is no such baseline yet", *path));
  return Baseline{};
}

std::vector<Case> selected_cases(Job& job, const Baseline* baseline) {
  const Sampling sampling = sampling_of(job);
  std::vector<Case> cases;
  for (const Study& study : load_studies(job)) {
    for (Case& subject : cases_of(study, sampling)) {
      if (!is_selected(job.arguments, subject.scenario->name, subject.policy->name)) continue;
      if (const BaselineCase* before = baseline != nullptr ? baseline->find(subject) : nullptr) {
        if (!sampling.seed && !study.seed) subject.seed = before->seed;
        if (!sampling.runs && subject.is_random()) {
          subject.runs = std::max(subject.runs, before->runs);
        }
      }
      if (job.arguments.has("baseline") && !sampling.runs && subject.is_random()) {
        subject.runs = std::max(subject.runs, min_baseline_runs);
      }
      cases.push_back(std::move(subject));
    }
  }
  if (cases.empty()) {
    throw InputError(
        "retrysim test: --filter matches no case; it is matched against SCENARIO/POLICY");
  }
  return cases;
}

/// A case that nothing could fail would be an empty pass.
void require_something_to_check(const std::vector<Case>& cases, bool has_baseline) {
  std::string report;
  for (const Case& subject : cases) {
    if (!has_baseline && subject.expectations.empty()) {
      report += fmt::format(
          "{}: nothing is expected of {}; add \"expect\" to the scenario, or use --baseline\n",
          subject.arguments[0], subject.policy->name);
    } else if (has_baseline && subject.runs < min_baseline_runs && subject.is_random()) {
      report += fmt::format(
          "{}: so few random runs cannot be compared with a baseline; use --runs 5 or more\n",
          subject.arguments[0]);
    }
  }
  if (!report.empty()) throw InputError(report);
}

/// Returns what it did, in words.
std::string update(OutputFile& file, const Baseline& selected, Baseline others,
                   const std::vector<Summary>& summaries) {
  for (const Summary& summary : summaries) others.cases.push_back(record(summary));
  file.write(baseline_text(std::move(others)));
  std::vector<std::string> removed;
  for (const BaselineCase& stale : judge(summaries, &selected).stale) {
    removed.push_back(stale.scenario + "/" + stale.policy);
  }
  return fmt::format("recorded {} in {}{}", counted(static_cast<double>(summaries.size()), "case"),
                     file.path(), removed.empty() ? "" : ", and removed " + joined(removed));
}

void print_suite(Job& job, const SuiteVerdict& suite, const std::vector<CaseReport>& reports,
                 const std::vector<Summary>& summaries) {
  if (job.format() == "json") {
    job.print(suite_json(suite, reports, summaries));
  } else if (job.format() == "csv") {
    CsvColumn passed{"passed", {}};
    for (const Verdict& verdict : suite.cases) {
      passed.values.emplace_back(verdict.passed() ? "true" : "false");
    }
    job.output().write(results_csv(summaries, {passed}));
  } else {
    Document document = suite_document(reports, summaries);
    if (job.medium() == Medium::html) {
      append(document, comparison_document(summaries, Medium::html));
    }
    job.print(document);
  }
}

ExitCode test(Job& job) {
  const Arguments& arguments = job.arguments;
  const double tolerance = arguments.number("tolerance", 0, 1).value_or(Gate{}.tolerance);
  const std::optional<Baseline> baseline = load_baseline(job);
  Baseline selected;
  Baseline others;
  for (const BaselineCase& item : baseline.value_or(Baseline{}).cases) {
    (is_selected(arguments, item.scenario, item.policy) ? selected : others).cases.push_back(item);
  }
  const std::vector<Case> cases = selected_cases(job, &selected);
  require_something_to_check(cases, baseline.has_value());

  OutputFile* const junit = arguments.has("junit") ? &job.open(arguments.all("junit")[0]) : nullptr;
  OutputFile* const new_baseline =
      arguments.has("update") ? &job.open(arguments.all("baseline")[0], true) : nullptr;
  const std::vector<Summary> summaries = simulate(job, cases);

  const SuiteVerdict suite =
      judge(summaries, baseline && new_baseline == nullptr ? &selected : nullptr, tolerance);
  const std::vector<CaseReport> reports = case_reports(suite, update_command(arguments));
  print_suite(job, suite, reports, summaries);
  if (junit != nullptr) junit->write(junit_xml(reports));
  const char* on_github = std::getenv("GITHUB_ACTIONS");  // NOLINT(concurrency-mt-unsafe)
  if (on_github != nullptr && std::string_view(on_github) == "true") {
    (void)std::fputs(github_annotations(reports).c_str(), stderr);
  }
  if (new_baseline != nullptr) {
    const std::string done = update(*new_baseline, selected, std::move(others), summaries);
    new_baseline->commit();
    note("retrysim: " + done);
  }
  return suite.failures() == 0 ? fine : check_failed;
}

Command describe() {
  return {
      .name = "test",
      .operands = "PATH...",
      .summary = "Check expectations and baselines, and exit 1 if any fails.",
      .details =
          "Each PATH is a scenario, a folder of them, a built-in, or \"built-in\" for all of "
          "those. With -p, a scenario's own \"expect\" applies to your policy.",
      .examples = {"retrysim test built-in -p mine.json",
                   "retrysim test scenarios --baseline baseline.json --update",
                   "retrysim test scenarios --baseline baseline.json --junit report.xml"},
      .flags = simulation_flags(with_recording_flags(
          {runs_flag(),
           shard_flag(),
           {"baseline", "FILE", "Also fail if a result is worse than that recorded in FILE."},
           {"update", "", "Record the results in the baseline, in place of comparing with it."},
           {"tolerance", "X",
            "How much worse a random result may get, such as 0.05 or 5% (default 2%)."},
           {"filter", "TEXT",
            "Run only cases with TEXT in SCENARIO/POLICY; * matches anything. Repeat it for more.",
            0, true},
           {"junit", "FILE", "Also write the results as JUnit XML."}})),
      .formats = result_formats(),
      .run = shardable<test>};
}

const Registration registration(30, describe);

}  // namespace
}  // namespace retrysim::cli
