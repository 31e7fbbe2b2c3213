// The parts of a scenario file. Their references to policies and rate cards are already resolved.
#pragma once

#include "sim/analysis/study.hpp"
#include "sim/input/value_formats.hpp"

namespace retrysim::formats {

Format<ScriptStep> script_step();
Format<TimedFault> timed_fault();
Format<std::vector<DependencySpec>> dependencies();

Format<std::vector<CallSpec>> calls();
Format<Ceiling> ceiling();
Format<std::vector<Workflow>> workflows();
/// What the schema of `calls` refers to.
Json call_schema();
Json on_failure_schema();

Format<Load> load();

struct RateCard {
  std::string revision;
  std::vector<std::pair<std::string, Price>> rates;
};
Format<RateCard> rate_card();

Format<std::vector<Expectation>> expectations();

/// Also reports expectations on metrics that the scenario does not have.
Study read_study(const Json& json, Mistakes& mistakes);
Shape study_shape();

}  // namespace retrysim::formats
