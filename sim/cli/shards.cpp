#include "sim/cli/shards.hpp"

#include <fmt/core.h>

#include <charconv>

#include "sim/engine/errors.hpp"
#include "sim/input/shard_file.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::cli {
namespace {

Shard empty_shard(const std::string& text) {
  Shard shard{.version = RETRYSIM_VERSION, .index = 0, .count = 0};
  const char* const end = text.data() + text.size();
  const char* const slash = std::from_chars(text.data(), end, shard.index).ptr;
  const bool is_whole =
      slash != end && *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
  if (!is_whole || shard.index < 1 || shard.index > shard.count || shard.count > 100'000) {
    throw InputError(
        "retrysim: --shard must be I/N with I from 1 to N, such as 2/8, and N at most 100000; "
        "not " +
        in_quotes(text));
  }
  return shard;
}

}  // namespace

Flag shard_flag() {
  return {"shard", "I/N",
          "Do part I of N of the runs, and write it to --output for `retrysim merge`."};
}

void check_shard_flags(const Arguments& arguments) {
  empty_shard(arguments.all("shard")[0]);
  for (const char* flag : {"junit", "update"}) {
    if (arguments.has(flag)) {
      throw InputError(
          fmt::format("retrysim: a shard has no verdict; give --{} to `retrysim merge`", flag));
    }
  }
  for (const char* flag : {"log", "otlp", "otlp-metrics", "breaking-point"}) {
    if (arguments.has(flag)) {
      throw InputError(fmt::format("retrysim: --{} cannot go with --shard", flag));
    }
  }
  if (arguments.text("seed") == "random") {
    throw InputError(
        "retrysim: all shards need the same seed; choose one, and give it with --seed N");
  }
}

void write_shard(Job& job, const std::vector<Case>& cases, const RunOptions& options) {
  Shard shard = empty_shard(job.arguments.all("shard")[0]);
  shard.words = job.arguments.words_without({"shard", "output", "jobs"});
  shard.input = job.sources.contents();
  const std::vector<Task> all = tasks_of(cases);
  std::vector<Task> own;
  for (std::size_t task = shard.index - 1; task < all.size(); task += shard.count) {
    own.push_back(all[task]);
  }
  shard.tallies.resize(own.size());
  run_tasks(cases, own, options,
            [&](std::size_t task, const Tally& tally) { shard.tallies[task] = tally_text(tally); });
  const std::string text = shard_text(shard);
  if (text.size() > max_shard_bytes) {
    throw JobError(fmt::format("this shard would pass the limit of {} MB; use more shards",
                               max_shard_bytes >> 20U));
  }
  job.output().write(text);
  throw ShardWritten();
}

}  // namespace retrysim::cli
