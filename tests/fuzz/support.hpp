#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "sim/engine/errors.hpp"

namespace retrysim::fuzzing {

inline std::string text_of(const std::uint8_t* data, std::size_t size) {
  return {data, data + size};
}

/// Only our own two errors are proper refusals; anything else is a finding.
template <class Read>
void allow_refusal(Read read) {
  try {
    read();
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
  } catch (const JobError&) {    // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace retrysim::fuzzing
