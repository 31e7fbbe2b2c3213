#include "sim/cli/recorders.hpp"

#include "sim/report/log.hpp"
#include "sim/report/otlp_metrics.hpp"
#include "sim/report/otlp_traces.hpp"

namespace retrysim::cli {
namespace {

template <class Writer>
void add_if_asked(std::vector<std::unique_ptr<RunObserver>>& writers, Job& job, const char* flag) {
  const auto path = job.arguments.text(flag);
  if (!path) return;
  OutputFile& file = job.open(*path);
  writers.push_back(std::make_unique<Writer>([&file](std::string_view text) { file.write(text); }));
}

}  // namespace

std::vector<Flag> with_recording_flags(std::vector<Flag> flags) {
  flags.push_back({"log", "FILE",
                   "Write every attempt, retry, breaker change, effect and call as JSON Lines."});
  flags.push_back({"otlp", "FILE", "Write OpenTelemetry traces, as OTLP/JSON."});
  flags.push_back({"otlp-metrics", "FILE",
                   "Write request, error and retry counts and latency buckets, as OTLP/JSON."});
  return flags;
}

Recorders::Recorders(Job& job) {
  add_if_asked<LogWriter>(writers_, job, "log");
  add_if_asked<OtlpTraceWriter>(writers_, job, "otlp");
  add_if_asked<OtlpMetricsWriter>(writers_, job, "otlp-metrics");
}

void Recorders::begin_run(const Case& subject, std::uint32_t run) {
  for (const auto& writer : writers_) writer->begin_run(subject, run);
}

void Recorders::observe(const TraceEvent& event) {
  for (const auto& writer : writers_) writer->observe(event);
}

void Recorders::finish() {
  for (const auto& writer : writers_) writer->finish();
}

}  // namespace retrysim::cli
