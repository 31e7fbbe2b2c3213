#pragma once

#include <string>
#include <unordered_map>

#include "sim/analysis/experiment.hpp"
#include "sim/report/attempt_facts.hpp"
#include "sim/report/text_stream.hpp"
#include "sim/report/trace_id.hpp"

namespace retrysim {

/// Streams runs as JSON Lines. It writes no payload or key, and no body but the one that a
/// `tool_result` passes on to the model.
class LogWriter final : public RunObserver {
 public:
  explicit LogWriter(Sink sink) : out_(std::move(sink)) {}

  void begin_run(const Case& subject, std::uint32_t run) override;
  void observe(const TraceEvent& event) override;
  void finish() override { out_.flush(); }

 private:
  void begin_record(std::string_view type, const TraceEvent& event);
  void write_attempt(const TraceEvent& event);
  void write_call(const TraceEvent& event);

  TextStream out_;
  const Case* subject_ = nullptr;
  TraceIds ids_;
  // JSON that many records repeat.
  std::string case_fields_;
  std::string run_fields_;
  std::string revision_field_;
  std::unordered_map<const CallSpec*, std::string> call_fields_;
};

}  // namespace retrysim
