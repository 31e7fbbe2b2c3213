#pragma once

#include <fmt/core.h>

#include <string>

#include "sim/input/built_ins.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/log.hpp"
#include "sim/report/results_data.hpp"
#include "sim/retrysim.hpp"
#include "tests/support/generate.hpp"

namespace retrysim::testing {

/// Hashes of the JSON results, the text report, the HTML report and the first run's log.
inline std::string digest_line(const std::string& name, const Study& study) {
  const std::vector<Case> cases = cases_of(study, {.runs = 5});
  const std::vector<Summary> results = run_cases(cases);
  std::string log;
  LogWriter writer([&log](std::string_view text) { log += text; });
  writer.begin_run(cases.back(), 1);
  observe_run(cases.back(), 1, writer);
  writer.finish();
  const auto hash = [](const std::string& text) { return hash_text(text) >> 32U; };
  return fmt::format("{:08x} {:08x} {:08x} {:08x} {}\n", hash(compact_json(results_json(results))),
                     hash(terminal_text(comparison_document(results, Medium::terminal), false)),
                     hash(html_text(comparison_document(results, Medium::html), "")), hash(log),
                     name);
}

/// One line for each built-in scenario, and for some random ones that use every mechanism.
inline std::string digests() {
  Sources no_files(Sources::Contents{});
  Loader loader(no_files);
  std::string lines;
  for (const BuiltIn& built_in : built_in_scenarios()) {
    lines += digest_line(std::string(built_in.name), loader.study(std::string(built_in.name)));
  }
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    Generator generate(seed);
    Study study = loader.parse_study(generate.scenario());
    study.policies = {{loader.parse_policy(generate.policy(2, 3))}};
    lines += digest_line(fmt::format("generated-{}", seed), study);
  }
  return lines;
}

}  // namespace retrysim::testing
