// What the commands that simulate have in common: their flags, their input and their runs.
#pragma once

#include <string>
#include <vector>

#include "sim/cli/job.hpp"

namespace retrysim::cli {

/// --policy, --only, --set, --seed, --pin-jitter and --jobs, followed by `more`.
std::vector<Flag> simulation_flags(const std::vector<Flag>& more);
Flag runs_flag();
std::vector<std::string> result_formats();

/// The scenario files and built-ins that the operands name, with folders opened.
std::vector<std::string> scenario_references(Job& job);
/// Those scenarios, with the policies that -p and --only choose.
std::vector<Study> load_studies(Job& job);
/// `--seed random` is replaced in the job's arguments by the seed that it chose.
Sampling sampling_of(Job& job);

/// Opens the outputs, and runs the cases with a progress bar and any logs.
std::vector<Summary> simulate(Job& job, const std::vector<Case>& cases, bool keep_charts = true);

/// Prints `summaries` as JSON or CSV, or else the document that `describe` makes of them.
void print_results(Job& job, const std::vector<Summary>& summaries,
                   Document (*describe)(const std::vector<Summary>&, Medium));

}  // namespace retrysim::cli
