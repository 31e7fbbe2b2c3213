#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/simulation.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/shard_file.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::cli {
namespace {

struct NamedShard : Shard {
  std::string file;
};

std::string difference(const Shard& a, const Shard& b) {
  if (a.version != b.version) {
    return fmt::format("they were made by versions {} and {}", a.version, b.version);
  }
  if (a.count != b.count) return fmt::format("they are parts of {} and of {}", a.count, b.count);
  if (a.words != b.words) return "they were made by different commands";
  for (const auto& [path, text] : a.input.files) {
    if (const auto other = b.input.files.find(path);
        other == b.input.files.end() || other->second != text) {
      return path + " differed when they were made";
    }
  }
  return a.input == b.input ? "" : "they read different files";
}

/// In order of index, and complete.
std::vector<NamedShard> read_shards(Job& job) {
  std::vector<NamedShard> shards;
  gather_mistakes(job.arguments.operands, [&](const std::string& file) {
    Sources one_at_a_time;
    const std::string* text = one_at_a_time.read(file, max_shard_bytes);
    if (text == nullptr) throw InputError("retrysim merge: there is no file " + in_quotes(file));
    shards.push_back({parse_shard(*text, file), file});
  });
  std::stable_sort(shards.begin(), shards.end(),
                   [](const Shard& a, const Shard& b) { return a.index < b.index; });
  for (std::size_t i = 1; i < shards.size(); ++i) {
    if (const std::string cause = difference(shards[0], shards[i]); !cause.empty()) {
      throw InputError(fmt::format("retrysim merge: {} and {} are not from the same job: {}",
                                   shards[0].file, shards[i].file, cause));
    }
    if (shards[i].index == shards[i - 1].index) {
      throw InputError(fmt::format("retrysim merge: shard {}/{} is repeated, in {} and {}",
                                   shards[i].index, shards[i].count, shards[i - 1].file,
                                   shards[i].file));
    }
  }
  std::string missing;
  for (std::uint32_t index = 1, present = 0; index <= shards[0].count && missing.size() < 200;
       ++index) {
    if (present < shards.size() && shards[present].index == index) {
      ++present;
    } else {
      missing += fmt::format(" {}/{}", index, shards[0].count);
    }
  }
  if (!missing.empty()) throw InputError("retrysim merge: shards are missing:" + missing);
  return shards;
}

std::vector<Summary> summarize_shards(const std::vector<NamedShard>& shards,
                                      const std::vector<Case>& cases) {
  std::vector<Summary> summaries;
  std::shared_ptr<const std::vector<Metric>> metrics;
  std::size_t task = 0;
  for (const Case& subject : cases) {
    if (summaries.empty() || summaries.back().subject.scenario != subject.scenario) {
      metrics = std::make_shared<const std::vector<Metric>>(metrics_of(*subject.scenario));
    }
    const CountLayout layout(*subject.scenario);
    std::vector<Tally> groups;
    std::uint64_t runs = 0;
    for (; groups.size() < group_count(subject); ++task) {
      const NamedShard& shard = shards[task % shards.size()];
      try {
        runs += groups
                    .emplace_back(parse_tally(task / shards.size() < shard.tallies.size()
                                                  ? shard.tallies[task / shards.size()]
                                                  : "",
                                              layout))
                    .runs;
      } catch (const InputError& error) {
        throw InputError(shard.file + ": " + error.what());
      }
    }
    if (runs != subject.runs) {
      throw InputError(
          "retrysim merge: the shards hold another number of runs than their job needs; make them "
          "again");
    }
    summaries.push_back(summarize(subject, metrics, groups));
  }
  return summaries;
}

/// The shards' own command line, with this one's outputs. A shard never chooses what is written.
Arguments merged_arguments(const Job& job, const Command& command, const Shard& shard) {
  const Arguments stored = parse_arguments(command, shard.words);
  if (stored.has("best") != job.arguments.has("best")) {
    throw InputError(
        "retrysim merge: give --best FILE if, and only if, the shards were made with it");
  }
  std::vector<std::string> replaced{"output", "junit",        "update", "best", "log",
                                    "otlp",   "otlp-metrics", "shard",  "jobs"};
  if (job.arguments.has("format") || job.format() != "text") replaced.emplace_back("format");
  std::vector<std::string> words = stored.words_without(replaced);
  for (const auto& [flag, values] : job.arguments.flags) {
    words.push_back("--" + flag);
    if (!values[0].empty()) words.push_back(values[0]);
  }
  return parse_arguments(command, words);
}

ExitCode merge(Job& job) {
  const std::vector<NamedShard> shards = read_shards(job);
  const Command& command = command_named(shards[0].words[0]);
  if (std::none_of(command.flags.begin(), command.flags.end(),
                   [](const Flag& flag) { return flag.name == "shard"; })) {
    throw InputError(shards[0].file + ": this shard names a command that makes none");
  }
  Job whole(command, merged_arguments(job, command, shards[0]), Sources(shards[0].input));
  for (const NamedShard& shard : shards) whole.other_inputs.push_back(shard.file);
  whole.finished_runs = [&](const std::vector<Case>& cases) {
    return summarize_shards(shards, cases);
  };
  const ExitCode code = command.run(whole);
  whole.commit();
  return code;
}

Command describe() {
  return {.name = "merge",
          .operands = "FILE...",
          .summary = "Join the shards of a compare, a test or a sweep.",
          .details =
              "The output and the exit code are those of the whole command. Shards carry their "
              "input, so no other file is needed.",
          .examples = {"retrysim merge part-1.json part-2.json --format html -o report.html"},
          .flags = {{"junit", "FILE", "For a test: also write the results as JUnit XML."},
                    {"update", "", "For a test: record the results in its baseline."},
                    {"best", "FILE", "For a sweep with --best: where to write the policy."}},
          .formats = result_formats(),
          .run = merge};
}

const Registration registration(130, describe);

}  // namespace
}  // namespace retrysim::cli
