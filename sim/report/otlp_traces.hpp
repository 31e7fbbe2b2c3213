#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "sim/analysis/experiment.hpp"
#include "sim/report/otlp.hpp"
#include "sim/report/trace_id.hpp"

namespace retrysim {

/// Streams a trace for each workflow, with a span for it, for each call and for each attempt.
/// A span is written when it ends, so only open calls take memory.
class OtlpTraceWriter final : public RunObserver {
 public:
  explicit OtlpTraceWriter(Sink sink)
      : requests_(std::move(sink), otlp::Requests::Signal::traces) {}

  void begin_run(const Case& subject, std::uint32_t run) override;
  void observe(const TraceEvent& event) override;
  void finish() override { requests_.finish(); }

 private:
  /// JSON that every span of one call of the scenario repeats.
  struct CallText {
    std::string name;
    std::string call_attributes;
    std::string attempt_attributes;
  };
  struct OpenCall {
    std::uint64_t parent_span = 0;
    std::vector<TraceEvent> events{};
    std::uint64_t dropped_events = 0;
  };

  void describe_case(const Case& subject);
  TextStream& begin_span(const TraceEvent& event, std::uint64_t span, std::uint64_t parent);
  void write_workflow(const TraceEvent& event);
  void write_call(const TraceEvent& event);
  void write_attempt(const TraceEvent& event);

  otlp::Requests requests_;
  const Case* subject_ = nullptr;
  std::uint32_t run_ = 0;
  TraceIds ids_;
  std::unordered_map<const Workflow*, std::string> workflow_names_;
  std::unordered_map<const CallSpec*, CallText> call_texts_;
  std::unordered_map<std::uint64_t, OpenCall> open_calls_;
};

}  // namespace retrysim
