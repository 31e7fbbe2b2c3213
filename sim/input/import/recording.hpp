// What happened in production as a scenario: OTLP/JSON traces, HAR and attempt logs.
#pragma once

#include <string>
#include <string_view>

#include "sim/input/import/json_stream.hpp"
#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

struct RecordingOptions {
  bool fit = false;        // in place of a replay
  std::string workflow{};  // to replay; by default the first that has a failure
};

/// Whether a file that begins with `head` has the marks of one of the three formats.
bool looks_like_recording(std::string_view head);

/// A valid scenario, in memory that does not grow with the file. Throws InputError.
Imported import_recording(const NextBlock& next, const std::string& name,
                          const RecordingOptions& options);
Imported import_recording(std::string_view text, const std::string& name,
                          const RecordingOptions& options);

}  // namespace retrysim::importing
