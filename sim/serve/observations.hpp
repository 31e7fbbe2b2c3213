// What a server can and cannot tell about its client.
#pragma once

#include <vector>

#include "sim/analysis/checks.hpp"
#include "sim/serve/live_world.hpp"

namespace retrysim {

/// Why a figure is not reported, or an expectation not judged.
enum class Blindness : std::uint8_t {
  inside_client,
  merged_intents,  // alike requests may be separate intents
  split_intents,   // unlike requests may be one intent
};

struct Unchecked {
  Expectation expectation;
  Blindness why;
};

struct Observations {
  Summary summary;  // what the server cannot observe is null
  std::vector<Check> checks{};
  std::vector<Unchecked> unchecked{};
  bool may_be_merged = false;
  bool may_be_split = false;
};

/// Judges a finished session. `written` is the scenario with its own workflows, which tell how
/// many intents to expect. Where a wrong guess at intents could flatter a figure, an expectation
/// of it can fail but not pass.
Observations observe_session(Summary summary, const Scenario& written, const Guesses& guesses);

}  // namespace retrysim
