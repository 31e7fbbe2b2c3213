#include <fmt/core.h>

#include <algorithm>

#include "sim/cli/recorders.hpp"
#include "sim/cli/serve_report.hpp"
#include "sim/cli/simulation.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/quantities.hpp"
#include "sim/json/mistakes.hpp"
#include "sim/report/timeline.hpp"
#include "sim/serve/served_case.hpp"

namespace retrysim::cli {
namespace {

Nanos tolerance_of(const Arguments& arguments) {
  const std::string typed = arguments.text("tolerance").value_or("100ms");
  if (arguments.has("tolerance") && !arguments.has("policy")) {
    throw InputError("retrysim serve: --tolerance needs -p, the policy to compare the client with");
  }
  const auto tolerance = parse_duration(typed);
  if (tolerance && *tolerance >= millisecond && *tolerance <= hour) return *tolerance;
  throw InputError("retrysim serve: --tolerance must be a duration from 1ms to 1h, not " +
                   in_quotes(typed));
}

void announce(const Scenario& scenario, const std::string& url, bool has_command) {
  std::string text = fmt::format("retrysim: serving {} at {}", scenario.name, url);
  if (!has_command) {
    for (const DependencySpec& dependency : scenario.dependencies) {
      if (scenario.dependencies.size() > 1) text += fmt::format("\n  {}/{}", url, dependency.name);
    }
    text += "\nThe clock starts at the first request. Press Ctrl-C for the timeline.";
  }
  note(text);
}

SessionPlan plan_of(Job& job) {
  const Sampling sampling = sampling_of(job);
  const Arguments& arguments = job.arguments;
  if (arguments.after_dashes.empty() &&
      std::count(arguments.words.begin(), arguments.words.end(), "--") != 0) {
    throw InputError("retrysim serve: a command must follow --");
  }
  const Study study = job.loader.study(arguments.operands[0]);
  const auto policy =
      arguments.has("policy") ? job.loader.policy(arguments.all("policy")[0]) : nullptr;
  const bool has_command = !arguments.after_dashes.empty();
  return {.written = study.scenario,
          .served = served_case(study, policy.get(), sampling),
          .policy = policy,
          .tolerance = tolerance_of(arguments),
          .max_events = max_timeline_events,
          .server = {
              .host = arguments.text("host").value_or("127.0.0.1"),
              .port = static_cast<std::uint16_t>(arguments.integer("port", 0, 65535).value_or(0)),
              .command = arguments.after_dashes,
              .listening = [scenario = study.scenario, has_command](const std::string& url) {
                announce(*scenario, url, has_command);
              }}};
}

ExitCode serve(Job& job) {
  SessionPlan plan = plan_of(job);
  Recorders recorders(job);
  const bool prints_data = job.output().path() == "-" && job.format() != "text";
  plan.server.command_output_to_stderr = prints_data || job.arguments.text("log") == "-";

  recorders.begin_run(plan.served, 1);
  const Session session = run_session(plan, recorders);
  handle_signals();  // the server had taken them over
  recorders.finish();

  const bool strict = job.arguments.has("strict");
  const std::vector<std::string> problems = session_problems(plan, session, strict);
  if (job.format() == "json") {
    job.print(session_json(plan, session, problems));
  } else {
    job.print(session_document(plan, session, problems));
  }
  const bool has_command = !plan.server.command.empty();
  if (!session.is_whole(has_command)) return could_not_finish;
  return problems.empty() || !(has_command || strict) ? fine : check_failed;
}

Command describe() {
  return {
      .name = "serve",
      .operands = "SCENARIO",
      .summary = "Play a scenario's dependencies over real HTTP, for your real client.",
      .details =
          "Each dependency is at /NAME/..., or at any path if there is only one. COMMAND is run "
          "with RETRYSIM_URL set; the exit code is 1 if it fails, makes no request, or breaks an "
          "expectation that a server can observe. Without one, Ctrl-C ends the session. Requests "
          "are one intent if their method, path, query and body agree, or their Retrysim-Intent "
          "headers do.",
      .examples = {"retrysim serve dropped-charge -- python3 charge.py",
                   "retrysim serve rate-limited -p recommended --strict -- node client.js",
                   "retrysim serve transient-503 --port 8080"},
      .flags =
          {{"port", "N", "The port (default 0: any that is free)."},
           {"host", "ADDRESS", "The IP address to listen on (default 127.0.0.1)."},
           {"policy", "REF", "Say where the client departs from this policy file or built-in.",
            'p'},
           {"tolerance", "DURATION",
            "How far a real time may be from the policy's (default 100ms)."},
           {"strict", "",
            "Also exit 1 on a departure from the policy, or on a failed check with no COMMAND."},
           {"seed", "N", "The seed (default 1), or \"random\" to choose one and print it."},
           {"log", "FILE", "Write every attempt and effect as JSON Lines."}},
      .formats = {"text", "json", "markdown"},
      .run = serve,
      .takes_program = true};
}

const Registration registration(70, describe);

}  // namespace
}  // namespace retrysim::cli
