// Attempt logs in JSON Lines: those of --log, and anyone's with the same six fields.
#include "sim/input/import/attempt_readers.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

/// ISO 8601, or a count since 1970 whose size tells its unit. It is no field of ours, so one that
/// cannot be read is no mistake.
std::optional<Nanos> timestamp_of(const Json& value) {
  const auto count = parse_number(value.text);
  if (!count) return parse_time(value.text);
  for (const double unit : {1e9, 1e6, 1e3, 1.0}) {
    const double time = *count * unit;
    if (time >= 1e17 && time < 7e18) return to_nanos(time);
  }
  return std::nullopt;
}

class AttemptLogReader final : public JsonVisitor {
 public:
  AttemptLogReader(AttemptSink sink, Remarks& remarks)
      : sink_(std::move(sink)), remarks_(remarks) {}

  void scalar(std::string_view path, Json& value) override { fields_.offer(path, value); }

  void object_ended(std::string_view path, const Location& began) override {
    if (!path.empty()) return;
    fields_.locate(began);
    read_line(began);
    fields_.clear();
  }

 private:
  void read_line(const Location& where) {
    const std::string& type = fields_["type"].text;
    const bool has_result = fields_.has("status_code") || fields_.has("error_type");
    const bool is_other_event =
        !has_result && (type == "retry" || type == "breaker" || type == "effect" ||
                        type == "charge" || type == "call");
    // Without these, calls that a breaker turned away would be missing from the load.
    const bool is_unsent_call = type == "call" && fields_["attempts"].text == "0";
    if (is_other_event && !is_unsent_call) return;
    if (!has_result && !fields_.has("attempt") && !fields_.has("latency_ms")) {
      if (fields_.has("workflow_id")) {
        remarks_.assumed(where, "lines such as this, with no attempt's fields, are other events");
      }
      return;
    }
    if (!fields_["made_by"].is_null()) {
      remarks_.assumed(where, "the calls that a dependency made are part of its own latency");
      return;
    }
    Attempt attempt = describe_call(where);
    if (is_unsent_call) {
      attempt.observed.end = Observed::End::unsent;
    } else {
      read_result(attempt, has_result);
    }
    if (!fields_["latency_ms"].is_null()) attempt.latency = milliseconds_of(fields_["latency_ms"]);
    read_start(attempt);
    sink_(attempt);
  }

  const Json& required(const char* name, const Location& where) const {
    if (fields_[name].text.empty()) {
      throw_mistake(where,
                    "this attempt has no " + in_quotes(name) + "; add it, or remove the line");
    }
    return fields_[name];
  }

  [[nodiscard]] Attempt describe_call(const Location& where) const {
    Attempt attempt{.where = where};
    if (fields_.has("scenario") && fields_.has("policy") && fields_.has("run")) {
      attempt.run =
          fields_["scenario"].text + "/" + fields_["policy"].text + "/" + fields_["run"].text;
    }
    attempt.workflow = required("workflow_id", where).text;
    attempt.dependency = text_of(required("dependency", where));
    if (const std::string host = host_of(attempt.dependency); !host.empty()) {
      attempt.dependency = host;
    }
    attempt.tool = fields_["tool_name"].text;
    attempt.call = fields_["call_id"].text + "/" + attempt.tool;
    attempt.write = fields_["write"].is_null() ? is_write_method(fields_["method"].text)
                                               : flag_of(fields_["write"]);
    const auto count = [&](const char* name) {
      return fields_[name].is_null() ? 0 : count_of(fields_[name], 0, 1'000'000'000);
    };
    if (fields_["agent_turn"].is_number()) attempt.turn = count("agent_turn");
    attempt.input_tokens = count("input_tokens");
    attempt.output_tokens = count("output_tokens");
    return attempt;
  }

  void read_result(Attempt& attempt, bool has_result) {
    const Location& where = attempt.where;
    if (!has_result) {
      throw_mistake(
          where,
          R"(this attempt has no "status_code" or "error_type"; add one, or remove the line)");
    }
    attempt.is_retry = count_of(required("attempt", where), 1) > 1;
    attempt.observed = observe(fields_["status_code"], fields_["error_type"].text, where, remarks_);
    const bool was_sent = attempt.observed.end != Observed::End::unsent;
    if (was_sent && !attempt.observed.unanswered()) required("latency_ms", where);
    // It waited for ever, as far as anyone knows.
    if (attempt.observed.unanswered() && fields_["latency_ms"].is_null()) attempt.latency = never;
    if (!fields_["retry_after_ms"].is_null()) {
      attempt.retry_after = milliseconds_of(fields_["retry_after_ms"]);
    }
  }

  void read_start(Attempt& attempt) const {
    if (!fields_["start_ms"].is_null()) {
      attempt.start = milliseconds_of(fields_["start_ms"]);
      return;
    }
    // A line is written when its attempt ends.
    const bool is_stamped = fields_["at_ms"].is_null();
    const std::optional<Nanos> end =
        is_stamped ? timestamp_of(fields_.first_of({"timestamp", "@timestamp", "time", "ts"}))
                   : milliseconds_of(fields_["at_ms"]);
    if (!end) return;
    attempt.has_whole_seconds = is_stamped && *end % second == 0;
    attempt.start = attempt.latency == never ? *end : std::max<Nanos>(0, *end - attempt.latency);
  }

  AttemptSink sink_;
  Remarks& remarks_;
  Fields fields_{"type",       "scenario",   "policy",         "run",          "workflow_id",
                 "call_id",    "dependency", "tool_name",      "agent_turn",   "write",
                 "method",     "made_by",    "attempt",        "attempts",     "status_code",
                 "error_type", "latency_ms", "retry_after_ms", "input_tokens", "output_tokens",
                 "start_ms",   "at_ms",      "timestamp",      "@timestamp",   "time",
                 "ts"};
};

}  // namespace

std::unique_ptr<JsonVisitor> attempt_log_reader(AttemptSink sink, Remarks& remarks) {
  return std::make_unique<AttemptLogReader>(std::move(sink), remarks);
}

}  // namespace retrysim::importing
