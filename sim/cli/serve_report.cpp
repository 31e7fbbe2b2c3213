#include "sim/cli/serve_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/report/log.hpp"
#include "sim/report/results_data.hpp"
#include "sim/report/suite_report.hpp"
#include "sim/report/timeline.hpp"
#include "sim/report/wording.hpp"

namespace retrysim::cli {
namespace {

constexpr std::size_t max_departures_shown = 20;
constexpr std::size_t max_json_items = 10'000;

Table totals(const Summary& summary) {
  Table table{.rows = {{}}, .text_columns = 0};
  for (const char* metric : {"calls", "successes", "attempts", "early_retries", "effects",
                             "duplicate_effects", "unacknowledged_effects"}) {
    if (!summary[metric].value) continue;
    table.header.emplace_back(metric);
    table.rows[0].push_back({fmt::format("{}", summary.value(metric))});
  }
  return table;
}

Table checks_table(const Observations& seen) {
  Table table{.header = {"result", "metric", "expected", "observed"}, .text_columns = 4};
  for (const Check& check : seen.checks) {
    const bool is_bound = !seen.summary.estimates[check.metric].value;
    table.rows.push_back(
        {{check.passed ? "ok" : "FAIL", check.passed ? Tone::good : Tone::bad},
         {check.expectation.metric},
         {expectation_text(check.expectation)},
         {check.observed ? fmt::format("{}{:.10g}", is_bound ? "at least " : "", *check.observed)
                         : "null"}});
  }
  for (const auto& [expectation, why] : seen.unchecked) {
    table.rows.push_back({{"not checked", Tone::warning},
                          {expectation.metric},
                          {expectation_text(expectation)},
                          {blindness_text(why)}});
  }
  return table;
}

Document departures_of(const SessionPlan& plan, const Session& session) {
  const std::vector<Departure>& departures = session.departures;
  Document document{Heading{"Compared with " + plan.policy->name, 2}};
  if (departures.empty()) {
    const Summary& summary = session.seen.summary;
    const double retries = summary.value("attempts") - summary.value("calls");
    document.emplace_back(
        Paragraph{fmt::format("No departure in {} with {} (tolerance {}).",
                              counted(summary.value("calls"), "call"), counted(retries, "retry"),
                              duration_text(plan.tolerance)),
                  Tone::good});
  }
  const std::size_t shown = std::min(departures.size(), max_departures_shown);
  for (std::size_t i = 0; i < shown; ++i) {
    document.emplace_back(Note{departure_text(departures[i]), Tone::warning});
  }
  if (shown < departures.size()) {
    document.emplace_back(
        Note{fmt::format("and {} more", departures.size() - shown), Tone::warning});
  }
  return document;
}

Json milliseconds_json(std::optional<Nanos> time) {
  return time ? Json::from_number(to_milliseconds(*time)) : Json();
}

Json attempts_json(const Scenario& scenario, const std::vector<PastCall>& calls) {
  Json list = Json::array();
  std::map<IdempotencyKey, std::size_t> keys;
  for (const PastCall& call : calls) {
    for (std::size_t i = 0; i < call.attempts.size() && list.items.size() < max_json_items; ++i) {
      const PastAttempt& attempt = call.attempts[i];
      const Result& result = attempt.result;
      const std::string error = error_type(
          {.kind = TraceEvent::Kind::attempt_ended, .result = result, .cut = attempt.cut});
      Json key;
      if (attempt.key != no_key) {
        key = fmt::format("k{}", keys.try_emplace(attempt.key, keys.size() + 1).first->second);
      }
      list.items.push_back(Json::object(
          {{"call_id", Json::from_integer(call.id)},
           {"dependency", scenario.dependencies[call.spec->to].name},
           {"write", Json::from_bool(call.spec->write)},
           {"attempt", Json::from_integer(i + 1)},
           {"wait_ms", milliseconds_json(wait_before(call, i))},
           {"start_ms", milliseconds_json(attempt.start)},
           {"latency_ms", milliseconds_json(attempt.end - attempt.start)},
           {"status_code",
            result.ending == Ending::response ? Json::from_integer(result.status) : Json()},
           {"error_type", error.empty() ? Json() : Json(error)},
           {"key", key}}));
    }
  }
  return list;
}

Json departures_json(const std::vector<Departure>& departures) {
  constexpr std::array kinds{"extra_attempt", "missing_attempt", "wait", "spacing",
                             "left_early",    "timeout",         "key"};
  Json list = Json::array();
  for (std::size_t i = 0; i < std::min(departures.size(), max_json_items); ++i) {
    const Departure& departure = departures[i];
    list.items.push_back(Json::object({{"call_id", Json::from_integer(departure.call_id)},
                                       {"attempt", Json::from_integer(departure.attempt)},
                                       {"kind", kinds[static_cast<std::size_t>(departure.kind)]},
                                       {"message", departure_text(departure)}}));
  }
  return list;
}

}  // namespace

Document session_document(const SessionPlan& plan, const Session& session,
                          const std::vector<std::string>& problems) {
  Document document{Heading{plan.written->name + ", as the server saw it"}};
  if (!session.calls.empty()) {
    if (session.events) {
      document.emplace_back(timeline(*plan.served.scenario, *session.events));
    } else {
      document.emplace_back(
          Paragraph{"There were too many requests for a timeline; --log FILE records them all.",
                    Tone::quiet});
    }
    document.emplace_back(totals(session.seen.summary));
    document.emplace_back(checks_table(session.seen));
  }
  for (Note& note : session_notes(plan, session)) document.emplace_back(std::move(note));
  if (plan.policy && !session.calls.empty()) append(document, departures_of(plan, session));

  Listing verdict;
  for (const std::string& problem : problems) {
    verdict.lines.push_back({"FAILED: " + problem, Tone::bad});
  }
  if (problems.empty()) {
    const std::size_t unchecked = session.seen.unchecked.size();
    const std::string rest = ", with " + counted(static_cast<double>(unchecked), "expectation");
    verdict.lines.push_back({"passed" + (unchecked == 0 ? "" : rest + " not checked"), Tone::good});
  }
  document.emplace_back(std::move(verdict));
  return document;
}

Json session_json(const SessionPlan& plan, const Session& session,
                  const std::vector<std::string>& problems) {
  Json result = result_json(session.seen.summary, nullptr);
  result.erase("clients");
  result.set("policy", plan.policy ? Json(plan.policy->name) : Json());
  Json& notes = result.set("notes", Json::array());
  for (const Note& note : session_notes(plan, session)) notes.items.emplace_back(note.text);
  result.set("attempts", attempts_json(*plan.written, session.calls));
  result.set("checks", checks_json(session.seen.checks));
  Json& unchecked = result.set("not_checked", Json::array());
  for (const auto& [expectation, why] : session.seen.unchecked) {
    unchecked.items.push_back(
        Json::object({{"metric", expectation.metric}, {"reason", blindness_text(why)}}));
  }
  result.set("departures", plan.policy ? departures_json(session.departures) : Json());
  result.set("command_exit_code", Json::from_optional(session.record.exit_code));
  Json& listed = result.set("problems", Json::array());
  for (const std::string& problem : problems) {
    listed.items.push_back(Json::object({{"message", problem}}));
  }
  result.set("passed", Json::from_bool(problems.empty()));
  return Json::object({{"format", Json::from_integer(results_format)},
                       {"results", Json::array({std::move(result)})},
                       {"passed", Json::from_bool(problems.empty())}});
}

}  // namespace retrysim::cli
