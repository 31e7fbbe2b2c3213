// Runs the importers on text that may be anything.
#pragma once

#include <string>
#include <string_view>

#include "sim/input/import/config.hpp"
#include "sim/input/import/recording.hpp"
#include "tests/fuzz/support.hpp"

namespace retrysim::fuzzing {

inline void import_as_config(const std::string& text, const std::string& name) {
  allow_refusal([&] { importing::import_whole_config(text, name); });
  allow_refusal([&] { importing::import_config(text, name, "a"); });
}

inline void import_as_recording(const std::string& text) {
  for (const bool fit : {false, true}) {
    allow_refusal(
        [&] { importing::import_recording(std::string_view(text), "recording", {.fit = fit}); });
  }
}

}  // namespace retrysim::fuzzing
