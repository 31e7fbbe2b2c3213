#include "sim/input/import/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/input/import/attempt_readers.hpp"
#include "sim/input/import/scenario_makers.hpp"
#include "sim/input/scenario_formats.hpp"

namespace retrysim::importing {
namespace {

constexpr std::size_t max_name_length = 400;

/// Hands each value to the reader of the format that its path belongs to.
class Dispatcher final : public JsonVisitor {
 public:
  Dispatcher(const AttemptSink& sink, Remarks& remarks)
      : log_(attempt_log_reader(sink, remarks)),
        otlp_(otlp_reader(sink, remarks)),
        har_(har_reader(sink, remarks)) {}

  void scalar(std::string_view path, Json& value) override {
    JsonVisitor& reader = reader_for(path);
    reader.scalar(path, value);
  }
  void object_ended(std::string_view path, const Location& began) override {
    JsonVisitor& reader = reader_for(path);
    reader.object_ended(path, began);
  }

 private:
  JsonVisitor& reader_for(std::string_view& path) {
    // Grafana Tempo says "batches".
    if (take_prefix(path, "resourceSpans[]") || take_prefix(path, "batches[]")) return *otlp_;
    return take_prefix(path, "log.entries[]") ? *har_ : *log_;
  }

  std::unique_ptr<JsonVisitor> log_;
  std::unique_ptr<JsonVisitor> otlp_;
  std::unique_ptr<JsonVisitor> har_;
};

}  // namespace

bool looks_like_recording(std::string_view head) {
  constexpr std::array marks{R"("workflow_id")",
                             R"("latency_ms")",
                             R"("resourceSpans")",
                             R"("batches")",
                             R"("entries")",
                             "}\n{",
                             "}\r\n{"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](const char* mark) { return head.find(mark) != std::string_view::npos; });
}

Imported import_recording(const NextBlock& next, const std::string& name,
                          const RecordingOptions& options) {
  const Location file{std::make_shared<const Origin>(Origin{name})};
  const auto maker = options.fit ? fit_maker() : replay_maker(options.workflow);
  Imported result;
  std::optional<std::string> run;
  Dispatcher dispatcher(
      [&](const Attempt& attempt) {
        if (attempt.dependency.empty() || attempt.dependency.size() > max_name_length ||
            attempt.tool.size() > max_name_length) {
          throw_mistake(attempt.where, fmt::format("the name of a dependency or a tool must have "
                                                   "from 1 to {} bytes",
                                                   max_name_length));
        }
        if (!run) run = attempt.run;
        if (attempt.run == *run) {
          maker->add(attempt);
        } else {
          result.remarks.not_simulated(
              attempt.where,
              "the file's other simulated runs and policies; only its first is used");
        }
      },
      result.remarks);
  stream_json(next, name, dispatcher);
  if (!run) {
    throw_mistake(file,
                  "there are no attempts in this file: no client spans, no HTTP entries, and no "
                  "lines with workflow_id, dependency, attempt, status_code, latency_ms and "
                  "error_type");
  }
  result.document = maker->finish(file, result.remarks);
  result.document.set("description",
                      result.document["description"].text + result.remarks.sentences());
  result.document.locate(file);
  Mistakes mistakes;
  formats::read_study(result.document, mistakes);
  return result;
}

Imported import_recording(std::string_view text, const std::string& name,
                          const RecordingOptions& options) {
  return import_recording([&] { return std::exchange(text, {}); }, name, options);
}

}  // namespace retrysim::importing
