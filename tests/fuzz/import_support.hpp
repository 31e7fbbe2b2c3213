// Runs the importers on text that may be anything. Only InputError is a proper refusal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/engine/errors.hpp"
#include "sim/input/import/config.hpp"
#include "sim/input/import/recording.hpp"

namespace retrysim::fuzzing {

inline std::string text_of(const std::uint8_t* data, std::size_t size) {
  return {data, data + size};
}

inline void import_as_config(const std::string& text, const std::string& name) {
  try {
    importing::import_whole_config(text, name);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  }
  try {
    importing::import_config(text, name, "a");
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  }
}

inline void import_as_recording(const std::string& text) {
  for (const bool fit : {false, true}) {
    try {
      importing::import_recording(std::string_view(text), "recording", {.fit = fit});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

}  // namespace retrysim::fuzzing
