// The scenarios and expectations of `verify`.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/verify/verify.hpp"
#include "sim/json/json.hpp"

namespace retrysim {

/// "attempts<=3", "duplicate_effects=0", "successes>=1" or "elapsed_ms<=10s". Throws InputError.
Expectation parse_expectation(const std::string& text);

/// One write to a server that honours keys.
Json default_verify_scenario();

/// The calls and dependencies of `study`, less everything that a search chooses for itself.
/// Throws InputError if that is not one workflow with fixed pauses.
Json verify_scenario(const Study& study);

/// `scenario` with the counterexample as its script, and the policy and expectations within it.
Json counterexample_scenario(Json scenario, const Case& subject, const Counterexample& found);

}  // namespace retrysim
