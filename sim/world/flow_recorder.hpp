// Turns the beginnings and ends of calls and workflows into counts and trace events.
#pragma once

#include <optional>

#include "sim/world/stage.hpp"

namespace retrysim {

void record_workflow_began(Stage& stage, const Flow& root);
void record_workflow_ended(Stage& stage, const Flow& root, std::optional<Cut> cut);
void record_call_began(Stage& stage, const Flow& flow);
void record_call_ended(Stage& stage, const Flow& flow, const Result& result,
                       std::optional<Cut> cut);

}  // namespace retrysim
