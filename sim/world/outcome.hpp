#pragma once

#include <cstdint>
#include <optional>

#include "sim/engine/distribution.hpp"
#include "sim/policy/result.hpp"

namespace retrysim {

/// What goes wrong between the server and the client.
enum class Fault : std::uint8_t { none, refused, reset, hang, drop_response };
constexpr std::array<std::string_view, 5> fault_names{"none", "refused", "reset", "hang",
                                                      "drop_response"};
constexpr std::string_view name_of(Fault fault) {
  return fault_names[static_cast<std::size_t>(fault)];
}

/// What a dependency does with one request.
struct Outcome {
  std::uint16_t status = 200;
  Fault fault = Fault::none;
  bool enforce = false;
  bool billed = true;
  std::optional<bool> commits;
  Nanos retry_after = no_retry_after;
  std::optional<Distribution> latency;  // the dependency's if absent
  ResponseText text;

  [[nodiscard]] bool commits_writes() const {
    return fault != Fault::refused &&
           commits.value_or(status < 400 &&
                            (fault == Fault::none || fault == Fault::drop_response));
  }
};

struct ScriptStep : Outcome {
  std::uint32_t repeat = 1;
};

/// An outcome that applies by the clock, by chance, or both.
struct TimedFault : Outcome {
  Nanos from = 0;
  Nanos until = never;
  double probability = 1;
  Nanos every = 0;  // if set, it applies for `lasts` out of every `every`
  Nanos lasts = 0;
  Nanos mean_up = 0;  // if set, it comes and goes at random
  Nanos mean_down = 0;
};

/// Answers that a dependency gives by its own rules.
namespace canned {

extern const Outcome success;
extern const Outcome rate_limited;
extern const Outcome too_large;
extern const Outcome queue_full;
extern const Outcome key_in_flight;
extern const Outcome key_reused;
extern const Outcome write_conflict;
extern const Outcome downstream_failed;

}  // namespace canned
}  // namespace retrysim
