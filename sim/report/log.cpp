#include "sim/report/log.hpp"

#include <fmt/core.h>

#include "sim/json/json_text.hpp"
#include "sim/report/tool_result.hpp"

namespace retrysim {
namespace {

using Kind = TraceEvent::Kind;

TextStream::Decimal milliseconds(Nanos time) { return {time, 6}; }

}  // namespace

void LogWriter::begin_run(const Case& subject, std::uint32_t run) {
  if (subject_ != &subject) {
    const Scenario& scenario = *subject.scenario;
    case_fields_ = fmt::format(R"(","scenario":{},"policy":{},"run":)", json_string(scenario.name),
                               json_string(subject.policy->name));
    revision_field_ = R"(,"rate_card_revision":)" + json_string(scenario.rate_card_revision);
    call_fields_.clear();
    for_each_call(scenario, [&](const CallSpec& call) {
      call_fields_[&call] = fmt::format(
          R"(,"agent_turn":{},"tool_name":{},"dependency":{},"write":{})",
          call.turn ? std::to_string(*call.turn) : "null", json_string(tool_name(scenario, call)),
          json_string(scenario.dependencies[call.to].name), call.write);
    });
  }
  subject_ = &subject;
  ids_ = {subject, run};
  run_fields_ = case_fields_ + std::to_string(run) + R"(,"workflow_id":)";
}

void LogWriter::begin_record(std::string_view type, const TraceEvent& event) {
  out_ << R"({"type":")" << type << run_fields_ << event.workflow_id + 1 << R"(,"at_ms":)"
       << milliseconds(event.at) << R"(,"call_id":)" << event.call_id << call_fields_[event.call];
  if (event.made_by != nullptr) out_ << R"(,"made_by":)" << json_string(event.made_by->name);
}

void LogWriter::write_attempt(const TraceEvent& event) {
  begin_record("attempt", event);
  const Result& result = event.result;
  out_ << R"(,"attempt":)" << event.attempt << R"(,"start_ms":)" << milliseconds(event.start)
       << R"(,"latency_ms":)";
  event.cut == Cut::never_ends ? out_ << "null" : out_ << milliseconds(event.at - event.start);
  out_ << R"(,"status_code":)";
  result.ending == Ending::response ? out_ << result.status : out_ << "null";
  result.ok() ? out_ << R"(,"error_type":null)"
              : out_ << R"(,"error_type":")" << error_type(event) << "\"";
  if (result.has_retry_after()) out_ << R"(,"retry_after_ms":)" << milliseconds(result.retry_after);
  const Tokens used = tokens_used(event);
  out_ << R"(,"input_tokens":)" << used.input << R"(,"output_tokens":)" << used.output;
  if (subject_->scenario->priced) out_ << revision_field_;
}

void LogWriter::write_call(const TraceEvent& event) {
  begin_record("call", event);
  const auto [high, low] = ids_.trace(event.workflow_id);
  out_ << R"(,"trace_id":")" << TextStream::Hex{high} << TextStream::Hex{low} << R"(","attempts":)"
       << event.attempt << R"(,"latency_ms":)";
  event.cut == Cut::never_ends ? out_ << "null" : out_ << milliseconds(event.at - event.start);
  event.succeeded || event.cut ? out_ << R"(,"stop":null)"
                               : out_ << R"(,"stop":")" << name_of(event.result.stop) << "\"";
  out_ << R"(,"disposition":")" << name_of(event.disposition) << R"(","tool_result":{"is_error":)"
       << (event.succeeded ? "false" : "true") << R"(,"content":)"
       << json_string(tool_result(event)) << "}";
}

void LogWriter::observe(const TraceEvent& event) {
  switch (event.kind) {
    case Kind::attempt_ended:
      write_attempt(event);
      break;
    case Kind::call_ended:
      write_call(event);
      break;
    case Kind::retry:
      begin_record("retry", event);
      out_ << R"(,"wait_ms":)";
      event.wait == never ? out_ << "null" : out_ << milliseconds(event.wait);
      out_ << R"(,"reason":")" << name_of(event.reason) << "\"";
      break;
    case Kind::breaker:
      begin_record("breaker", event);
      out_ << R"(,"state":")" << name_of(event.breaker_state) << "\"";
      break;
    case Kind::effect:
      begin_record("effect", event);
      out_ << R"(,"attempt":)" << event.attempt << R"(,"duplicate":)"
           << (event.duplicate ? "true" : "false");
      break;
    case Kind::charge:
      begin_record("charge", event);
      out_ << R"(,"attempt":)" << event.attempt << R"(,"requests":)"
           << (event.tokens_billed ? "0" : "1") << R"(,"input_tokens":)"
           << (event.tokens_billed ? event.call->tokens.input : 0U) << R"(,"output_tokens":)"
           << (event.tokens_billed ? event.call->tokens.output : 0U) << R"(,"cost":)"
           << TextStream::Decimal{event.cost, 12} << revision_field_;
      break;
    default:
      return;
  }
  out_ << "}\n";
}

}  // namespace retrysim
