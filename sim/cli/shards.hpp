// Splits a job over machines, and puts it together again.
#pragma once

#include <exception>
#include <vector>

#include "sim/cli/job.hpp"

namespace retrysim::cli {

Flag shard_flag();

/// Ends a command once its shard is written.
struct ShardWritten : std::exception {};

/// Runs the tasks that --shard chooses, writes them to the job's output and throws ShardWritten.
[[noreturn]] void write_shard(Job& job, const std::vector<Case>& cases, const RunOptions& options);

/// Refuses flags that cannot go with --shard.
void check_shard_flags(const Arguments& arguments);

/// Lets `Run` be given --shard.
template <ExitCode (*Run)(Job&)>
ExitCode shardable(Job& job) {
  if (job.arguments.has("shard")) check_shard_flags(job.arguments);
  try {
    return Run(job);
  } catch (const ShardWritten&) {
    return fine;
  }
}

}  // namespace retrysim::cli
