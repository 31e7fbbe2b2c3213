#include "sim/report/verify_report.hpp"

#include <fmt/core.h>

#include "sim/analysis/bounds.hpp"
#include "sim/analysis/experiment.hpp"
#include "sim/report/results_data.hpp"
#include "sim/report/suite_report.hpp"
#include "sim/report/timeline.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using Conclusion = Verification::Conclusion;

std::string setting_text(const Scenario& scenario) {
  std::vector<std::string> servers;
  for (const DependencySpec& dependency : scenario.dependencies) {
    const std::string keys = !dependency.idempotency ? "ignores keys"
                             : dependency.idempotency->ttl == never
                                 ? "honours keys"
                                 : "keeps keys for " + duration_text(dependency.idempotency->ttl);
    servers.push_back(fmt::format("{} {}", dependency.name, keys));
  }
  return fmt::format("Scenario {}, in which {}.", scenario.name, joined(servers));
}

Document violation(const Verification& verification, const Summary& replay) {
  Document document;
  for (const Check& check : check_all(replay)) {
    if (check.passed || check.expectation.file.empty()) continue;
    const std::string observed = check.observed ? fmt::format("{:.10g}", *check.observed) : "never";
    document.emplace_back(Note{fmt::format("{} can be {}; expected {}.", check.expectation.metric,
                                           observed, expectation_text(check.expectation)),
                               Tone::bad});
  }
  const Case& subject = replay.subject;
  if (const auto until = verification.counterexample.endless_until) {
    document.emplace_back(Paragraph{
        fmt::format("If every request fails alike, it is still retrying after {} and {}. It needs "
                    "a limit on attempts or a deadline.",
                    duration_text(*until), counted(replay.value("attempts"), "attempt"))});
  } else if (const auto events = trace_run(subject, 1, 20 * VerifyOptions::max_depth)) {
    append(document,
           {Paragraph{verification.ends_only ? "The shortest sequence found that shows it:"
                                             : "The shortest sequence that shows it:"},
            timeline(*subject.scenario, *events)});
  }
  return document;
}

std::string extent_text(const Verification& verification) {
  const std::string played = number_text(static_cast<double>(verification.played));
  if (verification.verdict != Conclusion::holds) return played + " sequences were played";
  if (verification.has_cycles) {
    return "All sequences, by playing " + played + " until they came back to a known state";
  }
  if (verification.ends_only) {
    return "Every state, by playing " + played +
           " sequences. Each state was tried with the most and the least of the deadline left, and "
           "not with the amounts between";
  }
  return fmt::format("All {} sequences, by playing {} and merging those that reach the same state",
                     verification.covered < 1e15 ? number_text(verification.covered)
                                                 : fmt::format("{:.3g}", verification.covered),
                     played);
}

Document coverage(const Case& subject, const Verification& verification) {
  const WorstCase limit = worst_case(*subject.policy);
  const bool is_lone_call = subject.scenario->dependencies.size() == 1 &&
                            expected_calls(*subject.scenario) == 1 &&
                            subject.scenario->workflows[0].calls[0].on_failure.empty();
  const std::string worst = fmt::format(
      "{} and {}.",
      !verification.has_cycles ? counted(static_cast<double>(verification.most_requests), "request")
                               : "no limit on requests,",
      duration_text(verification.longest_time));
  return {
      Heading{"Covered", 2},
      Note{fmt::format("{}; up to {} deep.", extent_text(verification),
                       counted(static_cast<double>(verification.depth), "outcome"))},
      Note{fmt::format(
          "Outcomes: success, hang, refusal, reset, and the statuses {}, which stand for all that "
          "the policy treats alike{}{}. Answers come at once, just in time{}. Jitter is at both "
          "ends.",
          joined(verification.statuses),
          verification.tried_commits
              ? "; each failure with and without a commit, and a dropped response"
              : "",
          verification.tried_retry_after ? "; short and long Retry-After" : "",
          verification.tried_commits ? ", too late, and after the next attempt has begun" : "")},
      Note{"Not covered: times between those, other calls that share the client's breaker or "
           "budget, network delay, rate limits and queues."},
      Heading{"Worst found", 2},
      Note{worst + (is_lone_call && limit.time > verification.longest_time
                        ? fmt::format(" The settings alone bound the time {}.",
                                      limit.time == never ? "by nothing"
                                                          : "at " + duration_text(limit.time))
                        : "")}};
}

}  // namespace

Document verify_document(const Case& subject, const Verification& verification,
                         const Summary* replay) {
  constexpr std::array<const char*, 3> conclusions{"holds", "FAILS",
                                                   "is not verified: the search was cut short"};
  Document document{
      Heading{fmt::format("{} {}", subject.policy->name,
                          conclusions[static_cast<std::size_t>(verification.verdict)])},
      Paragraph{setting_text(*subject.scenario), Tone::quiet}};
  if (replay != nullptr) {
    append(document, violation(verification, *replay));
    return document;
  }
  for (const Expectation& expectation : subject.expectations) {
    const bool holds = verification.verdict == Conclusion::holds;
    document.emplace_back(
        Note{fmt::format("{} is {} in every sequence{}.", expectation.metric,
                         expectation_text(expectation), holds ? "" : " played so far"),
             holds ? Tone::good : Tone::warning});
  }
  const Nanos limit = worst_case(*subject.policy).time;
  for (const Expectation& expectation : subject.expectations) {
    if (expectation.metric != "elapsed_ms" || expectation.allows(to_milliseconds(limit))) continue;
    document.emplace_back(Note{
        R"(The settings alone do not guarantee that time, so it rests on the moments that were tried. A "cancel" deadline would guarantee it.)",
        Tone::warning});
  }
  append(document, coverage(subject, verification));
  return document;
}

Json verify_json(const Case& subject, const Verification& verification, const Summary* replay,
                 Json counterexample) {
  constexpr std::array<const char*, 3> conclusions{"holds", "violated", "cut_short"};
  const bool is_whole = verification.verdict == Conclusion::holds;
  return Json::object(
      {{"format", Json::from_integer(results_format)},
       {"policy", subject.policy->name},
       {"scenario", subject.scenario->name},
       {"verdict", conclusions[static_cast<std::size_t>(verification.verdict)]},
       {"passed", Json::from_bool(is_whole)},
       {"sequences_played", Json::from_integer(verification.played)},
       {"sequences_covered", is_whole && !verification.has_cycles && !verification.ends_only
                                 ? Json::from_number(verification.covered)
                                 : Json()},
       {"depth", Json::from_integer(verification.depth)},
       {"statuses", Json::from_strings(verification.statuses)},
       {"worst",
        Json::object(
            {{"attempts",
              !verification.has_cycles ? Json::from_integer(verification.most_requests) : Json()},
             {"elapsed_ms", verification.longest_time == never
                                ? Json()
                                : Json::from_number(to_milliseconds(verification.longest_time))}})},
       {"checks", replay != nullptr ? checks_json(check_all(*replay)) : Json()},
       {"counterexample", std::move(counterexample)}});
}

}  // namespace retrysim
