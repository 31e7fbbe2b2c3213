#include "sim/input/schema.hpp"

#include "sim/cli/job.hpp"
#include "sim/engine/errors.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::cli {
namespace {

ExitCode schema(Job& job) {
  const std::string kind = job.arguments.operands.empty() ? "scenario" : job.arguments.operands[0];
  if (kind != "scenario" && kind != "policy") {
    throw InputError("retrysim schema: there is no schema " + in_quotes(kind) +
                     suggest(kind, {"scenario", "policy"}));
  }
  job.print(kind == "scenario" ? scenario_file_schema() : policy_file_schema());
  return fine;
}

Command describe() {
  return {.name = "schema",
          .operands = "[scenario|policy]",
          .summary = "Print a JSON Schema, for completion and checks in an editor.",
          .details = "Point to it with \"$schema\" in your file.",
          .examples = {"retrysim schema scenario -o scenario.schema.json"},
          .flags = {},
          .formats = {"json"},
          .run = schema};
}

const Registration registration(120, describe);

}  // namespace
}  // namespace retrysim::cli
