#include "sim/cli/job.hpp"
#include "sim/input/policy_format.hpp"
#include "sim/input/resolver.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/policy_report.hpp"

namespace retrysim::cli {
namespace {

/// A scenario is shown as it was written, which makes a built-in easy to copy.
void show_scenario(Job& job, const std::string& reference) {
  job.loader.study(reference);
  Mistakes none;
  Json scenario = Resolver(job.sources, none)
                      .open(reference, built_in_scenarios(), "scenario")
                      .value_or(Json());
  scenario.erase("name");
  job.print(scenario);
}

ExitCode show(Job& job) {
  const std::string& reference = job.arguments.operands[0];
  if (job.loader.names_a_scenario(reference)) {
    show_scenario(job, reference);
    return fine;
  }
  const Json resolved = job.loader.resolved_policy(reference);
  const auto policy = Loader::read_policy(resolved);
  const Json complete = formats::with_policy_defaults(resolved);
  job.format() == "json" ? job.print(policy_json(*policy, complete))
                         : job.print(policy_document(*policy, complete));
  return fine;
}

Command describe() {
  return {
      .name = "show",
      .operands = "POLICY",
      .summary = "Print a policy in full, with its waits and its worst case.",
      .details = "Given a scenario, it prints its JSON, which is the way to copy a built-in.",
      .examples = {"retrysim show recommended", "retrysim show dropped-charge -o checkout.json"},
      .flags = {},
      .formats = {"text", "json", "markdown"},
      .run = show};
}

const Registration registration(100, describe);

}  // namespace
}  // namespace retrysim::cli
