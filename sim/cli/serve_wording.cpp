#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/serve_report.hpp"
#include "sim/report/findings.hpp"
#include "sim/report/wording.hpp"
#include "sim/serve/http_messages.hpp"

namespace retrysim::cli {
namespace {

std::string count_of(std::uint64_t count, const std::string& noun) {
  return counted(static_cast<double>(count), noun);
}

std::string allowed_text(const Departure& departure) {
  const std::string shortest = duration_text(departure.shortest);
  const std::string longest = duration_text(departure.longest);
  return shortest == longest ? shortest : shortest + " to " + longest;
}

std::string key_text(Departure::KeyUse use) {
  constexpr std::array texts{"no idempotency key", "a new key", "a key that was sent before"};
  return texts[static_cast<std::size_t>(use)];
}

std::string what_departed(const Departure& departure) {
  using enum Departure::Kind;
  const std::string observed = duration_text(departure.observed);
  switch (departure.kind) {
    case extra_attempt:
      return departure.stop
                 ? "was sent, but the policy stops before it: " + stop_text(*departure.stop)
                 : "was sent, but the policy would never get that far";
    case missing_attempt:
      return "was never sent, but the policy makes it";
    case wait:
      return fmt::format("came after a wait of {}; the policy waits {}", observed,
                         allowed_text(departure));
    case spacing:
      return fmt::format("began {} after the one before began; under the policy it is {}", observed,
                         allowed_text(departure));
    case left_early:
      return fmt::format("was given up after {}; the policy waits longer for an answer", observed);
    case timeout:
      return fmt::format("lasted {}; the policy gives it up after {}", observed,
                         allowed_text(departure));
    case key:
      break;
  }
  return fmt::format("carried {}; the policy sends {}", key_text(departure.observed_key),
                     key_text(departure.expected_key));
}

template <class Test>
bool any_attempt(const Session& session, Test test) {
  return std::any_of(session.calls.begin(), session.calls.end(), [&](const PastCall& call) {
    return std::any_of(call.attempts.begin(), call.attempts.end(), test);
  });
}

}  // namespace

std::string departure_text(const Departure& departure) {
  return fmt::format("#{} attempt {} {}", departure.call_id, departure.attempt,
                     what_departed(departure));
}

std::string blindness_text(Blindness why) {
  constexpr std::array texts{"a server cannot observe it", "separate intents may have been merged",
                             "one intent may have been split"};
  return texts[static_cast<std::size_t>(why)];
}

std::vector<std::string> session_problems(const SessionPlan& plan, const Session& session,
                                          bool strict) {
  const ServerRecord& record = session.record;
  std::vector<std::string> problems;
  if (record.end == ServerRecord::End::request_limit) {
    problems.push_back("the server stopped at its limit of " +
                       count_of(max_served_requests, "request"));
  }
  if (record.end == ServerRecord::End::signal && !plan.server.command.empty()) {
    problems.emplace_back("the command was interrupted");
  }
  if (record.turned_away != 0) {
    problems.push_back(fmt::format("{} went unheard, since {} were open",
                                   count_of(record.turned_away, "connection"), max_connections));
  }
  if (record.exit_code.value_or(0) != 0) {
    problems.push_back(fmt::format("the command exited with {}", record.exit_code.value_or(0)));
  }
  if (session.calls.empty()) {
    problems.emplace_back(plan.server.command.empty()
                              ? "no request reached a dependency"
                              : "no request reached a dependency; the command must call "
                                "$RETRYSIM_URL, and not through a proxy");
    return problems;
  }
  std::vector<std::string> failed;
  for (const Check& check : session.seen.checks) {
    if (!check.passed) failed.push_back(check.expectation.metric);
  }
  if (!failed.empty()) problems.push_back(joined(failed) + " did not meet the expectation");
  if (strict && !session.departures.empty()) {
    problems.push_back("the client departed from " + plan.policy->name);
  }
  return problems;
}

std::vector<Note> session_notes(const SessionPlan& plan, const Session& session) {
  std::vector<Note> notes;
  const auto warn = [&](bool applies, const std::string& text) {
    if (applies) notes.push_back({text, Tone::warning});
  };
  warn(session.record.unreadable != 0, count_of(session.record.unreadable, "request") +
                                           " could not be read, being too large or not plain "
                                           "HTTP/1.1, and met no dependency.");
  warn(session.record.misdirected != 0,
       count_of(session.record.misdirected, "request") +
           " got 404, since the path did not begin with the name of a dependency, as in /" +
           plan.written->dependencies[0].name + ".");
  warn(session.record.evicted != 0,
       fmt::format("At its limit of {} connections the server closed {}.", max_connections,
                   count_of(session.record.evicted, "idle one")));
  if (session.calls.empty()) return notes;

  warn(session.seen.may_be_merged,
       fmt::format("Identical requests were taken for one intent, and the scenario has more calls "
                   "than that leaves. If they are separate, give each its own {} header.",
                   intent_header));
  warn(
      session.seen.may_be_split,
      fmt::format("A request that got no success was followed by one to the same path with another "
                  "body or query. If that was its retry, a duplicate could go uncounted: send the "
                  "same {} header with both.",
                  intent_header));
  warn(!session.seen.summary["effects"].value && has_writes(*plan.written),
       "The scenario has writes, but the client sent no POST, PUT, PATCH or DELETE.");
  warn(any_attempt(
           session,
           [](const PastAttempt& attempt) { return attempt.result.ending == Ending::refused; }),
       "\"refused\" reached the client as a reset, since the server had to read the request first. "
       "Some clients retry a write after a refusal, but not after a reset.");
  for (Note& note : caveats({&session.seen.summary})) notes.push_back(std::move(note));
  if (any_attempt(session,
                  [](const PastAttempt& attempt) { return attempt.cut == Cut::timeout; })) {
    notes.push_back({"An attempt counts as timed out when its connection closes.", Tone::quiet});
  }
  return notes;
}

}  // namespace retrysim::cli
