#pragma once

#include <memory>
#include <string>

#include "sim/input/import/attempt.hpp"

namespace retrysim::importing {

/// One workflow's outcomes as scripts. With no `workflow`, it takes the first that has a failure.
std::unique_ptr<ScenarioMaker> replay_maker(const std::string& workflow);

/// The load, latencies and failure rates of all attempts.
std::unique_ptr<ScenarioMaker> fit_maker();

}  // namespace retrysim::importing
