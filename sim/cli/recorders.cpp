#include "sim/cli/recorders.hpp"

#include "sim/report/log.hpp"

namespace retrysim::cli {
namespace {

Sink sink_for(OutputFile& file) {
  return [&file](std::string_view text) { file.write(text); };
}

}  // namespace

std::vector<Flag> with_recording_flags(std::vector<Flag> flags) {
  flags.push_back({"log", "FILE",
                   "Write every attempt, retry, breaker change, effect and call as JSON Lines."});
  return flags;
}

Recorders::Recorders(Job& job) {
  if (const auto path = job.arguments.text("log"))
    writers_.push_back(std::make_unique<LogWriter>(sink_for(job.open(*path))));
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
