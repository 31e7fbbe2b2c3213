#include "sim/cli/recorders.hpp"
#include "sim/cli/simulation.hpp"

namespace retrysim::cli {
namespace {

ExitCode run(Job& job) {
  Sampling sampling = sampling_of(job);
  sampling.runs = 1;
  const auto number =
      static_cast<std::uint32_t>(job.arguments.integer("run", 1, max_runs).value_or(1));
  std::vector<Case> cases = cases_of(load_studies(job), sampling);
  for (Case& subject : cases) subject.first_run = number;
  print_results(job, simulate(job, cases), run_document);
  return fine;
}

Command describe() {
  return {.name = "run",
          .operands = "SCENARIO",
          .summary = "Play one run under each policy, as a timeline.",
          .details =
              "SCENARIO is a file, - for standard input, or a built-in. A run that is too long for "
              "a timeline is summarized.",
          .examples = {"retrysim run dropped-charge -p blind-retry",
                       "retrysim run outage.json --seed 7 --run 42 --log run.jsonl"},
          .flags = simulation_flags(
              with_recording_flags({{"run", "N", "Replay run N of a comparison (default 1)."}})),
          .formats = result_formats(),
          .run = run};
}

const Registration registration(10, describe);

}  // namespace
}  // namespace retrysim::cli
