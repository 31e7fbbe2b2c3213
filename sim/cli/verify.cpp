#include "sim/analysis/verify/verify.hpp"

#include <algorithm>

#include "sim/cli/job.hpp"
#include "sim/cli/progress_bar.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/settings.hpp"
#include "sim/input/verify_input.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/escape.hpp"
#include "sim/report/verify_report.hpp"

namespace retrysim::cli {
namespace {

std::vector<Expectation> expectations_of(const Arguments& arguments, const Scenario& scenario) {
  std::vector<std::string> texts = arguments.all("expect");
  if (texts.empty()) {
    texts = has_writes(scenario) ? std::vector<std::string>{"duplicate_effects=0",
                                                            "suppressed_effects=0", "unfinished=0"}
                                 : std::vector<std::string>{"unfinished=0"};
  }
  std::vector<Expectation> expectations;
  for (const std::string& text : texts) {
    const Expectation added = parse_expectation(text);
    const auto same =
        std::find_if(expectations.begin(), expectations.end(),
                     [&](const Expectation& other) { return other.metric == added.metric; });
    if (same == expectations.end()) {
      expectations.push_back(added);
      continue;
    }
    if ((added.min && same->min) || (added.max && same->max) ||
        added.min.value_or(same->min.value_or(0)) > added.max.value_or(same->max.value_or(0))) {
      throw InputError("retrysim verify: " + added.metric +
                       " has bounds that repeat or contradict each other");
    }
    (added.min ? same->min : same->max) = added.min ? added.min : added.max;
  }
  return expectations;
}

Study study_of(Job& job) {
  const auto reference = job.arguments.text("scenario");
  Study study =
      reference ? job.loader.study(*reference) : Loader::read_study(default_verify_scenario());
  study.policies = {{job.loader.policy(job.arguments.operands[0])}};
  std::vector<Setting> settings;
  for (const std::string& text : job.arguments.all("set")) {
    settings.push_back(parse_setting("set", text));
  }
  return with_settings(std::move(study), settings);
}

ExitCode run(Job& job) {
  const Study study = study_of(job);
  const Json scenario = verify_scenario(study);
  Case subject{.scenario = Loader::read_study(scenario).scenario,
               .policy = study.policies[0].policy};
  if (!study.expectations.empty()) {
    note(
        R"(retrysim: the scenario's "expect" is for its own faults, and is not checked here; use --expect)");
  }
  subject.expectations = expectations_of(job.arguments, *subject.scenario);
  const auto path = job.arguments.text("counterexample");
  if (path) job.check_output(*path);
  if (path != "-") job.output();

  const Verification verification = [&] {
    ProgressBar progress;
    return verify(subject, {.max_played = job.arguments.integer("max-sequences", 1, UINT32_MAX)
                                              .value_or(VerifyOptions{}.max_played),
                            .progress = progress.callback()});
  }();
  // What is shown is the saved scenario played afresh, so the two cannot disagree.
  Json counterexample;
  std::vector<Summary> replay;
  if (verification.verdict == Verification::Conclusion::violated) {
    counterexample = counterexample_scenario(scenario, subject, verification.counterexample);
    replay =
        run_cases(cases_of(job.loader.parse_study(compact_json(counterexample), "counterexample")));
    if (path) job.open(*path).write(pretty_json(counterexample));
  }
  const Summary* const shown = replay.empty() ? nullptr : replay.data();
  if (job.format() == "json") {
    job.print(verify_json(subject, verification, shown, counterexample));
  } else {
    Document document = verify_document(subject, verification, shown);
    if (shown != nullptr && path) {
      document.emplace_back(
          Note{"It is saved as a scenario.", Tone::plain, shell_command({"run", *path})});
    }
    job.print(document);
  }
  if (verification.verdict != Verification::Conclusion::cut_short) {
    return shown != nullptr ? check_failed : fine;
  }
  note(verification.depth < VerifyOptions::max_depth
           ? "retrysim: the search reached --max-sequences; raise it, or verify the layers one at "
             "a time"
           : "retrysim: the search reached its limit of 1000 outcomes in one sequence");
  return could_not_finish;
}

Command describe() {
  return {
      .name = "verify",
      .operands = "POLICY",
      .summary =
          "Try every fault sequence; show that bounds hold, or the shortest that breaks one.",
      .details =
          "By default it plays one write to a server that honours keys, and checks that no write "
          "is duplicated or swallowed and that every call ends. It exits 1 on a violation, and 3 "
          "if the search is cut short.",
      .examples = {"retrysim verify recommended",
                   "retrysim verify mine.json --expect duplicate_effects=0 --expect "
                   "'elapsed_ms<=10000' --counterexample found.json"},
      .flags =
          {{"expect", "BOUND",
            "METRIC=N, METRIC<=N or METRIC>=N, in place of the default checks. Repeat it for more.",
            0, true},
           {"scenario", "SCENARIO",
            "Take the calls and the dependencies' rules for keys from this scenario."},
           {"set", "PATH=VALUE",
            "Change one value, as in scenario.dependencies.server.idempotency.ttl=1s. Repeat it "
            "for more.",
            0, true},
           {"counterexample", "FILE", "Save a violation as a scenario that run and test replay."},
           {"max-sequences", "N", "Give up after playing this many (default 20000000)."}},
      .formats = {"text", "json", "markdown"},
      .run = run};
}

const Registration registration(40, describe);

}  // namespace
}  // namespace retrysim::cli
