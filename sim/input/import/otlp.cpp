// OTLP/JSON traces, in which each attempt is a client span.
#include <charconv>

#include "sim/input/import/attempt_readers.hpp"
#include "sim/input/import/failures.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

/// The path within a span, under the name that spans have now or had before 2022.
bool take_span_prefix(std::string_view& path) {
  return take_prefix(path, "scopeSpans[].spans[]") ||
         take_prefix(path, "instrumentationLibrarySpans[].spans[]");
}

class OtlpReader final : public JsonVisitor {
 public:
  OtlpReader(AttemptSink sink, Remarks& remarks) : sink_(std::move(sink)), remarks_(remarks) {}

  void scalar(std::string_view path, Json& value) override {
    if (!take_span_prefix(path) && !take_prefix(path, "resource")) return;
    if (path == "attributes[].key") {
      attribute_name_.swap(value.text);
    } else if (take_prefix(path, "attributes[].value")) {
      attribute_value_ = std::move(value);
    } else {
      span_.offer(path, value);
    }
  }

  void object_ended(std::string_view path, const Location& began) override {
    if (path.empty()) resource_.clear();
    const bool in_span = take_span_prefix(path);
    if (in_span ? path == "attributes[]" : path == "resource.attributes[]") {
      (in_span ? attributes_ : resource_).offer(attribute_name_, attribute_value_);
      attribute_name_.clear();
      attribute_value_ = {};
    } else if (in_span && path.empty()) {
      span_.locate(began);
      attributes_.locate(began);
      read_span(began);
      span_.clear();
      attributes_.clear();
    }
  }

 private:
  /// Exact, which a double would not be.
  [[nodiscard]] Nanos time_of(const char* name, const Location& where) const {
    const std::string& text = span_[name].text;
    Nanos time = -1;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), time).ptr;
    if (time < 0 || time > 8'000'000'000 * second || end != text.data() + text.size()) {
      throw_mistake(where, "this span needs " + in_quotes(name) + ", in whole nanoseconds");
    }
    return time;
  }

  /// Our own exports hold one run after another, each in the order of its clock.
  void follow_runs(const Location& where) {
    const Nanos end = time_of("endTimeUnixNano", where);
    if (end < last_end_) ++runs_;
    last_end_ = end;
    const std::string& number = attributes_["retrysim.run"].text;
    if (number.empty()) return;
    if (!last_run_.empty() && number != last_run_) ++runs_;
    last_run_ = number;
  }

  [[nodiscard]] std::string dependency() const {
    const std::string& host =
        attributes_.first_of({"peer.service", "server.address", "net.peer.name"}).text;
    if (!host.empty()) return host;
    std::string from_url = host_of(attributes_.first_of({"url.full", "http.url"}).text);
    if (!from_url.empty()) return from_url;
    // Not the span's name, which may hold a path or a query.
    const Json& system = attributes_.first_of(
        {"rpc.service", "gen_ai.provider.name", "gen_ai.system", "db.system.name", "db.system"});
    return system.text.empty() ? "unnamed" : system.text;
  }

  Observed observed(const Location& where) {
    Json status = attributes_.first_of({"http.response.status_code", "http.status_code"});
    const Json& grpc = attributes_.first_of({"rpc.grpc.status_code", "rpc.response.status_code"});
    if (!grpc_name(grpc.text).empty()) status.text = grpc_name(grpc.text);
    std::string error = attributes_["error.type"].text;
    const std::string& code = span_["status.code"].text;
    if (error.empty() && (parse_number(code) == 2.0 || code == "STATUS_CODE_ERROR")) {
      error = span_["status.message"].text + " error";
    }
    // An HTTP span with neither a status nor an error is one that its caller cancelled.
    if (error.empty() && status.text.empty() && !method().empty()) error = "cancelled";
    return observe(status, error, where, remarks_);
  }

  [[nodiscard]] const std::string& method() const {
    return attributes_.first_of({"http.request.method", "http.method"}).text;
  }

  [[nodiscard]] std::uint32_t count(std::initializer_list<std::string_view> names) const {
    const Json& value = attributes_.first_of(names);
    return value.is_null() ? 0 : count_of(value, 0, 1'000'000'000);
  }

  /// Many libraries set no resend count.
  void mark_retry(Attempt& attempt, bool is_ours) {
    attempt.is_retry = count({"http.request.resend_count", "http.resend_count", "http.retry_count",
                              "grpc.previous-rpc-attempts", "previous-rpc-attempts"}) > 0;
    if (is_ours) return;
    remarks_.assumed({attempt.where.origin}, "no span was sampled out");
    if (attempt.is_retry) return;
    retries_.mark(attempt,
                  attempt.workflow + attempt.parent_span + attempt.dependency + method() +
                      attributes_.first_of({"url.full", "http.url", "rpc.method"}).text,
                  remarks_);
  }

  void read_span(const Location& where) {
    const bool is_ours = resource_.has("retrysim.policy");
    if (is_ours) follow_runs(where);
    const bool is_unsent_call = attributes_["retrysim.attempts"].text == "0";
    const std::string& kind = span_["kind"].text;
    if (parse_number(kind) != 3.0 && kind != "SPAN_KIND_CLIENT" && !is_unsent_call) return;

    Attempt attempt{.where = where};
    attempt.caller = resource_["service.name"].text;
    if (is_ours) {
      attempt.run =
          attempt.caller + "/" + resource_["retrysim.policy"].text + "/" + std::to_string(runs_);
    }
    attempt.workflow = lower_case(span_["traceId"].text);
    attempt.span = lower_case(span_["spanId"].text);
    attempt.call = attempt.parent_span = lower_case(span_["parentSpanId"].text);
    attempt.dependency = is_unsent_call ? attributes_["retrysim.dependency"].text : dependency();
    attempt.write = is_write_method(method());
    attempt.start = time_of("startTimeUnixNano", where);
    attempt.latency = time_of("endTimeUnixNano", where) - time_of("startTimeUnixNano", where);
    if (attempt.latency < 0) throw_mistake(where, "this span ends before it starts; remove it");
    attempt.observed = is_unsent_call ? Observed{.end = Observed::End::unsent} : observed(where);
    if (attributes_.has("retrysim.retry_after_ms")) {
      attempt.retry_after = milliseconds_of(attributes_["retrysim.retry_after_ms"]);
    }
    if (const Json& header = attributes_["http.response.header.retry-after"]; !header.is_null()) {
      attempt.retry_after = retry_after_seconds(header.text);
    }
    attempt.input_tokens = count({"gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"});
    attempt.output_tokens = count({"gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"});
    mark_retry(attempt, is_ours);
    sink_(attempt);
  }

  AttemptSink sink_;
  Remarks& remarks_;
  RetryGuesser retries_;
  std::string attribute_name_;
  Json attribute_value_;
  Nanos last_end_ = 0;
  std::string last_run_;
  std::size_t runs_ = 0;
  Fields resource_{"service.name", "retrysim.policy"};
  Fields span_{"traceId",           "spanId",          "parentSpanId", "kind",
               "startTimeUnixNano", "endTimeUnixNano", "status.code",  "status.message"};
  // clang-format off
  Fields attributes_{
      "peer.service", "server.address", "net.peer.name", "url.full", "http.url", "rpc.service",
      "gen_ai.provider.name", "gen_ai.system", "db.system.name", "db.system",
      "http.request.method", "http.method", "http.response.status_code", "http.status_code",
      "rpc.method", "rpc.grpc.status_code", "rpc.response.status_code", "error.type",
      "http.request.resend_count", "http.resend_count", "http.retry_count",
      "grpc.previous-rpc-attempts", "previous-rpc-attempts", "http.response.header.retry-after",
      "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens",
      "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens",
      "retrysim.run", "retrysim.attempts", "retrysim.dependency", "retrysim.retry_after_ms"};
  // clang-format on
};

}  // namespace

std::unique_ptr<JsonVisitor> otlp_reader(AttemptSink sink, Remarks& remarks) {
  return std::make_unique<OtlpReader>(std::move(sink), remarks);
}

}  // namespace retrysim::importing
