#include "sim/report/otlp_traces.hpp"

#include "sim/json/json_text.hpp"
#include "sim/report/attempt_facts.hpp"

namespace retrysim {
namespace {

using Kind = TraceEvent::Kind;
using otlp::Integer;
using otlp::text_attribute;
using otlp::Word;

/// As in OpenTelemetry's SDKs. It bounds the memory of a call that retries without end.
constexpr std::size_t max_events_per_span = 128;
constexpr std::string_view internal_span = R"(,"kind":1,"attributes":[)";
constexpr std::string_view client_span = R"(,"kind":3,"attributes":[)";

bool uses_tokens(Tokens tokens) { return tokens.input != 0 || tokens.output != 0; }

/// Leaves its attributes open, after the first.
void begin_event(TextStream& out, std::string_view name, Nanos at, Word first) {
  out << R"({"timeUnixNano":")" << otlp::unix_nanos(at) << R"(","name":")" << name
      << R"(","attributes":[{"key":")" << first.key << R"(","value":{"stringValue":")"
      << first.value << R"("}})";
}

void write_milliseconds(TextStream& out, std::string_view key, Nanos time) {
  out << R"(,{"key":")" << key << R"(","value":{"doubleValue":)" << TextStream::Decimal{time, 6}
      << "}}";
}

void write_event(TextStream& out, const TraceEvent& event) {
  if (event.kind == Kind::retry) {
    begin_event(out, "retry", event.at, {"retrysim.reason", name_of(event.reason)});
    if (event.reason != WaitReason::hedge) out << Word{"error.type", error_type(event)};
    if (event.wait != never) write_milliseconds(out, "retrysim.wait_ms", event.wait);
  } else if (event.kind == Kind::rejection) {
    begin_event(out, "rejection", event.at, {"error.type", error_type(event)});
  } else {
    begin_event(out, "breaker", event.at, {"retrysim.state", name_of(event.breaker_state)});
  }
  out << "]}";
}

void end_attributes(TextStream& out, const TraceEvent& event) {
  if (event.cut) out << Word{"retrysim.cut", name_of(*event.cut)};
  out << "]";
}

/// The conventions leave the status of a success unset.
void end_span(TextStream& out, bool failed) { out << (failed ? R"(,"status":{"code":2}})" : "}"); }

}  // namespace

void OtlpTraceWriter::describe_case(const Case& subject) {
  const Scenario& scenario = *subject.scenario;
  requests_.begin_case(subject);
  workflow_names_.clear();
  for (const Workflow& workflow : scenario.workflows) {
    workflow_names_[&workflow] =
        json_string("workflow " + (workflow.name.empty() ? scenario.name : workflow.name));
  }
  call_texts_.clear();
  for_each_call(scenario, [&](const CallSpec& call) {
    const std::string& dependency = scenario.dependencies[call.to].name;
    const bool is_model = uses_tokens(call.tokens);
    const bool is_tool = !is_model && !call.name.empty();
    const std::string operation = is_model ? "chat" : is_tool ? "execute_tool" : "call";
    std::string attributes = text_attribute("retrysim.dependency", dependency);
    if (is_model || is_tool) attributes += "," + text_attribute("gen_ai.operation.name", operation);
    if (is_model) attributes += "," + text_attribute("gen_ai.provider.name", dependency);
    if (is_tool) attributes += "," + text_attribute("gen_ai.tool.name", call.name);
    call_texts_[&call] = {json_string(operation + " " + tool_name(scenario, call)), attributes,
                          text_attribute("server.address", dependency)};
  });
}

void OtlpTraceWriter::begin_run(const Case& subject, std::uint32_t run) {
  if (subject_ != &subject) describe_case(subject);
  subject_ = &subject;
  run_ = run;
  ids_ = {subject, run};
}

/// Up to the span's name.
TextStream& OtlpTraceWriter::begin_span(const TraceEvent& event, std::uint64_t span,
                                        std::uint64_t parent) {
  using Hex = TextStream::Hex;
  TextStream& out = requests_.next_item();
  const auto [high, low] = ids_.trace(event.workflow_id);
  out << R"({"traceId":")" << Hex{high} << Hex{low} << R"(","spanId":")" << Hex{span};
  if (parent != 0) out << R"(","parentSpanId":")" << Hex{parent};
  return out << R"(","startTimeUnixNano":")" << otlp::unix_nanos(event.start)
             << R"(","endTimeUnixNano":")" << otlp::unix_nanos(event.at) << R"(","name":)";
}

void OtlpTraceWriter::write_workflow(const TraceEvent& event) {
  TextStream& out = begin_span(event, ids_.span(event.workflow_id), 0);
  out << workflow_names_[event.workflow] << internal_span
      << R"({"key":"retrysim.run","value":{"intValue":")" << run_ << R"("}})"
      << Integer{"retrysim.workflow_id", event.workflow_id + 1};
  end_attributes(out, event);
  end_span(out, !event.succeeded);
}

void OtlpTraceWriter::write_call(const TraceEvent& event) {
  const OpenCall open = std::move(open_calls_.extract(event.call_id).mapped());
  const CallText& text = call_texts_[event.call];
  TextStream& out =
      begin_span(event, ids_.span(event.workflow_id, event.call_id), open.parent_span);
  out << text.name << internal_span << text.call_attributes
      << Integer{"retrysim.call_id", event.call_id} << Integer{"retrysim.attempts", event.attempt}
      << Word{"retrysim.disposition", name_of(event.disposition)};
  if (event.call->turn) out << Integer{"retrysim.turn", *event.call->turn};
  if (!event.succeeded) out << Word{"error.type", error_type(event)};
  if (!event.succeeded && !event.cut) out << Word{"retrysim.stop", name_of(event.result.stop)};
  end_attributes(out, event);
  for (const TraceEvent& happened : open.events) {
    out << (&happened == open.events.data() ? R"(,"events":[)" : ",");
    write_event(out, happened);
  }
  if (!open.events.empty()) out << "]";
  if (open.dropped_events != 0) {
    out << R"(,"droppedEventsCount":)" << std::min<std::uint64_t>(open.dropped_events, UINT32_MAX);
  }
  end_span(out, !event.succeeded);
}

void OtlpTraceWriter::write_attempt(const TraceEvent& event) {
  const Result& result = event.result;
  const std::string_view method = event.call->write ? "POST" : "GET";
  TextStream& out = begin_span(event, ids_.span(event.workflow_id, event.call_id, event.attempt),
                               ids_.span(event.workflow_id, event.call_id));
  out << "\"" << method << "\"" << client_span << call_texts_[event.call].attempt_attributes
      << Word{"http.request.method", method};
  if (event.attempt > 1) out << Integer{"http.request.resend_count", event.attempt - 1};
  if (result.ending == Ending::response) out << Integer{"http.response.status_code", result.status};
  if (result.has_retry_after()) {
    write_milliseconds(out, "retrysim.retry_after_ms", result.retry_after);
  }
  if (const Tokens used = tokens_used(event); uses_tokens(used)) {
    out << Integer{"gen_ai.usage.input_tokens", used.input}
        << Integer{"gen_ai.usage.output_tokens", used.output};
  }
  const std::string error = is_error(event) ? error_type(event) : "";
  if (!error.empty()) out << Word{"error.type", error};
  end_attributes(out, event);
  if (!error.empty()) {
    out << R"(,"events":[)";
    begin_event(out, "exception", event.at, {"exception.type", error});
    out << "]}]";
  }
  end_span(out, !error.empty());
}

void OtlpTraceWriter::observe(const TraceEvent& event) {
  switch (event.kind) {
    case Kind::call_began:
      open_calls_[event.call_id] = {
          .parent_span = ids_.span(event.workflow_id, event.parent_call, event.parent_attempt)};
      break;
    case Kind::retry:
    case Kind::rejection:
    case Kind::breaker:
      if (OpenCall& open = open_calls_.at(event.call_id);
          open.events.size() < max_events_per_span) {
        open.events.push_back(event);
      } else {
        ++open.dropped_events;
      }
      break;
    case Kind::attempt_ended:
      write_attempt(event);
      break;
    case Kind::call_ended:
      write_call(event);
      break;
    case Kind::workflow_ended:
      write_workflow(event);
      break;
    default:
      break;
  }
}

}  // namespace retrysim
