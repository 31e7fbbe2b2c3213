// Replays what real clients were recorded to do. recordings/README.md explains the fields.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "sim/json/json_text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

namespace fs = std::filesystem;
using Kind = TraceEvent::Kind;

fs::path folder() { return fs::path(TESTS_DIR) / "presets"; }

std::vector<Json> recordings(bool sequences) {
  std::vector<Json> found;
  for (const auto& file : fs::recursive_directory_iterator(folder() / "recordings")) {
    if (file.path().extension() != ".jsonl" || (file.path().stem() == "sequences") != sequences) {
      continue;
    }
    std::ifstream lines(file.path());
    for (std::string line; std::getline(lines, line);) {
      found.push_back(parse_json(line, file.path().string()));
    }
  }
  return found;
}

/// A scenario has no raw headers, and so no way to say these.
bool is_left_out(const Json& recording) {
  static const std::set<std::string> for_all{"400-x-should-retry-true",
                                             "always-400-x-should-retry-true",
                                             "503-x-should-retry-false",
                                             "429-stripe-should-retry-true",
                                             "503-stripe-should-retry-false",
                                             "503-retry-after-ms",
                                             "503-retry-after-ms-and-seconds",
                                             "503-retry-after-ms-0-and-seconds",
                                             "503-retry-after-ms-90000-and-seconds",
                                             "503-x-amz-retry-after-1500",
                                             "503-x-amz-retry-after-60000",
                                             "503-retry-after-garbage",
                                             "503-retry-after-negative",
                                             "503-retry-after-date-past"};
  const std::string& library = recording["library"].text;
  const bool reads_whole_seconds = library == "got" || library == "urllib3";
  return for_all.contains(recording["case"].text) ||
         (reads_whole_seconds && recording["case"].text == "503-retry-after-fraction");
}

bool has_setting(const Json& recording, const std::string& text) {
  return recording["settings"].text.find(text) != std::string::npos;
}

std::string policy_for(const Json& recording) {
  static const Json settings =
      parse_json((std::ostringstream() << std::ifstream(folder() / "settings.json").rdbuf()).str(),
                 "settings");
  Json policy = Json::object();
  for (const Json& entry : settings[recording["library"].text].items) {
    if (!has_setting(recording, entry["with"].text)) continue;
    policy = entry["change"];
    break;
  }
  if (!policy.has("extends")) policy.set("extends", recording["library"]);
  if (recording.has("timeout_ms")) policy.set("timeout", recording["timeout_ms"].text + "ms");
  return compact_json(policy);
}

Json outcome_for(const Json& step, const Json& recording) {
  if (step.has("fault")) return step;
  Json outcome = Json::object({{"status", step["status"]}});
  for (const Json* seconds : {step.find("retry_after_s"), step.find("retry_after_date_in_s"),
                              step["headers"].find("retry-after")}) {
    if (seconds != nullptr) outcome.set("retry_after", seconds->text + "s");
  }
  if (step["status"].number == 429 && has_setting(recording, "TooManyRequestsException")) {
    outcome.set("code", "TooManyRequestsException");
  }
  if (const Json* code = step["headers"].find("x-amzn-errortype")) outcome.set("code", *code);
  return outcome;
}

Case replay_of(const Json& recording, const std::string& draws) {
  Json script = Json::array();
  for (const Json& step : recording["script"].items) {
    script.items.push_back(outcome_for(step, recording));
  }
  return case_from(
      with_api(compact_json(Json::object({{"script", script}})),
               fmt::format(R"([{{"to": "api", "write": {}}}])", recording["method"].text == "POST"),
               R"(, "jitter": )" + draws),
      policy_for(recording));
}

std::string key_use(const std::vector<TraceEvent>& attempts) {
  std::set<IdempotencyKey> keys;
  for (const TraceEvent& attempt : attempts) keys.insert(attempt.key);
  if (keys.size() != 1) return "different";
  return keys.contains(no_key) ? "none" : "same";
}

void check_call(const Json& recording) {
  std::vector<std::string> draws{"[0]", "[0.999999999]"};
  if (recording["library"].text == "cockatiel") {
    draws.insert(draws.end(), {"[0,1,0,1,0,1,0,1,0,1,0]", "[1,0,1,0,1,0,1,0,1,0,1]"});
  }
  const std::vector<Json>& recorded = recording["waits_ms"].items;
  std::vector<std::set<double>> seen(recorded.size());
  for (const std::string& draw : draws) {
    const Case subject = replay_of(recording, draw);
    const std::vector<TraceEvent> attempts = events_of(subject, Kind::attempt_began);
    CHECK(attempts.size() == recording["attempts"].number);
    CHECK(key_use(attempts) == recording["idempotency_key"].text);
    const TraceEvent call = events_of(subject, Kind::call_ended).at(0);
    CHECK(call.disposition != Disposition::unfinished);
    CHECK(call.succeeded == (recording["result"].text == "success"));
    const std::vector<double> waits = waits_ms(subject);
    REQUIRE(waits.size() == recorded.size());
    for (std::size_t i = 0; i < waits.size(); ++i) seen[i].insert(waits[i]);
  }
  for (std::size_t i = 0; i < recorded.size(); ++i) {
    CHECK(*seen[i].begin() == Approx(recorded[i].items[0].number).epsilon(0).margin(1));
    CHECK(*seen[i].rbegin() == Approx(recorded[i].items[1].number).epsilon(0).margin(1));
  }
}

/// The calls share one script, in which each has as many steps as it made attempts. A call that
/// makes more or fewer shifts the rest, but has by then failed its own check.
Case sequence_of(const Json& recording) {
  Json script = Json::array();
  Json calls = Json::array();
  for (const Json& entry : recording["calls"].items) {
    const std::vector<Json>& steps = entry["script"].items;
    for (int repeat = 0; repeat < entry["repeat"].number; ++repeat) {
      Json& call = calls.items.emplace_back(Json::object({{"to", "api"}}));
      if (entry.has("advance_ms")) call.set("after", entry["advance_ms"].text + "ms");
      for (std::size_t i = 0; i < static_cast<std::size_t>(entry["attempts"].number); ++i) {
        script.items.push_back(outcome_for(steps[std::min(i, steps.size() - 1)], recording));
      }
    }
  }
  return case_from(with_api(compact_json(Json::object({{"script", script}})), compact_json(calls)),
                   policy_for(recording), {.pin_jitter = 0.999999999});
}

struct SeenCall {
  std::uint32_t attempts = 0;
  bool succeeded = false;
  bool breaker_open = false;
  int trips_so_far = 0;
  std::vector<double> waits;
};

std::vector<SeenCall> calls_seen(const Case& subject) {
  std::vector<SeenCall> calls;
  SeenCall call;
  const std::vector<TraceEvent> events = trace_run(subject, 1, 100'000).value();
  for (const TraceEvent& event : events) {
    if (event.kind == Kind::retry) call.waits.push_back(to_milliseconds(event.wait));
    if (event.kind == Kind::breaker) {
      call.breaker_open = event.breaker_state == Breaker::State::open;
      call.trips_so_far += call.breaker_open ? 1 : 0;
    }
    if (event.kind != Kind::call_ended) continue;
    call.attempts = event.attempt;
    call.succeeded = event.succeeded;
    calls.push_back(call);
    call.waits.clear();
  }
  return calls;
}

void check_call_in_sequence(const SeenCall& call, const Json& entry) {
  REQUIRE(call.attempts == entry["attempts"].number);
  CHECK(call.succeeded == (entry["result"].text == "success"));
  if (entry.has("breaker_after")) {
    CHECK(call.breaker_open == (entry["breaker_after"].text == "open"));
    CHECK(call.trips_so_far == entry["trips_so_far"].number);
  }
  if (!entry.has("sleeps_ms")) return;
  REQUIRE(call.waits.size() == entry["sleeps_ms"].items.size());
  for (std::size_t i = 0; i < call.waits.size(); ++i) {
    CHECK(call.waits[i] == Approx(entry["sleeps_ms"].items[i].number).margin(0.001));
  }
}

std::string title_of(const Json& recording) {
  return fmt::format("{} ({}): {} {}", recording["library"].text, recording["settings"].text,
                     recording["method"].text, recording["case"].text);
}

}  // namespace

TEST_CASE("each preset does what its library did in every recorded call") {
  std::map<bool, int> left_out;
  for (const Json& recording : recordings(false)) {
    INFO(title_of(recording));
    ++left_out[is_left_out(recording)];
    if (!is_left_out(recording)) check_call(recording);
  }
  // 14 cases as GET and POST for 12 settings, and one more for two of them.
  CHECK(left_out[true] == 14 * 2 * 12 + 2 * 2);
  CHECK(left_out[false] == 1656 - left_out[true]);
}

TEST_CASE("token buckets and breakers carry over from call to call as recorded") {
  const std::vector<Json> sequences = recordings(true);
  CHECK(sequences.size() == 27);
  for (const Json& recording : sequences) {
    const std::vector<SeenCall> calls = calls_seen(sequence_of(recording));
    std::size_t next = 0;
    for (const Json& entry : recording["calls"].items) {
      for (int repeat = 0; repeat < entry["repeat"].number; ++repeat, ++next) {
        INFO(title_of(recording) << ", call " << next + 1);
        check_call_in_sequence(calls.at(next), entry);
      }
    }
  }
}

}  // namespace retrysim::testing
