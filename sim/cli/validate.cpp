#include "sim/cli/job.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/baseline_file.hpp"
#include "sim/input/import/config.hpp"
#include "sim/input/resolver.hpp"
#include "sim/input/scenario_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::cli {
namespace {

/// Returns what the file is; nothing for a file that is not ours, such as a schema.
std::string validate_file(Job& job, const std::string& reference) {
  if (const auto config = find_config(job.sources, reference);
      config && config->selection.empty()) {
    for (const auto& policy : importing::import_whole_config(*config->text, config->path)) {
      for (const std::string& line : policy.remarks.lines(importing::Remarks::Kind::assumed)) {
        job.loader.on_note(line);
      }
    }
    return "config";
  }
  const Loader::Kind kind = job.loader.kind_of(reference);
  if (kind == Loader::Kind::scenario) {
    job.loader.study(reference);
    return "scenario";
  }
  if (kind == Loader::Kind::policy) {
    job.loader.policy(reference);
    return "policy";
  }
  const std::string& text = *job.sources.read(reference);
  const Json json = parse_json(text, reference);
  if (json.has("cases")) {
    parse_baseline(text, reference);
    return "baseline";
  }
  if (!json.has("rates")) return "";
  Mistakes mistakes;
  Reading reading{mistakes};
  formats::rate_card().read(json, reading);
  mistakes.throw_if_any();
  return "rate card";
}

ExitCode validate(Job& job) {
  Table table{.header = {}, .text_columns = 3};
  gather_mistakes(job.arguments.operands, [&](const std::string& operand) {
    const std::size_t rows_before = table.rows.size();
    gather_mistakes(job.loader.expand(operand), [&](const std::string& reference) {
      const std::string kind = validate_file(job, reference);
      if (!kind.empty()) table.rows.push_back({{"ok", Tone::good}, {kind}, {reference}});
    });
    if (table.rows.size() == rows_before) {
      throw InputError(operand + ": there is no scenario, policy, rate card or baseline here");
    }
  });
  job.print(Document{table});
  return fine;
}

Command describe() {
  return {.name = "validate",
          .operands = "PATH...",
          .summary = "Check files and folders without running them.",
          .details =
              "It reports every mistake in scenarios, policies, deployed configs, rate cards and "
              "baselines, with its "
              "line and column.",
          .examples = {"retrysim validate scenarios policy.json"},
          .flags = {},
          .formats = {"text"},
          .run = validate};
}

const Registration registration(110, describe);

}  // namespace
}  // namespace retrysim::cli
