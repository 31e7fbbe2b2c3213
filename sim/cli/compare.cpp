#include "sim/cli/recorders.hpp"
#include "sim/cli/shards.hpp"
#include "sim/cli/simulation.hpp"

namespace retrysim::cli {
namespace {

ExitCode compare(Job& job) {
  const Sampling sampling = sampling_of(job);
  print_results(job, simulate(job, cases_of(load_studies(job), sampling)), comparison_document);
  return fine;
}

Command describe() {
  return {.name = "compare",
          .operands = "SCENARIO...",
          .summary = "Put policies side by side, over many runs.",
          .details =
              "Each SCENARIO is a file, a folder or a built-in. Every policy meets the same "
              "faults, and the first is the reference for the others.",
          .examples = {"retrysim compare dropped-charge",
                       "retrysim compare retry-storm -p old.json -p new.json --runs 50"},
          .flags = simulation_flags(with_recording_flags({runs_flag(), shard_flag()})),
          .formats = result_formats(),
          .run = shardable<compare>};
}

const Registration registration(20, describe);

}  // namespace
}  // namespace retrysim::cli
