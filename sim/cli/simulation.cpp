#include "sim/cli/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>

#include "sim/cli/progress_bar.hpp"
#include "sim/cli/recorders.hpp"
#include "sim/cli/shards.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/settings.hpp"
#include "sim/json/mistakes.hpp"
#include "sim/report/results_data.hpp"

namespace retrysim::cli {
namespace {

template <class Named>
void rename(std::shared_ptr<const Named>& item, const std::string& name) {
  Named copy = *item;
  copy.name = name;
  item = std::make_shared<const Named>(std::move(copy));
}

/// Results and baselines go by name, so equal names give way to their paths, and then to numbers.
template <class Item, class Named>
void make_names_unique(std::vector<Item>& items, std::shared_ptr<const Named> Item::* named) {
  std::map<std::string, int> uses;
  for (const Item& item : items) ++uses[(item.*named)->name];
  std::map<std::string, int> seen;
  for (Item& item : items) {
    std::string name = uses[(item.*named)->name] > 1 && !item.reference.empty()
                           ? item.reference
                           : (item.*named)->name;
    for (const std::string stem = name; seen[name]++ > 0;) {
      name = fmt::format("{} ({})", stem, seen[stem]);
    }
    if (name != (item.*named)->name) rename(item.*named, name);
  }
}

void keep_only(std::vector<Study>& studies, const std::vector<std::string>& wanted) {
  std::vector<std::string> known;
  for (Study& study : studies) {
    for (const Study::Entry& entry : study.policies) known.push_back(entry.policy->name);
    std::erase_if(study.policies, [&](const Study::Entry& entry) {
      return std::count(wanted.begin(), wanted.end(), entry.policy->name) == 0;
    });
  }
  for (const std::string& name : wanted) {
    if (std::count(known.begin(), known.end(), name) == 0) {
      throw InputError("retrysim: --only names no policy of the scenario: " + in_quotes(name) +
                       suggest(name, known));
    }
  }
}

}  // namespace

std::vector<Flag> simulation_flags(const std::vector<Flag>& more) {
  std::vector<Flag> flags{
      {"policy", "REF",
       "A policy file or built-in, in place of the scenario's policies. Repeat it for more.", 'p',
       true},
      {"only", "NAME", "Keep only the scenario's policy of this name. Repeat it for more.", 0,
       true},
      {"set", "PATH=VALUE",
       "Change one value, as in policy.max_attempts=2 or scenario.load.rate=50/s. Repeat it for "
       "more.",
       0, true},
      {"seed", "N", "The seed (default 1), or \"random\" to choose one and print it."},
      {"pin-jitter", "U",
       "Make every jitter draw U, from 0 (the shortest wait) to 1 (the longest)."},
      {"jobs", "N", "Threads to use (default: all cores). Results do not depend on it.", 'j'}};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

Flag runs_flag() {
  return {"runs", "N",
          "The number of runs (default: 1 if nothing is random, otherwise 5 to 1000 by size)."};
}

std::vector<std::string> result_formats() { return {"text", "json", "csv", "markdown", "html"}; }

std::vector<std::string> scenario_references(Job& job) {
  std::vector<std::string> references;
  gather_mistakes(job.arguments.operands, [&](const std::string& operand) {
    const std::vector<std::string> found = job.loader.expand(operand);
    const bool is_folder = found != std::vector{operand};
    std::size_t scenarios = 0;
    gather_mistakes(found, [&](const std::string& reference) {
      if (is_folder && job.loader.kind_of(reference) != Loader::Kind::scenario) return;
      ++scenarios;
      if (std::count(references.begin(), references.end(), reference) == 0) {
        references.push_back(reference);
      }
    });
    if (scenarios == 0) {
      throw InputError(fmt::format(
          "retrysim: there are no scenarios in {}; `retrysim init` writes two to start from",
          in_quotes(operand)));
    }
  });
  return references;
}

std::vector<Study> load_studies(Job& job) {
  std::vector<Study::Entry> chosen;
  std::vector<Study> studies;
  gather_mistakes({"policies", "scenarios"}, [&](const std::string& part) {
    if (part == "policies") {
      gather_mistakes(job.arguments.all("policy"), [&](const std::string& reference) {
        chosen.push_back({job.loader.policy(reference), {}, reference});
      });
      return;
    }
    gather_mistakes(scenario_references(job), [&](const std::string& reference) {
      if (studies.emplace_back(job.loader.study(reference)).policies.empty() &&
          !job.arguments.has("policy")) {
        throw InputError(
            reference +
            R"(: this scenario has no "policies"; add some, or give one with -p, such as -p recommended)");
      }
    });
  });
  for (Study& study : studies) {
    if (!chosen.empty()) study.policies = chosen;
    make_names_unique(study.policies, &Study::Entry::policy);
  }
  make_names_unique(studies, &Study::scenario);
  if (job.arguments.has("only")) keep_only(studies, job.arguments.all("only"));
  std::vector<Setting> settings;
  for (const std::string& text : job.arguments.all("set")) {
    settings.push_back(parse_setting("set", text));
  }
  for (Study& study : studies) study = with_settings(std::move(study), settings);
  return studies;
}

Sampling sampling_of(Job& job) {
  if (job.arguments.text("seed") == "random") {
    std::vector<std::string> words = job.arguments.words_without({"seed"});
    const std::string seed = std::to_string(std::random_device()());
    words.insert(words.begin() + 1, {"--seed", seed});
    job.arguments = parse_arguments(job.command, words);
    note("retrysim: the seed is " + seed + "; repeat this with --seed " + seed);
  }
  return {.seed = job.arguments.integer("seed", 0, UINT64_MAX),
          .runs = job.arguments.integer("runs", 1, max_runs),
          .pin_jitter = job.arguments.number("pin-jitter", 0, 1)};
}

std::vector<Summary> simulate(Job& job, const std::vector<Case>& cases, bool keep_charts) {
  Recorders recorders(job);
  job.output();
  if (job.finished_runs) return std::exchange(job.finished_runs, {})(cases);
  ProgressBar progress;
  const RunOptions options{
      .jobs = static_cast<unsigned>(job.arguments.integer("jobs", 1, 1024).value_or(0)),
      .observer = recorders.empty() ? nullptr : &recorders,
      .progress = progress.callback(),
      .keep_charts = keep_charts};
  if (job.arguments.has("shard")) write_shard(job, cases, options);
  std::vector<Summary> summaries = run_cases(cases, options);
  recorders.finish();
  return summaries;
}

void print_results(Job& job, const std::vector<Summary>& summaries,
                   Document (*describe)(const std::vector<Summary>&, Medium)) {
  if (job.format() == "json") {
    job.print(results_json(summaries));
  } else if (job.format() == "csv") {
    job.output().write(results_csv(summaries));
  } else {
    job.print(describe(summaries, job.medium()));
  }
}

}  // namespace retrysim::cli
